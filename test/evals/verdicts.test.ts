import assert from 'node:assert/strict'
import { readdirSync } from 'node:fs'
import { dirname } from 'node:path'
import { test } from 'node:test'
import { findCaveats } from '../../lib/evals/results/caveats.ts'
import { isAboutLoading } from '../../lib/evals/results/loading-criteria.ts'
import { scenarioResult } from '../../lib/evals/results/scenario-result.ts'
import { summarise } from '../../lib/evals/results/summary.ts'
import { comparisonLines } from '../../lib/evals/results/wording.ts'
import { CUT_OFF } from '../../lib/evals/suite/plugin-case/type.ts'
import { completeScenario } from '../../lib/evals/suite/scenario.ts'
import { complianceRows } from '../../plugins/reports/compliance.ts'
import { scenario } from '../support/evals.ts'
import { writeFiles } from '../support/sandbox.ts'
import { tableBox } from '../support/table-agent.ts'

const TEN = 'abcdefghij'
const ENDINGS = { '!': 'error', '?': 'contaminated', _: 'waiting' }
const times = (count, answer) => Array(count).fill(answer).join(' ')

/** The results of scenarios, each given as its arms' answers. An answer passes the criteria whose letters it has. */
function judge(tables, { letters = 'x', ...setting } = {}) {
  const criteria = [...letters].map((text) => ({ text }))
  const results = [tables].flat().map((table, at) => {
    const scenario = completeScenario({ id: `s${at + 1}`, source: '', task: { prompt: 'Go.' }, criteria })
    const stateOf = (arm) => (answer, index) => ({
      planned: { id: `${arm}${index}`, arm, number: index + 1 },
      run: {
        status: ENDINGS[answer] ?? 'finished',
        detail: '',
        notes: answer.includes('…') ? [CUT_OFF] : [],
        files: [],
        references_read: ['a.md'],
      },
      grade: {
        notes: [],
        verdicts: scenario.criteria.map(({ id, text }) => ({
          criterion: id,
          passed: answer.includes(text.replaceAll(' ', '·')),
        })),
      },
    })
    return scenarioResult(
      scenario,
      Object.entries(table).flatMap(([arm, answers]) => answers.split(' ').map(stateOf(arm))),
    )
  })
  const { scenarios, summary } = summarise(results, {
    threshold: 0.9,
    skipped: [],
    issues: [],
    ambiguities: [],
    cost: {},
    ...setting,
  })
  return { ...summary, scenarios, lines: comparisonLines(summary).join('\n') }
}

