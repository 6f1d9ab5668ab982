// The verdict on a fair sample of runs, and the sentences that give its reason.

import type { Comparison, RunResult, ScenarioResult, Summary } from '../../../hooks/results-schema.ts'
import { plural } from '../../core/text/text.ts'
import { NEGLIGIBLE, passRate, percent, points } from '../../runs/statistics.ts'
import { CUT_OFF } from '../suite/plugin-case/type.ts'
import { compareAllowingForLosses } from './comparisons.ts'
import { assumeWorst, describeLoss } from './fairness.ts'
import { describeFall, describeHarm, findLikelyLosses, findRegressions, findShortfalls, type Loss } from './losses.ts'
import { isLost, scoresOf } from './runs.ts'

const BROKEN_BELOW = 0.5

/** A sum of fractions in floating point can fall just short of a threshold that it meets. */
const ROUNDING_ERROR = 1e-9

type Decision = Pick<Summary, 'verdict' | 'reason'>

export interface Gate {
  threshold: number
  /** How many standard errors make a difference clear. */
  bound: number
}

/** What the verdict rests on. */
export interface Findings {
  rate: number | null
  comparisons: Comparison[]
  regressions: Loss[]
}

export const examine = (scenarios: ScenarioResult[], { bound }: Gate): Findings => ({
  rate: passRate(scoresOf(scenarios, 'skill'))?.rate ?? null,
  comparisons: compareAllowingForLosses(scenarios, bound),
  regressions: findRegressions(scenarios),
})

/** Each clear loss against the previous version, as a clause. */
export function describeRegressions({ comparisons, regressions }: Findings): string[] {
  const overall = comparisons.filter(({ against, effect }) => against === 'previous' && effect === 'harms')
  return [
    ...regressions.map(describeFall),
    ...overall.map(({ difference }) => `the pass rate fell by ${points(-difference).slice(1)} points`),
  ]
}

const firstOf = ([first, ...rest]: string[]) => (rest.length > 0 ? `${first}, and ${rest.length} more` : first)

/** Whether a skill that works is needed. */
function describeNeed(baseline: Comparison | undefined): string {
  if (!baseline || baseline.effect === 'helps') return ''
  if (baseline.withheld) return ' Whether it is needed depends on the runs that are in no rate.'
  if (baseline.effect === 'none') return ' But it adds nothing: the agent does as well without it.'
  if (baseline.difference <= ROUNDING_ERROR)
    return ' But it added nothing in these runs: the agent did as well without it.'
  if (baseline.high < NEGLIGIBLE) return ` But it adds next to nothing: under ${NEGLIGIBLE * 100} points.`
  return ' The runs do not show that it is needed.'
}

function decideOnGraded(scenarios: ScenarioResult[], findings: Findings, threshold: number): Decision {
  const { rate, comparisons } = findings
  if (rate === null) return { verdict: null, reason: 'No run was graded.' }
  const baseline = comparisons.find(({ against }) => against === 'baseline')
  const regressions = describeRegressions(findings)
  const regressed =
    regressions.length > 0 ? `This version is worse than the previous one: ${firstOf(regressions)}. ` : ''
  const stated = (mark = threshold) => `${regressed}The pass rate with the skill is ${percent(rate, mark)}`
  const wanted = percent(threshold, threshold)
  if (rate < BROKEN_BELOW - ROUNDING_ERROR)
    return { verdict: 'Broken', reason: `${stated(BROKEN_BELOW)}, which is under ${percent(BROKEN_BELOW)}.` }
  if (baseline?.effect === 'harms') return { verdict: 'Broken', reason: `${stated()}, clearly below the baseline's.` }
  if (rate < threshold - ROUNDING_ERROR) return { verdict: 'Needs Fixes', reason: `${stated()}, short of ${wanted}.` }
  const harms = findLikelyLosses(scenarios, 'baseline').map(describeHarm)
  if (harms.length > 0) return { verdict: 'Needs Fixes', reason: `${stated()}, but ${firstOf(harms)}.` }
  if (regressed) return { verdict: 'Needs Fixes', reason: `${stated()}.` }

  const isWhole = baseline?.scenarios === scenarios.length
  const isNeverBehind =
    [...findShortfalls(scenarios, 'baseline'), ...findShortfalls(scenarios, 'previous')].length === 0
  const harmless = isWhole && isNeverBehind ? ', and no criterion shows harm' : ''
  const fallen = findLikelyLosses(scenarios, 'previous').map(describeFall)
  const doubt =
    fallen.length > 0 ? ` It may have regressed, though the runs are too few to tell: ${firstOf(fallen)}.` : ''
  const use = scenarios.every(({ should_load }) => should_load === false)
    ? ' Every scenario is one that the skill should stay out of, so none shows that it works.'
    : describeNeed(baseline)
  return { verdict: 'Ready', reason: `${stated()}, which reaches ${wanted}${harmless}.${doubt}${use}` }
}

/** Such a run has a score, but one that only had to avoid things passes by never finishing. */
const isCutOff = ({ arm, status, notes }: RunResult) =>
  arm === 'skill' && status === 'graded' && notes.includes(CUT_OFF)

/** Ready must hold whatever the runs that are in no rate, or were cut off, would have scored. */
export function decideVerdict(scenarios: ScenarioResult[], findings: Findings, gate: Gate): Decision {
  const decision = decideOnGraded(scenarios, findings, gate.threshold)
  const runs = scenarios.flatMap((scenario) => scenario.runs)
  const [lost, cutOff] = [runs.filter(isLost), runs.filter(isCutOff)]
  if (decision.verdict !== 'Ready' || lost.length + cutOff.length === 0) return decision
  const worst = assumeWorst(scenarios, [...lost, ...cutOff])
  const { verdict } = decideOnGraded(worst, examine(worst, gate), gate.threshold)
  if (verdict === 'Ready') return decision
  const facts = [
    lost.length > 0 && `${plural(lost.length, 'run')} ${describeLoss(lost)}`,
    cutOff.length > 0 && `${plural(cutOff.length, 'run')} with the skill reached a case's max_turns`,
  ]
  const sentences = [
    `${facts.filter(Boolean).join(' and ')}, and that decides the verdict: counted against the skill, it would be ${verdict}.`,
    lost.some(({ status }) => status === 'error') &&
      '--resume tries the errors again, but a run that reached a limit only with a higher one.',
    cutOff.length > 0 && 'If the task needs more turns, raise that limit.',
  ]
  return { verdict: null, reason: sentences.filter(Boolean).join(' ') }
}
