// Finds the measures, such as a criterion or a scenario's score, on which one arm does worse than chance explains.

import jStat from 'jstat'
import { remember } from '../../core/lookups.ts'
import { mean, sum } from '../../runs/statistics.ts'

/** One measure of one scenario: its value in each run of two arms. All measures of a scenario have the same runs. */
export interface Measure {
  ours: number[]
  theirs: number[]
}

/** The share of false alarms for the test on one loss. With the other and the overall comparison's 2.5%, it is under 5%. */
const FALSE_ALARMS = 0.015

/** A few runs cannot reach that share, so the worst drop that they could show is held to this one. */
const RARE_ENOUGH_AT_WORST = 0.05

/** The share of false alarms for the test on losses in several scenarios together. */
const FALSE_ALARMS_TOGETHER = 0.008

/** A scenario counts in that test if chance gives it so large a drop no more often than this. */
const RARE_IN_ONE_SCENARIO = 0.05

/** A scenario whose runs can be dealt in more ways than this gets a sample of them. */
const MAX_DEALS = 4000

/** A measure that rose by this many standard errors is no candidate for a loss (Hansen, 2005). */
const CLEAR_RISE = 2.5

const ROUNDING_ERROR = 1e-9

/** The chance of so few of all the successes falling to our runs: Fisher's exact test, one-sided. */
export function chanceOfSoFew(ours: boolean[], theirs: boolean[]): number {
  const count = (values: boolean[]) => values.filter(Boolean).length
  return jStat.hypgeom.cdf(count(ours), ours.length + theirs.length, count(ours) + count(theirs), ours.length)
}

/** Each run's part in how many standard errors our arm is behind, should it be one of ours; none if all runs agree. */
function partsOfDrop({ ours, theirs }: Measure): number[] | undefined {
  const values = [...ours, ...theirs]
  const centre = mean(values)
  const squares = sum(values.map((value) => (value - centre) ** 2))
  if (squares < ROUNDING_ERROR) return undefined
  const error = Math.sqrt((squares * ours.length * theirs.length) / (values.length * (values.length - 1)))
  return values.map((value) => (centre - value) / error)
}

/** Every way to choose `size` of the runs from `first` up to `total`. */
function allDeals(total: number, size: number, first = 0): number[][] {
  if (size === 0) return [[]]
  const starts = Array.from({ length: total - size - first + 1 }, (_, at) => first + at)
  return starts.flatMap((run) => allDeals(total, size - 1, run + 1).map((rest) => [run, ...rest]))
}

/** Seeded, so that the same runs always get the same verdict. */
function sampleDeals(total: number, size: number): number[][] {
  let state = 1
  const random = () => {
    state = (state * 48271) % 2147483647
    return state / 2147483647
  }
  const runs = Array.from({ length: total }, (_, run) => run)
  return Array.from({ length: MAX_DEALS }, () => {
    let wanted = size
    return runs.filter((run) => random() * (total - run) < wanted && wanted-- > 0)
  })
}

/** Gives the deals of each size once, since most scenarios have the same numbers of runs. */
function createDealer(): (total: number, size: number) => number[][] {
  const known = new Map<string, number[][]>()
  return (total, size) => {
    const deal = jStat.combination(total, size) <= MAX_DEALS ? allDeals : sampleDeals
    return remember(known, `${total} ${size}`, () => deal(total, size))
  }
}

/** The largest drop of any of the measures, if the runs of `deal` had been ours. */
function worstDrop(measures: number[][], deal: number[]): number {
  let worst = -Infinity
  for (const parts of measures) {
    let drop = 0
    for (const run of deal) drop += parts[run] ?? 0
    worst = Math.max(worst, drop)
  }
  return worst
}

interface Candidate<Given> {
  measure: Given
  drop: number
}

/** A scenario's measures, and for each way to deal its runs to the arms, the largest drop of any. */
interface Dealt<Given> {
  candidates: Candidate<Given>[]
  worstDrops: number[]
}

const shareOver = (drops: number[], drop: number) => drops.filter((one) => one > drop).length / drops.length

/** The drops that chance seldom gives anywhere in the eval (Westfall and Young's max-T, with mid-p). */
function findClearAlone<Given>(scenarios: Dealt<Given>[]): Candidate<Given>[] {
  const chanceOver = (drop: number) =>
    1 - scenarios.reduce((none, { worstDrops }) => none * (1 - shareOver(worstDrops, drop)), 1)
  function isClear({ drop }: Candidate<Given>): boolean {
    const [asLarge, larger] = [chanceOver(drop - ROUNDING_ERROR), chanceOver(drop + ROUNDING_ERROR)]
    if (larger === 0) return asLarge <= RARE_ENOUGH_AT_WORST + ROUNDING_ERROR
    return (asLarge + larger) / 2 <= FALSE_ALARMS
  }
  return scenarios.flatMap(({ candidates }) => candidates.filter(isClear))
}

/** The chance that at least `count` of some independent events happen. */
function chanceOfAtLeast(count: number, chances: number[]): number {
  let byCount = [1]
  for (const chance of chances)
    byCount = [...byCount, 0].map((same, at) => same * (1 - chance) + (byCount[at - 1] ?? 0) * chance)
  return sum(byCount.slice(count))
}

/**
 * The drops that are rare in their own scenarios, if chance seldom gives so many scenarios one (Wilkinson, 1951).
 * Under max-T alone, each real loss would raise the bar for the others.
 */
function findClearTogether<Given>(scenarios: Dealt<Given>[]): Candidate<Given>[] {
  const tested = scenarios.map(({ candidates, worstDrops }) => {
    const allowed = Math.floor(worstDrops.length * RARE_IN_ONE_SCENARIO + ROUNDING_ERROR)
    const bar = (worstDrops.toSorted((a, b) => b - a)[allowed] ?? Infinity) + ROUNDING_ERROR
    return { rare: candidates.filter(({ drop }) => drop > bar), chance: shareOver(worstDrops, bar) }
  })
  const fallen = tested.filter(({ rare }) => rare.length > 0)
  const chances = tested.map(({ chance }) => chance)
  const isClear = fallen.length > 1 && chanceOfAtLeast(fallen.length, chances) <= FALSE_ALARMS_TOGETHER
  return isClear ? fallen.flatMap(({ rare }) => rare) : []
}

/** A drop of one standard error is never clear, and most evals have no larger one. */
const isSuspect = ({ drop }: { drop: number }) => drop > 1

/** The measures, given by scenario, on which our arm is further behind than dealing the runs at random explains. */
export function findClearLosses<Given extends Measure>(scenarios: Given[][]): Given[] {
  const candidates = scenarios.map((measures) =>
    measures.flatMap((measure) => {
      const parts = measure.ours.length > 0 && measure.theirs.length > 0 ? partsOfDrop(measure) : undefined
      const drop = sum(parts?.slice(0, measure.ours.length) ?? [])
      return parts && drop > -CLEAR_RISE ? [{ measure, parts, drop }] : []
    }),
  )
  const suspects = candidates.flat().filter(isSuspect)
  if (suspects.length === 0) return []

  const dealsOf = createDealer()
  const dealt = candidates.flatMap((own) => {
    if (!own[0]) return []
    const parts = own.map((candidate) => candidate.parts)
    const deals = dealsOf(own[0].parts.length, own[0].measure.ours.length)
    return [{ candidates: own.filter(isSuspect), worstDrops: deals.map((deal) => worstDrop(parts, deal)) }]
  })
  const clear = [...findClearAlone(dealt), ...findClearTogether(dealt)]
  return suspects.filter((suspect) => clear.includes(suspect)).map(({ measure }) => measure)
}
