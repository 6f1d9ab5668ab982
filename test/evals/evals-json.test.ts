import assert from 'node:assert/strict'
import { test } from 'node:test'
import { evalBox } from '../support/evals.ts'
import { skillText, writeFiles } from '../support/sandbox.ts'
import { readSuite } from '../support/suites.ts'

const GOOD = { prompt: 'Do it.', expectations: ['It is done.'] }

/** The skill is `acme-notes` in the folder `notes-v2`, beside one called `slides`. */
function read(t, content, files = {}) {
  const text = typeof content === 'string' ? content : JSON.stringify(content, null, 2)
  const own = { 'SKILL.md': skillText('acme-notes', 'Write.'), 'evals/evals.json': text, ...files }
  const all = Object.fromEntries(Object.entries(own).map(([path, body]) => [`notes-v2/${path}`, body]))
  return readSuite(t, { ...all, 'slides/SKILL.md': skillText('slides', 'Draw.') }, 'notes-v2')
}
const readCase = async (t, fields, files) => (await read(t, [{ ...GOOD, ...fields }], files)).scenarios[0]
const textsOf = ({ criteria }) => criteria.map(({ text }) => text)

test('cases, prompts and criteria are found under each of their names', async (t) => {
  const shapes = [
    [GOOD],
    GOOD,
    {
      skill_name: 'notes',
      version: 2,
      scope: 'Only the text',
      evals: [{ query: 'Do it.', assertions: ['It is done.'] }],
    },
    { cases: [{ question: 'Do it.', expected_behavior: ['It is done.'], expected_script: null, tags: ['a'] }] },
    { testCases: [{ task: 'Do it.', expectedBehavior: 'It is done.' }] },
    [{ question: 'Do it.', ground_truth: 'It is done.', expected_behavior: [] }],
    '// Ours\n[{"prompt": "Do it.", "expectations": ["It is done.",],},]',
  ]
  for (const shape of shapes) {
    const { scenarios, warnings } = await read(t, shape)
    assert.deepEqual(
      [scenarios.map((one) => [one.id, one.task.prompt, textsOf(one), one.skipped]), warnings],
      [[['eval-1', 'Do it.', ['It is done.'], undefined]], []],
      JSON.stringify(shape),
    )
  }
})

test('a case that the first release read gives the task and the notes that it gave then', async (t) => {
  const fields = { expected_output: 'A table', files: ['evals\\files\\a.csv'] }
  const { task, notes } = await readCase(t, fields, { 'evals/files/a.csv': '' })
  assert.deepEqual(task, {
    prompt: 'Do it.\n\nInput files: evals/files/a.csv',
    persona: '',
    model: null,
    inputs: [{ from: task.inputs[0].from, to: 'evals/files/a.csv' }],
    setup_script: null,
    env: {},
    system_prompt: null,
    max_turns: null,
    timeout_seconds: null,
  })
  assert.equal(notes, 'The expected output: A table')
})

test('the grader is told the ground truth, the trap and the note', async (t) => {
  const { notes } = await readCase(t, { ground_truth: 'ONE', trap: 'TWO', note: 'THREE' })
  assert.match(notes, /ONE\n\n.*TWO\n\n.*THREE$/)
})

const contains = (text, match = 'all', more = {}) => ({ type: 'contains', text, match, ...more })
const regex = (pattern, flags = '', more = {}) => ({ type: 'regex', pattern, flags, ...more })

const EXACT = [
  [{ not_contains: 'x', text: 'Avoids it' }, contains('x', 'none')],
  [{ type: 'contains', check: 'x' }, contains('x')],
  [{ type: 'keyword_match', value: 'a.b' }, contains('a.b')],
  [
    { type: 'regex', pattern: 'a[:=]', target: 'trace' },
    { type: 'regex', pattern: 'a[:=]', target: 'trace' },
  ],
  [{ type: 'contains', value: 'a.b|c' }, contains('a.b|c')],
  [{ type: 'contains', value: 42 }, contains('42')],
  [{ type: 'contains', text: 'useEffect(' }, contains('useEffect(')],
  [{ type: 'contains_phrase', phrase: 'x', text: 'Says so' }, contains('x')],
  [{ type: 'output-includes', value: 'x', case_sensitive: false }, contains('x', 'all', { ignore_case: true })],
  [{ type: 'icontains', value: 'x' }, contains('x', 'all', { ignore_case: true })],
  [{ type: 'contains_any', values: ['x', 'y'] }, contains(['x', 'y'], 'any')],
  ...['not_contains', 'notContains', 'does not contain', 'must_not_contain', 'excludes', 'contains-none'].map(
    (type) => [{ type, value: 'x', description: 'Avoids it' }, contains('x', 'none')],
  ),
  [
    { type: 'contains', value: 'x', must_not: true },
    { type: 'not', check: contains('x') },
  ],
  [{ check: { type: 'not_contains', value: 'x' }, text: 'Avoids it' }, contains('x', 'none')],
  [
    { type: 'regex', pattern: 'a+' },
    { type: 'regex', pattern: 'a+' },
  ],
  [{ type: 'regex', value: '/a+/i' }, regex('a+', 'i')],
  [{ type: 'regex', pattern: '(?i)\\A(?P<n>a)\\\\Z' }, regex('(?<![\\s\\S])(?<n>a)\\\\Z', 'i')],
  [{ type: 'contains_pattern', pattern: 'a|b', text: 'Says so' }, regex('a|b')],
  [{ type: 'not_contains_pattern', pattern: 'a|b' }, regex('a|b', '', { match: 'not_contains' })],
  [
    { type: 'matches_any', patterns: ['a', 'b'] },
    { type: 'any', checks: [regex('a'), regex('b')] },
  ],
  [
    { type: 'contains', value: 'x', target: 'out.md' },
    { type: 'file_contains', path: 'out.md', text: 'x' },
  ],
  [
    { type: 'file_contains', path: 'a', value: 'x' },
    { type: 'file_contains', path: 'a', text: 'x' },
  ],
  [
    { type: 'file_exists', value: 'a' },
    { type: 'file_exists', path: 'a', created: false },
  ],
  [
    { type: 'tool_used', tool: 'Bash', text: 'Runs it' },
    { type: 'tool_used', tool: 'Bash' },
  ],
  [
    { text: 'Is short', check: { type: 'budget', turns: 3 } },
    { type: 'budget', turns: 3 },
  ],
]

