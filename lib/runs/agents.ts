// The agents of a plan: the one under test, and those that grade it and play its user.

import type { Purpose } from '../../hooks/agent.ts'
import type { Agents, Conditions } from '../../hooks/results-schema.ts'
import { DEFAULT_AGENT, requireAgent, requireAnswerer } from '../core/agent/choice.ts'
import type { Context } from '../core/context.ts'
import { unique } from '../core/lists.ts'
import { checkAgentsSupport, requireCost } from '../scopes/conditions.ts'
import type { BasePlan } from './plan-schema.ts'

interface AgentFlags {
  agent?: string
  graderAgent?: string
  personaAgent?: string
}

/** Flags beat the config. Unless another is named, the agent under test does it all, so one CLI is enough. */
export function chooseAgents(flags: AgentFlags, { config }: Context): Agents {
  const tested = flags.agent ?? config.agent ?? DEFAULT_AGENT
  return {
    tested,
    grader: flags.graderAgent ?? config.evals.graderAgent ?? tested,
    persona: flags.personaAgent ?? config.evals.personaAgent ?? tested,
  }
}

export const agentsOf = ({ agents }: BasePlan): Agents =>
  agents ?? { tested: DEFAULT_AGENT, grader: DEFAULT_AGENT, persona: DEFAULT_AGENT }

export const testedAgent = (plan: BasePlan, ctx: Context) => requireAgent(agentsOf(plan).tested, ctx)

export function agentFor(purpose: Purpose, { tested, grader, persona }: Agents): string {
  if (purpose === 'grader') return grader
  return purpose === 'persona' || purpose === 'mock' ? persona : tested
}

/** Refuses, before anything is spent, what one of the agents cannot do. */
export function checkAgents(agents: Agents, conditions: Conditions, budget: { maxCost?: number }, ctx: Context): void {
  checkAgentsSupport(conditions, requireAgent(agents.tested, ctx), ctx)
  for (const agent of Object.values(agents).map((id) => requireAgent(id, ctx))) {
    requireAnswerer(agent, ctx)
    if (budget.maxCost !== undefined) requireCost('--max-cost', agent, 'Give a budget in tokens with --max-tokens N.')
  }
}

/** Empty where the default agent does it all. */
export function agentsText({ tested, grader, persona }: Agents): string {
  const helpers = [grader !== tested && `graded by ${grader}`, persona !== tested && `with ${persona} as its user`]
  const words = [tested, ...helpers].filter(Boolean).join(', ')
  return words === DEFAULT_AGENT ? '' : words
}

/** Such as "your Codex and Claude accounts". */
export function accountsText(ids: string[], ctx: Context, queue?: string): string {
  const names = unique(ids).map((id) => requireAgent(id, ctx).name.replace(/ (Code|CLI)$/, ''))
  if (queue)
    return `the ${names.join(' and ')} accounts of the workers at ${queue}, which use their own config and set-up`
  return `your ${names.join(' and ')} account${names.length > 1 ? 's' : ''}`
}
