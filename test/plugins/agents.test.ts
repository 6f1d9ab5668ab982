// The choice of agent, where its CLI is beside the point. test/agents has the real ones.

import assert from 'node:assert/strict'
import { existsSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { readGrant } from '../../plugins/agents/common/grant.ts'
import { keepRenewedSignIn, mirror, writeOwn } from '../../plugins/agents/common/mirror.ts'
import { SIGNED_BY_REGEX, SKILL, scenario } from '../support/evals.ts'
import { ECHO_AGENT, filesUnder, sandbox, scratchDir, writeFiles } from '../support/sandbox.ts'

const OTHERS = ['codex', 'gemini', 'opencode', 'copilot']

/** Signs if it has the skill, with a tool that it has its own name for. `skills` is the text of what it lists. */
const plainAgent = (skills) => `{
  name: 'plain',
  agent: { id: 'plain', name: 'Plain', skillsDir: 'skills', tools: { Bash: ['run'] }, inputKeys: { Bash: { line: 'command' } } },
  apply: (hooks) => hooks.claudeInvoke.tap('plain', (request) => ({
    outcome: 'success',
    text: request.fullPrompt().includes('SIGNATURE') ? 'Signed.' : 'Plain.',
    transcript: [{ type: 'tool_call', id: '1', name: 'run', input: { line: 'ls' } }],
    usage: { inputTokens: 100 },
    skills: ${skills},
  })),
}`

async function boxWith(t, config, criteria = SIGNED_BY_REGEX) {
  const box = await sandbox(t)
  box.configure(config)
  writeFiles(box.dir, { 'notes/SKILL.md': SKILL, 'notes/evals/a.md': scenario(criteria) })
  return Object.assign(box, { evaluate: (...args) => box.json(['eval', `${box.dir}/notes`, ...args]) })
}

const FOUR_EACH = ['--yes', '--runners', '4', '--baselines', '4']

test("a plugin's agent is chosen by the config, is asked for no other, and has its tools under their common names", async (t) => {
  const checks = ['tool_used: Bash', 'tool_used: run', `tool_used: { tool: Bash, input_match: '"command":"ls' }`]
  const criteria = [SIGNED_BY_REGEX, ...checks.map((check, at) => `${at + 2}. Looks\n   - ${check}`)].join('\n')
  const box = await boxWith(t, `{ agent: 'plain', plugins: [${plainAgent('[]')}] }`, criteria)

  const { code, json } = await box.evaluate(...FOUR_EACH)
  assert.deepEqual([code, json.summary.pass_rate, json.summary.comparisons[0].difference], [0, 1, 0.25])
  assert.deepEqual([json.summary.agents.tested, box.model.requests.length], ['plain', 0])
  const onClaude = await box.test('a', ['--agent', 'claude', 'Go.'])
  assert.deepEqual([onClaude.json.agent, onClaude.json.text, box.model.requests.length], ['claude', 'Done.', 1])
})

test('an agent that cannot list its skills gives no effect, and more rounds are not paid for', async (t) => {
  const box = await boxWith(t, `{ agent: 'plain', plugins: [${plainAgent('undefined')}] }`)
  const { code, json } = await box.evaluate(...FOUR_EACH, '--require', 'helps')
  assert.deepEqual([code, json.summary.comparisons, json.scenarios[0].criteria[0].diagnosis], [1, [], 'unknown'])
  assert.match(box.read(json.reports.markdown), /No effect is given: in 8 runs the agent gave no list/)

  const { until_clear } = (await box.evaluate('--yes', '--until-clear')).json.summary
  assert.deepEqual([until_clear.rounds, until_clear.stopped], [1, 'unproven'])
})

test('a budget in tokens stops the work, and a resume keeps the agent', async (t) => {
  const box = await boxWith(t, `{ plugins: [${plainAgent('[]')}] }`)
  const stopped = await box.evaluate(...FOUR_EACH, '--agent', 'plain', '--max-tokens', '250', '--concurrency', '1')
  assert.equal(stopped.code, 3)
  assert.match(stopped.json.next.reason, /--max-tokens was reached: 300 are used, with 5 runs to go/)
  assert.match(stopped.json.next.then, /--max-tokens[= ]750/)

  assert.match((await box.evaluate('--resume', '--agent', 'codex')).json.error.message, /--agent differs/)
  assert.match((await box.evaluate('--resume', '--grader-agent', 'codex')).json.error.message, /--grader-agent differs/)
  assert.deepEqual([(await box.evaluate('--resume')).json.summary.verdict, box.model.requests.length], ['Ready', 0])
})

test('what an agent cannot do is refused with the reason, before anything is asked or spent', async (t) => {
  const box = await boxWith(t, '{}')
  const refusalOf = async (...args) => {
    const { code, json } = await box.evaluate(...args)
    assert.equal(code, 2)
    return `${json.error.message} ${json.error.hint}`
  }
  for (const id of OTHERS) {
    assert.match(await refusalOf('--agent', id, '--max-cost', '1'), /does not say what every run costs.*--max-tokens/)
    assert.match(await refusalOf('--grader-agent', id, '--max-cost', '1'), /does not say what every run costs/)
    assert.match(await refusalOf('--agent', id, '--max-run-cost', '1'), /--max-run-cost cannot be kept/)
    assert.match(await refusalOf('--agent', id, '--sandbox'), /does not support --sandbox: the relay/)
  }
  assert.match(await refusalOf('--agent', 'codx'), /There is no agent "codx".*codex/)
  writeFiles(box.dir, { 'notes/evals/a.md': scenario('1. Reads nothing\n   - tool_used: { tool: Read, max: 0 }') })
  assert.match(await refusalOf('--agent', 'codex'), /checks the calls of Read, and Codex has no such tool/)
  const { next } = (await box.evaluate('--agent', 'gemini', '--grader-agent', 'claude')).json
  assert.match(next.ask, /on your Gemini and Claude accounts\?$/)
})

test('a plugin that answers for any agent is refused for a new one, unless it says that it looks', async (t) => {
  const box = await boxWith(t, `{ plugins: [${ECHO_AGENT}] }`)
  const { code, json } = await box.test('a', ['--agent', 'codex', 'Go.'])
  assert.equal(code, 2)
  assert.match(json.error.message, /Plugin "echo" may answer for the agent, and does not support --agent codex/)
  assert.equal((await box.evaluate('--grader-agent', 'codex')).json.error.code, 'agent.unsupported')

  box.configure(`{ plugins: [{ ...${ECHO_AGENT}, supports: ['agentCli'] }] }`)
  assert.equal((await box.test('a', ['--agent', 'codex', 'Go.'])).json.text, 'Echo: Go.')
})

test('a missing CLI is a need that installs it, in test, eval and doctor', async (t) => {
  const agents = Object.fromEntries(OTHERS.map((id) => [id, { bin: './missing' }]))
  const box = await boxWith(t, JSON.stringify({ agents }))
  for (const id of OTHERS) {
    const flags = ['--agent', id]
    const results = [
      await box.test('a', [...flags, 'Go.']),
      await box.evaluate(...flags, '--yes'),
      await box.json(['doctor', ...flags]),
    ]
    for (const { code, json } of results) {
      assert.deepEqual([code, json.next.need], [3, 'claude'])
      assert.match(`${json.next.run} ${json.next.ask}`, new RegExp(`^npm install -g \\S*${id}.* agents\\.${id}\\.bin `))
    }
    box.assertNoWorktree('a')
  }
})

test('a grant is put in common words, or refused, and is never widened', () => {
  const grantOf = (permissionMode, ...allowedTools) => readGrant({ access: 'full', permissionMode, allowedTools }, 'It')
  assert.deepEqual([grantOf(undefined), grantOf('bypassPermissions'), grantOf('plan')], ['all', 'all', ['read']])
  assert.deepEqual(grantOf('acceptEdits', 'Bash, WebFetch'), ['read', 'edit', 'shell', 'web'])
  assert.throws(() => grantOf(undefined, 'Read Bash(git log *)'), /It cannot be granted "Bash\(git log \*\)"/)
  assert.throws(() => grantOf('auto'), /the mode "auto"/)
})

test("a mirror leaves out what it is told to, never writes to the user's files, and hands back a renewed sign-in", (t) => {
  const dir = scratchDir(t)
  const [from, to] = [join(dir, 'from'), join(dir, 'to')]
  writeFiles(dir, {
    'from/auth.json': 'old',
    'from/settings': 'mine',
    'shared/a/SKILL.md': 'a',
    'shared/b/SKILL.md': 'b',
  })
  symlinkSync(join(dir, 'shared'), join(from, 'skills'))
  mirror(from, to, [])
  mirror(from, to, [join(from, 'skills/a')])
  writeOwn(join(to, 'settings'), 'changed')
  assert.deepEqual(
    ['a', 'b'].map((name) => existsSync(join(to, 'skills', name))),
    [false, true],
  )
  assert.deepEqual(
    [readFileSync(join(from, 'settings'), 'utf8'), Object.keys(filesUnder(join(dir, 'shared'))).length],
    ['mine', 2],
  )

  writeOwn(join(to, 'auth.json'), 'renewed')
  keepRenewedSignIn([join(from, 'auth.json'), join(to, 'auth.json')])
  assert.equal(readFileSync(join(from, 'auth.json'), 'utf8'), 'renewed')
})
