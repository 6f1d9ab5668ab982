import assert from 'node:assert/strict'
import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { fingerprinter } from '../../lib/evals/review/fingerprint.ts'
import { scenario } from '../support/evals.ts'
import { GRANT, skillText, until } from '../support/sandbox.ts'
import { BY_CHECK, namesRun, signer, skillFiles, statusesOf, suiteBox } from '../support/skill-repository.ts'

const TWO = { ...skillFiles('a'), ...skillFiles('b') }
const ONCE = ['--runners', '1', '--baselines', '0']

test('one plan covers every skill, and a skill with no scenarios is listed', async (t) => {
  const box = await suiteBox(t, { ...TWO, 'skills/bare/SKILL.md': skillText('bare') })
  const asked = await box.json(['suite', ...GRANT])
  const { runs, evals, not_run } = asked.json.plan
  assert.deepEqual([asked.code, asked.json.next.need, box.model.requests.length], [3, 'confirm', 0])
  assert.deepEqual([runs, evals.length, not_run.map(({ skill }) => skill)], [6, 2, ['skills/bare']])
  assert.ok(!existsSync(join(box.home, '.claude/skill-tests')))

  const done = await box.suite(['--out', 'out'])
  assert.deepEqual([done.code, done.runs.length], [0, 6])
  assert.deepEqual(statusesOf(done), { a: 'passed', b: 'passed', bare: 'no-scenarios' })
  assert.match(box.read(done.json.reports.summary), /No scenarios\*\*\n\n- `skills\/bare`/)
  assert.equal(done.json.suite.cost_usd.toFixed(2), '0.06')
  // The copies of the skills among the results are no skills of the repository.
  const again = await box.json(['suite', '--out', 'out', ...GRANT])
  assert.deepEqual([again.json.plan.evals.length, again.json.plan.not_run.length], [2, 1])
})

test('each kind of fault fails the gate, and stops no other skill', async (t) => {
  const box = await suiteBox(t, {
    ...skillFiles('good'),
    ...skillFiles('weak', { body: 'Do as you like.' }),
    ...skillFiles('bad-scenario'),
    'skills/bad-scenario/evals/evals.json': '{',
    ...skillFiles('bad-setup'),
    'skills/bad-setup/evals/a/case.yaml': 'execution:\n  prompt: Go.\ncontext:\n  scaffold_script: setup.sh\n',
    'skills/bad-setup/evals/a/setup.sh': 'exit 7',
    'skills/bad-setup/evals/a/graders/x.md': '---\ntype: regex\n---\nSigned',
    'skills/invalid/SKILL.md': 'No frontmatter.',
  })
  const done = await box.suite(ONCE)
  const failed = ['bad-scenario', 'bad-setup', 'invalid', 'weak'].map((name) => [name, 'failed'])
  assert.deepEqual([done.code, statusesOf(done)], [1, { ...Object.fromEntries(failed), good: 'passed' }])
  assert.match(done.skills['bad-scenario'].detail, /evals\.json/)
  assert.match(done.skills['bad-setup'].detail, /exited with code 7/)
  assert.match(done.skills.invalid.detail, /Validation found/)
  assert.match(box.read(done.json.reports.junit), /<testsuite name="skills\/weak" tests="2" failures="2"/)
  for (const name of ['bad-scenario', 'bad-setup', 'invalid', 'weak'])
    assert.equal((await box.suite([`skills/${name}`, ...ONCE])).code, 1, name)
})

test('--strict and --require are gates too, and a suite that runs nothing says so', async (t) => {
  const box = await suiteBox(t, { ...skillFiles('a'), 'skills/bare/SKILL.md': skillText('bare', '[Gone](gone.md)') })
  const bare = await box.json(['suite', 'skills/bare'])
  assert.deepEqual([bare.code, bare.json.suite.skills[0].findings.length > 0], [0, true])
  assert.match(bare.json.suite.reason, /only validated/)
  assert.equal((await box.json(['suite', 'skills/bare', '--strict'])).code, 1)
  const required = await box.suite(['skills/a', '--runners', '1', '--require', 'helps'])
  assert.deepEqual([required.code, required.skills.a.evals[0].summary.verdict], [1, 'Ready'])
})

