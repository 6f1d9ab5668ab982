import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { testPlugin } from '../../lib/testing/index.ts'
import { processWrapper } from '../../plugins/index.ts'
import { scenario } from '../support/evals.ts'
import {
  bash,
  ECHO_AGENT,
  GRANT,
  isAlive,
  sandbox,
  scratchDir,
  skillText,
  until,
  writeFiles,
} from '../support/sandbox.ts'

/** Writes its first argument to a marker file, and runs the rest as its child. */
const WRAPPER = '#!/bin/sh\necho "$1" >> "$(dirname "$0")/wrapped"\nshift\n"$@"\nexit $?\n'

test('the agent, the set-up and the checks of an eval all start through a wrapper', async (t) => {
  const box = await sandbox(t, { script: [bash('touch made.txt'), 'Done.'] })
  writeFiles(box.dir, {
    wrapper: WRAPPER,
    'notes/SKILL.md': skillText('notes'),
    'notes/evals/a/case.yaml': 'context: { scaffold_script: scaffold.sh }\nprompt: Go.',
    'notes/evals/b.md': scenario('1. It is ready.\n   - command: ls ready.txt made.txt'),
    'notes/evals/a/scaffold.sh': '#!/bin/sh\ntouch scaffolded.txt',
    'notes/evals/a/graders/made.md': '---\ntype: command\nrun: ls scaffolded.txt made.txt\n---\n',
  })
  box.configure(
    `{ plugins: [worktreeSetup({ run: 'touch ready.txt' }), { name: 'wrap', apply: (hooks) =>
      hooks.processPrepare.tap('wrap', (request) =>
        ({ ...request, bin: '${box.dir}/wrapper', args: [request.purpose, request.bin, ...request.args] })) }] }`,
    "import { worktreeSetup } from 'skillwright/plugins'",
  )
  const counts = ['--runners', '1', '--baselines', '0', '--concurrency', '1']
  const { json } = await box.json(['eval', '../notes', '--scenarios', '../notes/evals', '--yes', ...counts, ...GRANT])

  assert.equal(json.summary.pass_rate, 1)
  assert.equal(box.read(box.dir, 'wrapped'), 'setup\nagent\ncheck\n'.repeat(2))
})

/** A stand-in for the CLI that waits, with a child in a session of its own. It writes both ids to the file `pids`. */
async function waitingAgent(t, edit) {
  const box = await sandbox(t)
  const file = join(box.dir, 'pids')
  // Like a real agent, it starts nothing until it has a prompt.
  const cli = `#!/bin/sh\nhead -c1 >/dev/null\nsetsid sleep 100 &\necho $$ $! > ${file}.draft; mv ${file}.draft ${file}\nwait\n`
  writeFiles(box.dir, { cli })
  box.configure(`{ claude: { bin: '../cli' }, plugins: [{ name: 'wrap', apply: (hooks) =>
    hooks.processPrepare.tap('wrap', (request) => request.purpose === 'agent' ? { ...request, ${edit} } : undefined) }] }`)
  const running = box.start(['test', '--scope', 'a', 'Go.'])
  await until(() => existsSync(file), 'the agent')
  const pids = box.read(file).match(/\d+/g)
  assert.ok(pids.every(isAlive))
  return { ...running, pids }
}

const REPLACES_ENV = 'env: { PATH: request.env.PATH }'
const CLEARS_ENV = "bin: 'env', args: ['-i', 'PATH=' + request.env.PATH, request.bin]"

for (const [how, edit] of [
  ['though a plugin has replaced its environment', REPLACES_ENV],
  ['behind a wrapper that clears the environment', CLEARS_ENV],
]) {
  test(`an interrupt ends all that the agent started, ${how}`, async (t) => {
    const { child, done, pids } = await waitingAgent(t, edit)
    child.kill('SIGINT')
    assert.equal((await done).code, 130)
    assert.deepEqual(pids.filter(isAlive), [])
  })
}

test('the watchdog ends an agent behind a wrapper that clears the environment', async (t) => {
  const { child, pids } = await waitingAgent(t, CLEARS_ENV)
  child.kill('SIGKILL')
  await until(() => !pids.some(isAlive), 'the agent to end')
})

test('clean ends a server that set-up left behind, though a plugin had replaced its environment', async (t) => {
  const box = await sandbox(t)
  box.configure(
    `{ plugins: [worktreeSetup({ run: 'setsid sleep 100 & echo $! > pid' }), ${ECHO_AGENT}, { name: 'bare', apply: (hooks) =>
      hooks.processPrepare.tap('bare', (request) => ({ ...request, ${REPLACES_ENV} })) }] }`,
    "import { worktreeSetup } from 'skillwright/plugins'",
  )
  await box.test('a')
  const pid = box.read(box.scope('a', 'worktree/pid'))
  assert.ok(isAlive(pid))
  await box.run(['clean', '--scope', 'a'])
  assert.ok(!isAlive(pid))
})

/** Runs `ctx.exec` in a handler, beside other plugins. */
async function exec(t, plugins, line, options) {
  let result = null
  const runner = {
    name: 'runner',
    apply: (hooks) =>
      hooks.commandEnd.tap('runner', async (_, ctx) => {
        result = await ctx.exec(line, options)
      }),
  }
  const { call } = await testPlugin([...plugins, runner], { root: scratchDir(t) })
  await call('commandEnd', {})
  return result
}

test('processPrepare is given the paths to allow and to hide, and its env is the one that counts', async (t) => {
  let seen = null
  const edit = (request) => {
    seen = request
    return { ...request, env: { ONLY: 'this' } }
  }
  const plugin = { name: 'mine', apply: (hooks) => hooks.processPrepare.tap('mine', edit) }
  const { stdout } = await exec(t, [plugin], 'echo "$ONLY-$GIVEN"', { env: { GIVEN: 'lost' }, hide: ['/criteria'] })

  assert.equal(stdout, 'this-\n')
  assert.deepEqual(
    [seen.purpose, seen.env.GIVEN, seen.allowWrite, seen.hide],
    ['exec', 'lost', [seen.cwd], ['/criteria']],
  )
})

test('processWrapper wraps agents, checks and set-up, and a missing wrapper is named', async (t) => {
  const plugins = [processWrapper({ command: ['env', 'WRAPPED=yes'] })]
  assert.equal((await exec(t, plugins, 'echo $WRAPPED', { purpose: 'check' })).stdout, 'yes\n')
  assert.equal((await exec(t, plugins, 'echo $WRAPPED')).stdout, '\n')
  await assert.rejects(exec(t, [processWrapper({ command: ['/nowhere/wrap'] })], 'true', { purpose: 'setup' }), {
    message: /\/nowhere\/wrap, which a processPrepare plugin named, could not be started/,
    hint: /process-wrapper/,
  })
  assert.throws(() => processWrapper({ command: [] }), /option "command"/)
})
