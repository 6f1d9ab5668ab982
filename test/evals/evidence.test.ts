import assert from 'node:assert/strict'
import { test } from 'node:test'
import fc from 'fast-check'
import { closingQuestions } from '../../lib/evals/run/simulated-user.ts'
import { findQuote } from '../../lib/evals/transcript.ts'
import { checkEvidence } from '../../plugins/model-grader/evidence.ts'
import { scratchDir, writeFiles } from '../support/sandbox.ts'

test('a PASS stands only on a quote that is in the place that it cites', (t) => {
  const filesDir = scratchDir(t)
  writeFiles(filesDir, { 'out.md': '# Title\r\n\r\nBody text', 'unlisted.md': 'Body text' })
  const transcript = [
    { number: 1, kind: 'user', text: 'Run the tests' },
    { number: 2, kind: 'tool', tool: 'Bash', input: { command: 'echo "a"\nnpm test' }, text: '3 passed' },
    { number: 3, kind: 'agent', text: 'All done.' },
  ]
  const basis = (more) =>
    checkEvidence(
      { verdict: 'PASS', reason: '', ...more },
      { transcript, filesDir, files: [{ path: 'out.md', change: 'added' }] },
    ).basis
  const good = [
    ['#2', 'echo "a" npm test'],
    ['2', '3 passed'],
    ['entry 3', ' All done '],
    ['./out.md', 'Title Body text'],
  ]
  const bad = [
    ['#3', '3 passed'],
    ['#1', 'Run the tests'],
    ['#9', 'All done'],
    ['#3', 'all done'],
    ['#3', 'l'],
    ['#3', ''],
    ['unlisted.md', 'Body text'],
    ['', 'All done'],
  ]

  for (const [source, quote] of good) assert.equal(basis({ source, quote }), 'quote', quote)
  for (const [source, quote] of bad) assert.equal(basis({ source, quote }), 'unverified', `${source} ${quote}`)
  assert.equal(basis({ examined: ['#2-#3', 'out.md'] }), 'absence')
  assert.equal(basis({ examined: ['#2', '#9'] }), 'unverified')
  assert.equal(basis({ examined: ['#2'], source: '#2', quote: 'invented' }), 'unverified')
})

test('a quote is located in the real text, whatever its white space', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', ' ', '\n', '\t') })
  const squeeze = (words) => words.trim().replace(/\s+/g, ' ')
  const property = fc.property(text, text.filter(squeeze), text, (before, quote, after) => {
    const whole = before + quote + after
    const { start, end } = findQuote(whole, squeeze(quote))
    assert.equal(whole.slice(start, end).replace(/\s+/g, ' '), squeeze(quote))
  })
  fc.assert(property, { seed: 5, numRuns: 500 })
})

test('a turn ends in a question if one is near its end, outside code', () => {
  assert.deepEqual(closingQuestions('I looked. Which one?\n\n- A\n- B\n\nLet me know.'), ['Which one?'])
  assert.deepEqual(closingQuestions('好的。要哪一个？'), ['要哪一个？'])
  for (const done of [
    'Done.',
    'Use `a ? b : c?`',
    'See https://x.test/?a=1',
    '```\nwhy?\n```',
    `Why? ${'Because. '.repeat(100)}`,
  ]) {
    assert.deepEqual(closingQuestions(done), [], done)
  }
})
