import type { Comparison, ScenarioResult } from '../../../hooks/results-schema.ts'
import { plural, sampleOf } from '../../core/text/text.ts'
import { compareArms } from '../statistics/compare.ts'
import { assumeWorst } from './fairness.ts'
import { countAboutLoading, scoresOnMerit } from './loading-criteria.ts'
import { countUnproven, isLost, modelsDiffer, OTHER_ARMS, runsIn, scoresOf } from './runs.ts'
import { AGAINST } from './wording.ts'

/** The skill against each other arm. `bound` is how many standard errors make a difference clear. */
function compareWithOthers(scenarios: ScenarioResult[], bound: number): Comparison[] {
  if (countUnproven(scenarios) > 0) return []
  const alike = scenarios.filter((scenario) => !modelsDiffer(scenario))
  return OTHER_ARMS.flatMap((against) => {
    const scores = against === 'baseline' ? scoresOnMerit : scoresOf
    const comparison = compareArms(scores(alike, 'skill'), scores(alike, against), bound)
    return comparison ? [{ against, ...comparison }] : []
  })
}

export const withhold = (comparison: Comparison): Comparison => ({
  ...comparison,
  effect: 'unclear',
  runs_needed: null,
  withheld: true,
})

/** The same, but `helps` must hold whatever the runs that are in no rate would have scored. */
export function compareAllowingForLosses(scenarios: ScenarioResult[], bound: number): Comparison[] {
  const comparisons = compareWithOthers(scenarios, bound)
  const lost = scenarios.flatMap(({ runs }) => runs.filter(isLost))
  if (lost.length === 0) return comparisons
  const atWorst = compareWithOthers(assumeWorst(scenarios, lost), bound)
  const holds = ({ against }: Comparison) => atWorst.some((one) => one.against === against && one.effect === 'helps')
  return comparisons.map((one) => (one.effect === 'helps' && !holds(one) ? withhold(one) : one))
}

function listLackingScenarios(scenarios: ScenarioResult[]): string[] {
  return OTHER_ARMS.flatMap((against) => {
    const lacking = scenarios.filter(
      (scenario) =>
        modelsDiffer(scenario) || !compareArms(scoresOf([scenario], 'skill'), scoresOf([scenario], against)),
    )
    if (lacking.length === 0 || runsIn(scenarios, against).length === 0) return []
    const why = lacking.some(modelsDiffer) ? 'a graded run of each arm on one model' : 'a graded run of each arm'
    if (lacking.length === scenarios.length) return `${AGAINST[against]}: no comparison, since no scenario has ${why}.`
    const names = sampleOf(lacking.map(({ id }) => id))
    return `${AGAINST[against]}, ${lacking.length} of ${plural(scenarios.length, 'scenario')} could not be compared, for want of ${why}: ${names}.`
  })
}

/** What the planned comparisons lack, in sentences. */
export function listNotCompared(scenarios: ScenarioResult[]): string[] {
  const unproven = countUnproven(scenarios)
  if (unproven > 0 && OTHER_ARMS.some((arm) => runsIn(scenarios, arm).length > 0)) {
    const fact = `in ${plural(unproven, 'run')} the agent gave no list of its skills which shows that an installed copy was hidden`
    return [`No effect is given: ${fact}.`]
  }
  const count = runsIn(scenarios, 'baseline').length > 0 ? countAboutLoading(scenarios) : 0
  const subject = count === 1 ? '1 criterion is' : `${count} criteria are`
  const loading = `${AGAINST.baseline}, ${subject} left out: a baseline cannot load, read or walk the skill.`
  return [...listLackingScenarios(scenarios), ...(count > 0 ? [loading] : [])]
}
