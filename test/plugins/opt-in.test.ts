import assert from 'node:assert/strict'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { testPlugin } from '../../lib/testing/index.ts'
import { commandPrefix, modelByPurpose, promptPreamble, runLog, worktreeSetup } from '../../plugins/index.ts'
import { ECHO_AGENT, isAlive, sandbox, scratchDir, until, writeFiles } from '../support/sandbox.ts'

test('promptPreamble can be limited to some purposes', async () => {
  const { call } = await testPlugin(promptPreamble({ text: 'First.', purposes: ['test'] }))
  assert.equal((await call('promptBuild', { purpose: 'test', text: 'Go.' })).text, 'First.\n\nGo.')
  assert.equal((await call('promptBuild', { purpose: 'ask', text: 'Go.' })).text, 'Go.')
})

test("modelByPurpose's default leaves a named model and a continued conversation alone", async () => {
  const agent = { name: 'agent', apply: (hooks) => hooks.claudeInvoke.tap('agent', () => ({ outcome: 'success' })) }
  const { runAgent } = await testPlugin([modelByPurpose({ test: 'opus', default: 'haiku' }), agent])
  const modelOf = async (options) => (await runAgent({ prompt: 'Go.', ...options })).model

  assert.equal(await modelOf({ purpose: 'test', model: 'sonnet' }), 'opus')
  assert.equal(await modelOf({ purpose: 'other' }), 'haiku')
  assert.equal(await modelOf({ purpose: 'other', model: 'sonnet' }), 'sonnet')
  assert.equal(await modelOf({ purpose: 'ask', resume: { costUsd: 0 } }), undefined)
})

test('commandPrefix rewrites our commands in run and then, and no others', async () => {
  const { call } = await testPlugin(commandPrefix('pnpm exec'))
  const next = { action: 'ask', need: 'x', reason: '', ask: '', prompt: '', write: '', then: "skill-writer ask '$&'" }

  assert.deepEqual(await call('nextEmit', { ...next, run: 'skill-writer doctor' }), {
    ...next,
    run: 'pnpm exec skill-writer doctor',
    then: "pnpm exec skill-writer ask '$&'",
  })
  assert.equal((await call('nextEmit', { ...next, run: 'npm install' })).run, 'npm install')
})

test('worktreeSetup copies files and folders, and warns of a missing one', async (t) => {
  const dir = scratchDir(t)
  writeFiles(dir, { 'repo/data/a.txt': 'a', 'repo/deep/.env': 'b', 'tree/README.md': '' })
  const { call, logs } = await testPlugin(worktreeSetup({ copy: ['data', 'deep/.env', 'absent'] }))
  await call('worktreeReady', { repo: join(dir, 'repo'), path: join(dir, 'tree') })

  assert.deepEqual(
    ['data/a.txt', 'deep/.env'].map((file) => readFileSync(join(dir, 'tree', file), 'utf8')),
    ['a', 'b'],
  )
  assert.match(logs[0].message, /did not copy .*absent/)
})

test("an interrupt ends worktreeSetup's command and what it started", async (t) => {
  const dir = scratchDir(t)
  const controller = new AbortController()
  const run = 'sleep 100 & echo $! > draft && mv draft pid; wait'
  const { call } = await testPlugin(worktreeSetup({ run }), { signal: controller.signal })
  const ready = call('worktreeReady', { repo: dir, path: dir })
  await until(() => existsSync(join(dir, 'pid')), 'the command to start')
  controller.abort(new Error('Stop'))

  await assert.rejects(ready, /^Error: Stop$/)
  assert.ok(!isAlive(readFileSync(join(dir, 'pid'), 'utf8')))
})

test("runLog records an eval's id and its cost so far", async (t) => {
  const root = scratchDir(t)
  const { call } = await testPlugin(runLog('log.jsonl'), { root })
  await call('commandEnd', { command: 'eval', ok: true, exit_code: 0, run_id: 'r', summary: { cost_usd: 2 } })
  const { run_id, eval_cost_usd } = JSON.parse(readFileSync(join(root, 'log.jsonl'), 'utf8'))
  assert.deepEqual([run_id, eval_cost_usd], ['r', 2])
})

test("runLog and replay follow the command's environment, not the process's", async (t) => {
  const box = await sandbox(t)
  box.configure(
    `{ plugins: [runLog('~/log.jsonl'), replay({ dir: '~/recordings' }), ${ECHO_AGENT}] }`,
    "import { replay, runLog } from 'skillwright/plugins'",
  )
  assert.match((await box.test('a', ['Go.'], { env: { CI: 'true' } })).json.error.message, /there is no recording/)
  assert.equal((await box.test('a')).json.replayed, false)
  assert.equal((await box.test('a')).json.replayed, true)
  assert.equal(readdirSync(join(box.home, 'recordings')).length, 1)
  assert.equal(box.read(box.home, 'log.jsonl').trim().split('\n').length, 3)
})

test('bad options are refused with an example', () => {
  assert.throws(
    () => worktreeSetup({ copy: '.env' }),
    /option "copy" is missing or of the wrong type\. Write worktreeSetup/,
  )
  assert.throws(() => worktreeSetup({ install: 'npm ci' }), /option "install" is unknown/)
  assert.throws(() => worktreeSetup({ copy: ['a/../../b'] }), /not a path inside the repository/)
  assert.throws(() => promptPreamble(), /options are not an object/)
  assert.throws(() => modelByPurpose('haiku'), /must map purposes to models/)
  assert.throws(() => commandPrefix(''), /option "prefix"/)
  assert.throws(() => runLog({ file: 1 }), /option "file"/)
})
