import assert from 'node:assert/strict'
import { test } from 'node:test'
import { diagnose } from '../../lib/evals/results/scenario-result.ts'
import { compareArms } from '../../lib/evals/statistics/compare.ts'
import { findClearLosses } from '../../lib/evals/statistics/losses.ts'
import { pocockBound } from '../../lib/evals/statistics/sequential.ts'
import { compareSamples, passRate, percent, points } from '../../lib/runs/statistics.ts'
import { GAIN, listOf, seeded, simulate } from '../support/simulation.ts'

/** How often the skill is called helpful. `spread` is how much scenarios differ in difficulty. */
function rateOfHelps({ scenarios, runners, baselines, criteria, base, lift, spread = 0 }) {
  const random = seeded(7)
  const trials = 1000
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
  assert.deepEqual(rounded(compareSamples(...runs(8, 10), ...runs(3, 10))), ['0.055', '0.779'])
  // Mantel and Haenszel's variance for one table: 11 * 9 / (19 * 10 * 10).
  assert.deepEqual(rounded(compareArms(runs(8, 10), runs(3, 10))), ['0.053', '0.947'])
  // Pocock (1977), table 1.
  assert.deepEqual(
    [2, 3, 5, 10, 20].map((looks) => pocockBound(looks).toFixed(2)),
    ['2.18', '2.29', '2.41', '2.56', '2.67'],
  )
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

test('how much scenarios differ is no noise', (t) => {
  const found = simulate({ scenarios: 10, runs: 3, lift: GAIN, evals: 500 }).helps
  t.diagnostic(`found in ${found}`)
  assert.ok(found > 0.65)
})

test('--until-clear finds a gain of 15 points in 85 runs, and gives up on none in 150, with every look counted', (t) => {
  const gain = simulate({ scenarios: 10, lift: GAIN, evals: 1000 })
  t.diagnostic(`a gain: ${JSON.stringify(gain)}`)
  assert.ok(gain.helps >= 0.95 && gain.runs <= 85)
  for (const scenarios of [1, 5, 10]) {
    const none = simulate({ scenarios, evals: 500 })
    t.diagnostic(`no effect in ${scenarios}: ${JSON.stringify(none)}`)
    assert.ok(none.helps <= 0.05 && none.runs <= 150)
  }
})

test('an unchanged skill is said to have regressed at most 5% of the time, over all its scenarios and criteria', (t) => {
  for (const [scenarios, runs] of [
    [1, 3],
    [3, 3],
    [10, 3],
    [5, 5],
  ]) {
    for (const ease of [0, 4]) {
      const share = simulate({ scenarios, runs, ease, against: 'previous', evals: 500 }).regressed
      t.diagnostic(`${scenarios} scenarios, ${runs} runs, ease ${ease}: ${share}`)
      assert.ok(share <= 0.05)
    }
  }
})

test('one loss is found among gains, with few runs or many, but not in two runs of each version', () => {
  const passes = (some, all) => Array.from({ length: all }, (_, at) => Number(at < some))
  const isFound = (now, runs) => {
    const lost = { ours: passes(now, runs), theirs: passes(runs, runs) }
    const steady = { ours: passes(runs, runs), theirs: passes(runs, runs) }
    const other = runs >= 5 ? { ours: passes(runs, runs), theirs: passes(0, runs) } : steady
    const found = findClearLosses([[steady, lost], ...Array(9).fill([steady, other])])
    assert.ok(found.every((measure) => measure === lost))
    return found.length > 0
  }
  const cases = [
    [0, 2],
    [0, 3],
    [1, 5],
    [3, 5],
    [30, 40],
    [38, 40],
  ]
  assert.deepEqual(
    cases.map((one) => isFound(...one)),
    [false, true, true, false, true, false],
  )
})

test('a figure is never rounded onto a mark that it missed', () => {
  assert.deepEqual(
    [percent(43 / 48, 0.9), percent(43 / 48), percent(0.9, 0.9), percent(0.895, 0.895), percent(0.998), percent(0.001)],
    ['89.6%', '90%', '90%', '89.5%', '99.8%', '0.1%'],
  )
  assert.deepEqual([0.002, -0.002, 1e-17, 0.151].map(points), ['+0.2', '-0.2', '0', '+15'])
})