test('an exact assertion becomes a check, in any spelling', async (t) => {
  for (const [assertion, check] of EXACT) {
    const { criteria, skipped } = await readCase(t, { expectations: [{ ...assertion, weight: 2 }] })
    assert.deepEqual([criteria[0].check, criteria[0].weight, skipped], [check, 2, undefined], JSON.stringify(assertion))
  }
})

test('what goes to the grader keeps its value and its sense', async (t) => {
  const expectations = [
    { type: 'contains', text: 'Mentions the deadline' },
    { type: 'not_contains', text: 'Mentions the old deadline' },
    { type: 'not_contains', text: 'Does not name a price' },
    { type: 'llm-rubric', value: 'Is polite' },
    { type: 'budget', text: 'Stays under $500' },
    { text: 'Gives the total', expected: 42 },
  ]
  const scenario = await readCase(t, { expectations, must_not: ['Use WebGL.'] })
  assert.deepEqual(textsOf(scenario), [
    'Mentions the deadline',
    'This must not happen: Mentions the old deadline',
    'Does not name a price',
    'Is polite',
    'Stays under $500',
    'Gives the total (expected: 42)',
    'This must not happen: Use WebGL.',
  ])
  assert.ok(scenario.criteria.every(({ check }) => !check))
})

const UNUSABLE = [
  [{ type: 'contains', text: 'Thank you for writing' }, /not clear whether/],
  [{ type: 'min_length', value: 200, text: 'Is long' }, /no check "min_length"/],
  [{ type: 'regex', pattern: '(' }, /regular expression/i],
  [{ type: 'regex', pattern: '[[:digit:]]' }, /POSIX/],
  [{ type: 'contains', value: '', text: 'Says it all' }, /"value" is empty/],
  [{ type: 'contains', value: 'x', min_count: 3 }, /"min_count": 3/],
  [{ type: 'contains', value: 'x', expected: false }, /"expected": false/],
  [{ type: 'contains', value: 'x', target: 'summary' }, /"target"/],
  [{ type: 'contains', text: 'as an AI' }, /not clear whether "as an AI"/],
  [{ text: 'Is fine', weight: 'high' }, /weight is "high"/],
  [{ id: 7 }, /has no text/],
]

test('an assertion that cannot be honoured costs that criterion, by line', async (t) => {
  for (const [assertion, reason] of UNUSABLE) {
    const scenario = await readCase(t, { expectations: ['It is done.', assertion] })
    assert.deepEqual([textsOf(scenario), scenario.skipped.length], [['It is done.'], 1], JSON.stringify(assertion))
    assert.match(scenario.skipped[0], /^Line 6: An entry of "expectations" is not graded/)
    assert.match(scenario.skipped[0], reason)
  }
})

test('a key that is not honoured is named, and so is the first of two with one name', async (t) => {
  const { skipped } = await readCase(t, { expected_script: 'run.py', context: 'A monorepo', category: 'easy' })
  assert.match(skipped.join('\n'), /^Line 7: "expected_script" .*\nLine 8: "context" [^\n]*$/)

  const twice = '{"setup": "npm ci", "evals": [{"prompt": "Do it.",\n"assertions": ["A"],\n"assertions": ["B"]}]}'
  const suite = await read(t, twice)
  assert.match(suite.skipped.join(), /evals\.json: line 1: "setup" was left out/)
  assert.match(suite.scenarios[0].skipped.join(), /^Line 2: "assertions"/)
})

