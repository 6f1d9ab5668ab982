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
import { ARMS, verdictOf } from './wording.ts'

const BROKEN_BELOW = 0.5

/** Sums of fractions miss their mark by a hair. */
const SLACK = 1e-9

const scoresOf = (scenarios: ScenarioResult[], arm: Arm) =>
  scenarios.map(({ runs }) => runs.filter((run) => run.arm === arm).flatMap((run) => run.score ?? []))

function armResult(scenarios: ScenarioResult[], arm: Arm): ArmResult {
  const runs = scenarios.flatMap((scenario) => scenario.runs).filter((run) => run.arm === arm)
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

const modelsDiffer = ({ runs }: ScenarioResult) =>
  new Set(runs.flatMap((run) => (run.status === 'graded' ? (run.model ?? []) : []))).size > 1

/** Why the runs support no verdict at all, if they do not. */
function whyNoVerdict(scenarios: ScenarioResult[]): string | undefined {
  const pending = scenarios.flatMap(({ runs }) => runs).filter(({ status }) => status === 'pending').length
  const blank = scenarios.filter(({ runs }) => !runs.some(({ arm, status }) => arm === 'skill' && status === 'graded'))
  const mixed = scenarios.find(modelsDiffer)
  if (pending > 0) return `The eval is not finished: ${plural(pending, 'run')} to go.`
  if (blank.length > 0) return `No run with the skill was graded in ${blank.map(({ id }) => id).join(', ')}.`
  const errors = (arm: Arm) => {
    const own = scenarios.flatMap(({ runs }) => runs).filter((run) => run.arm === arm)
    return own.filter(({ status }) => status === 'error').length / own.length
  }
  // The runs that survive are no fair sample.
  if (errors('skill') > 0.5) return 'Most runs with the skill ended in an error.'
  if (errors('baseline') === 1) return 'Every baseline run ended in an error, so harm cannot be ruled out.'
  return mixed && `The runs of ${mixed.id} used different models, so the skill is not all that differs.`
}

function decide(
  scenarios: ScenarioResult[],
  rate: number | null,
  baseline: Comparison | undefined,
  threshold: number,
): Pick<Summary, 'verdict' | 'reason'> {
  const gap = whyNoVerdict(scenarios)
  if (gap || rate === null) return { verdict: null, reason: gap ?? 'No run was graded.' }
  const harmful = scenarios
    .flatMap(({ criteria }) => criteria)
    .filter(({ diagnosis }) => diagnosis === 'may-harm').length
  const stated = `The pass rate with the skill is ${percent(rate)}`
  if (rate < BROKEN_BELOW - SLACK)
    return { verdict: 'Broken', reason: `${stated}, which is under ${percent(BROKEN_BELOW)}.` }
  if (baseline?.effect === 'harms') return { verdict: 'Broken', reason: `${stated}, clearly below the baseline's.` }
  if (rate < threshold - SLACK) return { verdict: 'Needs Fixes', reason: `${stated}, short of ${percent(threshold)}.` }
  if (harmful > 0)
    return { verdict: 'Needs Fixes', reason: `${stated}, but only the baseline passed ${harmful} of the criteria.` }
  return {
    verdict: 'Ready',
    reason: `${stated}, which reaches ${percent(threshold)}${baseline ? ', and no criterion shows harm' : ''}.`,
  }
}

/** All that a reader must know before trusting the numbers. */
function findCaveats(scenarios: ScenarioResult[], compared: boolean): string[] {
  const runs = scenarios.flatMap((scenario) =>
    scenario.runs.map((run) => ({ ...run, where: `${scenario.id}, ${run.label}` })),
  )
  const verdicts = runs.flatMap((run) => run.verdicts)
  const tally = (count: number, noun: string, rest: string) => (count > 0 ? [`${plural(count, noun)} ${rest}.`] : [])
  const notes = runs.flatMap((run) => run.notes)
  const left = runs.filter(({ status }) => status === 'error' || status === 'contaminated')
  return [
    ...(compared
      ? []
      : ['No scenario has a graded run both with and without the skill, so nothing shows that it helps.']),
    ...left.map(({ where, status, detail }) => `${where} is in no rate (${status}): ${excerpt(detail, 200)}`),
    ...tally(
      verdicts.filter(({ basis }) => basis === 'unverified').length,
      'verdict',
      "became FAIL because the grader's evidence was not found",
    ),
    ...tally(
      verdicts.filter(({ basis }) => basis === 'absence').length,
      'PASS verdict',
      'with no quote behind it: the grader saw that something did not happen',
    ),
    ...[...new Set(notes)].flatMap((note) => tally(notes.filter((other) => other === note).length, 'run', note)),
  ]
}

function describe(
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

function recommend(scenarios: ScenarioResult[], comparisons: Comparison[]): string[] {
  const having = (wanted: CriterionResult['diagnosis']) => (criterion: CriterionResult) =>
    criterion.diagnosis === wanted
  const easy = scenarios.flatMap(({ criteria }) => criteria).filter(having('too-easy')).length
  const needed = Math.max(0, ...comparisons.map(({ runs_needed }) => runs_needed ?? 0))
  return [
    ...describe(scenarios, having('may-harm'), 'find what in the skill leads the agent away from it.'),
    ...describe(scenarios, having('unrealistic'), 'teach it in the skill, or make sure that the criterion can be met.'),
    ...describe(scenarios, ({ diverged }) => diverged, 'make the instruction behind it harder to miss or misread.'),
    ...(easy > 0
      ? [`The baseline passes ${easy} of the criteria too. Add ones that an agent without the skill would fail.`]
      : []),
    ...(needed > 0
      ? [`To tell the arms apart, add scenarios or run with --runners ${needed} --baselines ${needed}.`]
      : []),
  ]
}

const failsWithSkill = ({ id }: CriterionResult, { runs }: ScenarioResult) => {
  const passes = runs.filter(({ arm }) => arm === 'skill').flatMap((run) => verdictOf(run, id)?.passed ?? [])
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
    ...decide(scenarios, pass_rate, baseline, threshold),
    threshold,
    pass_rate,
    arms,
    comparisons,
    caveats: findCaveats(scenarios, baseline !== undefined),
    issues: [...describe(scenarios, failsWithSkill, 'no run with the skill passed.'), ...new Set(observed.issues)],
    ambiguities: [
      ...describe(scenarios, ({ diverged }) => diverged, 'the runs with the skill disagree.'),
      ...new Set(observed.ambiguities),
    ],
    recommendations: recommend(scenarios, comparisons),
    cost_usd: observed.cost_usd,
    cost_known: observed.cost_known,
  }
}
