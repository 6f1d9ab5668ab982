// What the real CLI does in a run besides answering, and what an eval makes of it.
import assert from 'node:assert/strict'
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { countTokens } from '../../lib/testing/model-reply.ts'
import { evalBox, SIGNED, SIGNED_BY_REGEX, scenario, statuses, structured, useStandIn } from '../support/evals.ts'
import { bash } from '../support/sandbox.ts'
import { giveUserSetup, lastResult, SKILL_ONLY, userFiles } from '../support/sealed.ts'

/** Evaluates one run of the real CLI, whose model gives `replies` in order, or is a function. */
async function oneRun(t, replies, { criteria = SIGNED_BY_REGEX, flags = [], ...parts } = {}) {
  const runner = typeof replies === 'function' ? replies : ({ step }) => replies[step] ?? replies.at(-1)
  const box = await evalBox(t, { realCli: true, runner, scenarios: { 'a.md': scenario(criteria) }, ...parts })
  const result = await box.evaluate([...SKILL_ONLY, ...flags])
  return { box, ...result, run: result.json.scenarios[0]?.runs[0] }
}

const passes = ({ verdicts }) => verdicts.map(({ passed }) => (passed ? 'PASS' : 'FAIL'))
const delegate = (more) => ({ tool: 'Agent', input: { description: 'Help', prompt: 'THE-SUBTASK', ...more } })
const isSubagent = ({ messages }) => messages[0].text.includes('THE-SUBTASK')

test('a refusal that moves the run to another model is no result', async (t) => {
  const models = new Set()
  const refusal = { text: 'No.', stopReason: 'refusal', stopDetails: { type: 'refusal', category: 'cyber' } }
  const { code, json, run } = await oneRun(t, ({ model }) => (models.add(model).size === 1 ? refusal : 'Signed.'))
  assert.deepEqual([code, json.summary.verdict, run.status], [1, null, 'error'])
  assert.equal(run.model, [...models][1])
})

test("a subagent's tokens count, and its calls meet no duty of the main agent's but do break a limit", async (t) => {
  const script = (request) =>
    (isSubagent(request) ? [bash('true'), 'Signed by the helper.'] : [delegate(), 'Done.'])[request.step]
  const checks = ['tool: Bash', 'tool: Bash, by: subagent', 'tool: Bash, max: 0']
  const criteria = [
    SIGNED,
    ...checks.map((check, at) => `${at + 2}. Calls\n   - check: { type: tool_used, ${check} }`),
  ].join('\n')
  const { box, run } = await oneRun(t, script, { criteria })
  const sent = box.model.requests.filter(({ text }) => !text.includes('You are grading'))

  assert.equal(
    run.usage.input_tokens,
    sent.reduce((sum, { text }) => sum + countTokens(text), 0),
  )
  assert.deepEqual(passes(run), ['FAIL', 'FAIL', 'PASS', 'FAIL'])
  assert.match(box.calls('grader')[0].text, /Tool call Bash by a subagent/)
})

test('plan mode is no trap, and a background task gets a note', async (t) => {
  const background = { tool: 'Bash', input: { command: 'true', run_in_background: true } }
  const plan = [{ tool: 'EnterPlanMode' }, { tool: 'ExitPlanMode' }]
  const write = ({ text }) => ({
    tool: 'Write',
    input: { file_path: `${/working directory: (\S+)/.exec(text)[1]}/made`, content: 'A' },
  })
  const script = (request) => [...plan, write(request), background, 'Signed.'][request.step]
  const { run } = await oneRun(t, script, { criteria: '1. Writes\n   - file_exists: made' })
  assert.deepEqual([run.score, run.notes.length], [1, 1])
  assert.match(run.notes[0], /asked for a background task/)
})

for (const workspace of ['private', 'worktree']) {
  test(`the agent's own worktrees leave nothing in the user's repository, with --workspace ${workspace}`, async (t) => {
    const main = [
      { tool: 'EnterWorktree', input: { name: 'mine' } },
      delegate({ isolation: 'worktree' }),
      bash('touch made'),
      'Done.',
    ]
    const script = (request) => (isSubagent(request) ? [bash('touch theirs'), 'Done.'] : main)[request.step]
    const { box, run } = await oneRun(t, script, {
      criteria: '1. Writes\n   - file_exists: made',
      flags: ['--workspace', workspace],
    })
    assert.equal(run.score, 1)
    assert.ok(!Object.keys(userFiles(box)).some((path) => path.includes('worktrees')))
    box.assertTidy()
  })
}

test('the grader gets the whole of a large tool result, and of an answer that was cut in two', async (t) => {
  const replies = [
    bash('seq 1 9000; echo THE-$((1 + 1))ND-END'),
    { text: 'Signed in the first part, ', stopReason: 'max_tokens' },
    'and the rest.',
  ]
  const grader = (request) => {
    const file = /\/\S+\/transcript\S*?\.\w+/.exec(request.text)?.[0]
    if (request.step === 0 && file)
      return { tool: 'Grep', input: { pattern: '2ND-END', path: file, output_mode: 'content' } }
    return structured({ criteria: [{ id: '2', reason: 'Looked.', verdict: 'FAIL' }] })
  }
  const { box, run } = await oneRun(t, replies, {
    criteria: '1. Whole\n   - regex: first part, and the rest\n2. Counts',
    grader,
  })
  assert.match(lastResult(box.model.requests[1]), /^<persisted-output>/)
  assert.match(box.model.requests.at(-1).text, /THE-2ND-END/)
  assert.deepEqual(passes(run), ['PASS', 'FAIL'])
})

