// How a run is given its arm's skill, and what came of that.

import { join } from 'node:path'
import type { AgentRequest, AgentResult } from '../../../hooks/agent.ts'
import { pluginFor, skillDirOf } from '../../runs/workspace.ts'
import { watchChoice } from '../../scopes/choice.ts'
import type { Scope } from '../../scopes/scope.ts'
import { withoutPlugin } from '../../skills/names.ts'
import { skillFromText } from '../../skills/read/load.ts'
import { SKILL_FILE } from '../../skills/skill-file.ts'
import type { Scenario, StoredRun } from '../plan-schema.ts'
import { checksIn } from '../suite/checks.ts'
import { type ActiveRun, type Round, readSkillCopy } from './job.ts'

const FORKED_TURNS =
  'The scripted turns went to the main agent, which does not have a skill with `context: fork`. Use --load attach'

/** Whether the agent chooses the skill can only be seen where the choice is its own. */
export const asksForChoice = (scenario: Pick<Scenario, 'criteria'>) =>
  checksIn(scenario).some(({ type }) => type === 'skill_loaded')

/** An agent can only be seen to leave a skill alone where the choice is its own. */
export const loadModeOf = ({ scenario, conditions }: Round) =>
  scenario.task.should_load === false ? 'auto' : conditions.load

export function skillsFor({ round, arm }: ActiveRun, scope: Scope): AgentRequest['skills'] {
  const skill = round.skill.byArm[arm]
  const load = loadModeOf(round)
  const own = skill.tree ? [{ name: skill.name, file: join(skillDirOf(scope, skill), SKILL_FILE) }] : []
  const plugin = pluginFor(scope, skill, load === 'native' && own.length > 0)
  const given = load === 'auto' && own.length > 0 ? { load: [], install: own } : { load: own }
  return { ...given, hide: [...round.skill.names], ...(plugin && { plugin }) }
}

/** Whether the agent chose the skill, and whether it then loaded. */
function findChoice(names: string[], { transcript, skills }: AgentResult, isListedAtStart: boolean): Loading {
  const isOurs = (listed: string) => names.includes(withoutPlugin(listed))
  const { choice, onEvent } = watchChoice(names, isListedAtStart)
  for (const event of transcript) onEvent(event)
  if (choice.loaded) return { loading: 'chosen' }
  if (choice.fault) return { loading: 'failed', fault: choice.fault }
  if (!isListedAtStart || skills.length === 0 || skills.some(isOurs)) return { loading: 'not-chosen' }
  return { loading: 'failed', fault: 'The skill did not load. It was not among those on offer' }
}

/** `fault` says why the run does not count, where the agent's own outcome does not. */
export type Loading = Pick<StoredRun, 'loading' | 'own_model'> & { fault?: string }

export async function findLoading({ round, arm, worker }: ActiveRun, result: AgentResult): Promise<Loading> {
  const skill = round.skill.byArm[arm]
  if (!skill.tree) return {}
  const { fields } = skillFromText(SKILL_FILE, await readSkillCopy(skill, worker.content))
  const isListedAtStart = fields.userInvocable !== false && !fields.paths?.length
  const isChosen = loadModeOf(round) === 'auto' && result.loading !== 'failed'
  const found: Loading = isChosen
    ? findChoice(round.skill.names, result, isListedAtStart)
    : { loading: result.loading ?? 'attached' }
  if (found.loading === 'native' && fields.context === 'fork' && round.scenario.task.turns?.length)
    found.fault = FORKED_TURNS
  const hasOwnModel = fields.model !== undefined && fields.model !== 'inherit'
  const applies = found.loading === 'native' || found.loading === 'chosen'
  return { ...found, ...(hasOwnModel && applies && { own_model: true }) }
}
