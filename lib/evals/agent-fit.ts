// Refuses scenarios whose result would mean something else on the agent under test.

import type { Agent } from '../core/agent/agent.ts'
import { DEFAULT_AGENT } from '../core/agent/choice.ts'
import { checkMocksSupport } from '../core/agent/request.ts'
import type { Context } from '../core/context.ts'
import { UserError } from '../core/errors.ts'
import { mappingOf } from '../core/mapping.ts'
import { testedAgent } from '../runs/agents.ts'
import type { Plan, Scenario } from './plan-schema.ts'
import { checksIn } from './suite/checks.ts'

/** Each list of tools of which a check counts the calls. */
function toolsIn(scenario: Scenario): string[][] {
  const calls = checksIn(scenario).flatMap((check) => {
    if (check.type === 'tool_used') return [check]
    return check.type === 'tool_order' ? [check.before, check.after] : []
  })
  return calls.map((call) => [mappingOf(call).tool ?? call].flat().map(String))
}

/** A tool that the agent lacks is never called, so a ban on it would always hold, and a duty always fail. */
function checkTools(scenario: Scenario, agent: Agent, { defaultAgent }: Context): void {
  const known = Object.entries(defaultAgent.tools).flatMap(([name, others]) => [name, ...others.filter(isCapitalised)])
  const isLacking = (name: string) => known.includes(name) && !Object.hasOwn(agent.tools, agent.currentToolName(name))
  const lacking = toolsIn(scenario).find((names) => names.every(isLacking))
  if (!lacking) return
  const message = `Scenario "${scenario.id}" checks the calls of ${lacking.join(' or ')}, and ${agent.name} has no such tool`
  throw new UserError('agent.unsupported', message, {
    hint: `It has ${Object.keys(agent.tools).join(', ') || 'none that we know'}. Name one of those beside it in the check, or leave the scenario out with --only.`,
  })
}

/** Claude Code's earlier names for its tools begin with a capital, and other agents' names do not. */
const isCapitalised = (name: string) => /^[A-Z]/.test(name)

export function checkScenariosFit(plan: Plan, ctx: Context): void {
  const agent = testedAgent(plan, ctx)
  if (plan.scenarios.some(({ task }) => task.mocks?.length)) checkMocksSupport(agent, ctx)
  if (agent.id !== DEFAULT_AGENT) for (const scenario of plan.scenarios) checkTools(scenario, agent, ctx)
}
