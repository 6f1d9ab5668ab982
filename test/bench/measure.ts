import assert from 'node:assert/strict'
import { join } from 'node:path'
import { binOf, sandbox, writeFiles } from '../support/sandbox.ts'

export async function withSandbox(options, work) {
  const cleanups = []
  try {
    return await work(await sandbox({ after: (cleanup) => cleanups.push(cleanup) }, { ...options, ownProcess: true }))
  } finally {
    for (const cleanup of cleanups) await cleanup()
  }
}

export async function succeeds(running) {
  const result = await running
  assert.equal(result.code, 0, result.stderr || result.stdout.slice(0, 2000))
  return result
}

export const median = (list) => list.toSorted((a, b) => a - b)[Math.floor(list.length / 2)]

/** The median milliseconds of each task. They take turns, so that a slow spell hits all alike. */
export async function medians(rounds, tasks, between = () => {}) {
  const times = tasks.map(() => [])
  for (let round = -1; round < rounds; round++) {
    for (const [index, task] of tasks.entries()) {
      const start = performance.now()
      await succeeds(task())
      if (round >= 0) times[index].push(performance.now() - start)
    }
    await between()
  }
  return times.map(median)
}

/** Runs a command of ours and gives the peak resident memory of our own process, in MB. */
export async function peakMemory(box, args, tool = 'skill-writer') {
  const file = join(box.dir, 'peak')
  // On Linux maxRSS carries over the parent's peak from before the exec; VmHWM does not.
  const probe = `const fs = require('node:fs')
    const kilobytes = () => process.platform === 'linux' ? /VmHWM:\\s*(\\d+)/.exec(fs.readFileSync('/proc/self/status', 'utf8'))[1] : process.resourceUsage().maxRSS
    process.on('exit', () => fs.writeFileSync('${file}', String(kilobytes())))`
  writeFiles(box.dir, { 'probe.cjs': probe })
  await succeeds(box.run(args, { program: [process.execPath, '--require', join(box.dir, 'probe.cjs'), binOf(tool)] }))
  return (Number(box.read(file)) * 1024) / 1e6
}

export const ratio = (name, ours, base, limit) => ({
  name,
  value: ours / base,
  limit,
  unit: '×',
  detail: `${ours.toFixed(0)} ms against ${base.toFixed(0)} ms`,
})

export const SMALL_REPOSITORY = Object.fromEntries(
  Array.from({ length: 50 }, (_, index) => [`src/file${index}.txt`, 'text\n'.repeat(100)]),
)
