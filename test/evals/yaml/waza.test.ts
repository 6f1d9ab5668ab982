import assert from 'node:assert/strict'
import { test } from 'node:test'
import { checksOf, loadProject } from '../../support/yaml-suites.ts'

const HEAD = 'skill: notes\nconfig: { trials_per_task: 2, timeout_seconds: 60, model: claude-sonnet-4 }\n'
const TASK = 'id: note-1\ninputs: { prompt: Write a note. }\n'

const load = (t, task, top = '', files = {}) =>
  loadProject(t, {
    'evals/notes/eval.yaml': `${HEAD}tasks: ["tasks/*.yaml"]\n${top}`,
    'evals/notes/tasks/one.yaml': task,
    ...files,
  })

test("a waza task has its own rules and the suite's, and a grader's weight is shared among its rules", async (t) => {
  const task = `${TASK}expected:
  output_contains_any: [Dear, Hello]
  outcomes: [{ type: task_completed }]
  behavior: { max_tool_calls: 5 }
graders:
  - type: file
    config: { must_exist: [out], content_patterns: [{ path: a.md, must_not_match: ["(?i)todo"] }] }
  - type: diff
    config: { expected_files: [{ path: a.md, contains: ["- old", "+new"] }] }
  - type: code
    config: { assertions: ["'a' in output.lower() or len(output) <= 9", "sum(scores) > 1"] }
  - { type: prompt, config: { prompt: Is it kind? } }
  - { type: program, config: { command: ./grade } }`
  const top = 'graders: [{ type: text, weight: 3, config: { contains: [a], not_contains_cs: [B] } }]'
  const [scenario] = (await load(t, task, top)).scenarios
  assert.deepEqual([scenario.id, scenario.runs, scenario.task.model], ['note-1', 2, 'claude-sonnet-4-0'])
  assert.deepEqual(checksOf(scenario), [
    { type: 'contains', text: ['Dear', 'Hello'], match: 'any', ignore_case: true },
    { type: 'budget', tool_calls: 5 },
    { type: 'contains', text: 'a', ignore_case: true, match: 'all' },
    { type: 'contains', text: 'B', match: 'none' },
    { type: 'command', run: 'test -e out' },
    { type: 'file_contains', path: 'a.md', pattern: 'todo', flags: 'i', match: 'not_contains' },
    { type: 'file_contains', path: 'a.md', text: 'old', match: 'not_contains' },
    { type: 'file_contains', path: 'a.md', text: 'new' },
    {
      type: 'any',
      checks: [
        { type: 'contains', text: 'a', ignore_case: true, match: 'all' },
        { type: 'regex', pattern: '^.{10}', flags: 'su', match: 'not_contains' },
      ],
    },
    'Is it kind?',
  ])
  assert.deepEqual(
    scenario.criteria.map(({ weight }) => weight),
    [1, 1, 1.5, 1.5, 0.5, 0.5, 0.5, 0.5, 1, 1],
  )
  assert.match(scenario.skipped.join('\n'), /^"assertions: sum.*tasks\/one.yaml, line 13.*\nThe program grader.*$/)
})

test('files, follow-ups, a responder and mocks become the task', async (t) => {
  const task = `id: mail
inputs:
  prompt_file: prompt.md
  files: [{ path: docs/old.md }, { path: new.md, content: New. }]
  follow_up_prompts: [Send it.]
  responder: { instructions: You are busy., max_followups: 2 }
expected: { should_trigger: false }`
  const top = `mcp_mocks:
  - name: mail
    tools:
      send: { responses: [{ match: { to: boss }, error: No. }, { return: { id: 1 } }] }`
  const files = { 'evals/notes/tasks/prompt.md': 'Write.\n', 'evals/notes/fixtures/docs/old.md': '' }
  const [{ task: read, skipped }] = (await load(t, task, top, files)).scenarios
  assert.deepEqual(
    [read.prompt, read.turns, read.persona, read.should_load],
    ['Write.', ['Send it.'], 'You are busy.', false],
  )
  assert.deepEqual(
    [read.inputs[0].to, read.files, skipped],
    ['docs/old.md', [{ to: 'new.md', content: 'New.' }], undefined],
  )
  assert.deepEqual(read.mocks[0].tools[0].responses, [
    { text: 'No.', is_error: true, when: { allOf: [{ const: { to: 'boss' } }] } },
    { text: '{"id":1}' },
  ])
})

test('a prompt is never taken from a file outside the suite and the skill', async (t) => {
  const task = 'id: a\ninputs: { prompt_file: ../../../private.txt }\nexpected: { output_contains: [a] }'
  const { scenarios, skipped } = await load(t, task, '', { 'private.txt': 'Private.' })
  assert.deepEqual(scenarios, [])
  assert.match(skipped[0], /private.txt is not a file of the suite or the skill/)
})

test('a table gives a task for each row in its range', async (t) => {
  const top = `tasks_from: rows.csv\nrange: [2, 3]\ninputs: { tone: dry }\ngraders: [{ type: text, config: { contains: [a] } }]`
  const rows = 'id,prompt,who\na,First,\nb,"Be {{.Vars.tone}}, {{ .Vars.who }}",Ann\nc,At {{.Timestamp}},\nd,Last,\n'
  const { scenarios, skipped } = await load(t, TASK, top, { 'evals/notes/rows.csv': rows })
  assert.deepEqual(
    scenarios.map(({ id, task }) => [id, task.prompt]),
    [['b', 'Be dry, Ann']],
  )
  assert.match(skipped[0], /rows.csv, line 4.*no value for \{\{.Timestamp\}\}/)
})

test('a task file that is not YAML refuses the suite, with its line', async (t) => {
  await assert.rejects(load(t, `${TASK}expected:\n\toutput_contains: [a]`), /tasks\/one.yaml: not valid YAML at line 4/)
})

test('a fixture that is its own snapshot is still given to the agent', async (t) => {
  const task = `id: a
inputs: { prompt: Look., context: { fixture: fixtures } }
graders: [{ type: diff, config: { expected_files: [{ path: a.txt, snapshot: evals/notes/fixtures/a.txt }] } }]`
  const { scenarios, dir } = await load(t, task, '', { 'evals/notes/fixtures/a.txt': 'One (1).\n' })
  const [{ pattern }] = checksOf(scenarios[0])
  assert.deepEqual(scenarios[0].task.inputs, [{ from: `${dir}/evals/notes/fixtures`, to: '.' }])
  assert.deepEqual(
    ['One (1).\n', 'One (1).\nTwo.'].map((text) => new RegExp(pattern).test(text)),
    [true, false],
  )
})
