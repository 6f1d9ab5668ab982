// `eval --check-suite`: tries a suite's checks with no agent. It goes the way of a real eval up to the point where a
// worker is handed a scenario, so that the workspace, its set-up and the sandbox are those of a real run.

import { relative } from 'node:path'
import type { Context, Outcome } from '../../core/context.ts'
import { codeOf, messageOf, UserError } from '../../core/errors.ts'
import { withScratchDir } from '../../core/files/scratch.ts'
import type { Experiment } from '../../runs/experiment.ts'
import { runExperiment } from '../../runs/life-cycle.ts'
import { createLocalPool } from '../../runs/local-executor.ts'
import type { OpenPool } from '../../runs/pool.ts'
import { runRounds } from '../dispatch.ts'
import { defineEval } from '../eval.ts'
import { NOTHING_RUN } from '../output-schema.ts'
import { type EvalInput, listSkipped, ownScenarios } from '../plan.ts'
import type { Plan } from '../plan-schema.ts'
import type { ActiveRun } from '../run/job.ts'
import type { evalRound } from '../run/round.ts'
import { checkCriterion, narrowToSolution, type Trials } from './findings.ts'
import { isFault, type SuiteCheck } from './result-schema.ts'
import { describeSuiteCheck } from './text.ts'
import { runTrial } from './trial.ts'

/** By scenario. */
type Outcomes = Map<string, Trials & { fault?: string }>

const FAULTS_OF_A_SCENARIO = ['scenario.setup-failed', 'scenario.solution-failed']

async function tryScenario(active: ActiveRun, ctx: Context): Promise<Trials & { fault?: string }> {
  const { criteria, solution } = active.round.scenario
  const trials: Trials = { solution }
  try {
    const withChecks = criteria.filter(({ check }) => check)
    trials.empty = await runTrial(active, withChecks, {}, ctx)
    if (!solution) return trials
    const narrowed = withChecks.map((one) => ({ ...one, check: one.check && narrowToSolution(one.check, solution) }))
    const shown = narrowed.filter(({ check }) => check)
    return { ...trials, solved: await runTrial(active, shown, solution, ctx) }
  } catch (error) {
    if (!FAULTS_OF_A_SCENARIO.includes(String(codeOf(error)))) throw error
    return { ...trials, fault: messageOf(error) }
  }
}

/** A pool that tries the scenario of each job that it is given, in place of running an agent on it. */
function tryingPool(outcomes: Outcomes): OpenPool {
  const trying: typeof evalRound = {
    name: 'suite-check',
    open: (round, worker, ctx) => async (task) => {
      outcomes.set(round.scenario.id, await tryScenario({ ...task, round, worker, user: async () => undefined }, ctx))
    },
  }
  return async ({ concurrency }, ctx) => {
    const pool = createLocalPool(concurrency, ctx)
    return {
      ...pool,
      open(origin) {
        const executor = pool.open(origin)
        return {
          ...executor,
          run: (type, jobs, supervisor) => executor.run(trying as unknown as typeof type, jobs, supervisor),
        }
      },
    }
  }
}

function summarize(plan: Plan, outcomes: Outcomes, { agent }: Context): SuiteCheck {
  const own = ownScenarios(plan)
  const scenarios = own.map(({ id, source, criteria }) => {
    const { fault, ...trials } = outcomes.get(id) ?? {}
    const checked = criteria.map((criterion) => checkCriterion(criterion, trials, agent))
    return { id, source, faults: fault ? [fault] : [], criteria: checked }
  })
  const faults = scenarios.flatMap((scenario) => [...scenario.faults, ...scenario.criteria.filter(isFault)]).length
  return { faults, scenarios, skipped: listSkipped(plan, own) }
}

export function refuseRunFlags(input: Pick<EvalInput, 'resume' | 'regrade' | 'run' | 'detach'>): void {
  const flag = (['resume', 'regrade', 'run', 'detach'] as const).find((name) => input[name])
  if (flag === undefined) return
  const hint = `It checks the suite as it is now, and stores nothing. Leave out --${flag}.`
  throw new UserError('usage', `--check-suite cannot go with --${flag}`, { hint })
}

export async function checkSuite(given: EvalInput, ctx: Context): Promise<Outcome> {
  refuseRunFlags(given)
  // The flags of a real eval may stay on the command line. One run of each scenario is planned, and needs no consent.
  const counts = { runners: 1, baselines: 0, baselineRef: undefined, untilClear: false, maxRounds: undefined }
  const input = { ...given, ...counts, require: undefined, yes: true, concurrency: given.concurrency ?? 4 }
  const real = await defineEval(input, ctx)
  const outcomes: Outcomes = new Map()
  let work: Promise<Plan> | undefined
  const unplanned = await withScratchDir((scratch) => {
    const experiment: Experiment<Plan> = {
      ...real,
      folder: relative(real.subject.resultsDir, scratch),
      async measure(session) {
        work = runRounds(session, input, ctx).then(() => session.plan)
        // An error is thrown below, since the life cycle would offer to resume a run that is not kept.
        await work.catch(() => {})
        return { fields: {} }
      },
    }
    return runExperiment(experiment, input, ctx, tryingPool(outcomes))
  })
  ctx.signal.throwIfAborted()
  if (!work) return unplanned
  const result = (await ctx.secrets()).mask(summarize(await work, outcomes, ctx))
  return {
    fields: { ...NOTHING_RUN, suite_check: result },
    text: describeSuiteCheck(result),
    failed: result.faults > 0,
  }
}
