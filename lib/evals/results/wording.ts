// What the terminal and every report say alike.

import type { Arm, ArmResult, Comparison, CriterionResult, RunResult, Verdict } from '../../../hooks/results-schema.ts'
import { formatCost } from '../../core/agent/usage.ts'
import { NEGLIGIBLE, percent, points, WORTH_FINDING } from '../../runs/statistics.ts'

export const ARMS: Arm[] = ['skill', 'previous', 'baseline']

export const ARM_NAMES: Record<Arm, string> = {
  skill: 'With the skill',
  previous: 'Previous version',
  baseline: 'Baseline',
}

export const DIAGNOSES: Record<CriterionResult['diagnosis'], { label: string; meaning: string }> = {
  'adds-value': { label: 'Adds value', meaning: 'passed only with the skill' },
  'too-easy': { label: 'Too easy', meaning: 'passed by all' },
  unrealistic: { label: 'Unrealistic', meaning: 'passed by none' },
  'may-harm': { label: 'May harm', meaning: 'passed only by the baseline' },
  mixed: { label: 'Mixed', meaning: 'passed by some runs of each arm' },
  unknown: { label: 'Not compared', meaning: 'an arm has no graded run' },
}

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

export const armCells = (arm: ArmResult) => [
  ARM_NAMES[arm.arm],
  `${arm.graded} of ${arm.runs}`,
  percent(arm.pass_rate),
  arm.low === null ? '' : `${percent(arm.low)} to ${percent(arm.high)}`,
  arm.mean_tokens === null ? '' : String(Math.round(arm.mean_tokens)),
  meanCostText(arm),
  arm.mean_seconds === null ? '' : `${arm.mean_seconds.toFixed(1)} s`,
]

export function comparisonText({ against, difference, low, high, effect, runs_needed }: Comparison): string {
  const older = against === 'previous'
  const goal =
    Math.abs(difference) < NEGLIGIBLE ? `a difference of ${WORTH_FINDING * 100} points` : 'a difference this large'
  const meaning = {
    helps: older ? 'This version is better.' : 'The skill helps.',
    harms: older ? 'This version is worse.' : 'The skill harms.',
    none: `Any effect is within ${NEGLIGIBLE * 100} points.`,
    unclear: `The runs are too few to tell; ${runs_needed} for each arm and scenario would show ${goal}.`,
  }[effect]
  const figure = `${points(difference)} points (95% interval ${points(low)} to ${points(high)})`
  return `Against the ${older ? 'previous version' : 'baseline'}: ${figure}. ${meaning}`
}

export const verdictOf = (run: RunResult, id: string) =>
  run.status === 'graded' ? run.verdicts.find(({ criterion }) => criterion === id) : undefined

/** Whether each graded run of an arm passed a criterion. */
export const passesOf = (runs: RunResult[], arm: Arm, id: string) =>
  runs.filter((run) => run.arm === arm).flatMap((run) => verdictOf(run, id)?.passed ?? [])

const BASIS_MARKS: Partial<Record<Verdict['basis'], string>> = { unverified: ' (unverified)', absence: ' (no quote)' }

/** One cell of the matrix. */
export function cellText(run: RunResult, id: string): string {
  const verdict = verdictOf(run, id)
  if (!verdict) return run.status.toUpperCase()
  return `${verdict.passed ? 'PASS' : 'FAIL'}${BASIS_MARKS[verdict.basis] ?? ''}`
}

/** The quote and where it is from, as far as a verdict has either. */
function citationOf({ quote, entry, file }: Verdict): string {
  const parts = quote ? [`"${quote}"`] : []
  if (file) parts.push(`(${file})`)
  else if (entry !== null) parts.push(`(entry ${entry})`)
  return parts.join(' ')
}

export function evidenceText(verdict: Verdict): string {
  const { basis, reason } = verdict
  const cited = citationOf(verdict)
  if (basis === 'unverified')
    return `The grader passed it, but its evidence was not found${cited && `: ${cited}`}. ${reason}`.trim()
  return [basis === 'absence' && 'No quote backs this.', reason, cited].filter(Boolean).join(' ')
}
