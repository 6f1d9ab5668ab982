// Seeded, made-up evals, for measuring how often the statistics are right.

import { decideRounds } from '../../lib/evals/results/rounds.ts'
import { describeRegressions, examine } from '../../lib/evals/results/verdict.ts'
import { ONE_LOOK } from '../../lib/evals/statistics/compare.ts'
import { pocockBound } from '../../lib/evals/statistics/sequential.ts'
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
function drawScenarios(count, random, ease) {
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

const emptyResult = () => ({ id: '', criteria: [0, 1, 2, 3, 4].map((id) => ({ id, text: '' })), runs: [] })

function addRound(scenarios, results, { against, lift }) {
  for (const [at, run] of scenarios.entries()) {
    for (const arm of ['skill', against]) {
      const passes = run(arm === 'skill' ? lift : 0)
      const verdicts = passes.map((passed, criterion) => ({ criterion, passed: passed === 1 }))
      results[at].runs.push({ arm, status: 'graded', score: mean(passes), verdicts })
    }
  }
}

/**
 * Evals with `runs` for each arm and scenario or, without that, as with --until-clear. Gives the share that is called
 * helpful, the share with a clear regression of any kind, and the mean number of runs. `ease` raises all pass rates.
 */
export function simulate({ scenarios: count, runs, lift = 0, against = 'baseline', ease = 0, evals }) {
  const random = seeded(11)
  const ends = listOf(evals, () => {
    const scenarios = drawScenarios(count, random, ease)
    const results = scenarios.map(emptyResult)
    let rounds = 0
    do addRound(scenarios, results, { against, lift })
    while (runs ? ++rounds < runs : !decideRounds(results, ++rounds, ROUNDS).stopped)
    const findings = examine(results, { bound: runs ? ONE_LOOK : pocockBound(ROUNDS) })
    return [findings.comparisons[0].effect === 'helps', describeRegressions(findings).length > 0, 2 * rounds * count]
  })
  const [helps, regressed, made] = [0, 1, 2].map((at) => mean(ends.map((end) => Number(end[at]))))
  return { helps, regressed, runs: made }
}
