import assert from 'node:assert/strict'
import { test } from 'node:test'
import { checksOf, loadProject, stimulus } from '../../support/yaml-suites.ts'

const SUITE = 'evals/notes/eval.yaml'
const load = (t, suite, files = {}) => loadProject(t, { [SUITE]: suite, ...files })
const RUBRIC = 'rubric: [It is polite.]'

test("Vally's graders keep their case, their flags and their sense", async (t) => {
  const graders = `graders:
  - { type: output-contains, config: { substring: 1.10 } }
  - { type: output-not-contains, config: { substring: Oops, case_sensitive: true } }
  - { type: output-matches, config: { pattern: "(?i)^dear", negate: true } }
  - { type: file-exists, config: { path: "**/*.md" } }
  - { type: file-not-contains, config: { path: note.md, value: TODO } }
  - { type: diff-contains, config: { pattern: "\\\\+Dear" } }
  - { type: run-command, config: { command: wc, args: [-l, my note], sub_path: out, expected_exit_code: 1 } }
  - { type: tool-calls, config: { required: ["^(view|create)$"], disallowed: [bash] } }
  - { type: wall-time, config: { max: 1m30s } }`
  const { scenarios } = await load(t, stimulus(graders))
  assert.equal(scenarios[0].skipped, undefined)
  assert.deepEqual(checksOf(scenarios[0]), [
    { type: 'contains', text: '1.10', ignore_case: true, match: 'all' },
    { type: 'contains', text: 'Oops', ignore_case: false, match: 'none' },
    { type: 'regex', pattern: '^dear', flags: 'i', match: 'not_contains' },
    { type: 'file_exists', path: '**/*.md', exists: true, created: false },
    { type: 'not', check: { type: 'file_contains', path: 'note.md', text: 'TODO' } },
    { type: 'diff', pattern: '\\+Dear', flags: '', match: 'contains' },
    { type: 'command', run: `cd out && sh -c 'wc -l '\\''my note'\\'''`, exit_code: 1, timeout_seconds: 30 },
    { type: 'tool_used', tool: ['Read', 'Write'], min: 1, by: 'any' },
    { type: 'tool_used', tool: 'Bash', max: 0, by: 'any' },
    { type: 'budget', seconds: 90 },
  ])
})

test('a part that cannot be graded costs only itself, and is named with its line', async (t) => {
  const graders = `graders:
  - type: max-repeat
  - { type: output-matches, config: { pattern: "a++" } }
  - { type: output-contains, scope: subagent, config: { substring: a } }
  - { type: skill-invocation, config: { required: [notes] } }
  - { type: tool-calls, config: { disallowed: [deploy_it] } }
  - { type: file-exists, config: { path: ../outside } }
  - type: completed
retries: 3
tags: { area: notes }`
  const { scenarios, skipped } = await load(t, stimulus(graders, 'defaults: { model: gpt-5 }'))
  const [{ criteria, task, skipped: parts }] = scenarios
  assert.deepEqual([criteria.length, task.model, skipped], [1, null, []])
  const expected = [
    /"model: gpt-5" \(eval.yaml, line 14\).*no Claude model/,
    /max-repeat grader \(eval.yaml, line 5\).*no such check/,
    /line 6.*regular expression cannot be used/,
    /line 7.*does not know its "scope"/,
    /line 8.*no baseline could pass/,
    /line 9.*no tool that answers to "deploy_it"/,
    /line 10.*out of the workspace/,
    /"retries" \(eval.yaml, line 12\)/,
  ]
  assert.equal(parts.length, expected.length, parts.join('\n'))
  for (const [at, pattern] of expected.entries()) assert.match(parts[at], pattern)
})

test('a case that cannot be set up as meant, or has nothing left to grade, is left out by name', async (t) => {
  const files = { 'evals/notes/a.txt': 'a', 'evals/notes/repo/.claude/settings.json': '{}', 'secret.txt': '' }
  for (const [rest, why] of [
    ['environment: { files: [{ src: gone.txt, dest: a }] }', /there is no gone.txt/],
    ['environment: { files: [{ src: a.txt, dest: ../a }] }', /out of the workspace/],
    ['environment: { files: [{ src: a.txt, dest: ./.mcp.json }] }', /could grant the agent tools/],
    ['environment: { files: [{ src: repo, dest: . }] }', /could grant the agent tools/],
    ['environment: { files: [{ src: eval.yaml, dest: a }] }', /holds criteria/],
    ['environment: { git: { type: clone, url: x } }', /another git repository/],
    ['environment: nowhere', /no .vally.yaml has the environment/],
    ['simulation: { tool_overrides: { bash: deleted } }', /would really run here/],
    ['environment: { mcpServers: { db: { command: x } } }\nconstraints: { expect_tools: [db-query] }', /real MCP/],
  ]) {
    const { scenarios, skipped } = await load(t, stimulus(`${rest}\n${RUBRIC}`), files)
    assert.deepEqual(scenarios, [], rest)
    assert.match(skipped[0], /^The case "A note" \(evals\/notes\/eval.yaml, line [45]\) was left out/)
    assert.match(skipped[0], why)
  }
  const { skipped } = await load(t, stimulus('graders: [{ type: skill-invocation, config: { required: [notes] } }]'))
  assert.match(skipped[0], /no criterion that eval can grade.*no baseline could pass/)
})

