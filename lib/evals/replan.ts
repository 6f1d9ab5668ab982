import { isDeepStrictEqual } from 'node:util'
import type { Context } from '../core/context.ts'
import { UserError } from '../core/errors.ts'
import type { PlanInput } from './plan.ts'
import type { Plan, Scenario } from './plan-schema.ts'
import { selectScenarios } from './suite/suite.ts'

/** A stored plan with the flags that may change midway. One that would change what is measured is refused. */
export function resumedPlan(plan: Plan, input: PlanInput & { only?: string[] }, started: boolean): Plan {
  const ids = (scenarios: Scenario[]) => scenarios.map(({ id }) => id).join()
  const most = (arm: string) => Math.max(0, ...plan.jobs.filter((job) => job.arm === arm).map(({ number }) => number))
  const fixed = {
    runners: [input.runners, most('skill')],
    baselines: [input.baselines, most('baseline')],
    'baseline-ref': [input.baselineRef, plan.baseline_ref],
    shard: [input.shard, plan.shard && `${plan.shard.index}/${plan.shard.count}`],
    only: [input.only && ids(selectScenarios(plan.scenarios, input.only)), ids(plan.scenarios)],
    'permission-mode': [started ? input.permissionMode : undefined, plan.permission_mode],
    'allowed-tools': [started ? input.allowedTools?.join() : undefined, plan.allowed_tools.join() || null],
  }
  for (const [flag, [given, planned]] of Object.entries(fixed)) {
    if (given === undefined || given === planned) continue
    throw new UserError(
      'usage',
      `--${flag} ${given} does not fit the eval ${plan.run_id}, which has ${planned ?? 'none'}`,
      {
        hint: 'Leave the flag out, name another eval with --run, or start a new one.',
      },
    )
  }
  return {
    ...plan,
    threshold: input.threshold ?? plan.threshold,
    permission_mode: input.permissionMode ?? plan.permission_mode,
    allowed_tools: input.allowedTools ?? plan.allowed_tools,
    timeout_seconds: input.timeout ?? plan.timeout_seconds,
  }
}

/** A stored plan with today's criteria. Its transcripts must still be runs of today's tasks. */
export function regradedPlan(plan: Plan, suite: Scenario[], ctx: Context): Plan {
  const scenarios = plan.scenarios.map((earlier) => {
    const current = suite.find(({ id }) => id === earlier.id)
    if (current && isDeepStrictEqual(current.task, earlier.task)) return current
    const fault = current ? 'has a changed prompt, persona, model or input' : 'is gone'
    throw new UserError(
      'eval.changed',
      `Scenario "${earlier.id}" ${fault}, so its transcripts cannot be graded again`,
      {
        hint: current
          ? 'Run the eval anew, without --regrade.'
          : 'Give the same --scenarios as then, or run the eval anew.',
      },
    )
  })
  const added = suite.filter(({ id }) => !scenarios.some((scenario) => scenario.id === id))
  if (added.length > 0) ctx.log.warn(`That eval has no runs of ${added.map(({ id }) => id).join(', ')}.`)
  return { ...plan, scenarios, grading: plan.grading + 1 }
}
