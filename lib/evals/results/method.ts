// Says how an eval's runs were made, from what each of them was found to have.

import type { Conditions, ScenarioResult } from '../../../hooks/results-schema.ts'
import { unique } from '../../core/lists.ts'
import { conditionsOf } from '../../runs/plan.ts'
import { limitsText, sandboxText, setupText, workspaceText } from '../../runs/settings-text.ts'
import type { Plan } from '../plan-schema.ts'

export const LOADING: Record<Conditions['load'], string> = {
  native: 'loaded by the host, as when a user invokes it',
  attach: 'attached to the prompt as text',
  auto: 'installed, for the agent to choose',
}

export function describeMethod(plan: Plan, scenarios: ScenarioResult[]): string[] {
  const conditions = conditionsOf(plan)
  const runs = scenarios.flatMap((scenario) => scenario.runs).filter(({ status }) => status !== 'pending')
  const workspaces = unique(runs.map(({ workspace = conditions.workspace }) => workspace))
  const setups = runs.flatMap(({ user_setup }) => (user_setup ? [user_setup] : []))
  const wasAttached = runs.some(({ loading, status }) => loading === 'attached' && status === 'graded')
  const plugin = plan.plugin ? ` Every arm had the rest of the plugin ${plan.plugin.root}.` : ''
  return [
    ...(workspaces.length > 0 ? [`Each run had ${workspaces.map(workspaceText).join('; or ')}.`] : []),
    `Sandbox: ${sandboxText(conditions)}.`,
    `The skill was ${LOADING[wasAttached ? 'attach' : conditions.load]}.${wasAttached ? '' : plugin}`,
    `A run could take ${limitsText(conditions)}.`,
    `Your own set-up in the runs: ${setups.length > 0 ? setupText(conditions, unique(setups.flat())) : 'not known'}.`,
  ]
}
