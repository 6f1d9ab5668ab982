// What went wrong, worst first.

import type { Arm, CriterionResult, EvalResults, RunResult, ScenarioResult } from '../../../hooks/results-schema.ts'
import type { SuiteEval, SuiteSkill } from '../../../hooks/suite-schema.ts'
import { cached } from '../../../lib/core/lookups.ts'
import { passesOf, scoresOf, verdictOf } from '../../../lib/evals/results/runs.ts'
import { passRate, sum } from '../../../lib/runs/statistics.ts'

/** A criterion that runs with the skill failed or, with no `criterion`, a scenario's runs that are in no rate. */
export interface Failure {
  scenario: ScenarioResult
  criterion?: CriterionResult
  runs: [RunResult, ...RunResult[]]
}

/** Sorts by the first number, then by the second, and so on. */
function sortedBy<Item>(items: Item[], keysOf: (item: Item) => number[]): Item[] {
  const keyed = items.map((item) => ({ item, keys: keysOf(item) }))
  keyed.sort((a, b) => a.keys.map((key, at) => key - (b.keys[at] ?? 0)).find(Boolean) ?? 0)
  return keyed.map(({ item }) => item)
}

export const scoreOf = (scenario: ScenarioResult, arm: Arm) => passRate(scoresOf([scenario], arm))?.rate ?? null

export const weightOf = ({ weight = 1 }: CriterionResult) => weight

/** How much of its scenario's score a criterion decides. */
export const shareOf = (criterion: CriterionResult, { criteria }: ScenarioResult) =>
  weightOf(criterion) / sum(criteria.map(weightOf))

function failuresIn(scenario: ScenarioResult): Failure[] {
  const failure = (runs: RunResult[], criterion?: CriterionResult): Failure[] =>
    runs[0] ? [{ scenario, criterion, runs: runs as Failure['runs'] }] : []
  const withSkill = scenario.runs.filter(({ arm }) => arm === 'skill')
  const failing = ({ id }: CriterionResult) => withSkill.filter((run) => verdictOf(run, id)?.passed === false)
  return [
    ...scenario.criteria.flatMap((criterion) => failure(failing(criterion), criterion)),
    ...failure(scenario.runs.filter(({ status }) => status !== 'graded')),
  ]
}

/** Regressions, then harm, then by how much of the score is lost. With no verdict, the missing runs are the reason. */
export const failuresOf = cached(({ scenarios, summary }: EvalResults) =>
  sortedBy(scenarios.flatMap(failuresIn), ({ scenario, criterion, runs }) => {
    if (!criterion) return [summary.verdict === null ? -1 : 4, -runs.length]
    const { regression, diagnosis, id } = criterion
    const kind = [regression === 'clear', diagnosis === 'may-harm', regression === 'possible', true].indexOf(true)
    return [kind, (-runs.length / passesOf(scenario.runs, 'skill', id).length) * shareOf(criterion, scenario)]
  }),
)

export const hasRegression = ({ criteria }: ScenarioResult) => criteria.some(({ regression }) => regression === 'clear')

export const rankScenarios = cached(({ scenarios }: EvalResults) =>
  sortedBy(scenarios, (scenario) => [
    Number(!hasRegression(scenario)),
    scoreOf(scenario, 'skill') ?? -1,
    -scenario.runs.filter(({ status }) => status !== 'graded').length,
  ]),
)

/** The lowest score first, and the runs with none last. */
export const rankRuns = (runs: RunResult[]) => sortedBy(runs, ({ score }) => [score ?? 2])

const SKILL_ORDER: SuiteSkill['status'][] = ['failed', 'unfinished', 'passed', 'no-scenarios', 'unchanged', 'left-out']

const rateOf = ({ summary }: SuiteEval) => summary?.pass_rate ?? -1

export const rankEvals = (evals: SuiteEval[]) =>
  sortedBy(evals, (one) => [Number(one.status === 'passed'), rateOf(one)])

export const rankSkills = (skills: SuiteSkill[]) =>
  sortedBy(skills, ({ status, evals, findings }) => [
    SKILL_ORDER.indexOf(status),
    Number(!evals.some(({ summary }) => summary?.regressions?.length)),
    Math.min(1, ...evals.map(rateOf)),
    -findings.length,
  ])
