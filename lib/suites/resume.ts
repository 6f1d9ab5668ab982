// Applies this command's flags to a stored suite and to each of its evals.

import type { Context } from '../core/context.ts'
import { codeOf, describeError } from '../core/errors.ts'
import { expandPath } from '../core/files/paths.ts'
import { defineEval } from '../evals/eval.ts'
import type { Plan } from '../evals/plan-schema.ts'
import { refuseChanges } from '../runs/plan.ts'
import { readResumedPlan } from '../runs/steps.ts'
import { evalInputOf, listColumns, type SuiteInput } from './input.ts'
import type { PlannedEval, SuitePlan } from './plan-schema.ts'
import { evalDirOf, type StoredSuite } from './store.ts'

/** A flag that would change what is measured is refused. */
export function applySuiteFlags(plan: SuitePlan, input: SuiteInput, ctx: Context): SuitePlan {
  const ifGiven = <T>(given: unknown[] | undefined, value: () => T) => (given?.length ? value() : undefined)
  const agents = input.agent?.length ? input.agent : [...new Set(plan.columns.map(({ agent }) => agent))]
  const columns = () => listColumns({ ...input, agent: agents }, ctx)
  refuseChanges(plan, {
    agent: [ifGiven(input.agent, () => [...new Set(agents)]), [...new Set(plan.columns.map(({ agent }) => agent))]],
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
