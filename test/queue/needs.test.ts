import assert from 'node:assert/strict'
import { cpSync, existsSync, mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { helpfulRunner, SIGNED_BY_REGEX, STAND_IN, scenario, statuses, useConfig } from '../support/evals.ts'
import { gate, numberedScenarios, queueBox, runsOf } from '../support/queue.ts'
import { filesUnder, PROJECT, until, writeFiles } from '../support/sandbox.ts'

const IMPATIENT = { queue: { graceSeconds: 1 } }

/** A worker's config whose agent meets a usage limit at its first call. The limit resets after `seconds`. */
function limitedFor(box, seconds) {
  writeFiles(box.dir, {
    'limited.mjs': `let calls = 0
      export default { name: 'limited', apply: (hooks) => hooks.claudeInvoke.tap('limited', () => calls++ > 0 ? undefined :
        { outcome: 'limit', resetsAt: new Date(Date.now() + ${seconds * 1000}).toISOString(), usage: { costUsd: 0 } }) }`,
  })
  return { plugins: [join(box.dir, 'limited.mjs'), STAND_IN] }
}

test('with no Redis, no worker, or only workers that cannot work, the command says so and can be resumed', async (t) => {
  const box = await queueBox(t, { config: IMPATIENT })
  const stop = async (...args) => {
    const { code, json } = await box.onQueue(args)
    assert.equal(code, 3)
    return json.next
  }
  await box.redis.stop()
  assert.match((await stop()).reason, /^Redis at redis:.* cannot be used: .*ECONNREFUSED/)
  await box.redis.start()
  assert.match((await stop('--resume')).ask, /worker --queue redis:/)

  await box.redis.use(async (client) => {
    await client.set('skillwright:worker:x', JSON.stringify({ name: 'old', version: '0.0.1' }))
    await client.sadd('skillwright:workers', 'x')
  })
  await box.startWorker('bare', { config: { plugins: [], claude: { bin: 'no-such-cli' } } })
  const { need, reason, run } = await stop('--resume')
  assert.deepEqual([need, run], ['worker', ''])
  assert.match(reason, /bare: The Claude Code CLI could not be started/)
  assert.match(reason, /old: It runs skillwright 0\.0\.1/)

  await box.startWorker('limited', { args: ['--concurrency', '1'], config: limitedFor(box, 3600) })
  const paused = await stop('--resume')
  assert.deepEqual([paused.need, box.model.requests.length], ['limit', 0])
  assert.match(paused.reason, /limited: A usage limit was reached; it resets at/)

  writeFiles(box.dir, { '.skillrc.json': '{}' })
  await box.startWorker('able')
  const json = JSON.parse((await box.shell(paused.then)).stdout)
  assert.deepEqual(
    runsOf(json).map(({ worker, status }) => `${worker} ${status}`),
    Array(3).fill('able graded'),
  )
})

test('a paused worker goes on by itself when its limit resets', async (t) => {
  const box = await queueBox(t)
  const worker = await box.startWorker('only', { args: ['--concurrency', '1'], config: limitedFor(box, 1) })
  assert.deepEqual([statuses((await box.onQueue()).json), box.calls('runner').length], [Array(3).fill('graded'), 3])
  assert.match(worker.said(), /takes no job until.*The pause is over/s)
})

test('the budget and --concurrency hold across workers', async (t) => {
  const answers = gate()
  const box = await queueBox(t, {
    scenarios: numberedScenarios(4),
    runner: (request) => answers.then(() => helpfulRunner(request)),
  })
  const args = ['--concurrency', '1']
  await Promise.all([box.startWorker('a', { args }), box.startWorker('b', { args })])
  // Each run costs a cent. Both workers are at work before the first is paid for, and neither starts another.
  const running = box.onQueue(['--max-cost', '0.01'])
  await until(() => box.calls('runner').length === 2, 'both workers to start')
  answers.open()
  const { code, json } = await running
  assert.deepEqual([code, json.next.need, box.calls('runner').length], [3, 'limit', 2])
  assert.match(json.next.reason, /\$0\.0200 is spent, with 10 runs to go/)

  await box.onQueue(['--resume', '--max-cost', '0.025', '--concurrency', '1'])
  assert.equal(box.calls('runner').length, 5)
  const blind = await box.onQueue(['--resume', '--max-tokens', '100', '--concurrency', '1'])
  assert.deepEqual([blind.code, box.calls('runner').length], [3, 6])
  assert.match(blind.json.next.reason, /did not say how many tokens/)
})

test("a scenario's own fault stops the eval, and names the worker", async (t) => {
  const box = await queueBox(t, { scenarios: {} })
  box.writeScenarios({
    'a/case.yaml': 'execution:\n  prompt: Go.\ncontext:\n  scaffold_script: setup.sh\n',
    'a/setup.sh': 'echo THE-FAULT >&2; exit 7',
    'a/graders/x.md': '---\ntype: regex\npattern: Signed\n---\n',
  })
  await box.startWorker('only')
  const { code, json } = await box.onQueue()
  assert.deepEqual([code, json.error.code, box.model.requests.length], [2, 'scenario.setup-failed', 0])
  assert.match(json.error.message, /^On the worker only: .*THE-FAULT/)
})

test('without BullMQ, `next` names the folder to install it in, and its `then` works once it is there', async (t) => {
  const box = await queueBox(t, { scenarios: { 'a.md': scenario(SIGNED_BY_REGEX) } })
  const copy = join(box.dir, 'installed')
  for (const name of ['dist', 'templates', 'package.json'])
    cpSync(join(PROJECT, name), join(copy, name), { recursive: true })
  const program = [process.execPath, join(copy, 'dist/skill-writer.cjs')]
  writeFiles(box.dir, { '.skillrc.json': '{}' })
  box.env.XDG_CACHE_HOME = join(box.dir, 'cache')
  const { code, json } = await box.onQueue([], { program })
  const folder = join(box.dir, 'cache/skillwright/queue')
  assert.deepEqual([code, json.next.need, existsSync(folder)], [3, 'bullmq', false])
  assert.equal(json.next.run, `npm install --prefix ${folder} --ignore-scripts bullmq@6 ioredis@6`)

  mkdirSync(folder, { recursive: true })
  symlinkSync(join(PROJECT, 'node_modules'), join(folder, 'node_modules'))
  await box.startWorker('only')
  assert.deepEqual(statuses(JSON.parse((await box.shell(json.next.then)).stdout)), Array(3).fill('graded'))
})

test('a worker whose real CLI is not signed in gives its job back, and spoils no run', async (t) => {
  const box = await queueBox(t, { realCli: true })
  useConfig(box, IMPATIENT)
  await box.startWorker('signed-out', { env: { ANTHROPIC_API_KEY: undefined } })
  const { code, json } = await box.onQueue(['--runners', '1', '--baselines', '0'])
  assert.deepEqual([code, json.next.need, box.model.requests.length], [3, 'worker', 0])
  assert.match(json.next.reason, /signed-out: The Claude Code CLI is not signed in/)
  assert.ok(!Object.keys(filesUnder(json.run_dir)).some((file) => file.endsWith('run.json')))
})
