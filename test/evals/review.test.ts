import assert from 'node:assert/strict'
import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { Ajv } from 'ajv'
import { fingerprinter } from '../../lib/evals/review/fingerprint.ts'
import { evalBox, SIGNED, scenario } from '../support/evals.ts'
import { closedSchema, filesUnder, writeFiles } from '../support/sandbox.ts'
import { tableBox } from '../support/table-agent.ts'

/** One entry of a review file, as the page saves it. test/browser/report-review.test.ts has the page's own. */
function decide(box, { run_dir: dir, run_id }, run, criterion, passed, more = {}) {
  const plan = JSON.parse(box.read(dir, 'plan.json'))
  const fingerprint = fingerprinter({ dir, plan }, run.id)(criterion)
  const reviewed_at = '2026-01-01T10:00:00.000Z'
  return { eval: run_id, run: run.id, criterion, fingerprint, passed, note: '', reviewed_at, ...more }
}

const reviewText = (reviewer, ...verdicts) => JSON.stringify({ format_version: 1, reviewer, verdicts }, null, 2)

/** Runs `report` on a folder, with a review file for each of `contents`. */
function takeIn(box, dir, ...contents) {
  writeFiles(box.dir, Object.fromEntries(contents.map((content, at) => [`review-${at}.json`, content])))
  return box.json(['report', dir, ...contents.flatMap((_, at) => ['--review', `../review-${at}.json`])])
}

