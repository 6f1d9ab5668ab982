import assert from 'node:assert/strict'
import { chmodSync, copyFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { reportBox, skillWith } from '../support/reports.ts'

const ONCE = '--runners 1 --baselines 0'
const TASKS = { a: ['Says "Signed"'] }
const ANSWERS = { skill: { text: 'Signed.' }, previous: { text: 'Signed.' } }

/** A block of data in an eval's HTML report. */
const blockOf = (box, { reports, run_id }, kind) =>
  JSON.parse(box.read(reports.html).split(`id="${kind}-${run_id}">`)[1].split('</script>')[0])

test('the trend comes from the JSON reports alone, and says what it leaves out', async (t) => {
  const twin = Object.entries(skillWith('notes', TASKS)).map(([path, text]) => [`other/${path}`, text])
  const box = await reportBox(t, { ...skillWith('notes', TASKS), ...Object.fromEntries(twin) }, ANSWERS)
  const first = await box.evaluate(ONCE)
  await box.json(['report', first.run_dir, '--threshold', '0.5'])
  await box.evaluate(ONCE, 'other/skills/notes')
  box.write(skillWith('notes', TASKS, 'Other words.'))
  await box.evaluate(ONCE)
  box.write(skillWith('notes', { a: [{ text: 'Says "Signed"', weight: 2 }] }, 'Other words.'))
  await box.evaluate(ONCE)
  rmSync(dirname(first.run_dir), { recursive: true })
  const reportsDir = dirname(first.reports.json)
  writeFileSync(join(reportsDir, '2020-01-01T00-00-00-000Z-report.json'), '{"format_ver')

  const { points, notes } = blockOf(box, await box.evaluate(`${ONCE} --load attach`), 'eval').trend
  assert.deepEqual(
    points.map(({ changed, threshold }) => [changed.join(), threshold]),
    [
      ['', 0.5],
      ['skill', 0.9],
      ['scenarios', 0.9],
      ['conditions', 0.9],
    ],
  )
  assert.match(notes.join('\n'), /^Left out: \S+ is damaged.*\nLeft out: 1 eval of a skill at another path/)

  for (let at = 0; at < 100; at++) copyFileSync(first.reports.json, join(reportsDir, `2021-${at}Z-report.json`))
  assert.match(blockOf(box, await box.evaluate(ONCE), 'eval').trend.notes[0], /^Not read: 8 older reports/)
})

test("the skill's diff names every kind of change, and claims none that it cannot see", async (t) => {
  const inSkill = (files) =>
    Object.fromEntries(Object.entries(files).map(([path, text]) => [`skills/notes/${path}`, text]))
  const secret = 'k9Xw2Lq7Zp4Rt8Vb6Nm3Hj5Fd1Gs0Ac'
  const old = {
    'crlf.md': 'a\nb\n',
    'gone.md': 'a\n',
    'key.md': secret,
    'logo.png': '\0a',
    'master.key': 'a made-up key',
    'run.sh': 'ls',
  }
  const box = await reportBox(t, { ...skillWith('notes', TASKS), ...inSkill(old) }, ANSWERS)
  box.env.SERVICE_API_KEY = secret
  box.write(inSkill({ 'crlf.md': 'a\r\nb\r\n', 'logo.png': '\0b', 'new.md': 'b\n' }))
  rmSync(join(box.repo, 'skills/notes/gone.md'))
  chmodSync(join(box.repo, 'skills/notes/run.sh'), 0o755)
  const changes = blockOf(box, await box.evaluate(`${ONCE} --baseline-ref main`), 'diff')
  assert.deepEqual(
    changes.map(({ path, change, diff, note }) => `${path} ${change}: ${note || diff.split('\n').at(-1)}`),
    [
      'crlf.md modified: Only its line endings or its encoding differ.',
      'gone.md deleted: -a',
      'key.md unknown: It is the same outside its masked secrets.',
      'logo.png modified: This is not text, or was not kept.',
      'master.key unknown: It holds a secret, and is never shown.',
      'new.md added: +b',
      'run.sh modified: Only its executable bit differs.',
    ],
  )
})
