import { GAIN, simulate } from '../support/simulation.ts'

const EVALS = 3000

/** Scenarios, and the runs of each arm in each; none means --until-clear. */
const DESIGNS = [[5, 3], [10, 3], [10, 12], [1], [5], [10], [20]]
const REGRESSION_DESIGNS = [[1, 3], [3, 3], [10, 3], [5, 5], [10, 5], [3, 10], [3], [10]]

const nameOf = (scenarios, runs) => `${scenarios} scenarios, ${runs ? `${runs} runs` : 'until clear'}`
const share = (name, rate, limit) => ({ name, value: 100 * rate, unit: '%', limit })

export function errorRates() {
  const gains = DESIGNS.flatMap(([scenarios, runs]) => {
    const name = nameOf(scenarios, runs)
    const [gain, none] = [GAIN, 0].map((lift) => simulate({ scenarios, runs, lift, evals: EVALS }))
    const hasTargets = scenarios === 10 && !runs
    return [
      share(`${name}: a gain is missed`, 1 - gain.helps, hasTargets ? 5 : undefined),
      { name: `${name}: runs for a gain`, value: gain.runs, limit: hasTargets ? 85 : undefined },
      share(`${name}: no effect is called helpful`, none.helps, 5),
      { name: `${name}: runs for no effect`, value: none.runs, limit: hasTargets ? 150 : undefined },
    ]
  })
  const alarms = REGRESSION_DESIGNS.flatMap(([scenarios, runs]) =>
    [0, 4].map((ease) => {
      const { regressed } = simulate({ scenarios, runs, ease, against: 'previous', evals: EVALS })
      return share(`${nameOf(scenarios, runs)}, ease ${ease}: false regressions`, regressed, 5)
    }),
  )
  return [...gains, ...alarms]
}
