import assert from 'node:assert/strict'
import { test } from 'node:test'
import { checksOf, loadProject } from '../../support/yaml-suites.ts'

const EVALS = 'skills/notes/evals'

const load = (t, one, top = '', files = {}) =>
  loadProject(t, {
    [`${EVALS}/eval.yaml`]: `schema_version: v1alpha1
cases:
  files: [evals/cases/one.yaml]
  defaults: { max_turns: 6, expect: { exit_code: 0, must_not_contain: [LGTM] } }
${top}`,
    [`${EVALS}/cases/one.yaml`]: one,
    ...files,
  })

test("a skill-up case adds to the suite's expectations, and a failure rule must not hold", async (t) => {
  const one = `input:
  turns: [{ role: user, content: Write. }, { role: user, content: Send. }]
user_simulator: { scenario: You are busy. }
judge:
  type: rule_based
  success:
    - tool_called: { name: "mail::send", args: { copies: 2 } }
    - tool_called_in_turn: { turn: 1, name: Bash }
  failure:
    - output_contains: { all: [cannot], any: [sorry, Sorry] }`
  const top = `mcp: { servers: [{ name: mail, mode: mocked, config_ref: evals/mail.yaml }] }
judge: { type: agent_judge, criteria: [Unused.] }`
  const mock = { [`${EVALS}/mail.yaml`]: 'tool_responses: { send: { default: { to: "{{params.to}}" } } }' }
  const [scenario] = (await load(t, one, top, mock)).scenarios
  const { id, task, skipped } = scenario
  assert.deepEqual([id, task.turns, task.persona, task.max_turns], ['one', ['Send.'], 'You are busy.', 6])
  const responses = [{ text: '{"to":"{{input.to}}"}', template: { files: {} } }]
  assert.deepEqual(task.mocks, [{ name: 'mail', tools: [{ name: 'send', responses }] }])
  const sorry = { type: 'contains', text: ['sorry', 'Sorry'], match: 'any', ignore_case: false }
  assert.deepEqual(checksOf(scenario), [
    { type: 'contains', text: 'LGTM', match: 'none' },
    { type: 'tool_used', tool: 'mcp__mail__send', input_match: '"(?:copies)":(?:"2"|2[,}])', min: 1, by: 'any' },
    { type: 'not', check: { type: 'all', checks: [{ type: 'contains', text: 'cannot', match: 'all' }, sorry] } },
  ])
  assert.match(skipped.join('\n'), /^"tool_called_in_turn" \(cases\/one.yaml, line 8\).*$/)
})

test("a case without a judge has the suite's, and a golden file is a check and a solution", async (t) => {
  const one = 'input: { prompt: Add. }\nexpect: { golden_file: evals/sum.md }'
  const top = 'judge: { type: agent_judge, criteria: [It adds up.] }'
  const { scenarios } = await load(t, one, top, { [`${EVALS}/sum.md`]: '1 + 1\n' })
  const [, golden, judged] = checksOf(scenarios[0])
  const matches = [' 1 + 1\n', '1 + 12'].map((answer) => new RegExp(golden.pattern).test(answer))
  assert.deepEqual([scenarios.length, matches, judged], [1, [true, false], 'It adds up.'])
  assert.deepEqual(scenarios[0].solution, { answer: '1 + 1' })
})

test("a container's set-up steps are never run on this machine", async (t) => {
  const top = 'environment: { type: docker, image: node, setup_steps: [{ run: npm install -g x }] }'
  const { scenarios, skipped } = await load(t, 'input: { prompt: Add. }', top)
  assert.deepEqual(scenarios, [])
  assert.match(skipped[0], /eval.yaml, line 5.*meant for a container/)
})