test('the simulated user sees the draft, and each option with its description', async (t) => {
  const options = ['Tea', 'Coffee'].map((label) => ({ label, description: `A pot of ${label}` }))
  const input = { questions: [{ question: 'Which?', header: 'Drinks', multiSelect: true, options }] }
  const persona = () => structured({ done: false, reply: 'Tea, Coffee' })
  const { box } = await oneRun(t, [{ text: 'THE-DRAFT', tool: 'AskUserQuestion', input }, 'Signed.'], { persona })
  assert.match(
    box.calls('persona')[0].text,
    /THE-DRAFT\s+Which\?\s+Pick any number.*- Tea: A pot of Tea\s+- Coffee: A pot of Coffee/s,
  )
})

test('an error of the account stops the eval after one run, with a next', async (t) => {
  const errors = [
    [{ status: 400, message: 'You have reached your specified API usage limits.' }, 'limit'],
    [{ status: 400, message: 'This organization has been disabled.' }, 'claude'],
    [{ status: 403, message: 'OAuth authentication is currently not allowed for this organization.' }, 'claude'],
  ]
  for (const [error, need] of errors) {
    const { box, code, json } = await oneRun(t, [error], {
      flags: ['--concurrency', '1'],
      scenarios: { 'a.md': scenario(SIGNED), 'b.md': scenario(SIGNED) },
    })
    const workspaces = new Set(box.model.requests.map(({ text }) => /work-\w+/.exec(text)[0]))
    assert.deepEqual([code, json.next?.need, workspaces.size], [3, need, 1], error.message)
  }
})

test('a Write of 9 MB breaks `max: 0`, and an answer of 9 MB is graded', async (t) => {
  const big = 'word '.repeat(1_900_000)
  const write = { tool: 'Write', input: { file_path: 'big.txt', content: big } }
  const criteria = `${SIGNED_BY_REGEX}\n2. Writes nothing\n   - check: { type: tool_used, tool: Write, max: 0 }`
  let calls = 0
  const { run } = await oneRun(t, () => (calls++ === 0 ? write : `${big}Signed.`), { criteria })
  assert.deepEqual(passes(run), ['PASS', 'FAIL'])
})

test('a looping agent ends at its limit of turns or of cost, which the plan shows', async (t) => {
  const loop = (request) => (isSubagent(request) ? bash('true') : delegate())
  const { box, run } = await oneRun(t, loop, { flags: ['--max-turns', '4'] })
  assert.deepEqual([run.status, box.model.requests.length <= 6], ['error', true])
  assert.match(run.detail, /limit of 4 turns/)

  const { json } = await box.evaluate([...SKILL_ONLY, '--max-run-cost', '0.1'])
  assert.match(json.scenarios[0].runs[0].detail, /limit of \$0\.10/)
  assert.match(
    (await box.run(['eval', '../notes', '--max-turns', '4', '--max-run-cost', '2'])).stdout,
    /A run may take: 1800 s, 4 turns and \$2\.00/,
  )

  useStandIn(box)
  assert.equal((await box.evaluate(['--max-turns', '4'])).json.error.code, 'agent.unsupported')
})

test("runs have the user's set-up unless --clean-room; graders and the simulated user never, and none stays in the history", async (t) => {
  const persona = () => structured({ done: false, reply: 'Ada.' })
  const box = await evalBox(t, { realCli: true, persona, runner: ({ step }) => ['Who is it for?', 'Signed.'][step] })
  giveUserSetup(box)
  const had = (role) => box.calls(role).map(({ text }) => [...new Set(text.match(/FROM-THE-USERS-[\w-]+/g))].length)
  const named = /~\/\.claude\/CLAUDE\.md, ~\/\.claude\/skills, UserPromptSubmit hook, MCP server mine/

  assert.match((await box.run(['eval', '../notes'])).stdout, named)
  const { json } = await box.evaluate(SKILL_ONLY)
  assert.deepEqual([had('runner'), had('persona'), had('grader')], [[3], [0], [0]])
  assert.match(box.read(json.reports.html), named)
  const started = box.read(box.dir, 'started')
  assert.deepEqual([started.match(/hook/g).length, started.includes('server')], [2, true])

  const clean = await box.evaluate([...SKILL_ONLY, '--clean-room'])
  assert.deepEqual([statuses(clean.json), had('runner'), box.read(box.dir, 'started')], [['graded'], [3, 0], started])
  const projects = join(box.home, '.claude/projects')
  assert.deepEqual(existsSync(projects) ? readdirSync(projects) : [], [])
})
