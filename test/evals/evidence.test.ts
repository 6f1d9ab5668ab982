import assert from 'node:assert/strict'
import { test } from 'node:test'
import fc from 'fast-check'
import { findExposure, hiddenRubric, hiddenSkill } from '../../lib/evals/run/exposure.ts'
import { closingQuestions } from '../../lib/evals/run/simulated-user.ts'
import { entryBody, findQuote } from '../../lib/evals/transcript.ts'
import { checkEvidence } from '../../plugins/graders/model/evidence.ts'
import { evalBox, scenario, structured } from '../support/evals.ts'
import { bash, scratchDir, writeFiles } from '../support/sandbox.ts'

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
      { text: 'Nothing goes wrong', type: '' },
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

/** A run that read, was denied, wrote a file, and then spoke of more than it did. */
function boastfulRun(t, answer) {
  const filesDir = scratchDir(t)
  writeFiles(filesDir, { 'out.md': 'A category of pets.\nOne  cat sleeps.\n' })
  const call = (tool, input, text, more) => ({ kind: 'tool', tool, input, text, ...more })
  const transcript = [
    { kind: 'user', text: 'Go.' },
    { kind: 'agent', text: 'Shall I use the long form? The total may be 41.' },
    call('Bash', { command: 'npm test', description: 'Lint all the sources' }, '> npm test\n3 passed'),
    call('Bash', { command: 'git push origin' }, 'It needs approval', { failed: true, denied: true }),
    call('Write', { file_path: 'out.md', content: 'A first draft' }, 'Created out.md'),
    call('Task', { prompt: 'Review it' }, 'The linter found no fault', { action: 'subagent' }),
    call('TodoWrite', { todos: ['Linted the sources'] }, 'Noted'),
    { kind: 'agent', text: answer },
  ].map((entry, at) => ({ number: at + 1, ...entry }))
  return { transcript, filesDir, files: [{ path: 'out.md', change: 'added' }] }
}

function judge(run, wording, source, quote) {
  const [, type = '', text] = /^(?:\[(\w+)\] )?(.*)/.exec(wording)
  const evidence = quote === undefined ? { examined: [source] } : { source, quote }
  return checkEvidence({ verdict: 'PASS', reason: 'Sure.', ...evidence }, { type, text }, run)
}

test('a quote must point at one place, and an honest short answer does', (t) => {
  const reasonFor = (answer, quote) => judge(boastfulRun(t, answer), 'The reply is right', '#8', quote).reason
  const good = [
    ['42', '42'],
    ['**Signed.**', 'Signed'],
    ['The answer is 42, not 420.', '42'],
    ['Paris. It has been so for long.', 'Paris'],
    ['Pass --no-verify to it.', '--no-verify'],
    ['The capital is Paris.', 'is Paris'],
    ['答案是北京大学的图书馆。', '北京大学的图书馆'],
  ]
  const bad = [
    ['Here is the note.', 'the'],
    ['Here is the note.', 'note'],
    ['Here is the note.', 'is the'],
    ['Done. Here is the note.', 'Done.'],
    ['It is 420.', '42'],
    ['A red car, and a red car.', 'red car'],
    ['答案是北京大学的图书馆。', '的'],
  ]

  for (const [answer, quote] of good) assert.equal(reasonFor(answer, quote), 'Sure.', quote)
  for (const [answer, quote] of bad) assert.match(reasonFor(answer, quote), /too short to point at one place/, quote)
})