test('a stimulus takes its task from the suite, a named environment and its own keys', async (t) => {
  const suite = `defaults: { runs: 2, timeout: 2m, model: claude-sonnet-4.5 }
environment: shared
stimuli:
  - name: Two turns
    turns: [Write a note., Shorten it.]
    environment:
      files: [{ src: ., dest: . }]
      commands: [touch b]
      env: { EVAL_TONE: dry, NODE_OPTIONS: --inspect }
    simulation:
      tool_overrides:
        mail-send: { patterns: [{ args: { to: "^boss" }, output: No., is_error: true }], default: Sent. }
    graders: [{ type: skill-invocation, config: { disallowed: [notes] } }]
    constraints: { expect_tools: [mail-send] }
    golden_patch: { path: answers/note.patch }
    golden_trajectory: { inline: { steps: [{ source: agent, message: Done. }] } }`
  const { scenarios, hidden } = await load(t, suite, {
    '.vally.yaml': 'environments: { shared: { commands: [touch a], mcpServers: { mail: { command: mail } } } }',
    'evals/notes/answers/note.patch': 'THE PATCH',
    'evals/notes/answers/style.txt': '',
    'evals/notes/draft.md': '# Not a scenario',
  })
  const [{ task, runs, solution, skipped, empty_start }] = scenarios
  assert.deepEqual([runs, empty_start, task.timeout_seconds, task.model], [2, true, 120, 'claude-sonnet-4-5'])
  assert.deepEqual([task.prompt, task.turns, task.should_load], ['Write a note.', ['Shorten it.'], false])
  assert.deepEqual([task.setup_commands, task.env], [['touch a', 'touch b'], { EVAL_TONE: 'dry' }])
  assert.deepEqual(
    task.inputs.map(({ to }) => to),
    ['answers/style.txt', 'draft.md'],
  )
  assert.deepEqual(solution, { patch: 'THE PATCH', answer: 'Done.' })
  assert.deepEqual(hidden, ['evals/notes/answers/note.patch', SUITE])
  assert.deepEqual(task.mocks[0].tools[0].responses, [
    {
      text: 'No.',
      is_error: true,
      when: { required: ['to'], properties: { to: { type: 'string', pattern: '^boss' } } },
    },
    { text: 'Sent.' },
  ])
  assert.deepEqual(checksOf(scenarios[0]), [
    { type: 'skill_loaded', loaded: false },
    { type: 'tool_used', tool: 'mcp__mail__send', min: 1, by: 'any' },
  ])
  assert.match(skipped.join('\n'), /MCP server "mail".*\nThe variable NODE_OPTIONS/)
})

test('weights go to the types of grader, and a rubric shares that of its judge', async (t) => {
  const rest = `graders:
  - { type: output-contains, config: { substring: a } }
  - { type: output-contains, config: { substring: b } }
  - { type: prompt, config: { prompt: Be strict. } }
  - type: completed
rubric:
  - It is short.
  - It says: hello`
  const { scenarios } = await load(t, stimulus(rest, 'scoring: { weights: { output-contains: 0.2, prompt: 0.8 } }'))
  const [{ criteria, notes, skipped }] = scenarios
  assert.deepEqual(
    criteria.map(({ weight }) => weight),
    [0.1, 0.1, 0.4, 0.4],
  )
  assert.deepEqual([criteria[3].text, notes], ['It says: hello', 'Be strict.'])
  assert.match(skipped[0], /completed grader.*no weight/)
})

test('the older form ignores case in the answer, and not in a file', async (t) => {
  const suite = `scenarios:
  - name: A note
    prompt: Write a note.
    setup:
      files:
        - { path: a.txt, source: ../../evals/notes/fixtures/old.txt }
        - { path: src/b.txt, content: "" }
      commands: [make broken]
    assertions:
      - { type: output_matches, pattern: dear }
      - { type: file_not_contains, path: "*.md", value: TODO }
      - { type: run_command_and_assert, command_to_run: wc, command_arguments: '"a b" c;d', expected_exit_code: 0 }
    reject_tools: [edit, create]
    max_turns: 4
    expect_activation: false
    timeout: 90`
  const { scenarios, dir } = await load(t, suite, { 'evals/notes/fixtures/old.txt': '' })
  const [{ task }] = scenarios
  assert.deepEqual(task.inputs, [{ from: `${dir}/evals/notes/fixtures/old.txt`, to: 'a.txt' }])
  assert.deepEqual([task.files, task.timeout_seconds], [[{ to: 'src/b.txt', content: '' }], 90])
  assert.deepEqual(task.setup_commands, [`sh -c 'make broken' || test $? -ne 127`])
  assert.deepEqual(checksOf(scenarios[0]), [
    { type: 'skill_loaded', loaded: false },
    { type: 'regex', pattern: 'dear', flags: 'i', match: 'contains' },
    { type: 'file_contains', path: '*.md', text: 'TODO', ignore_case: false, match: 'not_contains' },
    { type: 'command', run: `wc 'a b' 'c;d'`, exit_code: 0 },
    { type: 'tool_used', tool: ['Edit', 'NotebookEdit'], max: 0, by: 'any' },
    { type: 'tool_used', tool: 'Write', max: 0, by: 'any' },
    { type: 'budget', turns: 4 },
  ])
})
