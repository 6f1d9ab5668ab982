import assert from 'node:assert/strict'
import { test } from 'node:test'
import { testPlugin } from '../../lib/testing/index.ts'
import { BUILT_INS } from '../../plugins/built-ins.ts'
import { evalBox, INSTANT_AGENT, RULE, SIGNED_BY_REGEX, SKILL, scenario } from '../support/evals.ts'
import { ECHO_AGENT, sandbox, writeFiles } from '../support/sandbox.ts'

const on = (hook, handler) => ({ name: `on-${hook}`, apply: (hooks) => hooks[hook].tap('any', handler) })
const GO = { purpose: 'runner', prompt: 'Go.' }
const LIMITED = { ...GO, systemPrompt: 'Be formal.', maxTurns: 5 }

/** The request that claudeInvoke gets, after `prepare` has had it. */
async function invoked(options, prepare = () => undefined) {
  let seen = null
  const answer = (request) => {
    seen = request
    return { outcome: 'success' }
  }
  const { runAgent } = await testPlugin([on('claudePrepare', prepare), on('claudeInvoke', answer)])
  await runAgent(options)
  return seen
}

const limitsOf = ({ systemPrompt, maxTurns, extraArgs }) => [systemPrompt, maxTurns, extraArgs.join(' ')]

test("claudePrepare sees the neutral fields as the CLI's flags and rules too", async () => {
  let seen = null
  await invoked({ ...LIMITED, denyRead: ['**/.env*'] }, (request) => {
    seen = request
  })
  assert.deepEqual(
    [seen.agentCli, seen.extraArgs, seen.disallowedTools],
    ['claude', ['--append-system-prompt', 'Be formal.', '--max-turns', '5'], ['Read(**/.env*)']],
  )
})

test('a claudePrepare plugin may edit the flags or the fields, and both then agree', async () => {
  const formal = '--append-system-prompt Be formal.'
  const withoutFields = ({ agentCli: _, systemPrompt: __, maxTurns: ___, ...released }) => released
  const cases = [
    [(request) => ({ ...request, extraArgs: [] }), [undefined, undefined, '']],
    [(request) => void request.extraArgs.splice(3, 1, '9'), ['Be formal.', 9, `${formal} --max-turns 9`]],
    [withoutFields, ['Be formal.', 5, `${formal} --max-turns 5`]],
    [(request) => ({ ...request, maxTurns: 2 }), ['Be formal.', 2, `${formal} --max-turns 2`]],
    [(request) => ({ ...request, systemPrompt: undefined }), [undefined, 5, '--max-turns 5']],
  ]
  for (const [prepare, expected] of cases) assert.deepEqual(limitsOf(await invoked(LIMITED, prepare)), expected)
})

test('a request that a plugin edits and passes to runAgent keeps the edit, in either form', async () => {
  const request = await invoked({ ...GO, maxTurns: 5, denyRead: ['*.key'] })
  assert.deepEqual(limitsOf(await invoked({ ...request, extraArgs: [] })), [undefined, undefined, ''])
  const again = await invoked({ ...request, maxTurns: 2 })
  assert.deepEqual([again.extraArgs, again.disallowedTools], [['--max-turns', '2'], ['Read(*.key)']])
})

test("a request for another agent gets none of Claude Code's flags, and Claude Code does not answer it", async () => {
  assert.deepEqual((await invoked({ ...LIMITED, agentCli: 'other' })).extraArgs, [])
  const { runAgent } = await testPlugin(BUILT_INS, { config: { claude: { bin: '/nowhere/claude' } } })
  await assert.rejects(runAgent({ ...GO, agentCli: 'other' }), { code: 'agent.no-provider', hint: /agentCli "other"/ })
})

