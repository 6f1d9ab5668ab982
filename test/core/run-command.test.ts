import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { builtScript, sandbox, until } from '../support/sandbox.ts'

const { commands, runCommand } = builtScript('skill-writer')

function optionsFor(box, signal = new AbortController().signal) {
  const warnings = []
  const log = { debug() {}, info() {}, progress() {}, warn: (message) => warnings.push(message) }
  return { cwd: box.repo, env: box.env, signal, log, warnings }
}

const stateOfProcess = () => ({
  cwd: process.cwd(),
  env: { ...process.env },
  exitCode: process.exitCode,
  isStdout: process.stdout !== process.stderr,
  log: console.log,
  listeners: ['SIGINT', 'SIGTERM', 'uncaughtException', 'beforeExit'].map((name) => process.listenerCount(name)),
})

test('commands run at once, each in its own folder, home and log, and leave the process as it was', async (t) => {
  const boxes = [await sandbox(t), await sandbox(t)]
  const before = stateOfProcess()
  const runs = boxes.map(async (box, at) => {
    box.configure(`{ plugins: [{ name: 'echo', apply: (hooks) => hooks.claudeInvoke.tap('echo', async (_, ctx) => {
      ctx.log.warn('from ${at}')
      return { outcome: 'success', text: (await ctx.exec('echo $HOME $PWD')).stdout }
    }) }] }`)
    const options = optionsFor(box)
    const { exitCode, result } = await runCommand(commands.test, { scope: 'a', prompt: 'Go.' }, options)
    assert.deepEqual([exitCode, result.text, options.warnings], [0, `${box.home} ${box.repo}\n`, [`from ${at}`]])
    assert.ok(existsSync(box.scope('a', 'worktree/README.md')))
  })
  await Promise.all(runs)
  assert.deepEqual(stateOfProcess(), before)
})

test('a failure comes back as a report, and a need with a command line that is made from the input', async (t) => {
  const box = await sandbox(t, { files: { 'notes/SKILL.md': 'Taken.' } })
  const failed = await runCommand(commands.history, { scope: 'absent' }, optionsFor(box))
  assert.deepEqual([failed.exitCode, failed.result.ok, failed.result.command], [2, false, 'history'])

  const { exitCode, result } = await runCommand(commands.create, { name: 'notes', path: '.' }, optionsFor(box))
  assert.deepEqual([exitCode, result.next.then], [3, 'skill-writer create --path=. --overwrite -- notes'])
  assert.equal((await box.run(result.next.then.split(' ').slice(1))).code, 0)
  assert.match(box.read(box.repo, 'notes/SKILL.md'), /name: notes/)
})

test("the caller's signal ends the command, which cleans up", async (t) => {
  const box = await sandbox(t)
  box.configure(`{ plugins: [{ name: 'slow', apply: (hooks) => hooks.claudeInvoke.tap('slow', async (_, ctx) => {
    await ctx.exec('touch started; sleep 100')
  }) }] }`)
  const controller = new AbortController()
  const running = runCommand(commands.test, { scope: 'a', prompt: 'Go.' }, optionsFor(box, controller.signal))
  await until(() => existsSync(join(box.repo, 'started')), 'the agent to start')
  controller.abort(new Error('Enough'))
  assert.match((await running).result.error.message, /Enough/)
  box.assertNoWorktree('a')
})