test('--model makes a matrix, and one bad cell fails its skill', async (t) => {
  const box = await suiteBox(t, TWO, { runner: (request) => (request.model === 'small' ? 'Plain.' : signer(request)) })
  const done = await box.suite([...ONCE, '--model', 'large', '--model', 'claude:small', '--concurrency', '4'])
  assert.deepEqual(done.runs.map(({ model }) => model).sort(), ['large', 'large', 'small', 'small'])
  assert.deepEqual(
    done.skills.b.evals.map(({ model, status }) => `${model} ${status}`),
    ['large passed', 'small failed'],
  )
  assert.deepEqual([done.code, done.skills.b.detail.split(':')[0]], [1, 'On claude, small'])
})

test('flags that cannot work are refused once, before anything is stored', async (t) => {
  const box = await suiteBox(t, TWO)
  for (const [args, message] of [
    [['--changed', 'nowhere'], /no such commit/],
    [['--only', 'nothing'], /matches no scenario of any skill/],
    [['--scenarios', 'skills/a/evals'], /is for one skill/],
    [['--model', 'codex:gpt-5'], /agent that this suite does not use/],
    [['--agent', 'codex', '--model', 'sonnet'], /Codex has no model "sonnet"/],
    [['--agent', 'nobody'], /no agent "nobody"/],
    [['--until-clear', '--runners', '3'], /chooses the number of runs/],
    [['--require', 'helps', '--baselines', '0'], /needs runs without the skill/],
    [['--resume'], /no earlier suite/],
  ]) {
    const { code, json } = await box.suite(args)
    assert.equal(code, 2, args.join(' '))
    assert.match(json.error.message, message)
  }
  assert.deepEqual([box.model.requests.length, existsSync(join(box.home, '.claude/skill-tests'))], [0, false])
})

test('one budget holds for all the skills, and one resume finishes them with no run made twice', async (t) => {
  const box = await suiteBox(t, { ...TWO, ...skillFiles('c') })
  const stopped = await box.suite(['--max-cost', '0.025', '--concurrency', '1'])
  assert.deepEqual([stopped.code, stopped.json.next.need, stopped.runs.length], [3, 'limit', 3])
  assert.deepEqual(statusesOf(stopped), { a: 'passed', b: 'unfinished', c: 'unfinished' })
  assert.match(stopped.json.next.reason, /6 runs to go/)
  assert.equal((await box.suite(['--resume', '--runners', '5'])).code, 2)
  assert.equal((await box.suite(['--resume', '--model', 'other'])).code, 2)

  const resumed = await box.shell(stopped.json.next.then)
  const { suite, run_id } = JSON.parse(resumed.stdout)
  assert.deepEqual([resumed.code, run_id, box.model.requests.length], [0, stopped.json.run_id, 9])
  assert.equal(suite.cost_usd.toFixed(2), '0.09')
})

test('a usage limit stops every skill, and an interrupt says how to go on', async (t) => {
  const box = await suiteBox(t, TWO, { runner: () => ({ status: 429, message: 'Spent.' }) })
  const limited = await box.suite(ONCE)
  assert.deepEqual([limited.code, limited.json.next.need, namesRun(limited)], [3, 'limit', ['a']])

  box.roles.runner = () => new Promise(() => {})
  const { child, done } = box.start(['suite', '--json', '--resume'])
  await until(() => box.model.requests.length > 1, 'the resumed run')
  child.kill('SIGINT')
  const { code, stdout } = await done
  const { next, suite } = JSON.parse(stdout)
  assert.deepEqual([code, suite.passed], [130, false])
  box.roles.runner = signer
  assert.equal((await box.shell(next.then)).code, 0)
})

test('--only, --regrade, --check-suite and --detach work across skills', async (t) => {
  const extra = scenario(BY_CHECK, { prompt: 'Write the b note.' })
  const box = await suiteBox(t, { ...TWO, 'skills/b/evals/extra.md': extra })
  const only = await box.suite([...ONCE, '--only', 'extra'])
  assert.deepEqual([statusesOf(only), only.runs.length], [{ a: 'left-out', b: 'passed' }, 1])

  box.write({ 'skills/b/evals/extra.md': extra.replace('regex: Signed', 'regex: Sealed') })
  assert.equal((await box.json(['suite', '--regrade'])).json.next.need, 'confirm')
  const regraded = await box.suite(['--regrade'])
  assert.deepEqual([regraded.code, regraded.skills.b.status, regraded.runs.length], [1, 'failed', 0])

  box.write({ 'skills/b/evals/extra.md': extra.replace('regex: Signed', 'file_exists: README.md') })
  box.commit({ 'README.md': 'Here.' })
  const checked = await box.suite(['--check-suite'])
  assert.deepEqual([checked.json.suite_checks.map(({ skill }) => skill), checked.runs], [['skills/a', 'skills/b'], []])

  const detached = await box.suite(['skills/a', ...ONCE, '--detach'], { ownProcess: true })
  const waited = await box.shell(detached.json.next.then)
  assert.deepEqual([detached.code, waited.code, JSON.parse(waited.stdout).suite.runs], [3, 0, 1])
})

