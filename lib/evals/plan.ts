import { isDeepStrictEqual } from 'node:util'
import type { Arm } from '../../hooks/results-schema.ts'
import type { Context } from '../core/context.ts'
import { UserError } from '../core/errors.ts'
import { expandPath, isInside, realPath, statOf } from '../core/files/paths.ts'
import { plural } from '../core/text/text.ts'
import { hashOf } from '../runs/content.ts'
import { checkRunCount, MAX_RUNS, type RunInput, refuseChanges } from '../runs/plan.ts'
import type { Plan, PlannedRun, Scenario, Task } from './plan-schema.ts'
import { ARMS } from './results/runs.ts'
import { type Suite, selectScenarios } from './suite/suite.ts'

export interface EvalInput extends RunInput {
  scenarios?: string
  only?: string[]
  runners?: number
  baselines?: number
  baselineRef?: string
  untilClear?: boolean
  maxRounds?: number
  threshold?: number
  require?: Plan['require']
  shard?: string
  /** In place of each scenario's own. Only a suite sets it. */
  model?: string
}

export function readShard(written: string | undefined, scenarios: number): Plan['shard'] {
  if (written === undefined) return null
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(written)?.slice(1).map(Number) ?? []
  if (index < 1 || index > count)
    throw new UserError('usage', `--shard cannot be "${written}"`, { hint: 'Write I/N with I from 1 to N, as in 2/4.' })
  if (index <= scenarios) return { index, count }
  throw new UserError('usage', `Shard ${written} would be empty: there are only ${plural(scenarios, 'scenario')}`, {
    hint: 'A scenario is never split, so use no more shards than scenarios.',
  })
}

const DEFAULT_MAX_ROUNDS = 12

/** The cap of `--until-clear`; `undefined` without that flag. */
export function readMaxRounds({ untilClear, maxRounds, runners, baselines, baselineRef, shard }: EvalInput) {
  const refuse = (message: string, hint: string) => new UserError('usage', message, { hint })
  if (!untilClear && maxRounds !== undefined) throw refuse('--max-rounds is a cap for --until-clear', 'Add that flag.')
  if (!untilClear) return undefined
  if (runners !== undefined || baselines)
    throw refuse(
      '--until-clear chooses the number of runs',
      'Leave out --runners and --baselines. --max-rounds sets a cap.',
    )
  if (baselines === 0 && baselineRef === undefined)
    throw refuse('--until-clear has nothing to compare with', 'Leave out --baselines 0, or add --baseline-ref.')
  if (shard !== undefined)
    throw refuse('--until-clear decides from all scenarios, so it cannot run as a shard', 'Leave out one of the two.')
  return maxRounds ?? DEFAULT_MAX_ROUNDS
}

function planScenario(scenario: Scenario, input: EvalInput, ctx: Context): PlannedRun[] {
  const rounds = readMaxRounds(input)
  const runners = rounds ?? input.runners ?? scenario.runs ?? ctx.config.evals.runners
  const counts: Record<Arm, number> = {
    skill: runners,
    previous: input.baselineRef === undefined ? 0 : runners,
    baseline: input.baselines ?? rounds ?? scenario.runs ?? ctx.config.evals.baselines,
  }
  const runs = ARMS.flatMap((arm) =>
    Array.from({ length: Math.min(counts[arm], MAX_RUNS + 1) }, (_, at) => {
      // A grader sees the id in paths, so it must not give the arm away.
      return { id: hashOf(scenario.id, arm, String(at)).slice(0, 12), scenario: scenario.id, arm, number: at + 1 }
    }),
  )
  // The arms take turns, so that a slow hour or a limit does not fall on one of them.
  return runs.sort((a, b) => a.number - b.number)
}

export function planRuns(scenarios: Scenario[], input: EvalInput, ctx: Context): PlannedRun[] {
  const runs = scenarios.flatMap((scenario) => planScenario(scenario, input, ctx))
  checkRunCount(runs.length, 'Use fewer runs, or --only.')
  return runs
}

/** What `--require` asks for, which takes a baseline. */
export function readRequire({ require }: Pick<EvalInput, 'require'>, runs: PlannedRun[]): Pick<Plan, 'require'> {
  if (require === undefined) return {}
  if (runs.some(({ arm }) => arm === 'baseline')) return { require }
  throw new UserError('usage', `--require ${require} needs runs without the skill, and this eval has none`, {
    hint: 'Run it with --baselines 3, or with --until-clear.',
  })
}

