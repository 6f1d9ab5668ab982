import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { loadSuite } from '../../lib/evals/suite/suite.ts'
import { scratchDir, writeFiles } from '../support/sandbox.ts'

async function read(t, files) {
  const dir = scratchDir(t)
  writeFiles(dir, files)
  const warnings = []
  const ctx = { cwd: dir, log: { warn: (message) => warnings.push(message) }, bus: { listeners: () => [] } }
  return { dir, warnings, scenarios: await loadSuite([join(dir, 'evals')], undefined, dir, ctx) }
}

const PROMPT = 'Напиши заметку.\n\n### Notes\n\n```md\n## Persona\n```'
const CLEAN = `# Scenario: Заметка

## Type

edge-case

## Task Prompt

${PROMPT}

## Persona

忙しい編集者。

Edge-case modifications:
- Changes their mind

## Acceptance Criteria

1. [Process] Reads the style guide
   before writing
2. [Outcome] A note exists
   - file_exists: \`note.md\`

## Grading Notes

- Look at the order

### Model for this test

sonnet, since it is routine
`

const TYPED = {
  'other case and colons': CLEAN.replace('# Scenario', '# SCENARIO')
    .replace('## Task Prompt', '## task prompt:')
    .replace('[Process]', '[process]')
    .replace('edge-case\n', 'Edge case\n'),
  bullets: CLEAN.replace('1. [P', '- [P').replace('2. [O', '* [O'),
  'brackets, boxes and bold': CLEAN.replace('1. [Process]', '1) [ ] **[Process]**').replace(
    '## Grading Notes',
    '**Grading notes**',
  ),
  'a slip in a heading': CLEAN.replace('## Acceptance Criteria', '##Acceptence Criteria'),
  'a BOM and CRLF': `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`,
  'UTF-16': Buffer.from(`\ufeff${CLEAN}`, 'utf16le'),
}

test('a Markdown scenario is read as people type it, and support files are passed over', async (t) => {
  const meaning = async (content) =>
    (await read(t, { 'evals/a.md': content, 'evals/data.md': '# Sample data' })).scenarios.map(
      ({ source: _, ...rest }) => rest,
    )
  const clean = await meaning(CLEAN)
  const [{ name, type, task, criteria, notes }] = clean

  assert.deepEqual(
    [clean.length, name, type, task.prompt, task.model, notes],
    [1, 'Заметка', 'edge-case', PROMPT, 'sonnet', '- Look at the order'],
  )
  assert.match(task.persona, /^忙しい.*Changes their mind$/s)
  assert.deepEqual(criteria, [
    { id: '1', type: 'Process', weight: 1, text: 'Reads the style guide before writing' },
    { id: '2', type: 'Outcome', weight: 1, text: 'A note exists', check: { type: 'file_exists', path: 'note.md' } },
  ])
  for (const [form, content] of Object.entries(TYPED)) assert.deepEqual(await meaning(content), clean, form)
})

test('evals.json is read in all its variants', async (t) => {
  const evals = [
    { id: 1, prompt: 'One', expected_output: 'A table', files: ['evals/files/a.csv'], expectations: ['Has a table'] },
    {
      id: 'by-name',
      prompt: 'Two',
      assertions: ['Plain', { text: 'Object', type: 'content' }, { name: 'n', description: 'Described' }],
    },
    { prompt: 'Three', expected_output: 'Only this' },
  ]
  const { scenarios } = await read(t, {
    'evals/evals.json': `\ufeff${JSON.stringify({ skill_name: 'x', evals })}`,
    'evals/files/a.csv': '',
  })

  assert.deepEqual(
    scenarios.map(({ id, criteria }) => [id, ...criteria.map(({ text }) => text)]),
    [
      ['eval-1', 'Has a table'],
      ['by-name', 'Plain', 'Object', 'Described'],
      ['eval-3', 'Only this'],
    ],
  )
  assert.equal(scenarios[0].task.prompt, 'One\n\nInput files: evals/files/a.csv')
  await assert.rejects(read(t, { 'evals/evals.json': '{\n"evals": [}' }), /evals\.json: not valid JSON at line 2/)
})

