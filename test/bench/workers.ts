import assert from 'node:assert/strict'
import { loadavg } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import { helpfulRunner, statuses } from '../support/evals.ts'
import { numberedScenarios, queueBox } from '../support/queue.ts'

const SCENARIOS = 20

/** A real Redis, and workers that each take one run at a time. The time is the whole command's. */
async function compare(realCli) {
  const cleanups = []
  try {
    const runner = (request) => sleep(1000, helpfulRunner(request))
    const options = { realCli, scenarios: numberedScenarios(SCENARIOS), runner }
    const box = await queueBox({ after: (cleanup) => cleanups.push(cleanup) }, options)
    async function timeWith(...names) {
      await Promise.all(names.map((name) => box.startWorker(name, { args: ['--concurrency', '1'] })))
      // A warm-up, with a job for each worker.
      await box.onQueue(['--only', 's[1-4]', '--runners', '1', '--baselines', '0'])
      const [start, before] = [performance.now(), box.calls('runner').length]
      const { json } = await box.onQueue([], { ownProcess: true })
      assert.deepEqual(statuses(json), Array(SCENARIOS * 3).fill('graded'))
      assert.equal(box.calls('runner').length - before, SCENARIOS * 3)
      return (performance.now() - start) / 1000
    }
    const [one, four] = [await timeWith('a'), await timeWith('b', 'c', 'd')]
    const detail = `${four.toFixed(1)} s against ${one.toFixed(1)} s, at a load of ${loadavg()[0].toFixed(1)}`
    return { value: one / four, unit: '×', detail }
  } finally {
    for (const cleanup of cleanups) await cleanup()
  }
}

/** Here the workers' CLIs compete for the same cores. The stand-in agent, which starts none, shows the queue's share. */
export const workers = async () => [
  { name: 'speed of four workers, against one', least: 3.5, ...(await compare(true)) },
  { name: '  the same with a stand-in for the CLI', ...(await compare(false)) },
]