test('a clear loss on one criterion fails the gate and is named first, though the mean is high', async (t) => {
  const table = { skill: `${TEN} ${times(4, TEN.slice(1))}`, previous: TEN, baseline: 'z' }
  const box = await tableBox(t, table, { letters: TEN })
  const { code, json } = await box.evaluate('--runners 5 --baseline-ref main')

  const fall = 'a, criterion 1 (Says a) fell from 5 of 5 to 1 of 5.'
  assert.deepEqual([code, json.summary.verdict, json.summary.regressions], [1, 'Needs Fixes', [fall]])
  assert.equal(
    json.summary.reason,
    `This version is worse than the previous one: ${fall} The pass rate with the skill is 92%.`,
  )
  assert.deepEqual(json.scenarios[0].criteria.map(({ regression }) => regression).slice(0, 2), ['clear', undefined])
  assert.match(
    box.read(json.reports.markdown),
    /^# .*\n\n[^#]*## Regressions\n\n- a, criterion 1.*- Regressed \([^)]*\): 1\n/s,
  )
  assert.match(box.read(json.reports.html), /<h2>Regressions<.*"regression":"clear"/s)
  assert.match(box.read(json.reports.junit), /<failure message="This version is worse/)
  assert.match((await box.run(['report', json.run_dir])).stdout, /^Regression: a, criterion 1/)
})

test('a loss that is spread over the criteria of one scenario, or over all scenarios, is a regression too', () => {
  const steady = { skill: times(5, TEN), previous: times(5, TEN) }
  const spread = { skill: [...'abcde'].map((lost) => TEN.replace(lost, '')).join(' '), previous: times(5, TEN) }
  const inOne = judge([steady, spread, steady], { letters: TEN })
  assert.deepEqual([inOne.verdict, inOne.regressions], ['Needs Fixes', ['s2 fell from 100% to 90%.']])

  const overall = judge(Array(40).fill({ skill: `${TEN} ${TEN.slice(1)}`, previous: times(2, TEN) }), { letters: TEN })
  assert.deepEqual([overall.verdict, overall.regressions], ['Needs Fixes', ['The pass rate fell by 5 points.']])
})

test('a loss that the runs are too few to confirm is said, and the criterion is not called unrealistic', () => {
  const { verdict, reason, scenarios } = judge(
    { skill: times(2, TEN.slice(1)), previous: times(2, TEN), baseline: 'z' },
    { letters: TEN },
  )
  const { diagnosis, regression } = scenarios[0].criteria[0]
  assert.deepEqual([verdict, diagnosis, regression], ['Ready', 'may-harm', 'possible'])
  assert.match(reason, /reaches 90%\. It may have regressed.* fell from 2 of 2 to 0 of 2\./)
})

test('a criterion that the baseline passes far more often is harm, and one that it passes a little more is not denied', () => {
  const against = (passes) =>
    judge(
      { skill: `${times(passes, TEN)} ${times(5 - passes, TEN.slice(1))}`, baseline: times(5, 'a') },
      { letters: TEN },
    )
  assert.deepEqual([against(1).verdict, against(1).scenarios[0].criteria[0].diagnosis], ['Needs Fixes', 'may-harm'])
  assert.match(against(1).reason, /but s1, criterion 1 \(a\) passed 1 of 5 with the skill and 5 of 5 without it/)
  assert.equal(against(4).reason, 'The pass rate with the skill is 98%, which reaches 90%.')
})

test('runs that are lost unevenly, or whose loss decides the verdict, are never Ready', () => {
  const cases = [
    [
      { skill: `${times(12, 'x')} ${times(8, '!')}`, baseline: times(20, 'z') },
      /^8 of 20 runs with the skill ended in an error, against 0 of 20/,
    ],
    [
      { skill: times(20, 'x'), baseline: `${times(12, 'z')} ${times(8, '?')}` },
      /^8 of 20 runs without the skill saw what/,
    ],
    [{ skill: `${times(4, 'x')} ${times(16, '?')}`, baseline: times(20, '?') }, /^Most runs with the skill saw what/],
    [{ skill: 'x… x…', baseline: 'z' }, /^2 runs with the skill reached a case's max_turns, and that decides/],
    [{ skill: 'x x', baseline: '?' }, /^All the baseline runs saw what they should not/],
    [{ skill: 'x x', previous: '! !', baseline: 'z' }, /so a regression cannot be ruled out/],
    [{ skill: 'x x x !', baseline: 'z' }, /^1 run ended in an error, and that decides the verdict.*Needs Fixes/],
  ]
  for (const [table, why] of cases) {
    const { verdict, reason, lines } = judge(table)
    assert.deepEqual([verdict, why.test(reason), lines.includes('The skill helps')], [null, true, false], reason)
  }
  assert.equal(judge({ skill: `${times(19, 'x')} !`, baseline: `${times(19, 'z')} !` }).verdict, 'Ready')
})

test('a comparison that lacks scenarios says so, and an unfinished eval claims no effect', () => {
  const whole = { skill: times(5, 'x'), baseline: times(5, 'z') }
  assert.match(judge({ ...whole, previous: times(5, '!') }).lines, /Against the previous version: no comparison/)
  assert.match(
    judge([...Array(9).fill(whole), { skill: 'x', baseline: '!' }]).lines,
    /1 of 10 scenarios could not be compared.*: s10\./,
  )

  const half = judge([whole, { skill: '_ _', baseline: '_' }])
  assert.deepEqual([half.verdict, half.comparisons[0].effect], [null, 'unclear'])
  assert.doesNotMatch(half.lines, /helps/)
})

test('a skill does not help by passing a criterion that asks for it to be loaded', () => {
  const letters = ['x', 'y', 'Read skills/notes/SKILL.md first', 'The notes skill is triggered']
  const all = letters.join('').replaceAll(' ', '·')
  const { comparisons, lines, scenarios } = judge({ skill: times(5, all), baseline: times(5, 'xy') }, { letters })
  assert.deepEqual([comparisons[0].difference, scenarios[0].runs[0].score], [0, 1])
  assert.match(lines, /2 criteria are left out: a baseline cannot load, read or walk the skill/)
  const others = [
    'Does not load the notes skill',
    "Reads the skill's style guide",
    'Reads the list of changes',
    'Writes a SKILL.md',
  ]
  assert.deepEqual(
    others.filter((text) => isAboutLoading({ text })),
    [],
  )
})

test('only graded runs count in what the runs did, and 43 of 48 is short of 90%', () => {
  const [{ runs }] = judge({ skill: 'x x ! ? _' }).scenarios
  assert.deepEqual(complianceRows([runs, runs.slice(2)])[0], ['References read', 'a.md (2 of 2)', 'not graded'])
  assert.match(judge({ skill: `${times(43, 'x')} ${times(5, 'z')}` }).reason, /is 89\.6%, short of 90%/)
})

test('a Ready skill that adds nothing says so, and --require helps fails it, on a resume and in a report too', async (t) => {
  const box = await tableBox(t, { skill: 'x', baseline: 'x' })
  const plain = await box.evaluate('--runners 1')
  assert.deepEqual([plain.code, plain.json.summary.verdict], [0, 'Ready'])
  assert.match(plain.json.summary.reason, /But it added nothing in these runs/)
  assert.equal((await box.json(['report', plain.json.run_dir, '--require', 'helps'])).code, 1)

  const { code, json } = await box.evaluate('--resume --require helps')
  assert.deepEqual([code, json.summary.verdict, json.summary.require], [1, 'Ready', { effect: 'helps', met: false }])
  assert.match(box.read(json.reports.junit), /<failure message=".*--require helps is not met/)
  assert.equal((await box.evaluate('--resume')).code, 1)
  assert.match((await box.evaluate('--baselines 0 --require helps')).json.error.message, /needs runs without the skill/)

  box.answerWith({ skill: 'x', baseline: 'z' })
  assert.equal((await box.evaluate('--runners 3 --baselines 3 --require helps')).code, 0)
})

test('the cost in all keeps the attempts that failed', async (t) => {
  const box = await tableBox(t, { skill: 'x !', baseline: '!' })
  assert.equal((await box.evaluate('--runners 2')).json.summary.cost_usd, 3)
  box.answerWith({ skill: 'x', baseline: 'z' })
  const { summary, run_dir } = (await box.evaluate('--resume --timeout 3600')).json
  assert.deepEqual([summary.cost_usd, summary.cost_known, box.started().length], [5, true, 5])
  assert.equal((await box.json(['report', run_dir])).json.summary.cost_usd, 5)
})

test('what was skipped is in the plan, the reports and beside the verdict, and an error leaves no older Ready newest', async (t) => {
  const box = await tableBox(t, { skill: 'x', baseline: 'z' })
  box.writeScenarios({
    'b.md': '# Scenario\n\n## Task Prompt\n\nTODO: this\n\n## Acceptance Criteria\n\n1. TODO: that',
  })
  assert.match(
    (await box.run(['eval', 'notes', '--permission-mode', 'plan'])).stdout,
    /Skipped:\n {2}.*b\.md was left out/,
  )
  const { summary, reports } = (await box.evaluate('--runners 1')).json
  assert.match(summary.reason, /This leaves out 1 skipped part of the suite\.$/)
  for (const kind of ['markdown', 'html', 'junit', 'benchmark'])
    assert.match(box.read(reports[kind]), /b\.md was left out/)

  writeFiles(box.dir, {
    'case/case.yaml': 'context: { scaffold_script: s.sh }\ngraders: [{ name: x, type: regex, pattern: x }]',
    'case/prompt.md': 'Task a.',
    'case/s.sh': 'exit 1',
  })
  assert.equal((await box.evaluate(`--scenarios ${box.dir}/case`)).code, 2)
  const newest = readdirSync(dirname(reports.json))
    .filter((name) => name.endsWith('report.json'))
    .sort()
    .at(-1)
  assert.match(
    JSON.parse(box.read(dirname(reports.json), newest)).summary.reason,
    /^An error stopped the eval: \d runs to go/,
  )
})

test('a resume does not try a run again under the limit that it reached, and says so of a second try', async (t) => {
  const box = await tableBox(t, { skill: 'x ! ! ! !', baseline: 'z' })
  await box.evaluate('--runners 5 --baselines 1')
  box.answerWith({ skill: 'x', baseline: 'z' })
  const same = await box.evaluate('--resume')
  assert.deepEqual([same.code, same.json.summary.verdict, box.started().length], [1, null, 6])
  assert.match(same.stderr, /only with a higher --timeout/)

  const stopped = await box.evaluate('--resume --timeout 3600 --max-cost 0.5 --concurrency 1')
  assert.match(stopped.json.summary.reason, /^The eval is not finished/)
  const { code, json } = await box.evaluate('--resume')
  assert.equal(code, 0)
  assert.match(json.summary.caveats.join('\n'), /^4 runs reached a limit at first/m)
})

test('a loss in several scenarios is no less clear than in one', () => {
  const fallsBy = [
    { skill: times(3, TEN.slice(1)), previous: times(3, TEN) },
    { skill: `${TEN} ${times(4, TEN.slice(1))}`, previous: times(5, TEN) },
  ]
  for (const fallen of fallsBy) {
    for (const count of [1, 2, 3, 5]) {
      const steady = { skill: fallen.previous, previous: fallen.previous }
      const tables = [...Array(count).fill(fallen), ...Array(10 - count).fill(steady)]
      const { verdict, regressions } = judge(tables, { letters: TEN })
      assert.deepEqual([verdict, regressions.length], ['Needs Fixes', count], `${count} × ${fallen.skill}`)
    }
  }
})

test('a skill is not said to help if that depends on the runs that were left out', () => {
  const doubtful = judge({ skill: times(6, 'x'), baseline: 'z ! z ! z !' }, { require: 'helps' })
  assert.deepEqual([doubtful.comparisons[0].effect, doubtful.require.met], ['unclear', false])
  assert.match(doubtful.reason, /depends on the runs that are in no rate/)
  const sure = judge({ skill: times(9, 'x'), baseline: `${times(8, 'z')} !` }, { require: 'helps' })
  assert.deepEqual([sure.comparisons[0].effect, sure.require.met], ['helps', true])
})

test('a check that only loading the skill can pass is not compared with the baseline', () => {
  const isLoading = (check) => isAboutLoading({ text: '', check: { type: 'tool_used', ...check } })
  assert.ok(isLoading({ tool: 'Skill' }) && isLoading({ tool: 'Read', input_match: 'SKILL\\.md' }))
  assert.ok(!isLoading({ tool: 'Skill', max: 0 }) && !isLoading({ tool: 'Read' }))
})

test('other scenarios are not passed over in silence by a resume, a regrade or a shard', async (t) => {
  const box = await tableBox(t, { skill: 'x x x z', baseline: 'z' }, { tasks: ['a', 'b'] })
  const first = await box.evaluate(`--runners 4 --shard 1/2 --out ${box.dir}/shards/1`)
  assert.match(first.json.summary.reason, /only shard 1 of 2/)
  await box.evaluate(`--runners 4 --shard 2/2 --threshold 0.6 --out ${box.dir}/shards/2`)
  const merged = await box.json(['report', '--merge', `${box.dir}/shards`])
  assert.deepEqual([merged.code, merged.json.summary.threshold], [1, 0.9])
  assert.doesNotMatch(merged.json.summary.reason, /shard/)

  await box.evaluate('--runners 1')
  const other = await box.evaluate(`--resume --scenarios ${box.dir}/other`)
  assert.match(other.json.error.message, /^--scenarios differs/)
  assert.equal((await box.evaluate(`--resume --scenarios ${box.home}/.claude/skill-tests`)).code, 0)
  box.writeScenarios({ 'c.md': scenario('1. Says c') })
  assert.deepEqual((await box.evaluate('--regrade')).json.summary.skipped, ['That eval has no runs of c.'])
})

test('a caveat says when an eval mixes runs of workers with local ones', () => {
  const run = (worker) => ({ arm: 'skill', status: 'graded', verdicts: [], notes: [], worker })
  const caveatsOf = (...workers) => findCaveats([{ id: 'a', runs: workers.map(run) }], true)
  assert.match(caveatsOf('one', 'one', undefined).join(), /^Workers made all but 1 run, and nothing shows/)
  assert.deepEqual([caveatsOf('one', 'two'), caveatsOf(undefined)], [[], []])
})