test('claude plugin eval cases are read in both forms, and what does not apply is named', async (t) => {
  const { scenarios, warnings, dir } = await read(t, {
    'evals/one/prompt.md': '---\nruns: 3\nmodel: haiku\nenv: { EVAL_MODE: fast, PATH: x }\n---\n\nDo one.',
    'evals/one/graders/a.md': '---\ntype: regex\nflags: i\nweight: 2\n---\ndone',
    'evals/one/graders/b.md': '---\ntype: llm\n---\nIt is polite.',
    'evals/one/graders/c.md': '---\ntype: tool_used\ntool: Skill\n---\n',
    'evals/two/case.yaml':
      'name: Second\ncontext: { scaffold_script: up.sh }\nexecution: { prompt: Do two. }\ngraders: [{ type: file_exists, name: made, path: x }]',
    'evals/two/up.sh': '',
    'evals/three/case.yaml': 'context: { history_file: h.jsonl }',
  })
  const [one, two] = scenarios

  assert.deepEqual(
    [one.runs, one.task.prompt, one.task.model, one.task.env],
    [3, 'Do one.', 'haiku', { EVAL_MODE: 'fast' }],
  )
  assert.deepEqual(
    one.criteria.map(({ text, weight, check }) => [text, weight, check]),
    [
      ['a', 2, { type: 'regex', flags: 'i', pattern: 'done' }],
      ['It is polite.', 1, undefined],
    ],
  )
  assert.deepEqual(
    [two.name, two.task.prompt, two.task.setup_script],
    ['Second', 'Do two.', join(dir, 'evals/two/up.sh')],
  )
  assert.match(warnings.join('\n'), /whether the skill triggers.*recorded conversation/s)
})

test("the author's own headings for the grader stay out of the prompt, and prose is never taken for a command", async (t) => {
  const criteria = '- First\n- command: `rm x` is never run\n  - Check: so is this'
  const text = `# Scenario: A\n## Task Prompt\nDo it.\n## Setup\nMore.\n## Expected Behavior\nTHE-ANSWER\n## Acceptance Criteria\n${criteria}`
  const { scenarios, warnings } = await read(t, { 'evals/a.md': text })

  assert.deepEqual(
    [scenarios[0].task.prompt, scenarios[0].notes],
    ['Do it.\n## Setup\nMore.', '## Expected Behavior\nTHE-ANSWER'],
  )
  assert.deepEqual(
    scenarios[0].criteria.map(({ check }) => check),
    [undefined, undefined],
  )
  assert.match(
    warnings.join(),
    /"## Setup" .* part of the prompt.*"## Expected Behavior" ends the prompt.*"command:" is not indented/,
  )
})

test('long runs of spaces and marks around a heading change nothing', async (t) => {
  const gap = ' '.repeat(500)
  const text = [
    `# Scenario: A${gap}note${gap}##`,
    `## 1.${gap}Task${gap}Prompt${gap}(for the agent):`,
    'Do it.',
    `## ***Acceptance Criteria***${gap}`,
    '- In order <!-- hidden -->',
    `  tool_order: Read${gap}then${gap}Write`,
    '- An <!-- that is never closed',
  ].join('\n')
  const [{ name, task, criteria }] = (await read(t, { 'evals/a.md': text })).scenarios

  assert.deepEqual([name, task.prompt], [`A${gap}note`, 'Do it.'])
  assert.deepEqual(
    criteria.map((criterion) => criterion.text),
    ['In order', 'An <!-- that is never closed'],
  )
  assert.deepEqual([criteria[0].check.before, criteria[0].check.after], ['Read', 'Write'])
})

test('scenarios with one id are numbered, past the numbers that are taken', async (t) => {
  const evals = ['a', 'a-2', 'a', 'a', 'a-3'].map((id) => ({ id, prompt: 'Do it.', expectations: ['It is done.'] }))
  const { scenarios } = await read(t, { 'evals/evals.json': JSON.stringify({ evals }) })
  assert.deepEqual(
    scenarios.map(({ id }) => id),
    ['a', 'a-2', 'a-3', 'a-4', 'a-3-2'],
  )
})
