// A plan's settings in words, for the plan that is shown and for the report.

import type { Conditions } from '../../hooks/results-schema.ts'
import { DEFAULT_AGENT } from '../core/agent/choice.ts'
import { formatCost } from '../core/agent/usage.ts'
import type { Context } from '../core/context.ts'
import { plural } from '../core/text/text.ts'
import { OWN_PROVIDER } from '../scopes/worktree.ts'
import { agentsOf, agentsText } from './agents.ts'
import { conditionsOf } from './plan.ts'
import type { BasePlan } from './plan-schema.ts'

const WORKSPACES: Record<string, string> = {
  private: 'a private repository, whose history lacks the skill and the criteria',
  worktree: "a worktree that shares your repository's branches, config and history",
  empty: 'an empty folder with a temporary home',
}

export const OTHER_SKILLS = "the repository's other skills, unless an agent would load them or the skill names them"

/** The kind of workspace that a plan's runs will get: a plugin that makes them is asked first. */
export function plannedWorkspace(plan: BasePlan, { bus }: Context): string {
  const [provider = OWN_PROVIDER] = bus.listeners('worktreeCreate')
  return provider === OWN_PROVIDER ? conditionsOf(plan).workspace : `plugin:${provider}`
}

export function workspaceText(kind: string): string {
  return (
    WORKSPACES[kind] ??
    `what the plugin "${kind.replace(/^plugin:/, '')}" makes, whose history may hold the skill and the criteria`
  )
}

export const sandboxText = ({ sandbox }: Conditions) =>
  sandbox ? 'yes, with its walls tested before each run' : 'none'

export function limitsText({ max_turns, max_run_cost_usd }: Conditions): string {
  const turns = max_turns === null ? 'any number of turns' : plural(max_turns, 'turn')
  return `${turns} and ${max_run_cost_usd === null ? 'any cost' : formatCost(max_run_cost_usd)}`
}

export const describeLimits = ({ timeoutSeconds, conditions }: { timeoutSeconds: number; conditions: Conditions }) =>
  `${timeoutSeconds} s, ${limitsText(conditions)}`

export const setupText = ({ clean_room }: Conditions, setup: string[]) =>
  setup.join(', ') || (clean_room ? 'none, in a clean room' : 'none')

export function grantText(plan: BasePlan): string {
  const skipped = conditionsOf(plan).sandbox
    ? 'skipped, inside the sandbox'
    : 'skipped, so agents have your full access'
  return [plan.permission_mode, ...plan.allowed_tools].filter(Boolean).join(', ') || skipped
}

/** The first lines of a plan, as the developer is shown it. `emptyStarts` says how many runs have no repository. */
export function settingsLines(plan: BasePlan, emptyStarts: 'some' | 'all' | undefined, ctx: Context): string[] {
  const conditions = conditionsOf(plan)
  const usesRepository = emptyStarts !== 'all'
  const workspaces = [...(usesRepository ? [plannedWorkspace(plan, ctx)] : []), ...(emptyStarts ? ['empty'] : [])]
  const isItsHost = agentsOf(plan).tested === DEFAULT_AGENT
  const pluginParts = isItsHost ? 'whose hooks and MCP servers run too' : 'of which only the skills are loaded'
  const lines = {
    Agent: agentsText(agentsOf(plan)),
    Plugin: plan.plugin && `${plan.plugin.root}, ${pluginParts}`,
    Repository: usesRepository && (plan.source?.repo ?? 'an empty one'),
    Permissions: grantText(plan),
    'Each run gets': workspaces.map(workspaceText).join('; or '),
    'Left out of it': plan.other_skills && OTHER_SKILLS,
    Sandbox: sandboxText(conditions),
    'A run may take': describeLimits({ timeoutSeconds: plan.timeout_seconds, conditions }),
    'Your own set-up in the runs': usesRepository && plan.user_setup && setupText(conditions, plan.user_setup),
  }
  return Object.entries(lines).flatMap(([label, value]) => (value ? `${label}: ${value}` : []))
}
