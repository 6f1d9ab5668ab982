import assert from 'node:assert/strict'
import { test } from 'node:test'
import { diagnose } from '../../lib/evals/results/scenario-result.ts'
import { compareArms, passRate } from '../../lib/runs/statistics.ts'

const MODULUS = 2147483647

/** Park and Miller's generator. `%` gives the same numbers, but is slow on those past 32 bits. */
function seeded(seed) {
  let state = seed
  return () => {
    const product = state * 48271
    state = product - Math.floor(product / MODULUS) * MODULUS
    return state / MODULUS
  }
}

/** `Array.from` takes several times as long, and the simulation makes millions of lists. */
function listOf(length, make) {
  const list = []
  while (list.length < length) list.push(make())
  return list
}

/** How often the skill is called helpful. `spread` is how much scenarios differ in difficulty. */
function rateOfHelps({ scenarios, runners, baselines, criteria, base, lift, spread = 0 }) {
  const random = seeded(7)
  const trials = 2000
  // A run's criteria often stand or fall together, which is why the run is the unit.
  const score = (chance) => {
    const shared = random()
    let passed = 0
    for (let criterion = 0; criterion < criteria; criterion++) {
      if ((random() < 0.5 ? shared : random()) < chance) passed++
    }
    return passed / criteria
  }
  let helps = 0
  for (let trial = 0; trial < trials; trial++) {
    const chances = listOf(scenarios, () => base + spread * (random() - 0.5))
    const arm = (runs, more) => chances.map((chance) => listOf(runs, () => score(chance + more)))
    if (compareArms(arm(runners, lift), arm(baselines, 0)).effect === 'helps') helps++
  }
  return helps / trials
}

test('a skill with no effect is called helpful at most 5% of the time, whatever the design', (t) => {
  const designs = [
    [1, 2, 1],
    [1, 3, 3],
    [1, 10, 10],
    [3, 2, 1],
    [5, 2, 1],
    [10, 2, 1],
    [5, 5, 5],
    [2, 20, 1],
    [30, 2, 1],
  ]
  const rates = designs.flatMap(([scenarios, runners, baselines]) =>
    [1, 5].flatMap((criteria) =>
      [0.1, 0.3, 0.5, 0.7, 0.9].flatMap((base) =>
        [0, 0.6].map((spread) => rateOfHelps({ scenarios, runners, baselines, criteria, base, spread, lift: 0 })),
      ),
    ),
  )
  t.diagnostic(`worst of ${rates.length} cases: ${Math.max(...rates)}`)
  assert.ok(Math.max(...rates) <= 0.05)
})

test('a large effect is found', (t) => {
  const rate = rateOfHelps({ scenarios: 5, runners: 3, baselines: 3, criteria: 5, base: 0.3, lift: 0.6 })
  t.diagnostic(`found in ${rate}`)
  assert.ok(rate >= 0.9)
})

test('too few runs are called too few, and the number that is named would do', () => {
  const { effect, runs_needed: runs } = compareArms([[1, 0.8]], [[0.4]])
  assert.equal(effect, 'unclear')
  assert.ok(rateOfHelps({ scenarios: 1, runners: runs, baselines: runs, criteria: 5, base: 0.4, lift: 0.5 }) > 0.6)
  assert.equal(compareArms([Array(200).fill(1)], [Array(200).fill(1)]).effect, 'none')
})

test('a scenario that one arm lost to errors does not tilt the difference, and no run gives no rate', () => {
  assert.equal(
    compareArms(
      [
        [1, 1],
        [0, 0],
      ],
      [[1], []],
    ).difference,
    0,
  )
  assert.equal(passRate([[1, 1, 1], [0]]).rate, 0.5)
  assert.deepEqual([passRate([[], []]), compareArms([[1], []], [[], [1]])], [undefined, undefined])
})

test("the intervals match the textbook's for plain successes and failures", () => {
  const runs = (passes, total) => [Array.from({ length: total }, (_, at) => (at < passes ? 1 : 0))]
  const rounded = ({ low, high }) => [low.toFixed(3), high.toFixed(3)]
  assert.deepEqual(rounded(passRate(runs(8, 10))), ['0.490', '0.943'])
  // 9/12 - 4/12, and 1.96 times the root of (9 * 3 + 4 * 8) / 12^3.
  assert.deepEqual(rounded(compareArms(runs(8, 10), runs(3, 10))), ['0.055', '0.779'])
})

test('each criterion gets its diagnosis', () => {
  const cases = [
    [[true, false], [false]],
    [[true], [true]],
    [[false], [false]],
    [[false, false], [true]],
    [[true, false], [true]],
    [[true], []],
  ]
  assert.deepEqual(
    cases.map((arms) => diagnose(...arms)),
    ['adds-value', 'too-easy', 'unrealistic', 'may-harm', 'mixed', 'unknown'],
  )
})
