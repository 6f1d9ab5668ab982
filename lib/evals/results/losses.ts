// Where the skill does worse than another arm, though its mean may be high: in one scenario, or on one criterion.

import type { Arm, CriterionResult, ScenarioResult } from '../../../hooks/results-schema.ts'
import { excerpt } from '../../core/text/text.ts'
import { mean, percent, sum } from '../../runs/statistics.ts'
import { chanceOfSoFew, findClearLosses, type Measure } from '../statistics/losses.ts'
import { modelsDiffer, passesOf, scoresOf } from './runs.ts'

const UNLIKELY = 0.05 + 1e-9

/** A criterion's passes or, with no criterion, a scenario's scores. */
export interface Loss extends Measure {
  scenario: ScenarioResult
  criterion?: CriterionResult
}

function measureCriteria(scenario: ScenarioResult, against: Arm): Loss[] {
  return scenario.criteria.map((criterion) => {
    const passes = (arm: Arm) => passesOf(scenario.runs, arm, criterion.id).map(Number)
    return { scenario, criterion, ours: passes('skill'), theirs: passes(against) }
  })
}

/** The criteria on which the skill is behind at all. */
export const findShortfalls = (scenarios: ScenarioResult[], against: Arm) =>
  scenarios
    .flatMap((scenario) => measureCriteria(scenario, against))
    .filter(({ ours, theirs }) => mean(ours) < mean(theirs))

/** The criteria that only the other arm passed, or that it passed more often than chance explains, each taken alone. */
export const findLikelyLosses = (scenarios: ScenarioResult[], against: Arm) =>
  findShortfalls(scenarios, against).filter(
    ({ ours, theirs }) => sum(ours) === 0 || chanceOfSoFew(ours.map(Boolean), theirs.map(Boolean)) <= UNLIKELY,
  )

/** The losses against the previous version that are clear even among so many criteria and scenarios. Criteria come first. */
export function findRegressions(scenarios: ScenarioResult[]): Loss[] {
  const measures = scenarios
    .filter((scenario) => !modelsDiffer(scenario))
    .map((scenario): Loss[] => {
      const [ours = [], theirs = []] = [...scoresOf([scenario], 'skill'), ...scoresOf([scenario], 'previous')]
      return [...measureCriteria(scenario, 'previous'), { scenario, ours, theirs }]
    })
  const losses = findClearLosses(measures)
  const ofCriteria = losses.filter(({ criterion }) => criterion)
  return [...ofCriteria, ...losses.filter((loss) => !ofCriteria.some(({ scenario }) => scenario === loss.scenario))]
}

export const nameCriterion = (scenario: ScenarioResult, { id, text }: CriterionResult) =>
  `${scenario.id}, criterion ${id} (${excerpt(text, 80)})`

const share = (passes: number[]) => `${sum(passes)} of ${passes.length}`

export function describeFall({ scenario, criterion, ours, theirs }: Loss): string {
  if (!criterion) return `${scenario.id} fell from ${percent(mean(theirs))} to ${percent(mean(ours))}`
  return `${nameCriterion(scenario, criterion)} fell from ${share(theirs)} to ${share(ours)}`
}

export const describeHarm = ({ scenario, criterion, ours, theirs }: Loss) =>
  `${criterion ? nameCriterion(scenario, criterion) : scenario.id} passed ${share(ours)} with the skill and ${share(theirs)} without it`

/** The scenarios, with a diagnosis for each criterion that the skill may have made worse. */
export function markLosses(scenarios: ScenarioResult[], regressions: Loss[]): ScenarioResult[] {
  const [harmed, fallen] = [findLikelyLosses(scenarios, 'baseline'), findLikelyLosses(scenarios, 'previous')]
  function mark(criterion: CriterionResult): CriterionResult {
    const isIn = (losses: Loss[]) => losses.some((loss) => loss.criterion === criterion)
    if (isIn(regressions)) return { ...criterion, diagnosis: 'may-harm', regression: 'clear' }
    if (isIn(fallen)) return { ...criterion, diagnosis: 'may-harm', regression: 'possible' }
    return isIn(harmed) ? { ...criterion, diagnosis: 'may-harm' } : criterion
  }
  return scenarios.map((scenario) => ({ ...scenario, criteria: scenario.criteria.map(mark) }))
}
