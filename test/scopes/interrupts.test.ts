import assert from 'node:assert/strict'
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { describe, test } from 'node:test'
import { bash, GRANT, isAlive, sandbox, until, writeFiles } from '../support/sandbox.ts'

/** Starts a daemon that leaves its session, then waits. Writes both process ids to ~/pids. */
const lingerScript = (ignoresTerm) => `#!/bin/sh
setsid sh -c '${ignoresTerm ? 'trap "" TERM;' : ''} echo $$ $PPID > ~/draft; mv ~/draft ~/pids; exec sleep 120' &
wait
`

/** Takes the place of the CLI where only its processes matter. Like the CLI, it reports its cost when interrupted. */
const STAND_IN_CLI = `#!/bin/bash
finish() { echo '{"type":"result","result":"Done.","total_cost_usd":0.5}'; exit; }
trap 'sleep 0.05; finish' INT
read -r message
echo '{"type":"system","subtype":"init"}'
if [[ $message == *Linger.* ]]; then
  echo '{"type":"assistant","message":{"content":[{"type":"tool_use","id":"1","name":"Bash","input":"./linger.sh"}]}}'
  ./linger.sh &
  wait
fi
finish
`

async function busyAgent(t, { realCli, ignoresTerm } = {}) {
  const script = ({ messages }) =>
    messages.findLast(({ role }) => role === 'user').text.endsWith('Linger.') ? bash('./linger.sh') : 'Done.'
  const box = await sandbox(t, { script, files: { 'linger.sh': lingerScript(ignoresTerm) } })
  if (!realCli) {
    writeFiles(box.dir, { 'bin/claude': STAND_IN_CLI })
    box.env.PATH = `${box.dir}/bin:${box.env.PATH}`
  }
  const pids = () => (existsSync(join(box.home, 'pids')) ? (box.read(box.home, 'pids').match(/\d+/g) ?? []) : [])
  const linger = async (args) => {
    const running = box.start([...args, 'Linger.'])
    await until(() => pids().length === 2, 'the agent to start its processes')
    assert.ok(pids().every(isAlive))
    return running
  }
  return { box, linger, survivors: () => pids().filter(isAlive) }
}

const TEST = ['test', '--scope', 'a', ...GRANT]

// These mostly wait, so they run side by side.
describe('a run that is cut short', { concurrency: true }, () => {
  for (const [signal, code, agent] of [
    ['SIGINT', 130, { realCli: true, ignoresTerm: true }],
    ['SIGTERM', 143, {}],
  ]) {
    test(`${signal} ends the agent's processes, removes the worktree and branch, and keeps the history`, async (t) => {
      const { box, linger, survivors } = await busyAgent(t, agent)
      const { child, done } = await linger([...TEST, '--json'])
      child.kill(signal)
      child.kill(signal)
      const result = await done

      assert.deepEqual([result.code, JSON.parse(result.stdout).error.code], [code, 'interrupted'])
      assert.deepEqual(survivors(), [])
      box.assertNoWorktree('a')
      assert.match(box.read(box.scope('a', 'history.jsonl')), /linger\.sh/)
      assert.equal((await box.json(['history', '--scope', 'a'])).json.status, 'interrupted')
    })
  }

  test('an interrupted ask ends its processes and keeps the scope', async (t) => {
    const { box, linger, survivors } = await busyAgent(t)
    await box.test('a')
    const { child, done } = await linger(['ask', '--scope', 'a'])
    child.kill('SIGINT')

    assert.equal((await done).code, 130)
    assert.deepEqual(survivors(), [])
    assert.ok(existsSync(box.scope('a', 'worktree')))
  })

  test('--timeout ends the whole process tree, behind a wrapper too, and the worktree stays', async (t) => {
    const { box, linger, survivors } = await busyAgent(t)
    box.configure(
      `{ plugins: [processWrapper({ command: ['sh', '-c', '"$@"; exit', 'sh'] })] }`,
      "import { processWrapper } from 'skillwright/plugins'",
    )
    const { code, stdout } = await (await linger([...TEST, '--json', '--timeout', '3'])).done

    assert.deepEqual([code, JSON.parse(stdout).error.code], [1, 'agent.timeout'])
    assert.ok(JSON.parse(stdout).usage.cost_usd > 0, 'what was spent is still known')
    assert.deepEqual(survivors(), [])
    assert.ok(existsSync(box.scope('a', 'worktree')))
  })

  test('a second command on a busy scope is refused, while history can watch', async (t) => {
    const { box, linger } = await busyAgent(t)
    const { child, done } = await linger(TEST)
    for (const args of [
      [...TEST, 'Go.'],
      ['ask', '--scope', 'a', 'Why?'],
      ['clean', '--scope', 'a'],
    ]) {
      const { code, json } = await box.json(args)
      assert.equal(code, 2)
      assert.match(json.error.message, new RegExp(`Scope "a" is in use by another command \\(process ${child.pid} `))
    }
    assert.equal((await box.json(['history', '--scope', 'a'])).json.status, 'running')
    assert.equal((await box.json(['clean', '--all'])).json.problems[0].code, 'busy')
    assert.ok(existsSync(box.scope('a', 'worktree')))
    child.kill()
    await done
  })

  for (const fix of [
    [...TEST, 'Go.'],
    ['clean', '--scope', 'a'],
  ]) {
    test(`after SIGKILL, ${fix[0]} ends the orphaned agent and fixes the scope`, async (t) => {
      // The watchdog would otherwise be done before the command looks.
      const { box, linger, survivors } = await busyAgent(t, { ignoresTerm: true })
      const { child, done } = await linger(TEST)
      child.kill('SIGKILL')
      await done
      assert.equal((await box.json(['scopes'])).json.scopes[0].status, 'killed')

      assert.equal((await box.json(fix)).code, 0)
      assert.deepEqual(survivors(), [])
      assert.deepEqual(readdirSync(box.scopes), fix[0] === 'test' ? ['a'] : [])
      assert.equal(box.worktreeCount(), fix[0] === 'test' ? 2 : 1)
    })
  }

  test('a crash in the middle of a run cleans up like an interrupt', async (t) => {
    const { box, survivors } = await busyAgent(t)
    const crash = `setInterval(() => { if (existsSync('${box.home}/pids')) throw new Error('A stray error') }, 20)`
    box.configure(`{ plugins: [{ name: 'stray', apply() { ${crash} } }] }`, "import { existsSync } from 'node:fs'")
    const { code, json } = await box.test('a', ['Linger.'], { ownProcess: true })

    assert.deepEqual([code, json.error.message], [2, 'A stray error'])
    assert.deepEqual(survivors(), [])
    box.assertNoWorktree('a')
    assert.match(box.read(box.scope('a', 'history.jsonl')), /"init"/)
  })
})
