import { setMaxListeners } from 'node:events'
import { formatCost } from '../../core/agent/usage.ts'
import type { Context } from '../../core/context.ts'
import { collectGarbage } from '../../core/memory.ts'
import type { Need } from '../../core/next.ts'
import { plural } from '../../core/text/text.ts'
import { isHalt, type Meter } from './session.ts'

/** The runs of a queue all start at once, up to this many. */
const MAX_PARALLEL = 8
const RUNS_BETWEEN_COLLECTIONS = 10
/** The runs still to come may cost more than those so far. */
const COST_MARGIN = 1.5

export interface PoolLimits {
  concurrency?: number
  maxCost?: number
}

export interface Progress {
  done: number
  left: number
}

export interface Work<Job> {
  /** Taken one after the other. */
  queues: Job[][]
  carryOut(job: Job): Promise<void>
  labelOf(job: Job): string
}

/** Does jobs side by side, with progress, until they are done or a limit or an interrupt stops them. */
export async function workOff<Job>(
  { queues, carryOut, labelOf }: Work<Job>,
  meter: Meter,
  limits: PoolLimits,
  ctx: Context,
): Promise<Progress> {
  const total = queues.flat().length
  const failures: unknown[] = []
  let done = 0
  let active = 0
  setMaxListeners(0, ctx.signal)
  const mayStart = () =>
    !ctx.signal.aborted && !meter.need && failures.length === 0 && meter.costUsd < (limits.maxCost ?? Infinity)
  const show = (job: Job) =>
    ctx.log.progress(`${done}/${total} runs done, ${active} at work, ${formatCost(meter.costUsd)}: ${labelOf(job)}`)

  async function drain(queue: Job[]): Promise<void> {
    for (let job = queue.shift(); job && mayStart(); job = queue.shift()) {
      active++
      show(job)
      try {
        await carryOut(job)
        if (++done % RUNS_BETWEEN_COLLECTIONS === 0) await collectGarbage()
      } catch (error) {
        if (!isHalt(error) && !ctx.signal.aborted) failures.push(error)
      }
      active--
      show(job)
    }
  }

  for (const queue of queues) {
    const width = Math.min(limits.concurrency ?? MAX_PARALLEL, queue.length)
    await Promise.all(Array.from({ length: width }, () => drain(queue)))
  }
  if (failures.length > 0) throw failures[0]
  return { done, left: total - done }
}

/** Why the work stopped short, if it did. */
export function needAfter({ need, costUsd }: Meter, { done, left }: Progress, ctx: Context): Need | undefined {
  if (left === 0) return undefined
  const rest = `${plural(left, 'run')} to go`
  if (ctx.signal.aborted)
    return { need: 'confirm', reason: `The work was interrupted with ${rest}.`, ask: 'Shall I resume it?' }
  if (need) return need
  const allowance = Math.ceil((costUsd / Math.max(1, done)) * left * COST_MARGIN * 100) / 100
  return {
    need: 'limit',
    reason: `--max-cost was reached: ${formatCost(costUsd)} is spent, with ${rest}.`,
    ask: `May I spend up to $${allowance.toFixed(2)} more to finish?`,
    flags: { 'max-cost': String(allowance) },
  }
}
