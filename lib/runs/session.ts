// One command's work on a run: it hands jobs to the executor, shows progress, and keeps the budget.

import type { Context } from '../core/context.ts'
import { allowsMore, type Budget, countSpending, describeProgress } from './budget.ts'
import { type Cost, totalCost } from './cost.ts'
import type { Executor, Job, JobSettings, JobType, Message } from './executor.ts'
import type { BasePlan } from './plan-schema.ts'

export interface Session<Plan extends BasePlan = BasePlan> {
  plan: Plan
  /** The run's folder. */
  dir: string
  repo: string
  settings: JobSettings
  executor: Executor
  /** The command's, which other sessions may share. */
  budget: Budget
  /** What this session has spent. */
  spent: Required<Cost>
}

/** Unwinds the work when a limit or an interrupt has left some of it undone. */
export class Unfinished extends Error {}

/** Has the executor do each batch of jobs in turn, and passes their results to `save`. Throws `Unfinished`. */
export async function runJobs<OwnJob extends Job, Result>(
  { type, batches, save }: { type: JobType<OwnJob, Result>; batches: OwnJob[][]; save(result: Result): unknown },
  session: Session,
  ctx: Context,
): Promise<void> {
  const { budget } = session
  let left = batches.flat().flatMap(({ tasks }) => tasks).length
  budget.tasks.total += left

  const mayStart = () => !ctx.signal.aborted && allowsMore(budget)

  async function receive(message: Message<Result>): Promise<void> {
    if (message.type === 'result') await save(message.result)
    else if (message.type === 'halted') budget.need ??= message.need
    else if (message.type === 'spent') {
      session.spent = totalCost([session.spent, message.cost])
      countSpending(budget, message)
    } else {
      budget.tasks.active += message.type === 'started' ? 1 : -1
      if (message.type === 'finished') {
        budget.tasks.done++
        left--
      }
      ctx.log.progress(`${describeProgress(budget)}: ${message.label}`)
    }
  }

  for (const jobs of batches) await session.executor.run(type, jobs, { mayStart, receive })
  if (left > 0 || ctx.signal.aborted) throw new Unfinished()
}
