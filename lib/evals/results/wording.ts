// What the terminal and every report say alike.

import type {
  Arm,
  ArmResult,
  Comparison,
  CriterionResult,
  Rounds,
  RunResult,
  Summary,
  Verdict,
  VerdictResult,
} from '../../../hooks/results-schema.ts'
import { formatCost } from '../../core/agent/usage.ts'
import { plural } from '../../core/text/text.ts'
import { NEGLIGIBLE, percent, points, WORTH_FINDING } from '../../runs/statistics.ts'
import { isOverruled, verdictOf } from './runs.ts'

export const ARM_NAMES: Record<Arm, string> = {
  skill: 'With the skill',
  previous: 'Previous version',
  baseline: 'Baseline',
}

export const AGAINST = { baseline: 'Against the baseline', previous: 'Against the previous version' }

type Finding = CriterionResult['diagnosis'] | NonNullable<CriterionResult['regression']>

/** The worst come first. */
export const DIAGNOSES: Record<Finding, { label: string; meaning: string }> = {
  clear: { label: 'Regressed', meaning: 'passed clearly less often than by the previous version' },
  possible: {
    label: 'May have regressed',
    meaning: 'passed less often than by the previous version, perhaps by chance',
  },
  'may-harm': { label: 'May harm', meaning: 'passed only, or far more often, by the baseline' },
  'adds-value': { label: 'Adds value', meaning: 'passed only with the skill' },
  'too-easy': { label: 'Too easy', meaning: 'always passed, with the skill or without' },
  unrealistic: { label: 'Unrealistic', meaning: 'passed by none' },
  mixed: { label: 'Mixed', meaning: 'passed by some runs of each arm' },
  unknown: { label: 'Not compared', meaning: 'an arm has no graded run, or no baseline could pass it' },
}

export const diagnosisOf = ({ regression, diagnosis }: CriterionResult) => DIAGNOSES[regression ?? diagnosis]

export const ARM_COLUMNS = [
  'Arm',
  'Graded runs',
  'Pass rate',
  '95% interval',
  'Tokens a run',
  'Cost a run',
  'Time a run',
]

function meanCostText({ graded, mean_cost_usd }: ArmResult): string {
  if (graded === 0) return ''
  return mean_cost_usd === null ? 'unknown' : formatCost(mean_cost_usd)
}

export const armRows = ({ arms, threshold }: Summary) =>
  arms.map((arm) => [
    ARM_NAMES[arm.arm],
    `${arm.graded} of ${arm.runs}`,
    percent(arm.pass_rate, threshold),
    arm.low === null ? '' : `${percent(arm.low)} to ${percent(arm.high)}`,
    arm.mean_tokens === null ? '' : String(Math.round(arm.mean_tokens)),
    meanCostText(arm),
    arm.mean_seconds === null ? '' : `${arm.mean_seconds.toFixed(1)} s`,
  ])

function describeEffect({ against, difference, low, high, effect, runs_needed }: Comparison): string {
  const older = against === 'previous'
  if (effect === 'helps') return older ? 'This version is better.' : 'The skill helps.'
  if (effect === 'harms') return older ? 'This version is worse.' : 'The skill harms.'
  if (effect === 'none') return `Any effect is within ${NEGLIGIBLE * 100} points.`
  const isSmall = Math.abs(difference) < NEGLIGIBLE
  if (isSmall && older && low > -NEGLIGIBLE) return `Any loss is under ${NEGLIGIBLE * 100} points.`
  if (isSmall && !older && high < NEGLIGIBLE) return `Any gain is under ${NEGLIGIBLE * 100} points.`
  const goal = isSmall ? `a difference of ${WORTH_FINDING * 100} points` : 'a difference this large'
  return `The runs are too few to tell; ${runs_needed} for each arm and scenario would show ${goal}.`
}

function comparisonText(comparison: Comparison): string {
  const { against, difference, low, high, withheld } = comparison
  const head = `${against === 'previous' ? AGAINST.previous : AGAINST.baseline}: ${points(difference)} points`
  if (withheld) return `${head} in the runs that were graded. That shows nothing, since they are no fair sample.`
  return `${head} (95% interval ${points(low)} to ${points(high)}). ${describeEffect(comparison)}`
}

