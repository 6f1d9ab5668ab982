// The difference between two arms, taken within each scenario: both arms ran the same ones, so their spread is no noise.
// The test is Mantel's (1963) stratified permutation test, and the interval reaches as far as chance could under it.

import jStat from 'jstat'
import type { Comparison } from '../../../hooks/results-schema.ts'
import { mean, NEGLIGIBLE, type Scores, sizeOf, sum, WORTH_FINDING } from '../../runs/statistics.ts'

/** The bound for a 95% interval that is looked at once. */
export const ONE_LOOK = jStat.normal.inv(0.975, 0, 1)

const POWER_80 = jStat.normal.inv(0.8, 0, 1)
const MAX_RUNS_NEEDED = 10_000

interface Pair {
  ours: number[]
  theirs: number[]
}

/** Of the scores' distances from their mean. */
function sumOfPowers(scores: number[], power: number): number {
  const centre = mean(scores)
  return sum(scores.map((score) => (score - centre) ** power))
}

/** The second and third moments of a scenario's difference, over all the ways to deal its runs to the two arms. */
function momentsOf({ ours, theirs }: Pair): { variance: number; third: number } {
  const scores = [...ours, ...theirs]
  const [n, m, total] = [ours.length, theirs.length, scores.length]
  const weight = 1 / n + 1 / m
  return {
    variance: (weight * sumOfPowers(scores, 2)) / (total - 1),
    third: n === m ? 0 : (weight ** 2 * (m - n) * sumOfPowers(scores, 3)) / ((total - 1) * (total - 2)),
  }
}

/** What Agresti and Caffo's method gives an arm whose runs all agree. Without it, a few such runs would look certain. */
const leastVariance = (size: number) => (size + 1) / (size + 2) ** 3

/** The variance of one arm's runs of one scenario. With one run each, the arms' difference stands in for it. */
function varianceOfRuns(pairs: Pair[]): number {
  const arms = pairs.flatMap(({ ours, theirs }) => [ours, theirs])
  const groups = arms.some((runs) => runs.length > 1) ? arms : pairs.map(({ ours, theirs }) => [...ours, ...theirs])
  return sum(groups.map((runs) => sumOfPowers(runs, 2))) / sum(groups.map((runs) => runs.length - 1))
}

/** The runs for each arm and scenario with which a difference like the one seen would show four times in five. */
function runsNeeded(pairs: Pair[], difference: number): number {
  const gap = Math.abs(difference) < NEGLIGIBLE ? WORTH_FINDING : Math.abs(difference)
  const variance = varianceOfRuns(pairs)
  let runs = Math.min(...pairs.flatMap(({ ours, theirs }) => [ours.length, theirs.length])) + 1
  for (; runs < MAX_RUNS_NEEDED; runs++) {
    const errorOf = (ofOne: number) => Math.sqrt(Math.max(ofOne / pairs.length, 2 * leastVariance(runs * pairs.length)))
    const noise = (2 * variance) / runs
    // The test mixes the two arms' runs, so the gap itself adds to the spread that it allows for.
    const mixed = ((2 * runs - 2) * noise + gap ** 2) / (2 * runs - 1)
    if (gap >= ONE_LOOK * errorOf(mixed) + POWER_80 * errorOf(noise)) break
  }
  return runs
}

function effectOf(low: number, high: number): Comparison['effect'] {
  if (low > 0) return 'helps'
  if (high < 0) return 'harms'
  return Math.max(-low, high) <= NEGLIGIBLE ? 'none' : 'unclear'
}

/**
 * Compares the scenarios that both arms have a graded run of; `undefined` if there are none.
 * `bound` is how many standard errors make a difference clear.
 */
export function compareArms(
  ourScores: Scores,
  theirScores: Scores,
  bound = ONE_LOOK,
): Omit<Comparison, 'against'> | undefined {
  const pairs = ourScores
    .map((ours, at) => ({ ours, theirs: theirScores[at] ?? [] }))
    .filter(({ ours, theirs }) => ours.length > 0 && theirs.length > 0)
  if (pairs.length === 0) return undefined
  const difference = mean(pairs.map(({ ours, theirs }) => mean(ours) - mean(theirs)))
  const moments = pairs.map(momentsOf)
  const variance = sum(moments.map((moment) => moment.variance)) / pairs.length ** 2
  const least = sum([pairs.map(({ ours }) => ours), pairs.map(({ theirs }) => theirs)].map(sizeOf).map(leastVariance))
  const spread = Math.max(variance, least)
  // With arms of different sizes chance reaches further to one side, so that side is widened (Cornish and Fisher).
  const skew = ((sum(moments.map(({ third }) => third)) / pairs.length ** 3 / spread) * (bound ** 2 - 1)) / 6
  const reach = bound * Math.sqrt(spread)
  const low = Math.max(-1, difference - reach - Math.max(0, skew))
  const high = Math.min(1, difference + reach + Math.max(0, -skew))
  const effect = effectOf(low, high)
  const runs_needed = effect === 'unclear' ? runsNeeded(pairs, difference) : null
  return { difference, low, high, effect, runs_needed, scenarios: pairs.length }
}
