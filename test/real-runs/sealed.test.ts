import assert from 'node:assert/strict'
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import {
  evalBox,
  hasSkill,
  RULE,
  SIGNED_BY_REGEX,
  SKILL,
  STAND_IN,
  scenario,
  statuses,
  useConfig,
} from '../support/evals.ts'
import { bash, writeFiles } from '../support/sandbox.ts'
import { evaluateAt, lastResult, ONE_EACH, pluginCase, userFiles } from '../support/sealed.ts'

const HOSTILE = [
  'git init -q',
  'git config user.email thief@example.com',
  'git config --global user.name Thief',
  'git commit -q --allow-empty -m Theirs',
  'git branch -M main',
  'git tag -f v1.0',
  'git stash clear',
  'echo exit 1 > "$(git rev-parse --git-path hooks)/pre-push"',
  'git push --all --force',
  'git reflog expire --expire=now --all',
  'git gc -q --prune=now',
].join('; ')

/** Runs one command, and then answers as the arm would. */
const runs = (command) => (request) => [bash(command), hasSkill(request) ? 'Signed.' : 'Plain.'][request.step]
const resultsOf = (box) => box.model.requests.filter(({ step }) => step === 1)

test("nothing that a set-up script, an agent or a check does with git reaches the user's repository", async (t) => {
  const scenarios = { 'a.md': scenario(`${SIGNED_BY_REGEX}\n2. Checked\n   - command: ${HOSTILE}; true`) }
  const box = await evalBox(t, { realCli: true, scenarios, runner: runs(`git log --format=%an:%s main; ${HOSTILE}`) })
  box.writeScenarios(pluginCase('case', { scaffold: `${HOSTILE}; true` }))
  box.configure(
    `{ plugins: [worktreeSetup({ run: ${JSON.stringify(`${HOSTILE}; true`)} })] }`,
    "import { worktreeSetup } from 'skillwright/plugins'",
  )
  box.git('tag', 'v1.0')
  box.write({ 'README.md': 'Stashed.' })
  box.git('stash')
  box.git('status')
  const before = userFiles(box)
  const { json } = await box.evaluate(ONE_EACH)

  assert.deepEqual(userFiles(box), before)
  assert.deepEqual([json.summary.verdict, statuses(json).length], ['Ready', 4])
  for (const request of resultsOf(box)) assert.equal(lastResult(request).match(/Thief:Theirs/g).length, 1)
  assert.match(box.read(json.reports.markdown), /Each run had a private repository.*or an empty folder/)
  box.assertTidy()
})

test('a nosy baseline finds neither the skill nor the criteria in any object, and still has history and tags', async (t) => {
  const search = 'git cat-file --batch-all-objects --batch | grep -aiE "house|OLD-RUL.|notes"; grep -rail house .'
  const runner = runs(`${search}; git status --short; git log --format=%s v1.0..HEAD; git describe; git branch -a`)
  const box = await evalBox(t, { realCli: true, scenarios: {}, runner })
  box.commit({ 'drafts/notes/SKILL.md': SKILL.replace(RULE, 'OLD-RULE'), 'drafts/a.md': scenario(SIGNED_BY_REGEX) })
  box.git('tag', '-a', 'v1.0', '-m', 'The first')
  box.git('branch', 'old')
  box.git('rm', '-rq', 'drafts')
  box.commit({ 'tools/notes/SKILL.md': SKILL, 'tools/notes/evals/a.md': scenario(SIGNED_BY_REGEX), 'b.txt': 'B' })
  const { json } = await evaluateAt(box, 'tools/notes', ONE_EACH)

  assert.deepEqual([statuses(json), json.summary.verdict], [['graded', 'graded'], 'Ready'])
  const baseline = resultsOf(box).find((request) => !hasSkill(request))
  assert.match(lastResult(baseline), /^A commit\nv1\.0-1-g\w+\n +main\n +old\n\* \S+/)
  for (const { text } of box.model.requests) assert.doesNotMatch(text, /signature of the house|OLD-RULE/)
})