test('a case about the skill not loading is told from one that calls the skill by another of its names', async (t) => {
  const cases = [
    [{ expected_skill: 'acme-notes' }, true],
    [{ expected_skill: 'notes-v2' }, true],
    [{ expected_skill: 'office:acme-notes' }, true],
    [{ expected_skill: 'notes' }, true],
    [{ expected_skill: 'renamed', should_trigger: true }, true],
    [{ expected_skill: null }, false],
    [{ expected_skill: 'slides' }, false],
    [{ expected_skill: 'acme-notes', should_trigger: false }, false],
    [{ should_trigger: 'FALSE' }, false],
  ]
  for (const [fields, loads] of cases) {
    const { task, criteria } = await readCase(t, fields)
    const expected = loads ? [undefined, undefined] : [false, { type: 'skill_loaded', loaded: false }]
    assert.deepEqual([task.should_load, criteria.at(-1).check], expected, JSON.stringify(fields))
  }
  const elsewhere = { ...GOOD, expected_skill: 'elsewhere' }
  await assert.rejects(read(t, [elsewhere]), /line 7: .*not clear whether the expected skill "elsewhere"/)
  const { scenarios } = await read(t, [elsewhere, { ...GOOD, expected_skill: 'acme-notes' }])
  assert.equal(scenarios[0].task.should_load, false)
  assert.match(scenarios[0].skipped.join(), /Whether "elsewhere" loads is not checked/)
})

test('a bad case costs only itself, and a file with no good case is refused with its line', async (t) => {
  const bad = [
    [{ expectations: ['A'] }, /no task prompt/],
    [{ prompt: 'Do it.' }, /no criteria/],
    [{ ...GOOD, files: ['gone.csv'] }, /gone\.csv does not exist/],
    [{ ...GOOD, should_trigger: 'maybe' }, /"maybe"/],
    [{ ...GOOD, should_trigger: true, expected_skill: null }, /should trigger, yet/],
    [{ ...GOOD, turns: [{ role: 'assistant', content: 'Hi' }] }, /turn by "assistant"/],
    [{ ...GOOD, skip: true }, /switched off/],
    ['Do it.', /no task prompt/],
  ]
  for (const [item, message] of bad) {
    const { scenarios, skipped } = await read(t, [item, GOOD])
    assert.deepEqual([scenarios.map(({ id }) => id), skipped.length], [['eval-2'], 1])
    assert.match(skipped[0], /evals\.json: line \d+: the case "eval-1" was left out/)
    assert.match(skipped[0], message)
    await assert.rejects(read(t, [item]), { code: 'scenario.invalid', message })
  }
  await assert.rejects(read(t, '```json\n[]\n```'), /inside a Markdown code block/)
  await assert.rejects(read(t, { checks: [] }), /line 1: it has no list of evals/)
  await assert.rejects(read(t, `${'['.repeat(100_000)}${']'.repeat(100_000)}`), /nested too deeply/)
})

test('turns, inline files, set-up commands and a solution are read, and a description is never run', async (t) => {
  const { task, solution } = await readCase(t, {
    turns: ['Shorter.', { role: 'user', content: 'Thanks.' }],
    files: [{ path: 'a.txt', content: '' }],
    setup: ['git init -q', 'echo "a note" > b.txt'],
    solution: { command: 'touch out.md', answer: 'Done.' },
  })
  assert.deepEqual(
    [task.turns, task.files, task.setup_commands, solution],
    [
      ['Shorter.', 'Thanks.'],
      [{ to: 'a.txt', content: '' }],
      ['git init -q', 'echo "a note" > b.txt'],
      { command: 'touch out.md', answer: 'Done.' },
    ],
  )
  for (const setup of ['A repository with two commits', 'git repo with a failing test']) {
    const described = await readCase(t, { setup, solution: 'rm old.md' })
    assert.deepEqual([described.task.setup_commands, described.solution], [undefined, { answer: 'rm old.md' }])
    assert.match(described.skipped.join(), /"setup" is not run/)
  }
})

test('a case with no list of files gets those of evals/files/ that its prompt names', async (t) => {
  const prompt = 'Port evals/files/a.py.'
  const { task } = await readCase(t, { prompt }, { 'evals/files/a.py': '', 'evals/files/b.py': '' })
  assert.deepEqual([task.prompt, task.inputs.map(({ to }) => to)], [prompt, ['evals/files/a.py']])
})

test('exact assertions call no grader, and a skill that should not load is not forced on the agent', async (t) => {
  const box = await evalBox(t, { scenarios: {} })
  const evals = [
    { id: 'signs', question: 'Write a note.', assertions: [{ type: 'contains_phrase', phrase: 'Signed' }] },
    { id: 'other', question: 'Add two and two.', expected_skill: null, must_not_contain: ['Signed'] },
  ]
  writeFiles(box.dir, { 'notes/evals/evals.json': JSON.stringify(evals) })
  const { json } = await box.evaluate(['--runners', '1', '--baselines', '1'])

  assert.deepEqual(
    json.scenarios.map(({ runs }) => runs.map(({ arm, score }) => `${arm} ${score}`)),
    [
      ['skill 1', 'baseline 0'],
      ['skill 1', 'baseline 1'],
    ],
  )
  assert.deepEqual([box.calls('runner').length, box.calls('grader').length], [4, 0])
})
