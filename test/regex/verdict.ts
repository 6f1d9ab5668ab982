import { availableParallelism } from 'node:os'
import { check } from 'recheck'

/**
 * No clock has a say, so a verdict is the same on a loaded machine. recheck proves what it can with an automaton. The
 * rest it attacks with seeded texts, and a pattern fails if 10,000 characters take it a million steps.
 */
const SETTINGS = {
  timeout: null,
  attackTimeout: null,
  incubationTimeout: null,
  seedingTimeout: null,
  randomSeed: 0,
  maxAttackStringSize: 10_000,
  attackLimit: 1_000_000,
  maxDegree: 2,
  // Past these sizes the automaton takes many seconds.
  maxRepeatCount: 10,
  maxNFASize: 5000,
  maxInitialGenerationSize: 100,
  maxGenerationSize: 20,
  maxIteration: 10,
}

/** Two ways to match each of this many repeats are still more steps than the limit. */
const LARGEST_BOUND = 20

/** `.{0,500}` may take 500 steps for each character. That is linear, but a count of steps cannot tell. */
const withSmallBounds = (source) =>
  source.replace(
    /\{(\d+),(\d+)\}/g,
    (_, least, most) => `{${Math.min(least, LARGEST_BOUND)},${Math.min(most, LARGEST_BOUND)}}`,
  )

function faultIn({ status, error, complexity, attack }) {
  if (status === 'safe') return undefined
  if (status === 'unknown') return `could not be checked: ${error.message ?? error.kind}`
  return `takes ${complexity.summary} time on ${attack.pattern}`
}

/** `fault` says why a pattern cannot be taken for linear. One that recheck cannot judge has a fault too. */
export async function judge({ source, flags }) {
  const result = await check(withSmallBounds(source), flags, SETTINGS)
  return { fault: faultIn(result), isProven: result.checker === 'automaton' }
}

/** Each pattern with its verdict, in order. A few take many seconds, so several are judged at once. */
export async function judgeAll(patterns) {
  const judged = []
  const verdicts = new Map()
  function judgeOnce(pattern) {
    const key = `/${pattern.source}/${pattern.flags}`
    if (!verdicts.has(key)) verdicts.set(key, judge(pattern))
    return verdicts.get(key)
  }
  const queue = patterns.entries()
  async function work() {
    for (const [at, pattern] of queue) judged[at] = { ...pattern, ...(await judgeOnce(pattern)) }
  }
  await Promise.all(Array.from({ length: availableParallelism() }, work))
  return judged
}
