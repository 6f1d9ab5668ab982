import assert from 'node:assert/strict'
import { existsSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import {
  evalBox,
  helpfulRunner,
  honestGrader,
  INSTANT_AGENT,
  SIGNED,
  SIGNED_BY_REGEX,
  scenario,
  statuses,
  structured,
} from '../support/evals.ts'
import { bash, GRANT, until, writeFiles } from '../support/sandbox.ts'
import { storedBox } from '../support/stored.ts'

const three = Object.fromEntries(
  ['a', 'b', 'c'].map((id) => [`${id}.md`, scenario(SIGNED_BY_REGEX, { prompt: `Task ${id}.` })]),
)

async function instantBox(t, scenarios = three, more = '') {
  const box = await evalBox(t, { scenarios })
  box.configure(`{ plugins: [${more}${INSTANT_AGENT}] }`)
  return box
}

test('with no scenarios the agent is told how to design them, and with no consent nothing runs', async (t) => {
  const box = await evalBox(t, { scenarios: {} })
  await box.run(['create', 'fresh'])
  const { code, json } = await box.json(['eval', 'fresh', ...GRANT])
  assert.deepEqual([code, json.next.need, json.next.action], [3, 'scenarios', 'analyse'])

  // The prompt's own example is a scenario that can be read.
  writeFiles(json.next.write, { 'happy-path.md': /```markdown\n(.*?)```/s.exec(box.read(json.next.prompt))[1] })
  const planned = JSON.parse((await box.shell(json.next.then)).stdout)
  assert.deepEqual([planned.next.need, planned.plan.runs, planned.plan.graders], ['confirm', 3, 3])
  assert.match(planned.next.then, / --yes$/)
  assert.match(
    (await box.run(['eval', 'fresh'])).stdout,
    /happy-path +3 +the CLI's default.*3 agent runs and 3 graders: 2 skill, 1 baseline/s,
  )
  assert.equal(box.model.requests.length, 0)
  assert.ok(!existsSync(join(box.home, '.claude/skill-tests/fresh/runs')))
})

test('a 429 midway stops new work, and `then` resumes without paying for anything twice', async (t) => {
  let limited = 'runner'
  const served = { runner: 0, grader: 0 }
  const rationed = (role, play) => (request) => {
    if (limited === role && served[role] >= 1) return { status: 429 }
    served[role]++
    return play(request)
  }
  const box = await evalBox(t, { runner: rationed('runner', helpfulRunner), grader: rationed('grader', honestGrader) })
  const first = await box.evaluate(['--concurrency', '1'])
  assert.deepEqual([first.code, first.json.next.need, first.json.summary.verdict], [3, 'limit', null])
  assert.deepEqual([statuses(first.json), box.calls('runner').length], [['graded', 'pending', 'pending'], 2])
  box.assertTidy()

  limited = 'grader'
  const second = JSON.parse((await box.shell(first.json.next.then)).stdout)
  limited = undefined
  const third = await box.shell(second.next.then)

  assert.deepEqual(
    [third.code, JSON.parse(third.stdout).run_id, served],
    [0, first.json.run_id, { runner: 3, grader: 3 }],
  )
  box.assertTidy()
})

for (const signal of ['SIGINT', 'SIGKILL']) {
  test(`after ${signal}, --resume keeps what had finished, and no worktree is left`, async (t) => {
    let hang = true
    const runner = (request) =>
      hang && request.text.includes('Task b.') ? bash('touch ~/busy; sleep 100') : helpfulRunner(request)
    const box = await evalBox(t, { runner, scenarios: three })
    const args = ['eval', '../notes', '--only', '{a,b}', '--runners', '1', '--baselines', '0', ...GRANT]
    const { child, done } = box.start([...args, '--yes', '--json'])
    await until(() => existsSync(join(box.home, 'busy')), 'the second scenario')
    assert.equal((await box.json([...args, '--resume'])).json.error.code, 'busy')
    child.kill(signal)
    const stopped = await done
    if (signal === 'SIGINT') {
      assert.deepEqual([stopped.code, /--resume --run \S+$/.test(JSON.parse(stopped.stdout).next.then)], [130, true])
      const { summary } = JSON.parse(box.read(JSON.parse(stopped.stdout).reports.json))
      assert.deepEqual([summary.verdict, summary.reason], [null, 'The eval was interrupted: 1 run to go.'])
      box.assertTidy()
    }
    hang = false

    const { json } = await box.json([...args, '--resume'])
    // The run that was cut off never said what it cost.
    assert.deepEqual([statuses(json), json.summary.cost_known], [['graded', 'graded'], false])
    assert.equal(box.calls('runner').filter(({ text }) => text.includes('Task a.')).length, 1)
    box.assertTidy()
  })
}

test('--max-cost stops new runs, and `then` asks for enough to finish', async (t) => {
  const box = await instantBox(t)
  const { code, json } = await box.evaluate(['--max-cost', '2'])
  assert.deepEqual([code, json.next.need, json.summary.cost_usd], [3, 'limit', 3])
  assert.match(json.next.then, /--max-cost 9 --resume/)

  const { summary } = JSON.parse((await box.shell(json.next.then)).stdout)
  assert.deepEqual([summary.cost_usd, summary.verdict, summary.comparisons[0].effect], [9, 'Ready', 'helps'])
})

test('--regrade reuses the transcripts and files after the criteria change, but not after the task does', async (t) => {
  const box = await evalBox(t, {
    scenarios: { 'a.md': scenario('1. Tagged\n   - command: git log -1 | grep -q by-the-agent') },
    runner: ({ step }) =>
      [bash('echo new > new.txt; git rm -q README.md; git commit -qm by-the-agent'), 'Signed.'][step],
  })
  await box.evaluate(['--runners', '1', '--baselines', '0'])
  const criteria = `${SIGNED}\n2. Files\n   - command: test -f new.txt -a ! -f README.md\n3. Tagged\n   - command: git log -1 | grep -q by-the-agent`
  box.writeScenarios({ 'a.md': scenario(criteria) })
  const { json } = await box.evaluate(['--regrade'])

  assert.deepEqual(
    json.scenarios[0].runs[0].verdicts.map(({ passed }) => passed),
    [true, true, true],
  )
  assert.deepEqual([box.calls('runner').length, box.calls('grader').length], [1, 1])
  box.writeScenarios({ 'a.md': scenario(SIGNED, { prompt: 'Another task.' }) })
  assert.equal((await box.evaluate(['--regrade'])).json.error.code, 'eval.changed')
  box.assertTidy()
})

test('shards merge into the result of one eval; a missing shard gives no verdict, and a foreign one is refused', async (t) => {
  const box = await instantBox(t)
  const whole = (await box.evaluate()).json
  const shards = await Promise.all(
    [1, 2].map((index) => box.evaluate(['--shard', `${index}/2`, '--out', `../shard-${index}`])),
  )
  assert.deepEqual(
    shards.map(({ json }) => json.scenarios.map(({ id }) => id)),
    [['a', 'c'], ['b']],
  )
  renameSync(join(box.dir, 'shard-2'), join(box.dir, 'downloaded'))
  const merged = await box.json(['report', '--merge', '../shard-1', '../downloaded'])
  const figures = ({ summary }) => [summary.verdict, summary.comparisons, summary.cost_usd]

  assert.deepEqual([merged.code, ...figures(merged.json)], [0, ...figures(whole)])
  const partial = await box.json(['report', '--merge', '../shard-1'])
  assert.deepEqual([partial.code, partial.json.summary.verdict], [1, null])
  writeFiles(box.dir, { 'notes/references/style.md': 'Changed.' })
  await box.evaluate(['--shard', '2/2', '--out', '../later'])
  assert.match(
    (await box.json(['report', '--merge', '../shard-1', '../later'])).json.error.message,
    /differ in the skill/,
  )
})

test('plugins add a kind of check and a report', async (t) => {
  const plugin = `{ name: 'mine', apply(hooks) {
    hooks.evalGrade.tap('mine', (run) => run.pending().forEach(({ id, check }) => run.grade(id, { passed: run.text.length > check.over })))
    hooks.evalReport.tap('mine', ({ results, emit }) => emit('badge.txt', results.summary.verdict))
  } }, `
  const box = await instantBox(t, { 'a.md': scenario('1. Long\n   - check: { type: length, over: 6 }') }, plugin)
  const { json } = await box.evaluate()
  assert.deepEqual(
    [json.scenarios[0].criteria[0].diagnosis, box.read(json.reports['badge.txt'])],
    ['adds-value', 'Ready'],
  )
})

test('bad input exits 2 before any run', async (t) => {
  const box = await evalBox(t, { scenarios: three })
  writeFiles(box.dir, {
    'empty.md': scenario(''),
    'regex.md': scenario('1. X\n   - regex: (unclosed'),
    'type.md': scenario('1. X\n   - check: { type: regexp }'),
  })
  const cases = [
    [['--scenarios', '../empty.md'], /has no criteria/],
    [['--scenarios', '../regex.md'], /Invalid regular expression/],
    [['--scenarios', '../type.md'], /no plugin grades the type "regexp"/],
    [['--scenarios', '../absent'], /There is nothing at/],
    [['--only', 'z*'], /matches no scenario/],
    [['--shard', '4/4'], /would be empty/],
    [['--runners', '1.5'], /--runners cannot be/],
    [['--dir', box.home], /not in a git repository/],
    [['--resume'], /no earlier run/],
  ]
  for (const [args, cause] of cases) {
    const { code, json } = await box.evaluate(args)
    assert.equal(code, 2)
    assert.match(json.error.message, cause)
  }
  assert.equal(box.model.requests.length, 0)
})

test('a run whose closing question met a limit is kept if the user has nothing to add', async (t) => {
  let limited = true
  const persona = () => (limited ? { status: 429 } : structured({ done: true, reply: '' }))
  const box = await evalBox(t, { scenarios: three, persona, runner: () => 'Signed. Anything else?' })
  const { json } = await box.evaluate(['--only', 'a', '--runners', '1', '--baselines', '0'])
  limited = false

  assert.deepEqual([json.next.need, statuses(json)], ['limit', ['pending']])
  assert.deepEqual([(await box.shell(json.next.then)).code, box.calls('runner').length], [0, 1])
})

test('a resume uses the inputs as they were, and refuses flags that would change the measurement', async (t) => {
  const box = await instantBox(t, {})
  const evals = [1, 2].map((id) => ({
    id,
    prompt: 'Go.',
    files: ['in.txt'],
    expectations: [{ type: 'command', run: 'grep first in.txt' }],
  }))
  writeFiles(box.dir, { 'notes/evals/evals.json': JSON.stringify(evals), 'notes/evals/in.txt': 'first' })
  await box.evaluate(['--max-cost', '1'])
  writeFiles(box.dir, { 'notes/evals/in.txt': 'second' })

  for (const flags of [
    ['--runners', '5'],
    ['--only', 'eval-1'],
    ['--allowed-tools', 'WebFetch'],
  ])
    assert.equal((await box.evaluate(['--resume', ...flags])).code, 2)
  assert.equal((await box.evaluate(['--resume'])).json.summary.pass_rate, 1)
})

test("an eval that the release stored is regraded in a worktree rebuilt from its runs' files", async (t) => {
  const box = await storedBox(t, 'evals')
  const file = 'notes/evals/happy-path.md'
  const [task] = box.read(box.repo, file).split('## Acceptance Criteria')
  box.write({ [file]: `${task}## Acceptance Criteria\n\n1. Leaves a note\n   - command: grep Hello note.txt\n` })
  const { json } = await box.json(['eval', './notes', '--regrade', '--yes'])
  assert.deepEqual([json.scenarios[0].runs.map(({ score }) => score), box.model.requests.length], [[1, 0], 0])
})