test('report joins the shards of a suite, and does not pass with one missing or from another commit', async (t) => {
  const box = await suiteBox(t, { ...TWO, ...skillFiles('c') })
  const shard = (index, out) => box.suite([...ONCE, '--shard', `${index}/2`, '--out', `../shards/${out}`])
  const report = (...args) => box.json(['report', '--out', '../merged', ...args])
  const first = await shard(1, 'one')
  assert.deepEqual([first.code, namesRun(first)], [0, ['a', 'c']])
  assert.match(first.json.suite.reason, /only shard 1 of 2/)
  const alone = await report('../shards')
  assert.deepEqual([alone.code, alone.json.suite.skills[1].status], [1, 'unfinished'])

  await shard(2, 'two')
  const whole = await report('../shards')
  assert.deepEqual([whole.code, whole.json.suite.reason], [0, '3 skills: 3 passed.'])
  assert.equal((await report('../shards/one', '../shards/absent')).code, 2)
  assert.equal((await report('../shards', '--require', 'helps')).code, 1)
  rmSync(first.skills.a.evals[0].run_dir, { recursive: true })
  assert.match((await report('../shards')).json.suite.skills[0].detail, /is gone/)

  await box.suite([...ONCE, '--shard', '2/2', '--out', '../shards/two', '--threshold', '0.5'])
  assert.match((await report('../shards')).json.error.message, /differ in the flags/)
  box.write(skillFiles('b', { body: 'Not committed.' }))
  await shard(2, 'two')
  assert.match((await report('../shards')).json.error.message, /differ in the skills/)
  const [failed, passed] = [await box.suite(['skills/b', ...ONCE]), await box.suite(['skills/a', ...ONCE])]
  assert.match((await report(failed.json.run_dir, passed.json.run_dir)).json.error.message, /is a whole suite/)

  box.commit({})
  await shard(2, 'two')
  assert.match((await report('../shards')).json.error.message, /differ in the commit/)
})

test("report takes a review of several of a suite's evals, which can fail the gate", async (t) => {
  const box = await suiteBox(t, TWO)
  const { json, skills } = await box.suite(ONCE)
  const verdicts = Object.entries({ a: true, b: false }).map(([name, passed]) => {
    const dir = skills[name].evals[0].run_dir
    const plan = JSON.parse(box.read(dir, 'plan.json'))
    const run = plan.jobs[0].id
    const fingerprint = fingerprinter({ dir, plan }, run)('1')
    return {
      eval: plan.run_id,
      run,
      criterion: '1',
      fingerprint,
      passed,
      note: '',
      reviewed_at: '2026-01-01T10:00:00Z',
    }
  })
  box.write({ 'review.json': JSON.stringify({ format_version: 1, reviewer: 'A reviewer', verdicts }) })
  const reviewed = await box.json(['report', json.run_dir, '--review', 'review.json'])
  assert.deepEqual([reviewed.code, reviewed.json.suite.skills.map(({ status }) => status)], [1, ['passed', 'failed']])
  assert.match(box.read(reviewed.json.reports.summary), /skills\/b: Its result includes the verdicts of A reviewer/)
})

test('a resume does not pass a skill that is new or has changed since the plan', async (t) => {
  const box = await suiteBox(t, { ...TWO, 'skills/bare/SKILL.md': skillText('bare') })
  await box.suite([...ONCE, '--max-cost', '0.001'])
  box.write({
    ...skillFiles('a', { body: 'Broken.' }),
    ...skillFiles('new'),
    'skills/bare/evals/a.md': scenario(BY_CHECK),
  })
  const stale = await box.suite(['--resume'])
  const statuses = { a: 'unfinished', b: 'passed', bare: 'unfinished', new: 'unfinished' }
  assert.deepEqual([stale.code, statusesOf(stale)], [1, statuses])
  assert.equal((await box.json(['report', stale.json.run_dir])).code, 1)
  box.git('stash', '--include-untracked')
  const again = await box.suite(['--resume'])
  assert.deepEqual([again.code, again.runs], [0, []])
})
