// In each test the model's received requests show what was paid for.
import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import {
  hasSkill,
  helpfulRunner,
  honestGrader,
  SIGNED,
  STAND_IN,
  scenario,
  statuses,
  structured,
} from '../support/evals.ts'
import { gate, numberedScenarios, queueBox, runsOf } from '../support/queue.ts'
import { until, writeFiles } from '../support/sandbox.ts'

const ONE_AT_A_TIME = ['--concurrency', '1']
const QUICKLY_MISSED = { queue: { graceSeconds: 1 } }

/** A runner whose answer to its call of this number waits for `held`. */
function holdingCall(number, held) {
  let calls = 0
  return async (request) => {
    if (++calls === number) await held
    return helpfulRunner(request)
  }
}

/** The keys by which a worker shows that it still has a job. */
const listSignsOfLife = async (client) => [...(await client.keys('*:attempt:*')), ...(await client.keys('*:lock'))]

/** Stands for the time after which a silent worker's keys expire. With a short one, a live worker could lose them too. */
const expireSignsOfLife = (box) =>
  box.redis.use(async (client) => {
    for (const key of await listSignsOfLife(client)) {
      assert.notEqual(await client.pttl(key), -1, `${key} would never expire`)
      await client.del(key)
    }
  })

test("another worker takes up a killed one's job, with its finished runs and its user's answers", async (t) => {
  const never = gate()
  let gradings = 0
  const box = await queueBox(t, {
    scenarios: { 'a.md': scenario(SIGNED) },
    runner: (request) => ['Who is it for?'][request.step] ?? helpfulRunner(request),
    persona: () => structured({ done: false, reply: 'For Ann.' }),
    grader: (request) => (++gradings === 2 ? never : honestGrader(request)),
  })
  const first = await box.startWorker('first', { args: ONE_AT_A_TIME })
  const running = box.onQueue()
  await until(() => gradings === 2, 'the second run to reach its grader')
  await first.stop('SIGKILL')
  await expireSignsOfLife(box)
  const left = [...first.copies(), ...first.workspaces()]
  // On the same machine, so that it finds what the first has left.
  const second = await box.startWorker('second', { machine: 'first' })
  const { json, stderr } = await running

  assert.deepEqual(
    runsOf(json).map(({ worker, score }) => [worker, score]),
    [
      ['first', 1],
      ['second', 1],
      ['first', 0],
    ],
  )
  assert.deepEqual(
    ['runner', 'persona', 'grader'].map((role) => box.calls(role).length),
    [3, 1, 4],
  )
  // The grader that was cut off never said what it cost.
  assert.deepEqual([json.summary.cost_usd.toFixed(2), json.summary.cost_known], ['0.07', false])
  assert.match(stderr, /The worker first has gone/)
  await second.stop()
  assert.deepEqual([left.length, first.copies(), first.workspaces()], [4, [], []])
})

test('a worker that was given up and comes back changes no result', async (t) => {
  const [late, last] = [gate(), gate()]
  let calls = 0
  const runner = async () => (++calls === 1 ? late.then(() => 'Stale.') : last.then(() => 'Signed.'))
  const box = await queueBox(t, { runner })
  const frozen = await box.startWorker('frozen')
  const running = box.onQueue(['--runners', '1', '--baselines', '0'])
  await until(() => calls === 1, 'the run to start')
  frozen.child.kill('SIGSTOP')
  late.open()
  await box.startWorker('other')
  await expireSignsOfLife(box)
  await until(() => calls === 2, 'the run to start again')
  frozen.child.kill('SIGCONT')
  await frozen.stop()
  last.open()
  assert.deepEqual(
    runsOf((await running).json).map(({ worker, score }) => [worker, score]),
    [['other', 1]],
  )
})

test("a killed command's workers finish what runs and start no more, and a resume collects it", async (t) => {
  const held = gate()
  const box = await queueBox(t, {
    scenarios: numberedScenarios(3),
    runner: holdingCall(2, held),
    config: QUICKLY_MISSED,
  })
  await box.startWorker('only', { args: ONE_AT_A_TIME })
  const command = box.startEval()
  await until(() => box.calls('runner').length === 2, 'the second run to start')
  await command.stop('SIGKILL')
  held.open()
  const isEmpty = async (client) => (await client.keys('*:jobs-*')).every((key) => !/:(wait|active)$/.test(key))
  await box.redis.until(isEmpty, 'the worker to void the tickets')
  assert.equal(box.calls('runner').length, 2)

  const local = await box.evaluate(['--resume'])
  assert.deepEqual([local.code, local.json.next.need], [3, 'queue'])
  const json = JSON.parse((await box.shell(local.json.next.then)).stdout)
  assert.deepEqual([statuses(json), box.calls('runner').length], [Array(9).fill('graded'), 9])
  assert.equal(json.summary.cost_usd.toFixed(2), '0.09')
  assert.ok(!existsSync(join(json.run_dir, 'queue.json')))
})