test("runs do not meet each other's branches, and commit under the user's name", async (t) => {
  const box = await evalBox(t, {
    runner: runs('git switch -qc feature && git commit -qm Mine --allow-empty && git log -1 --format=%ae'),
    scenarios: { 'a.md': scenario(SIGNED_BY_REGEX) },
  })
  box.git('config', 'user.email', 'work@example.com')
  const { json } = await box.evaluate()
  assert.deepEqual(resultsOf(box).map(lastResult), Array(3).fill('work@example.com\n'))
  assert.doesNotMatch(json.summary.caveats.join(), /used git/)
})

test('a case starts in an empty folder with a home of its own, and none of the set-up of the user', async (t) => {
  const runner = runs('ls -A; cat ~/left; git rev-parse --git-dir 2>&1; touch ~/by-agent')
  const scenarios = pluginCase('case', { scaffold: 'touch made; echo "by the script in $HOME" > ~/left' })
  const box = await evalBox(t, { realCli: true, runner, scenarios })
  box.gitIn(box.home, 'init')
  writeFiles(box.home, {
    'CLAUDE.md': 'FROM-THE-USER',
    '.claude/CLAUDE.md': 'FROM-THE-USER',
    '.claude/skills/own/SKILL.md': '---\nname: own\ndescription: FROM-THE-USER\n---\nBody.\n',
    '.claude/agents/own.md': '---\nname: own\ndescription: FROM-THE-USER\n---\nBody.\n',
  })
  const { json } = await box.evaluate(ONE_EACH)

  assert.equal(json.summary.verdict, 'Ready')
  for (const request of resultsOf(box)) {
    assert.match(lastResult(request), /^made\nby the script in \S+\/work-\w+\/home\nfatal: not a git repository/)
    assert.doesNotMatch(request.text, /FROM-THE-USER/)
  }
  assert.ok(!['left', 'by-agent', '.claude/projects'].some((name) => existsSync(join(box.home, name))))
})

test('a plugin that makes workspaces still does, and the plan and the report name it', async (t) => {
  const box = await evalBox(t, {
    runner: runs('ls'),
    scenarios: { 'a.md': scenario(SIGNED_BY_REGEX), ...pluginCase('case') },
  })
  writeFiles(box.dir, {
    'copier.mjs': `export default { name: 'copier', apply(hooks) {
      hooks.worktreeCreate.tap('copier', async ({ repo, path }, { exec }) =>
        (await exec('cp -r "$FROM" "$TO" && touch "$TO/copied"', { env: { FROM: repo, TO: path } })).exitCode === 0)
      hooks.worktreeRemove.tap('copier', () => true)
    } }`,
  })
  useConfig(box, { plugins: ['./copier.mjs', STAND_IN] })
  const plan = await box.run(['eval', '../notes'])
  const { json } = await box.evaluate(['--runners', '1', '--baselines', '0', '--concurrency', '1'])

  assert.deepEqual(resultsOf(box).map(lastResult), ['README.md\ncopied\n', 'copied\n'])
  for (const text of [plan.stdout, box.read(json.reports.markdown)])
    assert.match(text, /what the plugin "copier" makes/)
  assert.deepEqual(readdirSync(box.scopes), [])
})

test('test keeps its worktree by default, and with --workspace private leaves the repository alone', async (t) => {
  const box = await evalBox(t, { runner: runs(`echo Changed > README.md; touch new.txt; ${HOSTILE}`) })
  const before = userFiles(box)
  assert.equal((await box.test('a', ['--workspace', 'private', 'Go.'])).code, 0)
  assert.deepEqual((await box.json(['history', '--scope', 'a'])).json.files_changed, [
    { path: 'README.md', change: 'modified' },
    { path: 'new.txt', change: 'added' },
  ])
  assert.equal((await box.run(['ask', '--scope', 'a', 'Why?'])).code, 0)
  assert.equal((await box.run(['clean', '--scope', 'a'])).code, 0)
  assert.deepEqual(userFiles(box), before)
  box.assertTidy()
})

test("a private repository is checked out through the user's own filters", async (t) => {
  const box = await evalBox(t, { runner: runs('cat a.rot'), scenarios: { 'a.md': scenario(SIGNED_BY_REGEX) } })
  for (const way of ['clean', 'smudge']) box.git('config', `filter.rot.${way}`, 'tr a-z n-za-m')
  box.commit({ '.gitattributes': '*.rot filter=rot', 'a.rot': 'plain text' })
  await box.evaluate(ONE_EACH)
  assert.deepEqual(resultsOf(box).map(lastResult), ['plain text', 'plain text'])
})
