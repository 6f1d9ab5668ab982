// What to look at next, from the criteria's diagnoses.

import type { Comparison, CriterionResult, ScenarioResult } from '../../../hooks/results-schema.ts'
import { nameCriterion } from './losses.ts'
import { passesOf } from './runs.ts'

type Test = (criterion: CriterionResult, scenario: ScenarioResult) => boolean

/** A line for each criterion that passes `test`, which ends in `words`. */
function listCriteria(scenarios: ScenarioResult[], test: Test, words: string): string[] {
  return scenarios.flatMap((scenario) =>
    scenario.criteria
      .filter((criterion) => test(criterion, scenario))
      .map((criterion) => `${nameCriterion(scenario, criterion)}: ${words}`),
  )
}

const isDiverged: Test = ({ diverged }) => diverged
const hasRegressed: Test = ({ regression }) => regression === 'clear'
const mayHaveRegressed: Test = ({ regression }) => regression === 'possible'
const mayHarm: Test = ({ diagnosis, regression }) => diagnosis === 'may-harm' && !regression
const isUnrealistic: Test = ({ diagnosis }) => diagnosis === 'unrealistic'

const failsWithSkill: Test = ({ id }, { runs }) => {
  const passes = passesOf(runs, 'skill', id)
  return passes.length > 0 && !passes.includes(true)
}

export const listIssues = (scenarios: ScenarioResult[]) =>
  listCriteria(scenarios, failsWithSkill, 'no run with the skill passed.')

export const listAmbiguities = (scenarios: ScenarioResult[]) =>
  listCriteria(scenarios, isDiverged, 'the runs with the skill disagree.')

export function recommend(scenarios: ScenarioResult[], comparisons: Comparison[]): string[] {
  const advice = [
    ...listCriteria(scenarios, hasRegressed, 'find which change since the previous version lost it.'),
    ...listCriteria(
      scenarios,
      mayHaveRegressed,
      'it may have regressed. Run this scenario with --only and more runners.',
    ),
    ...listCriteria(scenarios, mayHarm, 'find what in the skill leads the agent away from it.'),
    ...listCriteria(scenarios, isUnrealistic, 'teach it in the skill, or make sure that the criterion can be met.'),
    ...listCriteria(scenarios, isDiverged, 'make the instruction behind it harder to miss or misread.'),
  ]
  // Where the skill should stay out, a baseline is meant to pass.
  const criteria = scenarios.flatMap((scenario) => (scenario.should_load === false ? [] : scenario.criteria))
  const easy = criteria.filter(({ diagnosis }) => diagnosis === 'too-easy').length
  if (easy > 0)
    advice.push(`The baseline passes ${easy} of the criteria too. Add ones that an agent without the skill would fail.`)
  const needed = Math.max(0, ...comparisons.map(({ runs_needed }) => runs_needed ?? 0))
  if (needed > 0)
    advice.push(
      `To tell the arms apart, add scenarios, or run with --runners ${needed} --baselines ${needed} or with --until-clear.`,
    )
  return advice
}
