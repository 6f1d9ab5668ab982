// Applies this command's flags to a stored suite and to each of its evals.

import type { Context } from '../core/context.ts'
import { codeOf, describeError } from '../core/errors.ts'
import { expandPath, statOf } from '../core/files/paths.ts'
import { unique } from '../core/lists.ts'
import { defineEval } from '../evals/eval.ts'
import type { Plan } from '../evals/plan-schema.ts'
import { refuseChanges } from '../runs/plan.ts'
import { readResumedPlan } from '../runs/steps.ts'
import { evalInputOf, listColumns, type SuiteInput } from './input.ts'
import type { PlannedEval, PlannedSkill, SuitePlan } from './plan-schema.ts'
import { evalDirOf, type StoredSuite } from './store.ts'
import { surveySkills } from './survey.ts'

/** A flag that would change what is measured is refused. */
export function applySuiteFlags(plan: SuitePlan, input: SuiteInput, ctx: Context): SuitePlan {
  const ifGiven = <T>(given: unknown[] | undefined, value: () => T) => (given?.length ? value() : undefined)
  const planned = unique(plan.columns.map(({ agent }) => agent))
  const agents = input.agent?.length ? input.agent : planned
  const columns = () => listColumns({ ...input, agent: agents }, ctx)
  refuseChanges(plan, {
    agent: [ifGiven(input.agent, () => unique(agents)), planned],
    model: [ifGiven(input.model, columns), plan.columns],
    only: [ifGiven(input.only, () => input.only), plan.only],
    changed: [input.changed, plan.changed],
    'baseline-ref': [input.baselineRef, plan.baseline_ref],
    shard: [input.shard, plan.shard && `${plan.shard.index}/${plan.shard.count}`],
    fresh: [input.fresh || undefined, plan.fresh || null],
    PATH: [ifGiven(input.path, () => input.path.map((path) => expandPath(path, ctx.cwd))), plan.paths],
  })
  return { ...plan, strict: plan.strict || input.strict === true }
}

/** Whether a skill is other than the one that the suite measures. A regrade is there to take in new criteria. */
function hasChanged({ hashes, state }: PlannedSkill, now: PlannedSkill | undefined, isRegrade = false): boolean {
  const takesScenarios = isRegrade && state === 'planned'
  return now?.hashes.files !== hashes.files || (!takesScenarios && now.hashes.scenarios !== hashes.scenarios)
}

/** The plan with today's findings, in which a skill that has changed since, or is new, can no longer pass. */
export async function compareWithToday(plan: SuitePlan, input: SuiteInput, ctx: Context): Promise<SuitePlan> {
  const path = plan.paths.filter(statOf)
  const flags = { path: path.length > 0 ? path : plan.paths, scenarios: plan.scenarios ?? undefined }
  const { skills, commit } = await surveySkills(flags, ctx)
  const today = new Map(skills.map((skill) => [skill.path, skill]))
  const planned = plan.skills.filter(({ state }) => state !== 'added')
  const known = planned.map((skill) => {
    const now = today.get(skill.path)
    const is_stale = hasChanged(skill, now, input.regrade)
    return {
      ...skill,
      is_stale,
      ...(now && { findings: now.findings }),
      ...(now && !is_stale && { hashes: now.hashes }),
    }
  })
  for (const skill of planned) today.delete(skill.path)
  const added = [...today.values()].map((skill) => ({ ...skill, state: 'added' as const }))
  const moved =
    commit === plan.commit ? [] : [`Its runs start from ${plan.commit}, which is no longer the latest commit.`]
  return { ...plan, skills: [...known, ...added], notes: unique([...plan.notes, ...moved]) }
}

/** Each eval's plan with this command's limits and gates. All are read first, so that a refusal comes before any work. */
export async function resumeEvals({ root, plan }: StoredSuite, input: SuiteInput, ctx: Context) {
  const plans = new Map<PlannedEval, Plan>()
  for (const skill of plan.skills) {
    for (const planned of skill.evals) {
      if (planned.run_id === null) continue
      const flags = evalInputOf(input, skill, planned, ctx)
      try {
        const experiment = await defineEval(flags, ctx)
        plans.set(planned, await readResumedPlan(experiment, evalDirOf(root, skill, planned.run_id), flags, ctx))
        planned.error = null
      } catch (error) {
        if (ctx.signal.aborted || ['usage', 'agent.unsupported', 'agent.unknown'].includes(String(codeOf(error))))
          throw error
        planned.error = describeError(error)
      }
    }
  }
  return plans
}
