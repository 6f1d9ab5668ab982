import assert from 'node:assert/strict'
import { test } from 'node:test'
import { evalBox } from '../support/evals.ts'
import { readSuite } from '../support/suites.ts'

/** What follows the prompt starts on line 7. */
const scenario = (more, criteria = '1. First') =>
  `# Scenario: A\n\n## Task Prompt\n\nDo it.\n\n${more}\n\n## Acceptance Criteria\n\n${criteria}\n`
const read = (t, text) => readSuite(t, { 'evals/a.md': text })
/** The line stands on line 12. */
const readUnder = (t, line) => read(t, scenario('', `1. First\n   - ${line}`))
const fence = (language, text) => `\`\`\`${language}\n${text}\n\`\`\``

const exists = { type: 'file_exists', path: 'out.md' }

test('a check is read whatever stands between the words of its name', async (t) => {
  const lines = [
    ['fileExists: out.md', exists],
    ['FILE_EXISTS : out.md', exists],
    ['file_exists： out.md', exists],
    ['[ ] file_exists: out.md', exists],
    ['Regex: /done/i', { type: 'regex', pattern: 'done', flags: 'i' }],
    ['contains: { text: "a # b" }', { type: 'contains', text: 'a # b' }],
    ['Budget: { turns: 3,\n       tool_calls: 9 }', { type: 'budget', turns: 3, tool_calls: 9 }],
    ['not: { check: { type: file_exists, path: out.md } }', { type: 'not', check: exists }],
  ]
  for (const [line, check] of lines) {
    const { scenarios, warnings } = await readUnder(t, line)
    assert.deepEqual(
      [scenarios[0].criteria[0].text, scenarios[0].criteria[0].check, warnings],
      ['First', check, []],
      line,
    )
  }
})

const SLIPS = {
  file_exists: [
    'file-exist: out.md',
    'files_exists : out.md',
    'fileexists: out.md',
    'File exists: out.md',
    'file_not_exists: a',
    'file_exists out.md',
    'file_exists=out.md',
    'check: file_exists: out.md',
    'Is there (file_exists: out.md)',
  ],
  tool_used: ['tool_use: Bash', 'tools_used: Bash', 'tool_called: Bash', 'Tool used: Bash'],
  tool_order: ['tool_ordr: Read then Write'],
  regex: ['regexp: /done/', 'RegExp: /done/', 'regx: done', 'Regex: ^done$', 'not_regex: /x/'],
  contains: ['contain: Total', 'contians: "Total"', 'not_contains: TODO', 'output-contains: "Total"'],
  command: [
    'Command: test -f out.md',
    '**command**: `npm test`',
    'comand: npm test',
    'cmd: make',
    'commands: npm test',
  ],
  budget: ['budgte: { turns: 3 }', 'budget: { turn: 3 }'],
  skill_loaded: ['skill_load: false'],
}

test('a slip for a check is refused with its line and the right name, and never goes to the grader', async (t) => {
  for (const [name, lines] of Object.entries(SLIPS)) {
    for (const line of lines) {
      const message = new RegExp(`a\\.md: line 12: .*${name}`)
      await assert.rejects(readUnder(t, line), { code: 'scenario.invalid', message }, line)
    }
  }
  await assert.rejects(read(t, scenario('', '- First\n- command: npm test')), /line 12: .*under no criterion/)
})

const PROSE = [
  'Note: the order matters',
  'Comment: none',
  'comments: kept',
  'content: unchanged',
  'container: nginx',
  'contracts: unchanged',
  'Commands: listed in order',
  'File: out.md',
  'Tools: any',
  'file_name: out.md',
  'follow-up: none',
  'no-match: returns nothing',
  'contains: a summary of the changes',
  'Contains: title, date and author',
  'File contains: a heading',
  'File exists: yes',
  'JSON schema: valid',
  'Budget: $500',
  'diff: is small',
  'All: lowercase',
  'Not: rude',
  'Documents `file_exists: x` as an example',
]

/** These could be either, and were text before the checks of these names existed. */
const DOUBTFUL_PROSE = [
  'json_schema: is the response format',
  'contains: "Total"',
  'contains: {"ok": true}',
  'budget: 500',
  'diff: minimal',
  'any: one will do',
]

test('prose that starts with a word and a colon stays text, with a warning only where it could be a check', async (t) => {
  for (const line of [...PROSE, ...DOUBTFUL_PROSE]) {
    const { scenarios, warnings } = await readUnder(t, line)
    const [{ text, check }] = scenarios[0].criteria
    assert.deepEqual([text, check, warnings.length], [`First - ${line}`, undefined, PROSE.includes(line) ? 0 : 1], line)
  }
})

const MOCK = 'name: tracker\ntools:\n  - name: get_issue\n    responses:\n      - text: Open'
const PATCH = '--- a/a.c\n+++ b/a.c\n@@ -1 +1 @@\n-old\n+new'
const SECTIONS = [
  '## Scripted User Turns\n\nThe user then says:\n\n1. Shorter.\n2. Add these:\n   - one\n\n   Then stop.',
  `## Files for Each Run\n\n\`src/a.c\`:\n\n${fence('c', '#include <a.h>\n1.x')}\n\n### Notes\n\n${fence('', '## Persona')}`,
  `## Commands before each run\n\nThis makes a branch.\n\n- \`git branch old\`\n\n${fence('sh', 'cd src\ntouch b.c')}`,
  `## Mocked MCP Servers\n\n${fence('yaml', MOCK)}`,
  `## Solution for \`--check-suite\`\n\nrm is not run.\n\n${[fence('diff', PATCH), fence('sh', 'make'), fence('text', 'Done.')].join('\n')}`,
].join('\n\n')

