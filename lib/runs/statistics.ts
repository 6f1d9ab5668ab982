// Rates, their intervals and the difference between two samples, and how each is written.

/** One arm's scores from 0 to 1: a list of runs for each scenario. */
export type Scores = number[][]

const Z_95 = 1.959964

/** A difference smaller than this is not worth telling from none. */
export const NEGLIGIBLE = 0.1

/** The difference to plan for when less than `NEGLIGIBLE` has been seen. */
export const WORTH_FINDING = 0.2

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0)

export const mean = (values: number[]) => sum(values) / values.length

/** How many equally weighted runs an arm is worth, since each scenario counts the same however many it has. */
export const sizeOf = (scores: Scores) => scores.length / mean(scores.map((runs) => 1 / runs.length))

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
  return graded.length > 0 ? wilson(mean(graded.map(mean)), sizeOf(graded)) : undefined
}

/** With a score of 0 and one of 1 added (Agresti and Caffo), so that a few scores that agree do not look certain. */
function describePadded(scores: number[]): { centre: number; variance: number } {
  const padded = [...scores, 0, 1]
  const centre = mean(padded)
  return { centre, variance: mean(padded.map((score) => (score - centre) ** 2)) / padded.length }
}

/** The difference between the means of two samples of scores, with its 95% interval; `undefined` if one is empty. */
export function compareSamples(ours: number[], theirs: number[]) {
  if (ours.length === 0 || theirs.length === 0) return undefined
  const difference = mean(ours) - mean(theirs)
  const [one, other] = [describePadded(ours), describePadded(theirs)]
  const centre = one.centre - other.centre
  const reach = Z_95 * Math.sqrt(one.variance + other.variance)
  return {
    difference,
    low: Math.max(-1, Math.min(difference, centre - reach)),
    high: Math.min(1, Math.max(difference, centre + reach)),
  }
}

/** A share in hundredths, with as many decimals as keep it apart from each of the `marks` that it is not. */
function hundredths(share: number, marks: number[]): number {
  const exact = Number((share * 100).toFixed(6))
  const others = marks.map((mark) => Number((mark * 100).toFixed(6))).filter((mark) => mark !== exact)
  const rounded = [0, 1, 2, 3].map((decimals) => Number(exact.toFixed(decimals)))
  return rounded.find((one) => others.every((mark) => Math.sign(one - mark) === Math.sign(exact - mark))) ?? exact
}

/** Never rounded onto or past 0%, 100% or `threshold`: 43 of 48 is not "90%, short of 90%". */
export function percent(rate: number | null, threshold = 1): string {
  if (rate === null) return 'none'
  return `${rate === threshold ? Number((rate * 100).toFixed(6)) : hundredths(rate, [0, 1, threshold])}%`
}

/** A difference of rates in percentage points, with its sign. */
export function points(difference: number): string {
  const rounded = hundredths(difference, [0])
  return rounded > 0 ? `+${rounded}` : String(rounded || 0)
}
