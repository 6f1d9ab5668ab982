// One command's work on a run: it hands jobs to the executor, shows progress, and keeps the budget.

import type { Context } from '../core/context.ts'
import { Unmet } from '../core/next.ts'
import { allowsMore, type Budget, countSpending, describeProgress } from './budget.ts'
import { type Cost, totalCost } from './cost.ts'
import type { Executor, Job, JobSettings, JobType, Message, Supervisor } from './executor.ts'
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

/** Where the executor itself needs something, the work stops as it does at a limit, and can be resumed. */
function stopIfUnmet(error: unknown, { budget }: Session): never {
  if (!(error instanceof Unmet)) throw error
  budget.need ??= error.need
  throw new Unfinished()
}

/** Saves what workers on other machines did for an earlier command that was cut off. Throws `Unfinished`. */
export async function collectResults<OwnJob extends Job, Result>(
  { type, save }: Pick<Work<OwnJob, Result>, 'type' | 'save'>,
  session: Session,
): Promise<void> {
  async function receive(message: Message<Result>): Promise<void> {
    if (message.type === 'result') await save(message.result)
  }
  await session.executor
    .collect?.(type, { mayStart: () => false, receive })
    .catch((error) => stopIfUnmet(error, session))
}

interface Work<OwnJob extends Job, Result> extends Pick<Supervisor<Result, OwnJob>, 'refresh'> {
  type: JobType<OwnJob, Result>
  batches: OwnJob[][]
  save(result: Result): unknown
}

/** Has the executor do each batch of jobs in turn, and passes their results to `save`. Throws `Unfinished`. */
export async function runJobs<OwnJob extends Job, Result>(
  { type, batches, save, refresh }: Work<OwnJob, Result>,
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

  for (const jobs of batches)
    await session.executor.run(type, jobs, { mayStart, receive, refresh }).catch((error) => stopIfUnmet(error, session))
  if (left > 0 || ctx.signal.aborted) throw new Unfinished()
}
