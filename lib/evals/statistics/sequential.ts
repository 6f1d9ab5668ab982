// When an eval that looks at its results after every round may stop.

import jStat from 'jstat'
import type { Comparison } from '../../../hooks/results-schema.ts'
import { NEGLIGIBLE, sum } from '../../runs/statistics.ts'

const CONFIDENCE = 0.95

/** Simpson's rule needs an even number of steps. */
const STEPS = 60

/** The chance that a sum of standard normal steps stays within `bound` standard deviations at each of the looks. */
function chanceWithin(bound: number, looks: number): number {
  let masses = [{ at: 0, mass: 1 }]
  for (let look = 1; look <= looks; look++) {
    const edge = bound * Math.sqrt(look)
    const width = (2 * edge) / STEPS
    const before = masses
    masses = Array.from({ length: STEPS + 1 }, (_, step) => {
      const at = step * width - edge
      const density = sum(before.map((from) => from.mass * jStat.normal.pdf(at, from.at, 1)))
      const weight = step % STEPS === 0 ? 1 : 2 + 2 * (step % 2)
      return { at, mass: (density * weight * width) / 3 }
    })
  }
  return sum(masses.map(({ mass }) => mass))
}

const bounds = new Map<number, number>()

/** Pocock's (1977) bound: with it, the 95% intervals of all the looks hold at once. */
export function pocockBound(looks: number): number {
  const known = bounds.get(looks)
  if (known) return known
  let [low, high] = [1.9, 3.1]
  while (high - low > 0.0005) {
    const middle = (low + high) / 2
    if (chanceWithin(middle, looks) < CONFIDENCE) low = middle
    else high = middle
  }
  bounds.set(looks, high)
  return high
}

/** Whether more runs of a comparison could still tell anything worth their cost. */
export function settle({ against, effect, difference, low, high }: Comparison): 'clear' | 'too-small' | undefined {
  if (effect === 'helps' || effect === 'harms') return 'clear'
  // What must be ruled out is a gain over the baseline, or a loss against the previous version.
  const isRuledOut = against === 'previous' ? low > -NEGLIGIBLE : high < NEGLIGIBLE
  // A large difference the other way is worth confirming too.
  return isRuledOut && Math.abs(difference) < NEGLIGIBLE ? 'too-small' : undefined
}
