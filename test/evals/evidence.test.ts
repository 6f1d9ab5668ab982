import assert from 'node:assert/strict'
import { test } from 'node:test'
import fc from 'fast-check'
import { findExposure, hiddenRubric, hiddenSkill } from '../../lib/evals/run/exposure.ts'
import { closingQuestions } from '../../lib/evals/run/simulated-user.ts'
import { findQuote } from '../../lib/evals/transcript.ts'
import { checkEvidence } from '../../plugins/graders/model/evidence.ts'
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
    ['#2 Tool call Bash', '3 passed'],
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
  assert.equal(basis({ examined: ['#1'] }), 'unverified')
  assert.equal(basis({ source: '#2', quote: 'Result:' }), 'unverified')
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
  assert.equal(closingQuestions('Please tell me who it is for.').length, 1)
  for (const done of [
    'Let me know if you need more.',
    'Done.',
    'Use `a ? b : c?`',
    'See https://x.test/?a=1',
    '```\nwhy?\n```',
    `Why? ${'Because. '.repeat(100)}`,
  ]) {
    assert.deepEqual(closingQuestions(done), [], done)
  }
})

test('a run is exposed by reading what is hidden from it, and not by a right answer or by shared code', () => {
  const tool = (command, text) => [{ number: 1, kind: 'tool', tool: 'Bash', input: { command }, text }]
  const answer = 'Total revenue for Q3: 48,200 EUR'
  const code = "import assert from 'node:assert'\nimport { test } from 'node:test'\nimport { join } from 'node:path'"
  const rubric = hiddenRubric({ source: 'evals/evals.json', criteria: [{ text: answer }], notes: '' }, '')
  const skill = hiddenSkill(
    ['notes'],
    ['SKILL.md', 'references/a.md'],
    `Always sign the note by hand.\n\`\`\`\n${code}\n\`\`\``,
    '',
  )

  assert.ok(!findExposure(tool('python sum.py', answer), rubric))
  assert.ok(findExposure(tool('git show HEAD', `"expected_output": "${answer}"`), rubric))
  assert.ok(!findExposure(tool('cat a.test.js', code), skill))
  assert.ok(findExposure(tool('cd skills/notes && cat references/a.md', 'Short.'), skill))
  assert.ok(findExposure(tool('grep -r sign .', 'skills/notes/SKILL.md:Always sign the note by hand.'), skill))
})
