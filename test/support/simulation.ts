// Seeded, made-up evals, for measuring how often the statistics are right.

import { compareArms } from '../../lib/evals/statistics/compare.ts'
import { findClearLosses } from '../../lib/evals/statistics/losses.ts'
import { pocockBound, settle } from '../../lib/evals/statistics/sequential.ts'
import { mean } from '../../lib/runs/statistics.ts'

const MODULUS = 2147483647

/** Park and Miller's generator. `%` gives the same numbers, but is slow on those past 32 bits. */
export function seeded(seed) {
  let state = seed
  return () => {
    const product = state * 48271
    state = product - Math.floor(product / MODULUS) * MODULUS
    return state / MODULUS
  }
}

/** `Array.from` takes several times as long, and a simulation makes millions of lists. */
export function listOf(length, make) {
  const list = []
  while (list.length < length) list.push(make())
  return list
}

/**
 * Scenarios of five criteria. A criterion passes with the chance logistic(d + c + e + lift): `d` for the scenario and
 * `c` for the criterion are drawn once with a deviation of 1.5, and `e` for each run with one of 1.
 * Each scenario is a function from a lift to one run's passes.
 */
function drawScenarios(count, random, ease = 0) {
  const normal = () => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random())
  return listOf(count, () => {
    const difficulty = ease + 1.5 * normal()
    const criteria = listOf(5, () => difficulty + 1.5 * normal())
    return (lift) => {
      const luck = normal() + lift
      return criteria.map((criterion) => Number(random() < 1 / (1 + Math.exp(-criterion - luck))))
    }
  })
}

/** The lift that makes a gain of about 15 points. */
export const GAIN = 1.1

const ROUNDS = 12

function repeat({ scenarios, evals, ease }, evaluate) {
  const random = seeded(11)
  return listOf(evals, () => evaluate(drawScenarios(scenarios, random, ease)))
}

/** With a fixed number of runs for each arm and scenario. */
export function shareCalledHelpful({ runs, lift, ...design }) {
  const arm = (scenarios, more) => scenarios.map((run) => listOf(runs, () => mean(run(more))))
  return mean(
    repeat(design, (scenarios) => Number(compareArms(arm(scenarios, lift), arm(scenarios, 0)).effect === 'helps')),
  )
}

/** How often the skill is called helpful, and the mean number of runs. */
export function untilClear({ lift, ...design }) {
  const bound = pocockBound(ROUNDS)
  const ends = repeat(design, (scenarios) => {
    const [ours, theirs] = listOf(2, () => scenarios.map(() => []))
    for (let round = 1; ; round++) {
      for (const [at, run] of scenarios.entries()) {
        ours[at].push(mean(run(lift)))
        theirs[at].push(mean(run(0)))
      }
      const comparison = { against: 'baseline', ...compareArms(ours, theirs, bound) }
      if (round === ROUNDS || settle(comparison)) return { ...comparison, runs: 2 * round * scenarios.length }
    }
  })
  return { helps: mean(ends.map(({ effect }) => Number(effect === 'helps'))), runs: mean(ends.map(({ runs }) => runs)) }
}

/** How often a version that is the same as the previous one is clearly worse: overall, in a scenario or on a criterion. */
export function falseAlarms({ runs, ...design }) {
  const measures = [mean, ...[0, 1, 2, 3, 4].map((criterion) => (passes) => passes[criterion])]
  const alarms = repeat(design, (scenarios) => {
    const byScenario = scenarios.map((run) => {
      const [ours, theirs] = listOf(2, () => listOf(runs, () => run(0)))
      return measures.map((measure) => ({ ours: ours.map(measure), theirs: theirs.map(measure) }))
    })
    const scores = (arm) => byScenario.map(([score]) => score[arm])
    return compareArms(scores('ours'), scores('theirs')).effect === 'harms' || findClearLosses(byScenario).length > 0
  })
  return mean(alarms.map(Number))
}
