import assert from 'node:assert/strict'
import { cpSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { evalBox, helpfulRunner, SIGNED, STAND_IN, scenario } from '../support/evals.ts'
import { bash, GRANT, sandbox, skillText } from '../support/sandbox.ts'
import { pluginCase, SKILL_ONLY } from '../support/sealed.ts'
import { storedBox } from '../support/stored.ts'

const use = (box, plugin, ...others) =>
  box.configure(
    `{ plugins: [${plugin}(), ...${JSON.stringify(others)}] }`,
    `import { ${plugin} } from 'skillwright/plugins'`,
  )

/** Another machine: the same repository at another path, with no CLI and no account. */
async function inCi(t, from) {
  const box = await sandbox(t)
  cpSync(from.repo, box.repo, { recursive: true, filter: (path) => !path.endsWith('.git') })
  box.commit({})
  Object.assign(box.env, { CI: 'true', ANTHROPIC_API_KEY: '' })
  return box
}

test('replay plays back a conversation and its files elsewhere, and refuses once the skill has changed', async (t) => {
  const script = [bash("printf '\\0\\377' > made.bin; rm README.md; pwd"), 'Done.', 'Because.']
  const box = await sandbox(t, { script, files: { 'README.md': 'A', 'notes/SKILL.md': skillText('notes') } })
  use(box, 'replay')
  assert.equal((await box.test('a', ['--skill', 'notes', 'Go.'])).json.replayed, false)
  await box.run(['ask', '--scope', 'a', 'Why?'])
  for (const name of readdirSync(join(box.repo, 'skill-recordings')))
    assert.ok(!box.read(box.repo, 'skill-recordings', name).includes(box.dir))

  const ci = await inCi(t, box)
  const { json, stderr } = await ci.test('b', ['--skill', 'notes', 'Go.'])
  assert.deepEqual([json.text, json.replayed, /replayed from a recording/.test(stderr)], ['Done.', true, true])
  assert.equal((await ci.json(['ask', '--scope', 'b', 'Why?'])).json.text, 'Because.')
  assert.deepEqual(
    (await ci.json(['history', '--scope', 'b'])).json.files_changed.map(({ change }) => change),
    ['deleted', 'added'],
  )
  ci.write({ 'notes/SKILL.md': skillText('notes', 'Changed.') })
  assert.match((await ci.test('b', ['--skill', 'notes', 'Go.'])).json.error.message, /there is no recording/)
  assert.equal(ci.model.requests.length, 0)
})

test('a replayed eval gives the same verdict with no model, and its report says so', async (t) => {
  const runner = (request) => (request.step === 0 ? bash('echo Hello > note.txt; pwd') : helpfulRunner(request))
  const box = await evalBox(t, { runner })
  cpSync(join(box.dir, 'notes'), join(box.repo, 'notes'), { recursive: true })
  box.write({ 'notes/evals/a.md': scenario(`${SIGNED}\n2. Leaves a note\n   - file_exists: note.txt`) })
  use(box, 'replay', STAND_IN)
  const args = ['eval', './notes', '--yes', '--scenarios', 'notes/evals', ...GRANT]
  const live = (await box.json(args)).json.summary

  const ci = await inCi(t, box)
  const { summary, reports } = (await ci.json(args)).json
  assert.deepEqual(
    [summary.verdict, summary.arms.map(({ pass_rate }) => pass_rate), ci.model.requests.length],
    ['Ready', live.arms.map(({ pass_rate }) => pass_rate), 0],
  )
  for (const file of Object.values(reports).filter((path) => /\.(md|html)$/.test(path)))
    assert.match(ci.read(file), /3 runs came from a recording/)
})

test('a case, which starts in an empty folder, replays with its files', async (t) => {
  const box = await evalBox(t, {
    runner: (request) => (request.step === 0 ? bash('echo Hello >> note.txt') : 'Signed.'),
  })
  box.write({
    'notes/SKILL.md': skillText('notes'),
    ...pluginCase('notes/evals/case', { scaffold: 'echo First > note.txt' }),
    'notes/evals/case/graders/note.md': '---\ntype: command\nrun: grep -z "First.Hello" note.txt\n---\n',
  })
  use(box, 'replay', STAND_IN)
  const args = ['eval', './notes', '--yes', '--scenarios', 'notes/evals', ...SKILL_ONLY, ...GRANT]
  await box.json(args)
  const ci = await inCi(t, box)
  assert.deepEqual([(await ci.json(args)).json.summary.pass_rate, ci.model.requests.length], [1, 0])
})

test("a release's recordings of an eval and a trigger test are still found", async (t) => {
  const box = await storedBox(t, 'recordings')
  const counts = ['--runners', '1', '--baselines', '1']
  const evaluated = await box.json(['eval', './notes', '--yes', '--scenarios', 'notes/evals', ...counts, ...GRANT])
  const triggered = await box.json(['trigger', './notes', '--yes', '--runs', '1', ...GRANT])

  assert.deepEqual(
    [
      evaluated.json.scenarios[0].runs.map(({ score }) => score),
      triggered.json.results.map(({ triggers }) => triggers),
    ],
    [
      [1, 0],
      [1, 0],
    ],
  )
  assert.deepEqual([box.model.requests.length, box.git('status', '--porcelain', 'skill-recordings')], [0, ''])
})

test("under cloneIsolation an agent cannot move the user's branches or pop their stash", async (t) => {
  const mischief =
    'git diff other && touch saw-other; git stash pop; git commit --allow-empty -m Mine; git branch -f other HEAD; git tag mine; git push origin HEAD:other; touch made.txt'
  const box = await sandbox(t, { script: [bash(mischief), 'Done.'] })
  use(box, 'cloneIsolation', STAND_IN)
  box.git('branch', 'other')
  box.write({ 'README.md': 'Stashed.' })
  box.git('stash')
  const refs = () => [box.git('for-each-ref'), box.git('stash', 'list'), box.worktreeCount()]
  const before = refs()

  assert.equal((await box.test('a')).code, 0)
  assert.equal(box.gitIn(box.scope('a', 'worktree'), 'log', '-1', '--format=%s', 'other'), 'Mine')
  assert.deepEqual((await box.json(['history', '--scope', 'a'])).json.files_changed, [
    { path: 'made.txt', change: 'added' },
    { path: 'saw-other', change: 'added' },
  ])
  assert.deepEqual([(await box.run(['clean', '--all'])).code, readdirSync(box.scopes), refs()], [0, [], before])
})
