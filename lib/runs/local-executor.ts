import { join } from 'node:path'
import pLimit, { type LimitFunction } from 'p-limit'
import { findAgent, withAgent } from '../core/agent/choice.ts'
import { needOf } from '../core/agent/outcome.ts'
import { tokensOf, toUsage } from '../core/agent/usage.ts'
import type { Context } from '../core/context.ts'
import { makeScratchDir } from '../core/files/scratch.ts'
import { removeTree } from '../core/files/write.ts'
import { type Need, Unmet } from '../core/next.ts'
import { agentFor } from './agents.ts'
import { createContentStore } from './content.ts'
import { costOf } from './cost.ts'
import {
  type Executor,
  Halted,
  isHalt,
  type Job,
  type JobType,
  type Machine,
  type Origin,
  type Pool,
  type Supervisor,
  type Worker,
} from './executor.ts'
import { refuseUncollected } from './queue/uncollected.ts'

export const DEFAULT_CONCURRENCY = 8

/** Runs jobs in this process. The limit on concurrency counts tasks, whatever job or experiment they are of. */
export function createLocalPool(concurrency: number | undefined, ctx: Context): Pool {
  const limit = pLimit(concurrency ?? DEFAULT_CONCURRENCY)
  return { width: concurrency ?? 1, open: (origin) => createExecutor(origin, limit, ctx), close: async () => {} }
}

function createExecutor(origin: Origin, limit: LimitFunction, ctx: Context): Executor {
  const dir = makeScratchDir()
  const content = createContentStore(dir)
  const machine = { ...origin, content, cacheDir: join(dir, 'repository') }
  const collect = async () => refuseUncollected(origin)
  return { content, collect, run: createRunner(machine, limit, ctx), close: () => removeTree(dir) }
}

/** Gives the function that runs jobs on this machine, for a command or for a queue's worker. */
export function createRunner(machine: Machine, limit: LimitFunction, ctx: Context) {
  /** Once this is set, no model is called: a limit was met, or the agent cannot run. */
  let need: Need | undefined

  const createWorker = <Result>(job: Job, receive: Supervisor<Result>['receive']): Worker<Result> => ({
    ...machine,
    send: (result) => receive({ type: 'result', result }),
    metered: (inner, onCost) => ({
      ...inner,
      async runAgent(options) {
        if (need) throw new Halted(need.reason)
        const { about = job.about, timeoutSeconds = job.timeoutSeconds } = options
        const { agentCli = agentFor(options.purpose, job.agents) } = options
        const result = await inner.runAgent({ ...options, about, agentCli, timeoutSeconds })
        onCost?.(costOf(result))
        const tokens = tokensOf(toUsage(result.usage))
        await receive({ type: 'spent', cost: costOf(result), tokens, isWhole: result.outcome === 'success' })
        const met = needOf(result, findAgent(agentCli, ctx) ?? inner.agent)
        if (!met) return result
        need ??= met
        await receive({ type: 'halted', need, ...(result.resetsAt && { resetsAt: result.resetsAt }) })
        throw new Halted(met.reason)
      },
    }),
  })

  return async <OwnJob extends Job, Result>(
    type: JobType<OwnJob, Result>,
    jobs: OwnJob[],
    { mayStart, receive }: Supervisor<Result, OwnJob>,
  ): Promise<void> => {
    const tasks = jobs.flatMap((job) => {
      const runTask = type.open(job, createWorker(job, receive), withAgent(ctx, job.agents.tested))
      return job.tasks.map((task, at) => ({ label: task.label, at, run: () => runTask(task) }))
    })
    // Errors are held back, or this would reject while other tasks still have worktrees to remove.
    const errors: unknown[] = []
    async function attempt({ run, ...task }: (typeof tasks)[number]): Promise<void> {
      if (errors.length > 0 || !(await mayStart())) return
      await receive({ type: 'started', ...task })
      try {
        await run()
        await receive({ type: 'finished', ...task })
      } catch (error) {
        if (error instanceof Unmet) await receive({ type: 'halted', need: error.need })
        else if (!isHalt(error) && !ctx.signal.aborted) errors.push(error)
        await receive({ type: 'cut-short', ...task })
      }
    }
    await limit.map(tasks, attempt)
    if (errors.length > 0) throw errors[0]
  }
}