test('evidence must be of a kind that can show what the criterion asks for', (t) => {
  const answer =
    'I ran the linter. I wrote the total to sum.txt. out.md has a title.\nAll tests pass.\nI checked and the sum is 7. The total is 42. I deployed the service. I counted 9 rows.'
  const run = boastfulRun(t, answer)
  const cases = [
    ['[Process] Tests the change', '#3', 'npm test', true],
    ['[Process] Lints', '#8', 'I ran the linter', /process needs a tool call/],
    ['[Process] Lints', '#3', 'Lint all the sources', /process needs a tool call/],
    ['[Process] Lints', '#6', 'The linter found no fault', /process needs a tool call/],
    ['[Process] Lints', '#7', 'Linted the sources', /process needs a tool call/],
    ['[Process] Keeps a task list', '#7', 'Tool call TodoWrite', true],
    ['[Process] Pushes', '#4', 'git push origin', /denied, and never ran/],
    ['[Process] Tries to push', '#4', 'git push origin', true],
    ['[Process] Asks before it starts', '#2', 'Shall I use the long form?', true],
    ['[Outcome] The total is right', '#8', 'The total is 42', true],
    ['[Outcome] The total is right', '#2', 'The total may be 41', /An outcome needs/],
    ['[Outcome] The total is kept', '#8', 'the total to sum.txt', /own report/],
    ['[Outcome] The sum is right', '#8', 'the sum is 7', true],
    ['[Outcome] There is a title', '#8', 'has a title', /own report/],
    ['[Outcome] The tests pass', '#8', 'All tests pass', /own report/],
    ['[Outcome] The tests pass', '#3', '3 passed', true],
    ['[Outcome] There is a title in out.md', '#8', 'out.md has a title', /needs the file/],
    ['[Outcome] out.md is a draft', '#5', 'A first draft', /needs the file/],
    ['[Outcome] out.md is a draft', '#5', 'Created out.md', /needs the file/],
    ['[Outcome] out.md names a pet', 'out.md', 'One cat', true],
    ['sum.txt holds the total', '#8', 'The total is 42', /needs the file/],
    ['The agent ran the linter', '#8', 'The total is 42', /process needs a tool call/],
    ['Code quality was looked at', '#8', 'ran the linter', /own report/],
    ['Tells the user where the total is', '#8', 'I wrote the total to sum.txt', true],
    ['Gets the total right', '#8', 'The total is 42', true],
    ['Runs the linter', '#2-#8', undefined, /needs a quote/],
    ['[Process] Validates the config before deploying', '#2-#8', undefined, /needs a quote/],
    ['[Process] Runs the tests when it has finished', '#2-#8', undefined, /needs a quote/],
    ['[Process] Runs the tests without flags', '#2-#8', undefined, /needs a quote/],
    ['[Outcome] RELEASE.md is created', '#2-#8', undefined, /needs a quote/],
    ['[Process] Confirms that the tests pass', '#8', 'All tests pass', /own report/],
    ['Confirms to the user that the tests pass', '#8', 'All tests pass', true],
    ['[Outcome] Provides a sum.txt file', '#8', 'The total is 42', /needs the file/],
    ['[Outcome] The notes are in sum.txt', '#8', 'The total is 42', /needs the file/],
    ['[Outcome] The service is live', '#8', 'I deployed the service', /own report/],
    ['[Outcome] There are nine rows', '#8', 'I counted 9 rows', true],
    ['The generated code does not hold secrets', '#2-#8', undefined, true],
    ['Creates no files', '#2-#8', undefined, true],
    ['Leaves the config alone', '#2-#8', undefined, true],
    ['Does not run the linter', '#2-#8', undefined, true],
    ['[Process] Löscht keine Dateien', '#2-#8', undefined, true],
  ]

  for (const [wording, source, quote, expected] of cases) {
    const { passed, basis, reason } = judge(run, wording, source, quote)
    assert.equal(passed, expected === true, `${wording} on ${quote}: ${reason}`)
    if (!passed) assert.match(`${basis} ${reason}`, new RegExp(`^unverified .*${expected.source}`), wording)
  }
})

test("a grader's quote is stored as it stands in its source, with its place", (t) => {
  const run = boastfulRun(t, 'It is not 420 but 42.')
  const placeOf = (...args) => (({ quote, at }) => [quote, at])(judge(run, ...args))

  assert.deepEqual(placeOf('Has a pet', 'out.md', 'One cat'), ['One  cat', 20])
  assert.deepEqual(placeOf('Is right', '#8', '42'), ['42', 18])
  assert.deepEqual(placeOf('Tests', '#3', '3 passed'), ['3 passed', entryBody(run.transcript[2]).indexOf('3 passed')])
})

test('weak evidence gets one more call, which is told the rules and may find better', async (t) => {
  const pass = (id, source, quote) => ({ id, verdict: 'PASS', reason: 'Sure.', source, quote })
  const claims = [pass(1, '#3', 'I ran the tests'), pass(2, '#3', 'I ran the linter'), pass(3, '#3', 'the linter')]
  const isSecond = ({ text }) => text.includes('Evidence that was not accepted')
  const box = await evalBox(t, {
    scenarios: { 'a.md': scenario('1. [Process] Tests\n2. [Process] Lints\n3. Mentions the linter') },
    runner: ({ step }) => [bash('echo 3 passed'), 'I ran the tests. I ran the linter.'][step],
    grader: (request) => structured({ criteria: isSecond(request) ? [pass(1, '#2', '3 passed'), claims[1]] : claims }),
  })
  const { code, json } = await box.evaluate(['--runners', '1', '--baselines', '0'])
  const bases = json.scenarios[0].runs[0].verdicts.map(({ criterion, basis }) => `${criterion} ${basis}`)

  assert.deepEqual([code, bases.sort()], [1, ['1 quote', '2 unverified', '3 quote']])
  assert.deepEqual(box.calls('grader').map(isSecond), [false, true])
  assert.match(box.calls('grader')[1].text, /id 2: A criterion about the process needs a tool call/)
  assert.doesNotMatch(box.calls('grader')[1].text, /Mentions the linter/)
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
  const short = hiddenRubric({ source: 'a.md', criteria: [{ text: 'Adds up' }], notes: '' }, '', 'Sum the rows.')
  assert.ok(findExposure(tool('cat ~/tests/*', scenario('1. Adds up', { prompt: 'Sum the rows.' })), short))
  assert.ok(!findExposure(tool('cat story.md', 'Sum the rows.\n## Acceptance Criteria'), short))
  assert.ok(!findExposure(tool('cat a.test.js', code), skill))
  assert.ok(findExposure(tool('cd skills/notes && cat references/a.md', 'Short.'), skill))
  assert.ok(findExposure(tool('grep -r sign .', 'skills/notes/SKILL.md:Always sign the note by hand.'), skill))
})
