// Rates, their intervals and the difference between two arms, and how each is written.

import type { Comparison } from '../../hooks/results-schema.ts'

/** One arm's scores from 0 to 1: a list of runs for each scenario. */
export type Scores = number[][]

const Z_95 = 1.959964
const Z_POWER_80 = 0.841621

/** A difference smaller than this is not worth telling from none. */
export const NEGLIGIBLE = 0.1

/** The difference to plan for when less than `NEGLIGIBLE` has been seen. */
export const WORTH_FINDING = 0.2

const MAX_RUNS_NEEDED = 10_000

interface Sample {
  mean: number
  /** The mean of the squared scores. */
  square: number
  /** How many equally weighted runs it is worth. */
  size: number
}

export const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length

/** Each scenario weighs the same, however many of its runs were graded. */
function sampleOf(scores: Scores): Sample {
  return {
    mean: mean(scores.map(mean)),
    square: mean(scores.map((runs) => mean(runs.map((score) => score ** 2)))),
    size: scores.length / mean(scores.map((runs) => 1 / runs.length)),
  }
}

/**
 * Adds a run that scored 0 and one that scored 1 (Agresti and Caffo), so that a few runs that agree do not look
 * certain. With `size`, it is for a sample like this one of that size.
 */
const padded = ({ mean: centre, square, size: own }: Sample, size = own): Sample => ({
  mean: (centre * size + 1) / (size + 2),
  square: (square * size + 1) / (size + 2),
  size: size + 2,
})

const varianceOfMean = ({ mean: centre, square, size }: Sample) => Math.max(0, square - centre ** 2) / size

/** Of the difference between the means of two samples. */
const standardError = (ours: Sample, theirs: Sample) => Math.sqrt(varianceOfMean(ours) + varianceOfMean(theirs))

/** A rate with Wilson's 95% interval. */
export function wilson(rate: number, size: number): { rate: number; low: number; high: number } {
  const pull = Z_95 ** 2 / size
  const centre = (rate + pull / 2) / (1 + pull)
  const reach = Math.sqrt(pull * (rate * (1 - rate) + pull / 4)) / (1 + pull)
  return { rate, low: Math.max(0, Math.min(rate, centre - reach)), high: Math.min(1, Math.max(rate, centre + reach)) }
}

/** An arm's pass rate; `undefined` with no graded run. */
export function passRate(scores: Scores): ReturnType<typeof wilson> | undefined {
  const graded = scores.filter((runs) => runs.length > 0)
  if (graded.length === 0) return undefined
  const sample = sampleOf(graded)
  return wilson(sample.mean, sample.size)
}

/** The runs for each arm and scenario with which a difference like the one seen would show four times in five. */
function runsNeeded(ours: Sample, theirs: Sample, scenarios: number): number {
  const seen = Math.abs(ours.mean - theirs.mean)
  const gap = seen < NEGLIGIBLE ? WORTH_FINDING : seen
  let runs = Math.floor(Math.min(ours.size, theirs.size) / scenarios + 1e-9) + 1
  for (; runs < MAX_RUNS_NEEDED; runs++) {
    const size = runs * scenarios
    const error = standardError(padded(ours, size), padded(theirs, size))
    if ((gap * size) / (size + 2) >= (Z_95 + Z_POWER_80) * error) break
  }
  return runs
}

function effectOf(low: number, high: number): Comparison['effect'] {
  if (low > 0) return 'helps'
  if (high < 0) return 'harms'
  return Math.max(-low, high) <= NEGLIGIBLE ? 'none' : 'unclear'
}

/** The difference between two arms over the scenarios that both have a graded run of; `undefined` if there are none. */
export function compareArms(ourScores: Scores, theirScores: Scores): Omit<Comparison, 'against'> | undefined {
  const isShared = ourScores.map((runs, at) => runs.length > 0 && Boolean(theirScores[at]?.length))
  const scenarios = isShared.filter(Boolean).length
  if (scenarios === 0) return undefined
  const ours = sampleOf(ourScores.filter((_, at) => isShared[at]))
  const theirs = sampleOf(theirScores.filter((_, at) => isShared[at]))
  const difference = ours.mean - theirs.mean
  const centre = padded(ours).mean - padded(theirs).mean
  const reach = Z_95 * standardError(padded(ours), padded(theirs))
  const low = Math.max(-1, Math.min(difference, centre - reach))
  const high = Math.min(1, Math.max(difference, centre + reach))
  const effect = effectOf(low, high)
  return {
    difference,
    low,
    high,
    effect,
    runs_needed: effect === 'unclear' ? runsNeeded(ours, theirs, scenarios) : null,
  }
}

export const percent = (rate: number | null) => (rate === null ? 'none' : `${Math.round(rate * 100)}%`)

/** A difference of rates in percentage points, with its sign. */
export function points(difference: number): string {
  const rounded = Math.round(difference * 100)
  return rounded > 0 ? `+${rounded}` : String(rounded || 0)
}
