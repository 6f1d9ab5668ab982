// The overall result of an eval, from its scenarios' results: rates, the verdict, caveats and advice.

import type {
  Arm,
  ArmResult,
  Comparison,
  CriterionResult,
  RunResult,
  ScenarioResult,
  Summary,
} from '../../../hooks/results-schema.ts'
import { tokensOf } from '../../core/agent/usage.ts'
import { excerpt, plural } from '../../core/text/text.ts'
import { compareArms, mean, passRate, percent } from '../../runs/statistics.ts'
import { ARMS, passesOf } from './wording.ts'

const BROKEN_BELOW = 0.5

/** A sum of fractions in floating point can fall just short of a threshold that it meets. */
const ROUNDING_ERROR = 1e-9

const runsIn = (scenarios: ScenarioResult[], arm: Arm) =>
  scenarios.flatMap(({ runs }) => runs).filter((run) => run.arm === arm)

const countDiagnosed = (scenarios: ScenarioResult[], wanted: CriterionResult['diagnosis']) =>
  scenarios.flatMap(({ criteria }) => criteria).filter(({ diagnosis }) => diagnosis === wanted).length

export const scoresOf = (scenarios: ScenarioResult[], arm: Arm) =>
  scenarios.map(({ runs }) => runs.filter((run) => run.arm === arm).flatMap((run) => run.score ?? []))

function armResult(scenarios: ScenarioResult[], arm: Arm): ArmResult {
  const runs = runsIn(scenarios, arm)
  const graded = runs.filter(({ status }) => status === 'graded')
  const average = (of: (run: RunResult) => number) => (graded.length > 0 ? mean(graded.map(of)) : null)
  const isCostKnown = graded.every(({ usage }) => usage.cost_known !== false)
  const { rate = null, low = null, high = null } = passRate(scoresOf(scenarios, arm)) ?? {}
  return {
    arm,
    runs: runs.length,
    graded: graded.length,
    pass_rate: rate,
    low,
    high,
    mean_tokens: average(({ usage }) => tokensOf(usage)),
    mean_cost_usd: isCostKnown ? average(({ usage }) => usage.cost_usd) : null,
    mean_seconds: average(({ usage }) => usage.duration_ms / 1000),
  }
}

/** A model that the skill itself asks for is a part of the skill. */
function modelsDiffer({ runs }: ScenarioResult): boolean {
  const models = runs
    .filter(({ status, own_model }) => status === 'graded' && !own_model)
    .flatMap(({ model }) => model ?? [])
  return new Set(models).size > 1
}

/** How often the agent chose the skill, where it was left to choose. */
function countLoads(scenarios: ScenarioResult[]): Summary['loads'] {
  const loadings = runsIn(scenarios, 'skill').flatMap(({ status, loading }) => (status === 'graded' ? loading : []))
  const loaded = loadings.filter((loading) => loading === 'chosen').length
  const runs = loaded + loadings.filter((loading) => loading === 'not-chosen').length
  return runs > 0 ? { loaded, runs } : undefined
}

/** Why the runs support no verdict at all, if they do not. */
function whyNoVerdict(scenarios: ScenarioResult[]): string | undefined {
  const pending = scenarios.flatMap(({ runs }) => runs).filter(({ status }) => status === 'pending').length
  const blank = scenarios.filter(({ runs }) => !runs.some(({ arm, status }) => arm === 'skill' && status === 'graded'))
  const mixed = scenarios.find(modelsDiffer)
  const unloaded = runsIn(scenarios, 'skill').find(({ loading }) => loading === 'failed')
  if (unloaded) return `${excerpt(unloaded.detail, 300).replace(/\.$/, '')}.`
  if (pending > 0) return `The eval is not finished: ${plural(pending, 'run')} to go.`
  if (countLoads(scenarios)?.loaded === 0)
    return 'The agent never chose to load the skill, so the runs say nothing of it.'
  if (blank.length > 0) return `No run with the skill was graded in ${blank.map(({ id }) => id).join(', ')}.`
  const errorRate = (arm: Arm) => mean(runsIn(scenarios, arm).map(({ status }) => Number(status === 'error')))
  // The runs that survive are no fair sample.
  if (errorRate('skill') > 0.5) return 'Most runs with the skill ended in an error.'
  if (errorRate('baseline') === 1) return 'Every baseline run ended in an error, so harm cannot be ruled out.'
  return mixed && `The runs of ${mixed.id} used different models, so the skill is not all that differs.`
}

function decideVerdict(
  scenarios: ScenarioResult[],
  rate: number | null,
  baseline: Comparison | undefined,
  threshold: number,
): Pick<Summary, 'verdict' | 'reason'> {
  const gap = whyNoVerdict(scenarios)
  if (gap || rate === null) return { verdict: null, reason: gap ?? 'No run was graded.' }
  const harmful = countDiagnosed(scenarios, 'may-harm')
  const stated = `The pass rate with the skill is ${percent(rate)}`
  if (rate < BROKEN_BELOW - ROUNDING_ERROR)
    return { verdict: 'Broken', reason: `${stated}, which is under ${percent(BROKEN_BELOW)}.` }
  if (baseline?.effect === 'harms') return { verdict: 'Broken', reason: `${stated}, clearly below the baseline's.` }
  if (rate < threshold - ROUNDING_ERROR)
    return { verdict: 'Needs Fixes', reason: `${stated}, short of ${percent(threshold)}.` }
  if (harmful > 0)
    return { verdict: 'Needs Fixes', reason: `${stated}, but only the baseline passed ${harmful} of the criteria.` }
  return {
    verdict: 'Ready',
    reason: `${stated}, which reaches ${percent(threshold)}${baseline ? ', and no criterion shows harm' : ''}.`,
  }
}

