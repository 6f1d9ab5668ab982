// Picks runs, scores and verdicts out of an eval's results.

import type { Arm, RunResult, ScenarioResult, VerdictResult } from '../../../hooks/results-schema.ts'

export const ARMS: Arm[] = ['skill', 'previous', 'baseline']

/** The arms that the skill is compared with. */
export const OTHER_ARMS = ['baseline', 'previous'] as const

export const runsIn = (scenarios: ScenarioResult[], arm: Arm) =>
  scenarios.flatMap(({ runs }) => runs).filter((run) => run.arm === arm)

export const scoresOf = (scenarios: ScenarioResult[], arm: Arm) =>
  scenarios.map(({ runs }) => runs.filter((run) => run.arm === arm).flatMap((run) => run.score ?? []))

export const verdictOf = (run: RunResult, id: string) =>
  run.status === 'graded' ? run.verdicts.find(({ criterion }) => criterion === id) : undefined

export const isOverruled = ({ passed, review }: VerdictResult) =>
  review !== undefined && review.graded_passed !== passed

/** Whether each graded run of an arm passed a criterion. */
export const passesOf = (runs: RunResult[], arm: Arm, id: string) =>
  runs.filter((run) => run.arm === arm).flatMap((run) => verdictOf(run, id)?.passed ?? [])

/** It ended, but is in no rate. */
export const isLost = ({ status }: RunResult) => status === 'error' || status === 'contaminated'

/** The graded runs whose agent gave no list of skills, and which may therefore have had an installed copy. */
export const countUnproven = (scenarios: Pick<ScenarioResult, 'runs'>[]) =>
  scenarios
    .flatMap(({ runs }) => runs)
    .filter(({ status, skills_known }) => status === 'graded' && skills_known === false).length

export const countPending = (scenarios: ScenarioResult[]) =>
  scenarios.flatMap(({ runs }) => runs).filter(({ status }) => status === 'pending').length

/** A model that the skill itself asks for is a part of the skill. */
export function modelsDiffer({ runs }: ScenarioResult): boolean {
  const models = runs
    .filter(({ status, own_model }) => status === 'graded' && !own_model)
    .flatMap(({ model }) => model ?? [])
  return new Set(models).size > 1
}

/** The names of two workers that made runs of one scenario, and are not set up alike. */
export function findUnlikeWorkers({ runs }: ScenarioResult): string[] | undefined {
  // A reused run has been held against the new ones already.
  const made = runs.filter(({ status, worker, reused }) => status === 'graded' && worker && !reused)
  const [first] = made
  const other = made.find(({ worker, machine }) => worker !== first?.worker && machine !== first?.machine)
  return other && [first?.worker ?? '', other.worker ?? '']
}

/** How often the agent chose the skill, where it was left to choose and should have. */
export function countLoads(scenarios: ScenarioResult[]): { loaded: number; runs: number } | undefined {
  const wanted = scenarios.filter(({ should_load }) => should_load !== false)
  const loadings = runsIn(wanted, 'skill').flatMap(({ status, loading }) => (status === 'graded' ? loading : []))
  const loaded = loadings.filter((loading) => loading === 'chosen').length
  const runs = loaded + loadings.filter((loading) => loading === 'not-chosen').length
  return runs > 0 ? { loaded, runs } : undefined
}
