import assert from 'node:assert/strict'
import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { caseFiles } from '../support/mocks.ts'
import { scratchDir, writeFiles } from '../support/sandbox.ts'
import { loadSuiteOf, readSuite as read } from '../support/suites.ts'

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
  assert.match(one.skipped.join('\n'), /whether the skill triggers.*PATH was left out/s)
  assert.match(warnings.join('\n'), /recorded conversation/)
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

/** The first criterion stands on line 9. */
const scenario = (criteria, prompt = 'Do it.') =>
  `# Scenario: A\n\n## Task Prompt\n\n${prompt}\n\n## Acceptance Criteria\n\n${criteria}\n`
const readOne = (t, text) => read(t, { 'evals/a.md': text })

const exists = { type: 'file_exists', path: 'out.md' }
const command = (run) => ({ type: 'command', run })
const regex = (pattern, flags) => ({ type: 'regex', pattern, flags })

const CHECKS = [
  ['File_exists: out.md', exists],
  ['file-exists:out.md', exists],
  ['**file_exists**: "out.md"', exists],
  ['**file_exists:** out.md  # the notes', exists],
  ['`file_exists: out.md`', exists],
  ['file_exists: out.md <!-- the notes -->', exists],
  ['command: grep -q "<!-- toc -->" README.md', command('grep -q "<!-- toc -->" README.md')],
  ["command: 'test -f out.md'", command('test -f out.md')],
  ['command: "./my tool" "an argument"', command('"./my tool" "an argument"')],
  ['command: npm ci &&\n       npm test \\\n       --silent', command('npm ci && npm test --silent')],
  ['regex: /done/gi', regex('done', 'gi')],
  ['regex: /<!-- # made -->/ # a comment', regex('<!-- # made -->', '')],
  ['regex: "\\bAll done"', regex('\\bAll done', 'm')],
  ['tool_used: "Bash"', { type: 'tool_used', tool: 'Bash' }],
  ['tool_order: `Read`, then `Write`', { type: 'tool_order', before: 'Read', after: 'Write' }],
  ['check: { type: file_exists,\n       path: out.md }', exists],
]

test('a check is read as its author meant it, however far it is indented', async (t) => {
  for (const [line, check] of CHECKS) {
    for (const indent of [2, 3, 8]) {
      const { scenarios } = await readOne(t, scenario(`1. First\n${' '.repeat(indent)}- ${line}\n2. Second`))
      assert.deepEqual(
        scenarios[0].criteria.map((criterion) => [criterion.text, criterion.check]),
        [
          ['First', check],
          ['Second', undefined],
        ],
        `${line}, indented by ${indent}`,
      )
    }
  }
})

const DOUBTFUL = [
  ['tool_order: Read, Edit, Bash', /line 10: tool_order takes two tools/],
  ['tool_used: Read, Write', /line 10: tool_used takes the name of one tool/],
  ['regex: done # at the end', /line 10: .*comment/],
  ['command: |\n', /line 10: .*no value/],
  ['command: npm test\n       --silent', /line 11: .*more of the check/],
  [`command: ${'true &&\n     '.repeat(60)}true`, /line 10: .*more than 50 lines/],
]

test('a check whose meaning is in doubt is refused, with its file and line', async (t) => {
  for (const [line, message] of DOUBTFUL) {
    await assert.rejects(readOne(t, scenario(`1. First\n   - ${line}`)), { code: 'scenario.invalid', message }, line)
  }
})

test('"Command:" with a capital or in bold is text for the grader, with a warning, and is never run', async (t) => {
  for (const label of ['Command:', 'Regex:', '**command**:', '**Command:**']) {
    const written = `1. First\n   - ${label} is\n     explained\n   - file_exists: out.md`
    const { scenarios, warnings } = await readOne(t, scenario(written))
    const [{ text, check }] = scenarios[0].criteria
    assert.deepEqual([text, check], [`First - ${label} is explained`, exists])
    assert.match(warnings.join(), /line 10: .* is read as text/)
  }
  const [inTable] = (await readOne(t, scenario('| What |\n|---|\n| Command: is shown |'))).scenarios[0].criteria
  assert.deepEqual([inTable.text, inTable.check], ['Command: is shown', undefined])
})