test('a resume waits for a run that is still at work for the killed command', async (t) => {
  const held = gate()
  const box = await queueBox(t, { runner: holdingCall(1, held) })
  await box.startWorker('only', { args: ONE_AT_A_TIME })
  const command = box.startEval()
  await until(() => box.calls('runner').length === 1, 'the first run to start')
  await command.stop('SIGKILL')
  const resumed = box.startEval(['--resume'])
  await until(() => resumed.said().includes('Collecting'), 'the resume to start')
  held.open()
  const { json } = await resumed.result()
  assert.deepEqual([statuses(json), box.calls('runner').length], [Array(3).fill('graded'), 3])
  assert.equal(json.summary.cost_usd.toFixed(2), '0.03')
})

for (const persists of [true, false]) {
  test(`a run that finishes while Redis is down is kept, ${persists ? 'with' : 'without'} persistence`, async (t) => {
    const held = gate()
    const box = await queueBox(t, {
      scenarios: numberedScenarios(2),
      runner: holdingCall(2, held),
      redis: { persists },
    })
    await box.startWorker('a', { args: ONE_AT_A_TIME })
    const command = box.startEval()
    await until(() => box.calls('runner').length === 2, 'the second run to start')
    await box.redis.stop('SIGKILL')
    held.open()
    await until(() => command.said().includes('was lost'), 'the command to notice')
    await box.redis.start()
    await box.startWorker('b')
    const { json } = await command.result()
    assert.deepEqual([statuses(json), box.calls('runner').length], [Array(6).fill('graded'), 6])
    assert.deepEqual([json.summary.cost_usd.toFixed(2), json.summary.cost_known], ['0.06', true])
  })
}

test('a command gives up on a Redis that stays down, and its `then` collects what finished meanwhile', async (t) => {
  const held = gate()
  const box = await queueBox(t, { runner: holdingCall(1, held), config: QUICKLY_MISSED })
  await box.startWorker('only', { args: ONE_AT_A_TIME })
  const running = box.onQueue()
  await until(() => box.calls('runner').length === 1, 'the first run to start')
  await box.redis.stop('SIGKILL')
  held.open()
  const { code, json } = await running
  assert.deepEqual([code, json.next.need], [3, 'queue'])
  await box.redis.start()
  await box.redis.until(async (client) => (await client.keys('*:inbox:*')).length > 0, 'the worker to come back')
  writeFiles(box.dir, { '.skillrc.json': '{}' })
  const resumed = JSON.parse((await box.shell(json.next.then)).stdout)
  assert.deepEqual([statuses(resumed), box.calls('runner').length], [Array(3).fill('graded'), 3])
})

test('an interrupt of the command ends its runs on the workers, and a stopped worker hands its job on', async (t) => {
  const answers = gate()
  const box = await queueBox(t, {
    scenarios: numberedScenarios(2),
    runner: (request) => answers.then(() => helpfulRunner(request)),
  })
  const first = await box.startWorker('first', { args: ONE_AT_A_TIME })
  const command = box.startEval(['--runners', '1'])
  await until(() => box.calls('runner').length === 1, 'a run to start')
  command.child.kill('SIGINT')
  const { code, json } = await command.result()
  assert.deepEqual([code, json.next.need], [130, 'confirm'])
  await until(() => first.workspaces().length === 0, 'the run to end')

  const resumed = box.shell(json.next.then)
  await until(() => box.calls('runner').length === 2, 'a run to start again')
  assert.deepEqual([(await first.stop('SIGINT')).code, first.leftovers()], [0, []])
  answers.open()
  await box.startWorker('second')
  const runs = runsOf(JSON.parse((await resumed).stdout))
  assert.deepEqual([runs.map(({ worker }) => worker), box.calls('runner').length], [Array(4).fill('second'), 6])
})

test('a worker that a plugin blocks goes on renewing its lock, and keeps its job', async (t) => {
  const box = await queueBox(t, { runner: (request) => (hasSkill(request) ? 'Signed.' : 'Plain.') })
  const [started, released] = [join(box.dir, 'started'), join(box.dir, 'released')]
  writeFiles(box.dir, {
    'blocker.mjs': `import { existsSync, writeFileSync } from 'node:fs'
      export default { name: 'blocker', apply: (hooks) => hooks.claudeResult.tap('blocker', () => {
        writeFileSync('${started}', '')
        while (!existsSync('${released}')) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20)
      }) }`,
  })
  await box.startWorker('busy', {
    config: { plugins: [STAND_IN, join(box.dir, 'blocker.mjs')] },
  })
  const running = box.onQueue(['--runners', '1', '--baselines', '0'])
  await until(() => existsSync(started), 'the plugin to block')
  const keys = await box.redis.use(listSignsOfLife)
  assert.equal(keys.length, 2)
  const isRenewed = async (client) => (await Promise.all(keys.map((key) => client.pttl(key)))).every((ms) => ms > 0)
  // Only a renewal gives a key its time back. The first may have begun before the plugin did.
  for (const turn of ['first', 'second']) {
    await box.redis.use((client) => Promise.all(keys.map((key) => client.persist(key))))
    await box.redis.until(isRenewed, `the ${turn} renewal`)
  }
  writeFiles(box.dir, { released: '' })
  assert.deepEqual([statuses((await running).json), box.calls('runner').length], [['graded'], 1])
})