/** All that a reader must know before trusting the numbers. */
function findCaveats(scenarios: ScenarioResult[], compared: boolean): string[] {
  const caveats: string[] = []
  if (!compared)
    caveats.push('No scenario has a graded run both with and without the skill, so nothing shows that it helps.')
  for (const { id, runs } of scenarios) {
    for (const { label, status, detail } of runs) {
      if (status === 'error' || status === 'contaminated')
        caveats.push(`${id}, ${label} is in no rate (${status}): ${excerpt(detail, 200)}`)
    }
  }
  const runs = scenarios.flatMap((scenario) => scenario.runs)
  const bases = runs.flatMap((run) => run.verdicts).map(({ basis }) => basis)
  const notes = runs.flatMap((run) => run.notes)
  function addCount(values: string[], wanted: string, noun: string, rest: string): void {
    const count = values.filter((value) => value === wanted).length
    if (count > 0) caveats.push(`${plural(count, noun)} ${rest}.`)
  }
  addCount(bases, 'unverified', 'verdict', "became FAIL because the grader's evidence was not found")
  addCount(bases, 'absence', 'PASS verdict', 'with no quote behind it: the grader saw that something did not happen')
  const ownModels = runs.flatMap(({ own_model, model }) => (own_model && model ? model : []))
  for (const model of new Set(ownModels))
    addCount(
      ownModels,
      model,
      'run',
      "had the model that the skill's frontmatter asks for, so its effect is in the rate",
    )
  const loads = countLoads(scenarios)
  if (loads)
    caveats.push(
      `The agent loaded the skill in ${loads.loaded} of ${plural(loads.runs, 'run')}. All count in its rate.`,
    )
  for (const note of new Set(notes)) addCount(notes, note, 'run', note)
  return caveats
}

/** A line for each criterion that passes `test`, which ends in `words`. */
function listCriteria(
  scenarios: ScenarioResult[],
  test: (criterion: CriterionResult, scenario: ScenarioResult) => boolean,
  words: string,
): string[] {
  return scenarios.flatMap((scenario) =>
    scenario.criteria
      .filter((criterion) => test(criterion, scenario))
      .map(({ id, text }) => `${scenario.id}, criterion ${id} (${excerpt(text, 80)}): ${words}`),
  )
}

const isDiverged = ({ diverged }: CriterionResult) => diverged

function recommend(scenarios: ScenarioResult[], comparisons: Comparison[]): string[] {
  const mayHarm = ({ diagnosis }: CriterionResult) => diagnosis === 'may-harm'
  const isUnrealistic = ({ diagnosis }: CriterionResult) => diagnosis === 'unrealistic'
  const advice = [
    ...listCriteria(scenarios, mayHarm, 'find what in the skill leads the agent away from it.'),
    ...listCriteria(scenarios, isUnrealistic, 'teach it in the skill, or make sure that the criterion can be met.'),
    ...listCriteria(scenarios, isDiverged, 'make the instruction behind it harder to miss or misread.'),
  ]
  const easy = countDiagnosed(scenarios, 'too-easy')
  if (easy > 0)
    advice.push(`The baseline passes ${easy} of the criteria too. Add ones that an agent without the skill would fail.`)
  const needed = Math.max(0, ...comparisons.map(({ runs_needed }) => runs_needed ?? 0))
  if (needed > 0)
    advice.push(`To tell the arms apart, add scenarios or run with --runners ${needed} --baselines ${needed}.`)
  return advice
}

const failsWithSkill = ({ id }: CriterionResult, { runs }: ScenarioResult) => {
  const passes = passesOf(runs, 'skill', id)
  return passes.length > 0 && !passes.includes(true)
}

/** The overall result. `observed` is what the graders said of the skill, and what everything cost. */
export function summarise(
  scenarios: ScenarioResult[],
  threshold: number,
  observed: Pick<Summary, 'issues' | 'ambiguities' | 'cost_usd' | 'cost_known'>,
): Summary {
  const arms = ARMS.map((arm) => armResult(scenarios, arm)).filter(({ runs }) => runs > 0)
  const alike = scenarios.filter((scenario) => !modelsDiffer(scenario))
  const comparisons = (['baseline', 'previous'] as const).flatMap((against) => {
    const comparison = compareArms(scoresOf(alike, 'skill'), scoresOf(alike, against))
    return comparison ? [{ against, ...comparison }] : []
  })
  const baseline = comparisons.find(({ against }) => against === 'baseline')
  const pass_rate = arms.find(({ arm }) => arm === 'skill')?.pass_rate ?? null
  return {
    ...decideVerdict(scenarios, pass_rate, baseline, threshold),
    threshold,
    pass_rate,
    arms,
    comparisons,
    caveats: findCaveats(scenarios, baseline !== undefined),
    issues: [...listCriteria(scenarios, failsWithSkill, 'no run with the skill passed.'), ...new Set(observed.issues)],
    ambiguities: [
      ...listCriteria(scenarios, isDiverged, 'the runs with the skill disagree.'),
      ...new Set(observed.ambiguities),
    ],
    recommendations: recommend(scenarios, comparisons),
    cost_usd: observed.cost_usd,
    cost_known: observed.cost_known,
    loads: countLoads(scenarios),
  }
}