test('no-break spaces around the marks of headings and items are read as spaces', async (t) => {
  const written = scenario('1. First\n   - file_exists: out.md\n2. Second')
  const pasted = written.replace(/^[#\d. -]+/gm, (start) => start.replaceAll(' ', '\u00a0'))
  const read = async (text) => {
    const { scenarios, warnings } = await readOne(t, text)
    return [scenarios[0].name, scenarios[0].task, scenarios[0].criteria, warnings]
  }
  assert.deepEqual(await read(pasted), await read(written))
})

const CRITERIA = [
  [
    '1. [Process]: 先读指南\n2. [Outcome]: RELEASE.md (new)\n   is there\n3. C',
    ['先读指南', 'RELEASE.md (new) is there', 'C'],
  ],
  ['1. Follows [the guide]\n\n[the guide]: guide.md', ['Follows [the guide]']],
  ['| # | Criterion |\n|---|---|\n| 1 | A date |\n| 2 | A title |', ['A date', 'A title']],
  ['1. Like this:\n\n```md\n- first\n```\n\n2. A date', ['Like this:\n```md\n- first\n```', 'A date']],
  ['### Process\n\n1. A\n\n### Outcome\n\n1. B\n\n## Background\n\n- On Fridays', ['A', 'B']],
  ['## Process\n\n1. A\n\n## Outcome\n\n1. B', ['A', 'B']],
  ['1. Names version\n2.0 as the next\n2.B', ['Names version 2.0 as the next', 'B']],
  ['All of these:\n\n• A\n• B\n\n<!--\n- Not yet\n\n- Nor this\n-->', ['A', 'B']],
  ['    - A\n    - Has `<!-- toc -->`', ['A', 'Has `<!-- toc -->`']],
  ['A date\nA title', ['A date', 'A title']],
]

test('criteria come from lists, tables and plain lines, and not from code, comments or another section', async (t) => {
  for (const [written, texts] of CRITERIA) {
    const { scenarios } = await readOne(t, scenario(written))
    assert.deepEqual(
      scenarios[0].criteria.map(({ text }) => text),
      texts,
    )
  }
  for (const written of ['- file_exists: out.md', '| What | Check |\n|---|---|\n| Notes | file_exists: out.md |'])
    assert.deepEqual((await readOne(t, scenario(written))).scenarios[0].criteria[0].check, exists)
})

test('a model keeps its whole id, and words that name none give none', async (t) => {
  const id = 'us.anthropic.claude-sonnet-4-5-20250929-v1:0'
  const models = {
    [id]: id,
    'Use `Opus`.': 'opus',
    'N/A': null,
    'Same as the session': null,
    'Whatever is cheap': null,
  }
  for (const [written, model] of Object.entries(models)) {
    const { scenarios, warnings } = await readOne(t, scenario(`1. A\n\n## Model for this test\n\n${written}`))
    assert.deepEqual([scenarios[0].task.model, warnings.length], [model, written.startsWith('Whatever') ? 1 : 0])
  }
})

test('a prompt that quotes a document keeps all of it, with a warning where a heading could be a section', async (t) => {
  const prompts = {
    'Do this ticket:\n\n**Acceptance criteria:**\n- It is blue\n\nThen commit.': 0,
    'Do this ticket:\n\n## Acceptance Criteria\n\n- It is blue': 1,
    'Fix this:\n\n## Steps\n\nSave.\n\n## Expected behaviour\n\nIt saves.': 2,
    'Sum these up:\n\n## Notes\n\nWe met.': 1,
    'Above the rule\n---\n> ## Persona\n<!-- kept -->': 0,
  }
  for (const [prompt, count] of Object.entries(prompts)) {
    const { scenarios, warnings } = await readOne(t, scenario('1. A', prompt))
    const [{ task, criteria }] = scenarios
    assert.deepEqual([task.prompt, criteria.map(({ text }) => text), warnings.length], [prompt, ['A'], count])
  }
})

test('a file may hold several scenarios, and underline its headings', async (t) => {
  const underlined = 'Scenario: B\n===\n\nTask Prompt\n---\n\nOther.\n\nAcceptance Criteria\n---\n\n1. Two'
  const { scenarios } = await readOne(t, `${scenario('1. One')}\n${underlined}`)
  assert.deepEqual(
    scenarios.map(({ id, name, task, criteria }) => [id, name, task.prompt, ...criteria.map(({ text }) => text)]),
    [
      ['a', 'A', 'Do it.', 'One'],
      ['a-2', 'B', 'Other.', 'Two'],
    ],
  )
})

test('scenarios are found in folders and through links, in natural order, and a dead link is named', async (t) => {
  const dir = scratchDir(t)
  const files = ['evals/10.md', 'evals/2.md', 'evals/more/a.md', 'evals/fixtures/no.md', 'evals/.no.md', 'shared/b.md']
  writeFiles(dir, Object.fromEntries(files.map((file) => [file, scenario('1. A')])))
  symlinkSync('../shared', join(dir, 'evals/other'))
  symlinkSync('gone', join(dir, 'evals/dead.md'))
  const { scenarios, warnings } = await loadSuiteOf(dir)
  assert.deepEqual(
    scenarios.map(({ id }) => id),
    ['2', '10', 'a', 'b'],
  )
  assert.match(warnings.join(), /dead\.md was left out/)
})

test('a case is found though it has the name of a folder that is passed over', async (t) => {
  const input = { 'evals/fixtures/prompt.md': 'An input.' }
  const { scenarios } = await read(t, { ...caseFiles('reports', { said: { type: 'regex', pattern: 'x' } }), ...input })
  assert.deepEqual(
    scenarios.map(({ id }) => id),
    ['reports'],
  )
})
