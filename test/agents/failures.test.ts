import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { agentBox, forEachAgent } from '../support/agents.ts'
import { isAlive, until } from '../support/sandbox.ts'

/** Starts a daemon that leaves its session, writes both process ids, and waits. */
const linger = (file) =>
  `#!/bin/sh\nsetsid sh -c 'echo $$ $PPID > ${file}.draft; mv ${file}.draft ${file}; exec sleep 120' &\nwait\n`

forEachAgent((id, agent) => {
  const TEST = ['test', '--agent', id, '--scope', 'a']

  test('a key that is refused and a spent quota each end in their need', async (t) => {
    const box = await agentBox(t, id, { runner: () => ({ status: 401 }) })
    const refused = await box.json([...TEST, 'Go.'])
    assert.deepEqual([refused.code, refused.json.outcome, refused.json.next.need], [3, 'not-signed-in', 'claude'])
    assert.match(refused.json.next.ask, new RegExp(id))
    box.assertNoWorktree('a')

    box.roles.runner = () => agent.quota
    const spent = await box.json([...TEST, 'Go.'])
    assert.deepEqual([spent.code, spent.json.outcome, spent.json.next.need], [3, 'limit', 'limit'])
  })

  test('an answer that is cut off is an error', async (t) => {
    const box = await agentBox(t, id, { runner: () => ({ text: 'Half an', stopReason: agent.cutOff }) })
    const { code, json } = await box.json([...TEST, 'Go.'])
    assert.equal(code, 1)
    assert.match(json.error.message, /cut off at its limit on output|max_output_tokens/)
  })

  test('an interrupt leaves no process', async (t) => {
    const box = await agentBox(t, id, { runner: () => ({ shell: './linger.sh' }) })
    const file = join(box.dir, 'pids')
    box.commit({ 'linger.sh': linger(file) })
    const { child, done } = box.start([...TEST, 'Go.'])
    await until(() => existsSync(file), 'the agent to start its processes')
    const pids = box.read(file).match(/\d+/g)
    assert.ok(pids.every(isAlive))

    child.kill('SIGINT')
    assert.equal((await done).code, 130)
    assert.deepEqual(pids.filter(isAlive), [])
  })

  test('a run that does not end is stopped at its limit of turns', async (t) => {
    const box = await agentBox(t, id, { runner: ({ step }) => ({ shell: `echo ${step}` }) })
    const { code, json } = await box.json([...TEST, '--max-turns', '2', 'Go.'])
    assert.deepEqual([code, json.error.message], [1, 'The run reached its limit of 2 turns'])
    const { entries } = (await box.json(['history', '--scope', 'a'])).json
    assert.deepEqual(
      entries.flatMap(({ input }) => input?.command ?? []),
      ['echo 0', 'echo 1'],
    )
  })
})
