import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { hasSkill, SIGNED, SIGNED_BY_REGEX, scenario, statuses } from '../support/evals.ts'
import { gate, numberedScenarios, queueBox, runsOf } from '../support/queue.ts'
import { bash, filesUnder, GRANT, until, writeFiles } from '../support/sandbox.ts'
import { signer, skillFiles } from '../support/skill-repository.ts'

test('a worker with no checkout does an eval on the real CLI, and leaves nothing behind', async (t) => {
  const runner = (request) =>
    [bash('cat README.md > copy.txt')][request.step] ?? (hasSkill(request) ? 'Signed.' : 'Plain.')
  const box = await queueBox(t, { realCli: true, runner, scenarios: { 'a.md': scenario(SIGNED) } })
  const worker = await box.startWorker('far')
  const planned = await box.json(['eval', '../notes', '--queue', box.redis.url])
  assert.match(planned.json.next.ask, /on the Claude accounts of the workers at redis:/)
  const { json, stderr } = await box.onQueue(['--runners', '1'])
  assert.deepEqual(
    runsOf(json).map(({ arm, score, worker, loading }) => [arm, score, worker, loading]),
    [
      ['skill', 1, 'far', 'native'],
      ['baseline', 0, 'far', undefined],
    ],
    stderr,
  )
  const files = join(json.run_dir, 'jobs', runsOf(json)[0].id, 'files')
  assert.deepEqual(filesUnder(files), { 'copy.txt': 'A repository.\n' })
  assert.deepEqual([box.calls('runner').length, box.calls('grader').length], [2, 2])
  assert.ok(box.calls('runner').every(({ text }) => text.includes(worker.home) && !text.includes(box.repo)))
  assert.match(json.summary.method.join('\n'), /2 of 2 runs came from 1 worker \(far\)/)

  const { code, stdout } = await worker.stop()
  assert.deepEqual([code, JSON.parse(stdout).runs], [0, 2])
  assert.deepEqual(worker.leftovers(), [])
  const lasting = await box.redis.use(async (client) => {
    const keys = await client.keys('*')
    const times = await Promise.all(keys.map((key) => client.pttl(key)))
    return keys.filter((_, at) => times[at] === -1)
  })
  assert.deepEqual(
    lasting.filter((key) => !/:jobs-[\d.]+:(meta|id|events|marker)$/.test(key)),
    [],
  )
})

test("all scenarios are handed over at once, and a worker's --concurrency counts runs", async (t) => {
  const answers = gate()
  const runner = (request) => answers.then(() => (hasSkill(request) ? 'Signed.' : 'Plain.'))
  const box = await queueBox(t, { runner, scenarios: numberedScenarios(4) })
  await Promise.all([
    box.startWorker('a', { args: ['--concurrency', '1'] }),
    box.startWorker('b', { args: ['--concurrency', '4'] }),
  ])
  const running = box.onQueue(['--runners', '1'])
  await until(() => box.calls('runner').length >= 5, 'five runs at once')
  const waiting = await box.redis.use(async (client) => client.llen((await client.keys('*:wait'))[0]))
  assert.deepEqual([box.calls('runner').length, waiting], [5, 1])
  answers.open()
  const { json } = await running
  assert.deepEqual([statuses(json), box.calls('runner').length], [Array(8).fill('graded'), 8])
  assert.equal(json.summary.cost_usd.toFixed(2), '0.08')
})

test("a suite sends its repository once, keeps like runs apart, and reuses the workers' baselines", async (t) => {
  // The two skills' baselines have the same prompt and the same files.
  const evals = (name) => ({ [`skills/${name}/evals/note.md`]: scenario(SIGNED_BY_REGEX) })
  const files = { ...skillFiles('one'), ...skillFiles('two'), ...evals('one'), ...evals('two') }
  const box = await queueBox(t, { files, scenarios: {}, runner: signer, redis: { persists: true } })
  const worker = await box.startWorker('only')
  const suite = () => box.json(['suite', '--yes', ...GRANT, '--queue', box.redis.url])
  const { code, json, stderr } = await suite()
  assert.deepEqual([code, json.suite.skills.length, box.calls('runner').length], [0, 2, 6], stderr)
  assert.equal(
    Object.values(filesUnder(join(box.dir, 'redis')))
      .join('')
      .split('PACK\0').length - 1,
    1,
  )

  assert.deepEqual([(await suite()).code, box.calls('runner').length], [0, 10])
  await until(() => worker.copies().length === 2, 'all but the last repository and history to go')
})

test('a worker with --sandbox confines runs that did not ask for it, and the report says so', async (t) => {
  const runner = (request) => [bash(`cat ${box.dir}/marker.txt > seen.txt; true`), 'Signed.'][request.step]
  const box = await queueBox(t, { realCli: true, runner })
  writeFiles(box.dir, { 'marker.txt': 'Outside.' })
  await box.startWorker('walled', { args: ['--sandbox'] })
  const { json, stderr } = await box.onQueue(['--runners', '1', '--baselines', '0', '--workspace', 'worktree'])
  const [{ id, sandbox, workspace }] = runsOf(json)
  assert.deepEqual([sandbox, workspace, json.summary.conditions.sandbox], [true, 'private', true], stderr)
  assert.deepEqual(filesUnder(join(json.run_dir, 'jobs', id, 'files')), { 'seen.txt': '' })
  assert.ok(json.summary.method.includes('Sandbox: in 1 of 1 run, whose workers demand it.'))
})

test('a scenario whose runs came from workers that are not alike has no verdict', async (t) => {
  const box = await queueBox(t, { scenarios: numberedScenarios(1) })
  const first = await box.startWorker('plain')
  const stopped = await box.onQueue(['--runners', '1', '--concurrency', '1', '--max-cost', '0.001'])
  first.child.kill('SIGTERM')
  await first.done
  await box.startWorker('other', { config: { evals: { threshold: 0.5 } } })
  const { code, json } = await box.onQueue(['--resume'])
  assert.deepEqual([stopped.code, code, json.summary.verdict], [3, 1, null])
  assert.match(json.summary.reason, /workers plain and other, whose agent, config or set-up differs/)
})
