// One command's work on a run: it hands jobs to the executor, shows progress, and keeps the budget.

import { describeCost } from '../core/agent/usage.ts'
import type { Context } from '../core/context.ts'
import type { Need } from '../core/next.ts'
import { warnOnce } from '../core/surroundings.ts'
import { plural } from '../core/text/text.ts'
import { type Cost, totalCost } from './cost.ts'
import type { Executor, Job, JobSettings, JobType, Message } from './executor.ts'
import type { BasePlan } from './plan-schema.ts'

/** The runs still to come may cost more than those so far. */
const COST_MARGIN = 1.5

const UNCOUNTED = 'The agent did not say what a call cost. --max-cost cannot count such calls, so more may be spent.'

export interface Session<Plan extends BasePlan = BasePlan> {
  plan: Plan
  /** The run's folder. */
  dir: string
  repo: string
  settings: JobSettings
  executor: Executor
  maxCost: number | undefined
  /** What this command has spent. */
  spent: Required<Cost>
  /** How many tasks this command has handed over, and how many of them have finished. */
  tasks: { total: number; done: number }
  /** What the developer must supply before a model can be called again. */
  need?: Need
}

/** Unwinds the work when a limit or an interrupt has left some of it undone. */
export class Unfinished extends Error {}

/** Has the executor do each batch of jobs in turn, and passes their results to `save`. Throws `Unfinished`. */
export async function runJobs<OwnJob extends Job, Result>(
  { type, batches, save }: { type: JobType<OwnJob, Result>; batches: OwnJob[][]; save(result: Result): unknown },
  session: Session,
  ctx: Context,
): Promise<void> {
  const { tasks, maxCost = Infinity } = session
  let active = 0
  for (const job of batches.flat()) tasks.total += job.tasks.length

  const mayStart = () => !ctx.signal.aborted && !session.need && session.spent.cost_usd < maxCost

  async function receive(message: Message<Result>): Promise<void> {
    if (message.type === 'result') await save(message.result)
    else if (message.type === 'halted') session.need ??= message.need
    else if (message.type === 'spent') {
      session.spent = totalCost([session.spent, message.cost])
      if (!session.spent.cost_known && maxCost < Infinity) warnOnce(UNCOUNTED)
    } else {
      active += message.type === 'started' ? 1 : -1
      if (message.type === 'finished') tasks.done++
      const state = `${tasks.done}/${tasks.total} runs done, ${active} at work, ${describeCost(session.spent)}`
      ctx.log.progress(`${state}: ${message.label}`)
    }
  }

  for (const jobs of batches) await session.executor.run(type, jobs, { mayStart, receive })
  if (tasks.done < tasks.total || ctx.signal.aborted) throw new Unfinished()
}

/** What to ask of the developer when the work has stopped short. `mostLeft` counts runs not yet handed over too. */
export function needToGoOn({ need, spent, tasks }: Session, mostLeft: number, ctx: Context): Need {
  const waiting = tasks.total - tasks.done
  const left = Math.max(waiting, mostLeft)
  const rest = `${left > waiting ? 'up to ' : ''}${plural(left, 'run')} to go`
  if (ctx.signal.aborted)
    return { need: 'confirm', reason: `The work was interrupted with ${rest}.`, ask: 'Shall I resume it?' }
  if (need) return need
  const allowance = Math.ceil((spent.cost_usd / Math.max(1, tasks.done)) * left * COST_MARGIN * 100) / 100
  return {
    need: 'limit',
    reason: `--max-cost was reached: ${describeCost(spent)} is spent, with ${rest}.`,
    ask: `May I spend up to $${allowance.toFixed(2)} more to finish?`,
    flags: { 'max-cost': String(allowance) },
  }
}
