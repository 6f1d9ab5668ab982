import type { AgentResult } from '../../../hooks/agent.ts'
import { needOf } from '../../core/agent/outcome.ts'
import type { Context } from '../../core/context.ts'
import type { Need } from '../../core/next.ts'
import type { Source } from '../../scopes/setup.ts'
import type { Plan } from '../plan-schema.ts'

/** What one command has spent, and whether it may go on. */
export interface Meter {
  plan: { timeout_seconds: number }
  costUsd: number
  /** Once set, no model is called: a limit was met, or the CLI cannot run. */
  need?: Need
}

/** One command's work on an eval. */
export interface Session extends Meter {
  plan: Plan
  dir: string
  source: Source
  /** The repository's branches and tags when the command started. */
  refs: string[]
}

/** Unwinds a run or a grading that could not go on through no fault of its own. It stays pending. */
class Halted extends Error {}

/** Whether an error is a `Halted`, or a plugin's report of one. */
export const isHalt = (error: unknown): boolean =>
  error instanceof Halted || (error instanceof Error && isHalt(error.cause))

/** A context whose model calls are counted, and stop once one of them has met a limit. */
export function metered(session: Meter, ctx: Context, onResult?: (result: AgentResult) => void): Context {
  return {
    ...ctx,
    async runAgent(options) {
      if (session.need) throw new Halted(session.need.reason)
      const result = await ctx.runAgent({
        ...options,
        timeoutSeconds: options.timeoutSeconds ?? session.plan.timeout_seconds,
      })
      session.costUsd += result.usage.costUsd
      onResult?.(result)
      const need = needOf(result, ctx.agent)
      if (!need) return result
      session.need ??= need
      throw new Halted(need.reason)
    },
  }
}
