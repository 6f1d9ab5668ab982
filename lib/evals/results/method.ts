// Says how an eval's runs were made, from what each of them was found to have.

import type { Conditions, RunResult, ScenarioResult } from '../../../hooks/results-schema.ts'
import { unique } from '../../core/lists.ts'
import { plural, sampleOf } from '../../core/text/text.ts'
import { agentsOf, agentsText } from '../../runs/agents.ts'
import { conditionsOf } from '../../runs/plan.ts'
import { limitsText, OTHER_SKILLS, sandboxText, setupText, workspaceText } from '../../runs/settings-text.ts'
import type { Plan, Scenario } from '../plan-schema.ts'
import { PLUGIN_CASE } from '../suite/plugin-case/type.ts'

export const LOADING: Record<Conditions['load'], string> = {
  native: 'loaded by the host, as when a user invokes it',
  attach: 'attached to the prompt as text',
  auto: 'installed, for the agent to choose',
}

/** How some scenarios' runs depart from the eval's conditions, in words that follow "In N scenarios". */
const EXCEPTIONS: [(scenario: Scenario) => unknown, string][] = [
  [({ task }) => task.should_load === false, 'the skill is only on offer, and the agent should leave it alone'],
  [({ task }) => task.mocks?.length, 'the only MCP servers are mocks'],
  [({ task }) => task.max_turns || task.timeout_seconds, 'the suite sets a limit of its own on turns or time'],
  [
    ({ type }) => type === PLUGIN_CASE,
    'the rules of `claude plugin eval` apply: 10 turns by default, no user, and no real MCP server',
  ],
]

export const describeExceptions = (scenarios: Scenario[]) =>
  EXCEPTIONS.flatMap(([applies, words]) => {
    const count = scenarios.filter(applies).length
    return count > 0 ? `In ${plural(count, 'scenario')} ${words}.` : []
  })

/** A worker may confine runs that the plan does not. */
function describeSandbox(runs: RunResult[], conditions: Conditions): string {
  const confined = runs.filter(({ sandbox }) => sandbox).length
  if (conditions.sandbox || confined === 0) return `Sandbox: ${sandboxText(conditions)}.`
  return `Sandbox: in ${confined} of ${plural(runs.length, 'run')}, whose workers demand it.`
}

function describeWorkers(runs: RunResult[]): string[] {
  const makers = runs.flatMap(({ worker }) => worker ?? [])
  const names = unique(makers).sort()
  if (names.length === 0) return []
  const made = `${makers.length} of ${plural(runs.length, 'run')} came from ${plural(names.length, 'worker')}`
  return [`${made} (${sampleOf(names)}). A worker uses its own agent, config, plugins and set-up, not yours.`]
}

export function describeMethod(plan: Plan, scenarios: ScenarioResult[]): string[] {
  const conditions = conditionsOf(plan)
  const runs = scenarios.flatMap((scenario) => scenario.runs).filter(({ status }) => status !== 'pending')
  const workspaces = unique(runs.map(({ workspace = conditions.workspace }) => workspace))
  const setups = runs.flatMap(({ user_setup }) => (user_setup ? [user_setup] : []))
  const wasAttached = runs.some(({ loading, status }) => loading === 'attached' && status === 'graded')
  const plugin = plan.plugin ? ` Every arm had the rest of the plugin ${plan.plugin.root}.` : ''
  const agents = agentsText(agentsOf(plan))
  return [
    ...(agents ? [`Agent: ${agents}.`] : []),
    ...(workspaces.length > 0 ? [`Each run had ${workspaces.map(workspaceText).join('; or ')}.`] : []),
    ...describeWorkers(runs),
    ...(plan.other_skills ? [`The runs did not get ${OTHER_SKILLS}.`] : []),
    describeSandbox(runs, conditions),
    `The skill was ${LOADING[wasAttached ? 'attach' : conditions.load]}.${wasAttached ? '' : plugin}`,
    `A run could take ${limitsText(conditions)}.`,
    ...describeExceptions(plan.scenarios.filter(({ id }) => scenarios.some((scenario) => scenario.id === id))),
    `${runs.some(({ worker }) => worker) ? "The workers'" : 'Your'} own set-up in the runs: ${setups.length > 0 ? setupText(conditions, unique(setups.flat())) : 'not known'}.`,
  ]
}