test('a request that needs what the agent cannot do is refused', async () => {
  const agent = { id: 'plain', name: 'Plain', skillsDir: 'skills' }
  const { runAgent } = await testPlugin({ name: 'plain', agent, apply() {} })
  await assert.rejects(runAgent({ ...LIMITED, agentCli: 'plain' }), /Plain cannot honour the request's maxTurns/)
})

test("tool calls that a plugin gives in Claude Code's words get an action, a path and a skill", async () => {
  const installed = '/repo/.claude/skills/notes/SKILL.md'
  const calls = [
    [{ name: 'Edit', input: { file_path: '/a.txt' } }, ['edit', '/a.txt', undefined]],
    [{ name: 'Grep', input: { pattern: 'x', path: 'src' } }, ['search', 'src', undefined]],
    [{ name: 'Read', input: { file_path: installed } }, ['read', installed, 'notes']],
    [{ name: 'Skill', input: { skill: '/notes:notes' } }, ['skill', undefined, 'notes']],
    [{ name: 'Agent', input: null }, ['subagent', undefined, undefined]],
    [{ name: 'constructor', input: {} }, ['other', undefined, undefined]],
    [{ name: 'Read', input: {}, action: 'web', path: 'own' }, ['web', 'own', undefined]],
  ]
  const events = calls.map(([call], id) => ({ type: 'tool_call', id: String(id), ...call }))
  const inResponse = () => ({ outcome: 'success', transcript: events })
  const streamed = ({ onEvent }) => {
    for (const event of events) onEvent(event)
    return { outcome: 'success' }
  }
  for (const answer of [inResponse, streamed]) {
    const { runAgent } = await testPlugin(on('claudeInvoke', answer))
    const [, ...transcript] = (await runAgent(GO)).transcript
    assert.deepEqual(
      transcript.map(({ action, path, skill }) => [action, path, skill]),
      calls.map(([, expected]) => expected),
    )
  }
})

test('a cost that the agent did not give is told from a cost of 0', async (t) => {
  const box = await sandbox(t)
  box.configure(`{ plugins: [{ name: 'mine', apply: (hooks) => hooks.claudeInvoke.tap('mine', ({ prompt }) =>
    ({ outcome: 'success', usage: prompt === 'Silent.' ? undefined : { costUsd: Number(prompt) } })) }] }`)
  const costOf = ({ json }) => [json.usage.cost_usd, json.usage.cost_known]

  assert.deepEqual(costOf(await box.test('free', ['0'])), [0, true])
  assert.deepEqual(costOf(await box.test('silent', ['Silent.'])), [0, false])
  assert.match((await box.run(['scopes'])).stdout, /^free .* \$0\.0000 .*\nsilent .* unknown /m)
  assert.match((await box.run(['history', '--scope', 'silent'])).stdout, /Cost: unknown/)
  await box.run(['ask', '--scope', 'silent', '2'])
  assert.match((await box.run(['history', '--scope', 'silent'])).stdout, /Cost: at least \$2\.00/)
})

test('promptBuild is told the skill and the scenario, where there are any', async () => {
  const seen = []
  const { runAgent } = await testPlugin([
    on('promptBuild', ({ purpose: _, text: __, ...about }) => void seen.push(about)),
    on('claudeInvoke', () => ({ outcome: 'success' })),
  ])
  const about = { skill: { name: 'notes' }, scenario: { id: 'a', name: 'A note' } }
  await runAgent(GO)
  await runAgent({ ...GO, skills: { load: [{ name: 'draft', file: '/draft/SKILL.md' }], hide: [] } })
  await runAgent({ ...GO, about })
  assert.deepEqual(seen, [{}, { skill: { name: 'draft' } }, about])
})

test('through eval, a plugin that forwards fullPrompt gives its agent the skill and the system prompt', async (t) => {
  const box = await sandbox(t)
  const verdict = { criteria: [{ id: '1', reason: 'Looked.', verdict: 'PASS', source: '#2', quote: 'Signed' }] }
  writeFiles(box.dir, {
    'notes/SKILL.md': SKILL,
    'notes/evals/note/prompt.md': '---\nappend_system_prompt: Be formal.\n---\nWrite a note.',
    'notes/evals/note/graders/signed.md': '---\ntype: llm\n---\nThe reply is signed.',
    // A scripted agent that takes one text and gives one, as in the manual.
    'skill.config.mjs': `import { appendFileSync } from 'node:fs'
      function myAgent(text) {
        appendFileSync('${box.dir}/heard', JSON.stringify(text) + '\\n')
        if (text.includes('meets this schema')) return ${JSON.stringify(`\`\`\`json\n${JSON.stringify(verdict)}\n\`\`\``)}
        return text.includes('${RULE}') ? 'Signed.' : 'Plain.'
      }
      export default { plugins: [{ name: 'my-agent', apply(hooks) {
        hooks.claudeInvoke.tap('my-agent', ({ fullPrompt }) => ({ outcome: 'success', text: myAgent(fullPrompt()) }))
        hooks.promptBuild.tap('my-agent', ({ purpose, skill, scenario }) =>
          appendFileSync('${box.dir}/told', [purpose, skill.name, scenario.id].join() + '\\n'))
      } }] }`,
  })
  const counts = ['--runners', '1', '--baselines', '1', '--concurrency', '1']
  const { json } = await box.json(['eval', '../notes', '--scenarios', '../notes/evals', '--yes', ...counts])

  const heard = box.read(box.dir, 'heard').trim().split('\n').map(JSON.parse)
  const [baseline, withSkill] = heard
    .filter((text) => text.startsWith('Be formal.'))
    .sort((a, b) => a.length - b.length)
  assert.equal(baseline, 'Be formal.\n\nWrite a note.')
  assert.ok(withSkill.includes(SKILL))
  assert.deepEqual([...new Set(box.read(box.dir, 'told').trim().split('\n'))].sort(), [
    'baseline,notes,note',
    'grader,notes,note',
    'runner,notes,note',
  ])
  assert.match(withSkill, /Write a note\.\n\nThe folder of the skill "notes" is /)
  assert.deepEqual(
    json.scenarios[0].runs.map(({ arm, score }) => [arm, score]),
    [
      ['skill', 1],
      ['baseline', 0],
    ],
  )
})

test('a plugin that forwards only the prompt is told, once, that its agent never got the skill', async (t) => {
  const box = await evalBox(t, { realCli: true, scenarios: { 'a.md': scenario(SIGNED_BY_REGEX) } })
  const warningsWith = async (plugin) => {
    box.configure(`{ plugins: [${plugin}] }`)
    return (await box.evaluate()).stderr.match(/never got the skill.*send fullPrompt\(\)/g)?.length
  }
  assert.equal(await warningsWith(ECHO_AGENT), 1)
  assert.equal(await warningsWith(INSTANT_AGENT), undefined)
})

test('fullPrompt refuses a trigger run, which would otherwise look like a skill that was passed over', async () => {
  const { runAgent } = await testPlugin(
    on('claudeInvoke', ({ fullPrompt }) => ({ outcome: 'success', text: fullPrompt() })),
  )
  const skills = { load: [], hide: [], install: [{ name: 'notes', file: '/notes/SKILL.md' }] }
  await assert.rejects(runAgent({ ...GO, skills }), { message: /cannot offer skills/, hint: /skills\.install/ })
})