const STOPS: Record<NonNullable<Rounds['stopped']>, string> = {
  clear: 'the effect is clear',
  'too-small': 'the effect is too small to matter',
  cap: 'that is the cap',
  errors: 'too many runs failed',
  unproven: 'no number of such runs could show an effect',
}

/** How the arms compare, and what could not be compared. */
export function comparisonLines({ comparisons, not_compared = [], until_clear }: Summary): string[] {
  const lines = [...comparisons.map(comparisonText), ...not_compared]
  if (until_clear?.stopped)
    lines.push(`It stopped after ${plural(until_clear.rounds, 'round')}, since ${STOPS[until_clear.stopped]}.`)
  return lines
}

/** What the intervals of the comparisons are about; empty if none is shown. */
export function intervalText({ comparisons, until_clear }: Summary): string {
  if (comparisons.every(({ withheld }) => withheld)) return ''
  const about =
    'The interval of a difference is about these scenarios: it says how much more runs of them could change it, and not how the skill does on other tasks.'
  return until_clear ? `${about} It allows for a look after each of up to ${until_clear.max_rounds} rounds.` : about
}

/** Who reviewed verdicts, how often the grader agreed with them, and what that did to the eval's verdict. */
export function reviewLines({ review, verdict }: Summary): string[] {
  if (!review) return []
  const { reviewers, grader, checks, graded_verdict } = review
  const sentences = [
    `Reviewed by ${reviewers.join(', ')}.`,
    grader.reviewed > 0 && `The grader agreed on ${grader.agreed} of ${plural(grader.reviewed, 'reviewed verdict')}.`,
    checks.reviewed > 0 && `The checks agreed on ${checks.agreed} of ${plural(checks.reviewed, 'reviewed verdict')}.`,
    graded_verdict !== verdict && `Without the review, the result would be: ${graded_verdict ?? 'No verdict'}.`,
  ]
  return [sentences.filter(Boolean).join(' ')]
}

/** Whether the command exits 0. */
export const passesGate = ({ verdict, require }: Summary) => verdict === 'Ready' && require?.met !== false

const BASIS_MARKS: Partial<Record<Verdict['basis'], string>> = { unverified: ' (unverified)', absence: ' (no quote)' }

export const passText = (passed: boolean) => (passed ? 'PASS' : 'FAIL')

/** One cell of the matrix. */
export function cellText(run: RunResult, id: string): string {
  const verdict = verdictOf(run, id)
  if (!verdict) return run.status.toUpperCase()
  if (verdict.review) return `${passText(verdict.passed)} (${isOverruled(verdict) ? 'by review' : 'confirmed'})`
  return `${passText(verdict.passed)}${BASIS_MARKS[verdict.basis] ?? ''}`
}

/** The quote and where it is from, as far as a verdict has either. */
function citationOf({ quote, entry, file }: Verdict): string {
  const parts = quote ? [`"${quote}"`] : []
  if (file) parts.push(`(${file})`)
  else if (entry !== null) parts.push(`(entry ${entry})`)
  return parts.join(' ')
}

function gradersEvidenceText(verdict: Verdict): string {
  const { basis, reason } = verdict
  const cited = citationOf(verdict)
  if (basis === 'unverified')
    return `The grader passed it, but its evidence was not found${cited && `: ${cited}`}. ${reason}`.trim()
  return [basis === 'absence' && 'No quote backs this.', reason, cited].filter(Boolean).join(' ')
}

/** Who gave a verdict before any review. */
export const graderName = ({ basis }: Verdict) => (basis === 'check' ? 'the check' : 'the grader')

export function evidenceText(verdict: VerdictResult): string {
  const { review } = verdict
  if (!review) return gradersEvidenceText(verdict)
  const people = review.reviewers.map(({ name, note }) => (note ? `${name} ("${note}")` : name)).join(' and ')
  const act = isOverruled(verdict) ? 'overruled' : 'confirmed'
  return `${people} ${act} ${graderName(verdict)}'s ${passText(review.graded_passed)}. Its reason: ${gradersEvidenceText(verdict)}`
}