test("a reviewer's verdict changes the score, the verdict and the exit code, and never the grade", async (t) => {
  const secret = 'k9Xw2Lq7Zp4Rt8Vb6Nm3Hj5Fd1Gs0Ac'
  const box = await evalBox(t, { scenarios: { 'a.md': scenario(`${SIGNED}\n2. Ends\n   - regex: \\.$`) } })
  box.env.SERVICE_API_KEY = secret
  const first = await box.evaluate()
  const [one, two] = first.json.scenarios[0].runs
  const grades = filesUnder(join(first.json.run_dir, 'jobs'))
  const review = reviewText(
    'Ann',
    decide(box, first.json, one, '1', false, { note: `Not ours: ${secret}` }),
    decide(box, first.json, one, '2', true),
    decide(box, first.json, two, '1', true),
  )
  const { code, json } = await takeIn(box, first.json.run_dir, review)

  assert.deepEqual([first.code, code, json.summary.verdict, json.summary.pass_rate], [0, 1, 'Needs Fixes', 0.75])
  assert.deepEqual(json.scenarios[0].runs[0].verdicts[0], {
    ...one.verdicts[0],
    passed: false,
    review: { graded_passed: true, reviewers: [{ name: 'Ann', note: 'Not ours: [masked-secret]' }] },
  })
  assert.deepEqual(json.summary.review, {
    reviewers: ['Ann'],
    grader: { reviewed: 2, agreed: 1 },
    checks: { reviewed: 1, agreed: 1 },
    graded_verdict: 'Ready',
  })
  for (const kind of ['markdown', 'junit', 'benchmark'])
    assert.match(box.read(json.reports[kind]), /Ann \(.*overruled the grader.*The grader agreed on 1 of 2/s, kind)
  assert.deepEqual(filesUnder(join(first.json.run_dir, 'jobs')), grades)
  const kept = box.read(first.json.run_dir, 'reviews.json')
  assert.ok(!kept.includes(secret))
  assert.ok(new Ajv().validate(closedSchema('eval-reviews.json'), JSON.parse(kept)))

  const again = await box.run(['report', first.json.run_dir])
  assert.match(again.stdout, /Without the review, the result would be: Ready\.\n\nNeeds Fixes/)
  await takeIn(box, first.json.run_dir, review)
  assert.equal(box.read(first.json.run_dir, 'reviews.json'), kept, 'a file that is taken in twice counts once')
})

test('a review that does not fit', async (t) => {
  const box = await tableBox(t, { skill: 'x xy', baseline: '-' }, { letters: 'xy' })
  const earlier = (await box.evaluate('--runners 2')).json
  const { json: made } = await box.evaluate('--runners 2')
  const [run, other] = made.scenarios[0].runs
  const pass = decide(box, made, run, '2', true)
  const fail = { ...pass, passed: false }
  const take = (...contents) => takeIn(box, made.run_dir, ...contents)

  await t.test('is refused with its cause, and nothing is stored', async () => {
    const ofEarlier = decide(box, earlier, earlier.scenarios[0].runs[0], '2', true)
    for (const [contents, code, words] of [
      [[reviewText('Ann', ofEarlier)], 'mismatch', /is a review of the eval \S+, and not of/],
      [[reviewText('Ann', { ...ofEarlier, eval: made.run_id })], 'mismatch', /does not fit/],
      [[reviewText('Ann', pass, { ...pass, criterion: '1' })], 'mismatch', /criterion 1 .* the file was edited/],
      [[reviewText('Ann', { ...pass, run: other.id })], 'mismatch', /does not fit/],
      [[reviewText('Ann', { ...pass, run: '../..' })], 'mismatch', /does not fit/],
      [[reviewText('Ann', pass), reviewText('Bo', fail)], 'conflict', /Ann says PASS and Bo says FAIL/],
      [[reviewText('Ann', pass, fail)], 'conflict', /Ann says PASS and Ann says FAIL/],
      [[reviewText('Ann', pass), reviewText('Bo', { ...pass, passed: 'no' })], 'invalid', /must be true or false/],
      [[reviewText(' ', pass)], 'invalid', /reviewer/],
      [[reviewText('Ann')], 'invalid', /no verdicts/],
      [[reviewText('Ann', pass).slice(0, -9)], 'invalid', /not valid JSON at line/],
      [[box.read(made.reports.json)], 'invalid', /"reviewer" is missing/],
    ]) {
      const { code: exit, json } = await take(...contents)
      assert.deepEqual([exit, json.error?.code], [2, `review.${code}`], String(words))
      assert.match(json.error.message, words)
    }
    assert.ok(!existsSync(join(made.run_dir, 'reviews.json')))
  })

  await t.test('is said, if only a part of it is about another eval', async () => {
    const saved = `\ufeff${reviewText('Ann', pass, { ...pass, eval: 'another' })}`.replaceAll('\n', '\r\n')
    const { code, stderr } = await take(Buffer.from(saved, 'utf16le'))
    assert.equal(code, 0)
    assert.match(stderr, /Left out of .*: 1 verdict on other evals \(another\)/)
  })

  await t.test("gives way to the same person's later one, but not to another person's", async () => {
    const later = { ...fail, reviewed_at: '2026-01-01T09:30:00-01:00' }
    assert.equal((await take(reviewText('Bo', later))).json.error.code, 'review.conflict')
    for (const verdict of [later, pass]) {
      const { code, stderr } = await take(reviewText('Ann', verdict))
      assert.equal(code, 1)
      assert.match(stderr, /Ann gave both verdicts .* The later, FAIL, counts/)
    }
  })

  await t.test('is left out, and said, once its run is tried again or regraded', async () => {
    const review = reviewText('Ann', decide(box, made, other, '1', false))
    await take(review)
    rmSync(join(made.run_dir, 'jobs', other.id), { recursive: true })
    box.answerWith({ skill: 'x xyz', baseline: '-' })
    const resumed = (await box.evaluate('--resume')).json
    assert.deepEqual([resumed.scenarios[0].runs[1].score, resumed.summary.review.checks.reviewed], [1, 1])
    assert.match(resumed.summary.caveats[0], /^Left out: 1 reviewed verdict from before/)
    assert.equal((await take(review)).json.error.code, 'review.mismatch')

    const { summary } = (await box.evaluate('--regrade')).json
    assert.equal(summary.review, undefined)
    assert.match(summary.caveats[0], /^Left out: 2 reviewed verdicts/)
  })
})

test('a review of merged shards is kept with the shard that holds each run', async (t) => {
  const box = await tableBox(t, { skill: '-', baseline: '-' }, { tasks: ['a', 'b'] })
  const shards = []
  for (const shard of ['1/2', '2/2'])
    shards.push((await box.evaluate(`--runners 1 --shard ${shard} --out ../shards`)).json)
  const verdicts = shards.map((shard) => decide(box, shard, shard.scenarios[0].runs[0], '1', true))
  const { code } = await takeIn(box, '../shards', reviewText('Ann', ...verdicts))
  const kept = shards.map(({ run_dir }) => JSON.parse(box.read(run_dir, 'reviews.json')).verdicts.length)
  assert.deepEqual([code, kept], [0, [1, 1]])
})