/** A stored plan with a new gate. A flag that would change what is measured is refused. */
export function applyResumeFlags(plan: Plan, input: EvalInput, hasResults: boolean): Plan {
  const idsOf = (scenarios: Scenario[]) => scenarios.map(({ id }) => id).join()
  const runsIn = (arm: Arm) => Math.max(0, ...plan.jobs.filter((run) => run.arm === arm).map(({ number }) => number))
  refuseChanges(plan, {
    runners: [input.runners, runsIn('skill')],
    baselines: [input.baselines, runsIn('baseline')],
    'until-clear': [input.untilClear || undefined, plan.max_rounds ? true : null],
    'max-rounds': [input.maxRounds, plan.max_rounds],
    'baseline-ref': [input.baselineRef, plan.baseline_ref],
    shard: [input.shard, plan.shard && `${plan.shard.index}/${plan.shard.count}`],
    only: [input.only && idsOf(selectScenarios(plan.scenarios, input.only)), idsOf(plan.scenarios)],
  })
  // Arms that had different grants would differ in more than the skill.
  if (hasResults) {
    refuseChanges(plan, {
      'permission-mode': [input.permissionMode, plan.permission_mode],
      'allowed-tools': [input.allowedTools?.join(), plan.allowed_tools.join() || null],
    })
  }
  return { ...plan, ...readRequire(input, plan.jobs), threshold: input.threshold ?? plan.threshold }
}

/** A resume runs the stored scenarios, so `--scenarios` may only say again where they came from. */
export function refuseOtherScenarios(plan: Plan, given: string | undefined, ctx: Context): void {
  // Those that are gone prove nothing: the checkout may have moved.
  const sources = plan.scenarios.flatMap(({ source }) => (statOf(source) ? source : []))
  if (given === undefined || sources.length === 0) return
  const path = expandPath(given, ctx.cwd)
  if (sources.some((source) => isInside(path, source) || isInside(realPath(path), realPath(source)))) return
  refuseChanges(plan, { scenarios: [given, sources[0]] })
}

/** A stored plan with today's criteria. Its transcripts must still be runs of today's tasks. */
export function regradePlan(plan: Plan, { scenarios: suite, skipped }: Suite, ctx: Context): Plan {
  const scenarios = plan.scenarios.map(({ id, task, empty_start }) => {
    const refuse = (fault: string, hint: string) =>
      new UserError('eval.changed', `Scenario "${id}" ${fault}, so its transcripts cannot be graded again`, { hint })
    const current = suite.find((scenario) => scenario.id === id)
    if (!current) throw refuse('is gone', 'Give the same --scenarios as then, or run the eval anew.')
    if (!isDeepStrictEqual(current.task, task))
      throw refuse('has a changed prompt, persona, model or input', 'Run the eval anew, without --regrade.')
    // A workspace that is rebuilt for a check must start as the run's did.
    return { ...current, empty_start }
  })
  const added = suite.filter((scenario) => !scenarios.some(({ id }) => id === scenario.id))
  const unrun = added.length > 0 ? [`That eval has no runs of ${added.map(({ id }) => id).join(', ')}.`] : []
  for (const note of unrun) ctx.log.warn(note)
  return { ...plan, scenarios, skipped: [...skipped, ...unrun], grading: plan.grading + 1 }
}

/** A shard takes whole scenarios, so that all their runs meet one simulated user. */
export const ownScenarios = ({ scenarios, shard }: Plan) =>
  scenarios.filter((_, at) => !shard || at % shard.count === shard.index - 1)

/** A task as it is on any machine. */
export const withoutPaths = ({ inputs, setup_script, ...task }: Task) => ({
  ...task,
  inputs: inputs.map(({ to }) => to),
  setup_script: Boolean(setup_script),
})

export const runsOf = (plan: Plan, scenario: Scenario) => plan.jobs.filter((run) => run.scenario === scenario.id)

/** The parts of the suite that are not run or graded, a sentence each. One that several scenarios share stands once. */
export function listSkipped(plan: Plan, scenarios: Scenario[]): string[] {
  const idsByPart = new Map<string, string[]>()
  for (const { id, skipped = [] } of scenarios) {
    for (const part of new Set(skipped)) idsByPart.set(part, [...(idsByPart.get(part) ?? []), id])
  }
  const nameAll = (ids: string[]) =>
    ids.length > 1 && ids.length === scenarios.length ? 'Every scenario' : ids.join(', ')
  return [...(plan.skipped ?? []), ...[...idsByPart].map(([part, ids]) => `${nameAll(ids)}: ${part}`)]
}
