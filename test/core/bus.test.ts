import assert from 'node:assert/strict'
import { test } from 'node:test'
import { AsyncSeriesWaterfallHook } from 'tapable'
import { createBus } from '../../lib/core/bus/bus.ts'
import { testPlugin } from '../../lib/testing/index.ts'
import { BUILT_INS } from '../../plugins/built-ins.ts'
import { sandbox } from '../support/sandbox.ts'

const on = (hook, handler, name = 'mine', method = 'tap') => ({
  name,
  apply: (hooks) => hooks[hook][method]('any label', handler),
})
const PROMPT = { purpose: 'test', text: '' }
const NEXT = { action: 'ask', need: 'limit', reason: '', ask: '', run: '', then: '', prompt: '', write: '' }
const append = (word) => (prompt) => ({ ...prompt, text: prompt.text + word })

test('handlers run in the order listed, sync or async by any tap method, and undefined passes', async () => {
  const { call } = await testPlugin([
    on('promptBuild', append('a'), 'a'),
    on('promptBuild', async (prompt) => append('b')(prompt), 'b'),
    on('promptBuild', () => undefined, 'silent'),
    { name: 'c', apply: (hooks) => hooks.promptBuild.tapPromise({ name: 'c', stage: -1 }, append('c')) },
    on('promptBuild', (prompt, _, done) => done(null, append('d')(prompt)), 'd', 'tapAsync'),
  ])
  assert.equal((await call('promptBuild', PROMPT)).text, 'abcd')
})

test('the hooks are real tapable hooks', async () => {
  const seen = []
  await testPlugin({ name: 'mine', apply: (hooks) => void seen.push(hooks.promptBuild.constructor) })
  assert.deepEqual(seen, [AsyncSeriesWaterfallHook])
})

test('on a bail hook the first answer wins, and false passes', async () => {
  const late = () => assert.fail('asked after an answer')
  const { call } = await testPlugin([
    on('worktreeCreate', () => false, 'a'),
    on('worktreeCreate', () => true, 'b'),
    on('worktreeCreate', late),
  ])
  assert.equal(await call('worktreeCreate', {}), true)
})

const FAULTS = [
  ['promptBuild', PROMPT, () => Promise.reject(new Error('Boom')), /Plugin "mine" failed on promptBuild: Boom/],
  [
    'promptBuild',
    PROMPT,
    () => 'just text',
    /Plugin "mine" gave a bad result on promptBuild: the value must be an object/,
  ],
  ['promptBuild', PROMPT, () => null, /must be an object/],
  ['promptBuild', PROMPT, (prompt) => void Object.assign(prompt, { text: 1 }), /"text" must be text/],
  ['worktreeCreate', {}, () => '/a/path', /must be true or false/],
  ['claudeInvoke', { signal: new AbortController().signal }, () => ({ text: 'Hi' }), /"outcome" is missing/],
  ['nextEmit', NEXT, (next) => ({ ...next, need: 'other' }), /it changed "need"/],
  ['nextEmit', NEXT, (next) => void Object.assign(next, { action: 'analyse' }), /it changed "action"/],
  ['nextEmit', NEXT, ({ run: _, ...rest }) => rest, /"run" is missing/],
]

test('an error or a bad result names the plugin, the hook and the fault', async () => {
  for (const [hook, payload, handler, message] of FAULTS) {
    const { call } = await testPlugin(on(hook, handler))
    await assert.rejects(call(hook, { ...payload }), message)
  }
})

test('a duplicate name, a mistyped hook or a tap without a name stops the load', async () => {
  await assert.rejects(
    testPlugin([on('promptBuild', () => {}), on('nextEmit', () => {})]),
    /Two plugins are named "mine"/,
  )
  await assert.rejects(testPlugin(on('promptBuilt', () => {})), {
    message: /"mine" failed to load: there is no hook/,
    hint: 'Did you mean "promptBuild"?',
  })
  await assert.rejects(
    testPlugin({ name: 'mine', apply: (hooks) => hooks.nextEmit.tap(() => {}) }),
    /"mine" failed to load/,
  )
})

test("a plugin's own model call passes all three agent hooks", async () => {
  const { call, logs } = await testPlugin([
    on('promptBuild', append('!'), 'build'),
    on('claudePrepare', (request) => ({ ...request, model: 'small' }), 'prepare'),
    on(
      'claudeInvoke',
      ({ prompt, model, access }) => ({ outcome: 'success', text: `${prompt} ${model} ${access}` }),
      'invoke',
    ),
    on('commandEnd', async (_, ctx) =>
      ctx.log.info((await ctx.runAgent({ purpose: 'summary', prompt: 'Sum up' })).text),
    ),
  ])
  await call('commandEnd', {})
  assert.deepEqual(logs, [{ level: 'info', message: 'Sum up! small none' }])
})

const ANSWER = on('claudeInvoke', ({ prompt }) => ({ outcome: 'success', text: prompt }), 'agent')

test('a handler that keeps firing its own hook ends in an error that names the plugin and the hook', async () => {
  const callModel = (_, ctx) => ctx.runAgent({ purpose: 'again', prompt: 'Go.' })
  for (const hook of ['promptBuild', 'claudePrepare', 'claudeInvoke', 'claudeResult']) {
    const { runAgent } = await testPlugin([on(hook, callModel), ANSWER])
    await assert.rejects(runAgent({ purpose: 'test', prompt: 'Go.' }), {
      code: 'plugin.loop',
      message: `Plugin "mine" calls itself on ${hook}, and was stopped 10 calls deep`,
    })
  }
})

test('a handler may call the model inside its own hook, for many calls at once', async () => {
  async function translate(prompt, ctx) {
    if (prompt.purpose === 'translate') return undefined
    const { text } = await ctx.runAgent({ purpose: 'translate', prompt: `French for ${prompt.text}` })
    return { ...prompt, text }
  }
  const { runAgent } = await testPlugin([on('promptBuild', translate), ANSWER])
  const results = await Promise.all(Array.from({ length: 20 }, () => runAgent({ purpose: 'test', prompt: 'Go.' })))
  assert.deepEqual([...new Set(results.map(({ text }) => text))], ['French for Go.'])
})

const RELEASED =
  'git-worktree claude-cli skill-rules chain-rules persona eval-checks model-grader eval-reports route-finders form-reader'.split(
    ' ',
  )

test("a user's plugin takes the place of a later built-in of its name, but not of a released one", async () => {
  const mine = on('promptBuild', append('mine'), 'later')
  const bus = await createBus([mine], [on('promptBuild', append('ours'), 'later')])
  assert.equal((await bus.call('promptBuild', PROMPT, { signal: new AbortController().signal })).text, 'mine')
  for (const { name } of BUILT_INS) {
    const loading = createBus([{ name, apply() {} }], BUILT_INS)
    if (RELEASED.includes(name)) await assert.rejects(loading, { code: 'plugin.duplicate' })
    else await assert.doesNotReject(loading)
  }
})

test('every released built-in can be disabled, which frees its name', async (t) => {
  const box = await sandbox(t)
  box.configure(`{ disable: ${JSON.stringify([...RELEASED, 'sandbox'])}, plugins: [{ name: 'persona', apply() {} }] }`)
  assert.deepEqual(
    (await box.json(['doctor'])).json.checks.map(({ name, status }) => `${name} ${status}`),
    ['config ok', 'scopes ok'],
  )
})
