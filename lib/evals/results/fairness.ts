// Whether an eval's graded runs are a fair sample of what it set out to measure. If not, there is no verdict.

import type { Arm, RunResult, ScenarioResult } from '../../../hooks/results-schema.ts'
import { excerpt, plural } from '../../core/text/text.ts'
import { chanceOfSoFew } from '../statistics/losses.ts'
import { ARMS, countLoads, countPending, findUnlikeWorkers, isLost, modelsDiffer, OTHER_ARMS, runsIn } from './runs.ts'

export const NOT_FINISHED = 'The eval is not finished'

/** For each of the two ways in which losses can lean. */
const UNEVEN_BELOW = 0.025

const RUNS_OF: Record<Arm, string> = {
  skill: 'with the skill',
  previous: 'with the previous version',
  baseline: 'without the skill',
}

/** Such as "ended in an error". */
export function describeLoss(runs: RunResult[]): string {
  const has = (wanted: RunResult['status']) => runs.some(({ status }) => status === wanted)
  if (!has('contaminated')) return 'ended in an error'
  return has('error') ? 'ended in an error or saw what they should not' : 'saw what they should not'
}

export const findLoadFailure = (scenarios: ScenarioResult[]) =>
  runsIn(scenarios, 'skill').find(({ loading }) => loading === 'failed')

/** No run with the skill was graded in it. */
export const isBlank = ({ runs }: ScenarioResult) =>
  !runs.some(({ arm, status }) => arm === 'skill' && status === 'graded')

function findUnevenLoss(scenarios: ScenarioResult[]): string | undefined {
  const lostIn = (arm: Arm) => runsIn(scenarios, arm).map(isLost)
  const share = (arm: Arm) => `${lostIn(arm).filter(Boolean).length} of ${lostIn(arm).length}`
  const pairs = OTHER_ARMS.flatMap((other): [Arm, Arm][] => [
    ['skill', other],
    [other, 'skill'],
  ])
  const [more, fewer] = pairs.find(([one, other]) => chanceOfSoFew(lostIn(other), lostIn(one)) <= UNEVEN_BELOW) ?? []
  if (!more || !fewer) return undefined
  const fact = `${share(more)} runs ${RUNS_OF[more]} ${describeLoss(runsIn(scenarios, more))}`
  return `${fact}, against ${share(fewer)} ${RUNS_OF[fewer]}. That is more than chance, so the rest are no fair sample.`
}

function findGreatLoss(scenarios: ScenarioResult[]): string | undefined {
  const [ours = [], previous = [], baseline = []] = ARMS.map((arm) => runsIn(scenarios, arm))
  const isAllLost = (runs: RunResult[]) => runs.length > 0 && runs.every(isLost)
  if (ours.filter(isLost).length > ours.length / 2) return `Most runs with the skill ${describeLoss(ours)}.`
  if (isAllLost(baseline)) return `All the baseline runs ${describeLoss(baseline)}, so harm cannot be ruled out.`
  if (!isAllLost(previous)) return undefined
  return `All the runs of the previous version ${describeLoss(previous)}, so a regression cannot be ruled out.`
}

/** Why the runs support no verdict at all, if they do not. `unfinished` says what stopped the eval. */
export function whyNoVerdict(scenarios: ScenarioResult[], unfinished?: string): string | undefined {
  const unloaded = findLoadFailure(scenarios)
  if (unloaded) return `${excerpt(unloaded.detail, 300).replace(/\.$/, '')}.`
  const pending = countPending(scenarios)
  if (pending > 0) return `${unfinished ?? NOT_FINISHED}: ${plural(pending, 'run')} to go.`
  const hasErrors = scenarios.some(({ runs }) => runs.some(({ status }) => status === 'error'))
  if (unfinished && hasErrors) return `${unfinished}, and has errors to try again.`
  if (countLoads(scenarios)?.loaded === 0)
    return 'The agent never chose to load the skill, so the runs say nothing of it.'
  const blank = scenarios.filter(isBlank)
  if (blank.length > 0) return `No run with the skill was graded in ${blank.map(({ id }) => id).join(', ')}.`
  const mixed = scenarios.find(modelsDiffer)
  if (mixed) return `The runs of ${mixed.id} used different models, so the skill is not all that differs.`
  for (const scenario of scenarios) {
    const workers = findUnlikeWorkers(scenario)?.join(' and ')
    if (workers)
      return `The runs of ${scenario.id} came from the workers ${workers}, whose agent, config or set-up differs, so the skill is not all that differs. Make them alike, and run it anew.`
  }
  return findGreatLoss(scenarios) ?? findUnevenLoss(scenarios)
}

/** The results as they would be at worst: of the `doubtful` runs, those with the skill fail everything, and the others pass. */
export function assumeWorst(scenarios: ScenarioResult[], doubtful: RunResult[]): ScenarioResult[] {
  return scenarios.map((scenario) => {
    function fillIn(run: RunResult): RunResult {
      const passed = run.arm !== 'skill'
      const verdict = { passed, basis: 'check', reason: '', quote: '', entry: null, file: null } as const
      const verdicts = scenario.criteria.map(({ id }) => ({ ...verdict, criterion: id }))
      return { ...run, status: 'graded', score: Number(passed), verdicts, model: null }
    }
    return { ...scenario, runs: scenario.runs.map((run) => (doubtful.includes(run) ? fillIn(run) : run)) }
  })
}
