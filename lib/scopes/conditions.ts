// The conditions of a run: how it is kept apart from the user's files, how it gets the skill, and its limits.

import type { Conditions } from '../../hooks/results-schema.ts'
import type { Agent } from '../core/agent/agent.ts'
import { type RequestField, requireAnswerer, requireSupport } from '../core/agent/choice.ts'
import type { Context } from '../core/context.ts'
import { UserError } from '../core/errors.ts'

export interface ConditionFlags {
  agent?: string
  sandbox?: boolean
  workspace?: Conditions['workspace']
  load?: Conditions['load']
  cleanRoom?: boolean
  maxTurns?: number
  maxRunCost?: number
  detach?: boolean
}

/** What `test` has unless a flag says otherwise, and what a stored run had if it does not say. */
export const PLAIN_CONDITIONS: Conditions = {
  workspace: 'worktree',
  load: 'attach',
  sandbox: false,
  clean_room: false,
  max_turns: null,
  max_run_cost_usd: null,
}

/** Flags beat `usual`. */
export function chooseConditions(flags: ConditionFlags, usual: ConditionFlags, ctx: Context): Conditions {
  const sandbox = flags.sandbox === true || ctx.config.sandbox?.enabled === true
  if (sandbox && flags.workspace === 'worktree') {
    throw new UserError(
      'usage',
      'A run in a sandbox cannot have a worktree: git would need to write in your repository',
      {
        hint: 'Leave out --workspace worktree.',
      },
    )
  }
  return {
    workspace: sandbox ? 'private' : (flags.workspace ?? usual.workspace ?? PLAIN_CONDITIONS.workspace),
    load: flags.load ?? usual.load ?? PLAIN_CONDITIONS.load,
    sandbox,
    clean_room: flags.cleanRoom === true || usual.cleanRoom === true,
    max_turns: flags.maxTurns ?? usual.maxTurns ?? null,
    max_run_cost_usd: flags.maxRunCost ?? usual.maxRunCost ?? null,
  }
}

/** Refuses a limit in dollars that nothing would count against. */
export function requireCost(flag: string, agent: Agent, remedy: string): void {
  if (agent.reportsCost) return
  const message = `${agent.name} does not say what every run costs, so ${flag} cannot be kept`
  throw new UserError('agent.unsupported', message, { hint: remedy })
}

/** Refuses conditions that a plugin which answers for the agent might pass over without a word. */
export function checkAgentsSupport(conditions: Conditions, agent: Agent, ctx: Context): void {
  requireAnswerer(agent, ctx)
  const needed: [RequestField, flag: string, isAsked: boolean][] = [
    ['sandbox', '--sandbox', conditions.sandbox],
    ['cleanRoom', '--clean-room', conditions.clean_room],
    ['limits', '--max-turns', conditions.max_turns !== null],
    ['limits', '--max-run-cost', conditions.max_run_cost_usd !== null],
  ]
  for (const [field, flag, isAsked] of needed) if (isAsked) requireSupport(field, flag, agent, ctx)
  if (conditions.max_run_cost_usd !== null)
    requireCost('--max-run-cost', agent, 'Limit a run with --max-turns or --timeout, and leave out evals.maxRunCost.')
}
