import type { Context } from '../core/context.ts'
import type { Pool } from './executor.ts'
import { createLocalPool } from './local-executor.ts'
import type { RunInput } from './plan.ts'

export type OpenPool = (flags: Pick<RunInput, 'concurrency' | 'queue'>, ctx: Context) => Promise<Pool>

/** The workers that a command's flags ask for. */
export const openPool: OpenPool = async ({ concurrency, queue }, ctx) => {
  if (queue !== undefined) return (await import('./queue/pool.ts')).createQueuePool(queue, concurrency, ctx)
  return createLocalPool(concurrency, ctx)
}
