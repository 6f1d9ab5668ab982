// Works out an eval's results from what is stored.

import type { Secrets } from '../../../hooks/plugin.ts'
import type { EvalResults } from '../../../hooks/results-schema.ts'
import { unique } from '../../core/lists.ts'
import { groupBy } from '../../core/lookups.ts'
import { sha256 } from '../../core/sha256.ts'
import { agentsOf } from '../../runs/agents.ts'
import { totalCost } from '../../runs/cost.ts'
import { conditionsOf } from '../../runs/plan.ts'
import { maskGrade, maskRun, maskScenario } from '../masking.ts'
import { listSkipped, ownScenarios, runsOf, withoutPaths } from '../plan.ts'
import type { Plan, PlannedRun, Scenario } from '../plan-schema.ts'
import { applyReviews, describeUnapplied, readReviews, summariseReviews } from '../review/apply.ts'
import { fingerprinter } from '../review/fingerprint.ts'
import type { ReviewedVerdict } from '../review/review-schema.ts'
import { readSpent } from '../spending.ts'
import { runStore } from '../store.ts'
import { describeMethod } from './method.ts'
import { decideRounds } from './rounds.ts'
import { type RunState, scenarioResult } from './scenario-result.ts'
import { summarise } from './summary.ts'

export interface Origin {
  dir: string
  plan: Plan
}

/** A scenario, and the eval that holds its runs. A shard that is missing has none. */
interface Part {
  scenario: Scenario
  origin?: Origin
}

export interface StoredEval {
  plan: Plan
  parts: Part[]
  /** What stopped it, if it did not run to its end. */
  unfinished?: string
}

export const storedEval = (origin: Origin): StoredEval => ({
  plan: origin.plan,
  parts: ownScenarios(origin.plan).map((scenario) => ({ scenario, origin })),
})

/** Masked again, since an earlier release may have stored it, or a machine that knew fewer secrets. */
function readState(planned: PlannedRun, { origin }: Part, reviews: ReviewedVerdict[], secrets: Secrets): RunState {
  if (!origin) return { planned }
  const store = runStore(origin.dir, planned.id)
  const [run, grade] = [store.readRun(), store.readCurrentGrade(origin.plan)]
  const state = { planned, run: run && maskRun(run, secrets), grade: grade && maskGrade(grade, secrets) }
  if (!state.grade || reviews.length === 0) return state
  const fingerprintOf = fingerprinter(origin, planned.id)
  const fitting = reviews.filter(({ criterion, fingerprint }) => fingerprint === fingerprintOf(criterion))
  return { ...state, grade: { ...state.grade, verdicts: applyReviews(state.grade.verdicts, fitting, secrets) } }
}

export const originsOf = ({ parts }: StoredEval) => unique(parts.flatMap(({ origin }) => origin ?? []))

const reviewsOf = (stored: StoredEval) => originsOf(stored).flatMap(({ dir }) => readReviews(dir))

/** With --until-clear, the rounds that are not due are no part of the results. */
export function readScenarios(stored: StoredEval, secrets: Secrets, reviews = reviewsOf(stored)) {
  const { plan, parts } = stored
  const reviewsByRun = groupBy(reviews, ({ run }) => run)
  const read = parts.map((part) => ({
    scenario: maskScenario(part.scenario, secrets),
    states: runsOf(plan, part.scenario).map((planned) =>
      readState(planned, part, reviewsByRun.get(planned.id) ?? [], secrets),
    ),
  }))
  const upTo = (last: number) =>
    read.map(({ scenario, states }) =>
      scenarioResult(
        scenario,
        states.filter(({ planned }) => planned.number <= last),
      ),
    )
  const states = read.flatMap((one) => one.states)
  const started = Math.max(1, ...states.map(({ planned, run }) => (run ? planned.number : 0)))
  const rounds = plan.max_rounds ? decideRounds(upTo(started), started, plan.max_rounds) : undefined
  return { scenarios: upTo(rounds?.rounds ?? Infinity), states, rounds }
}

function workOutResults(stored: StoredEval, reviews: ReviewedVerdict[], secrets: Secrets): EvalResults {
  const { plan, parts, unfinished } = stored
  const read = readScenarios(stored, secrets, reviews)
  // Only a run that had this version of the skill says anything about it.
  const grades = read.states.flatMap(({ planned, grade }) => (planned.arm === 'skill' && grade ? grade : []))
  const skipped = listSkipped(
    plan,
    parts.map(({ scenario }) => scenario),
  )
  const { scenarios, summary } = summarise(read.scenarios, {
    threshold: plan.threshold,
    require: plan.require,
    rounds: read.rounds,
    unfinished,
    shard:
      plan.shard && parts.length < plan.scenarios.length ? `${plan.shard.index} of ${plan.shard.count}` : undefined,
    skipped: secrets.mask(skipped),
    issues: grades.flatMap(({ issues }) => issues),
    ambiguities: grades.flatMap(({ ambiguities }) => ambiguities),
    cost: totalCost(originsOf(stored).map(readSpent)),
  })
  const { run_id, created_at, baseline_ref } = plan
  const conditions = conditionsOf(plan)
  const tests = parts.map(({ scenario: { id, task, criteria } }) => [id, withoutPaths(task), criteria])
  return {
    format_version: 1,
    run_id,
    created_at,
    skill: { name: plan.skill.name, path: plan.skill.path },
    baseline_ref,
    models: unique(scenarios.flatMap(({ runs }) => runs.flatMap(({ model }) => model ?? []))),
    scenarios,
    summary: {
      ...summary,
      conditions: { ...conditions, sandbox: conditions.sandbox || wereAllConfined(scenarios) },
      agents: agentsOf(plan),
      method: describeMethod(plan, scenarios),
      hashes: { skill: plan.skill.hash, scenarios: sha256(JSON.stringify(secrets.mask(tests))) },
    },
  }
}

/** A worker may confine runs that the plan does not. */
function wereAllConfined(scenarios: EvalResults['scenarios']): boolean {
  const made = scenarios.flatMap(({ runs }) => runs).filter(({ status }) => status !== 'pending')
  return made.length > 0 && made.every(({ sandbox }) => sandbox)
}

/** The results, in which a reviewer's verdict takes the place of the grader's. */
export function readResults(stored: StoredEval, secrets: Secrets): EvalResults {
  const reviews = reviewsOf(stored)
  const results = workOutResults(stored, reviews, secrets)
  if (reviews.length === 0) return results
  const { scenarios, summary } = results
  const review = summariseReviews(scenarios, workOutResults(stored, [], secrets).summary.verdict)
  const caveats = [...describeUnapplied(reviews, scenarios), ...summary.caveats]
  return { ...results, summary: { ...summary, caveats, ...(review && { review }) } }
}