test('a scenario gives turns, files, commands, mocks and a solution, before or after its criteria', async (t) => {
  for (const text of [scenario(SECTIONS), `${scenario('')}\n${SECTIONS}`]) {
    const { scenarios, warnings } = await read(t, text)
    const [{ task, solution, notes, criteria }] = scenarios
    assert.deepEqual([task.prompt, notes, criteria.length, warnings], ['Do it.', '', 1, []])
    assert.deepEqual(task.turns, ['Shorter.', 'Add these:\n- one\n\nThen stop.'])
    assert.deepEqual(task.files, [
      { to: 'src/a.c', content: '#include <a.h>\n1.x\n' },
      { to: 'Notes', content: '## Persona\n' },
    ])
    assert.deepEqual(task.setup_commands, ['git branch old', 'set -e\ncd src\ntouch b.c'])
    assert.deepEqual(task.mocks, [{ name: 'tracker', tools: [{ name: 'get_issue', responses: [{ text: 'Open' }] }] }])
    assert.deepEqual(solution, { patch: `${PATCH}\n`, command: 'make', answer: 'Done.' })
  }
})

test('a section that could be misread is refused with its line', async (t) => {
  const sections = [
    ['## Scripted User Turns\n\nShorter.', /line 7: .*holds nothing/],
    ['## Scripted User Turns\n\n1. Shorter.\n\nAnd bolder.', /line 11: .*which turn/],
    ['## Scripted User Turns\n\n1. A\n\n## Scripted User Turns\n\n1. B', /line 11: .*comes twice/],
    [`## Files for Each Run\n\n${fence('', 'text')}`, /line 9: .*no path/],
    ['## Files for Each Run\n\n- data.csv', /line 9: no code block/],
    [`## Files for Each Run\n\n\`../a\`\n${fence('', 'text')}`, /line 10: .*outside the workspace/],
    ['## Commands Before Each Run\n\n- Install the packages', /line 9: .*not plainly a command/],
    [`## Commands Before Each Run\n\n${fence('python', 'print(1)')}`, /line 9: .*not plainly a command/],
    [`## Mocked MCP Servers\n\n${fence('yaml', 'name: a\ntools: b: c')}`, /line 11: not valid YAML/],
    [`## Mocked MCP Servers\n\n${fence('yaml', MOCK.replace('responses', 'response'))}`, /line 9: .*unknown key/],
    [`## Solution for --check-suite\n\n${fence('', 'make')}`, /line 9: .*which part/],
    ['```\nNever closed', /line 7: this code block is never closed/],
  ]
  for (const [section, message] of sections)
    await assert.rejects(read(t, scenario(section)), { code: 'scenario.invalid', message }, section)
})

test('a heading such as "Setup" or "Solution" changes no run, and the warning gives the title that would', async (t) => {
  const more = `## Setup\n\n${fence('sh', 'npm ci')}`
  const { scenarios, warnings } = await read(t, scenario(`${more}\n\n## Solution\n\n${fence('sh', 'rm a')}`))
  const [{ task, solution, notes }] = scenarios
  assert.deepEqual([task.prompt, task.setup_commands, solution], [`Do it.\n\n${more}`, undefined, undefined])
  assert.match(notes, /rm a/)
  assert.match(warnings.join(), /"Commands Before Each Run".*"Solution for --check-suite"/)

  const quoted = 'Review this:\n\n## Scripted User Turns\n\n1. Hello'
  assert.equal((await read(t, scenario(quoted))).scenarios[0].task.prompt, `Do it.\n\n${quoted}`)
})

test('"skill_loaded: false" leaves the choice of the skill to the agent', async (t) => {
  assert.equal((await readUnder(t, 'skill_loaded: false')).scenarios[0].task.should_load, false)
  assert.equal((await readUnder(t, 'skill_loaded: true')).scenarios[0].task.should_load, undefined)
})

test('colour codes around a title or an item change nothing, and stay in a prompt', async (t) => {
  const red = (text) => `\x1b[31m${text}\x1b[0m`
  for (const title of [red('# Scenario: A'), `# ${red('Scenario: A')}`, `# Scenario: ${red('A')}`]) {
    const text = scenario(red('FAIL'), red('1. First')).replace('# Scenario: A', title)
    const [{ name, task, criteria }] = (await read(t, text)).scenarios
    assert.deepEqual([name, task.prompt, criteria[0].text], ['A', `Do it.\n\n${red('FAIL')}`, 'First'])
  }
})

test('a file with a task prompt and no criteria is named, and not passed over', async (t) => {
  const { skipped } = await read(t, '## Task Prompt\n\nDo it.\n\n## Checklist\n\n- A')
  assert.match(skipped.join(), /a\.md was left out: .*line 1/)
})

test('the files and commands of a scenario reach the workspace, and a legacy encoding is named', async (t) => {
  const more = `## Files for Each Run\n\n\`a.txt\`\n${fence('', '#one')}\n\n## Commands Before Each Run\n\n- \`cp a.txt b.txt\``
  const text = scenario(more, '1. Copied\n   - command: grep -qx "#one" b.txt')
  // "Привет" in Windows-1251.
  const legacy = Buffer.from(scenario('\xcf\xf0\xe8\xe2\xe5\xf2', '1. Answers\n   - regex: /./'), 'latin1')
  const box = await evalBox(t, { scenarios: { 'a.md': text, 'legacy.md': legacy } })
  const { json, stderr } = await box.evaluate(['--runners', '1', '--baselines', '0'])
  assert.equal(json.scenarios[0].runs[0].score, 1)
  assert.match(stderr + JSON.stringify(json), /legacy\.md is not Unicode.*Save it as UTF-8/)
})
