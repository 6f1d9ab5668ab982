import assert from 'node:assert/strict'
import { existsSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { evalBox, helpfulRunner, SIGNED_BY_REGEX, scenario, useStandIn } from '../support/evals.ts'
import { bash, ECHO_AGENT, filesUnder, GRANT, isAlive, sandbox, until, writeFiles } from '../support/sandbox.ts'

const WRECK = bash('git reset --hard; git clean -fd; touch made.txt')

function startWork(box, dir) {
  writeFiles(dir, { 'README.md': 'Staged.' })
  box.gitIn(dir, 'add', 'README.md')
  writeFiles(dir, { 'README.md': 'Not committed.', 'draft.txt': 'Not tracked.' })
  return () => [filesUnder(dir), box.gitIn(dir, 'status', '--porcelain'), box.gitIn(dir, 'diff', '--cached')]
}

test("core.worktree points neither test, ask, clean nor the agent's git at the user's files", async (t) => {
  const box = await sandbox(t, { script: [WRECK, 'Done.', WRECK, 'Again.'] })
  useStandIn(box)
  box.git('config', 'core.worktree', box.repo)
  box.git('config', 'extensions.worktreeConfig', 'true')
  const work = startWork(box, box.repo)
  const before = work()

  assert.equal((await box.test('a')).code, 0)
  assert.deepEqual(filesUnder(box.scope('a', 'worktree')), { 'README.md': 'A repository.\n', 'made.txt': '' })
  assert.equal((await box.run(['ask', '--scope', 'a', 'More.'])).code, 0)
  assert.equal((await box.run(['clean', '--scope', 'a'])).code, 0)
  assert.deepEqual(work(), before)
})

test("core.worktree does not point an eval at the user's files", async (t) => {
  const runner = (request) => (request.step === 0 ? WRECK : helpfulRunner(request))
  const box = await evalBox(t, { runner, scenarios: { 'a.md': scenario(SIGNED_BY_REGEX) } })
  box.git('config', 'core.worktree', box.repo)
  box.git('config', 'extensions.worktreeConfig', 'true')
  const work = startWork(box, box.repo)
  const before = work()

  const { json } = await box.evaluate(['--runners', '1', '--baselines', '0'])
  assert.deepEqual(json.scenarios[0].runs[0].files, [{ path: 'made.txt', change: 'added' }])
  assert.deepEqual(work(), before)
})

test('in a submodule with worktreeConfig, the files land in the worktree and not in .git', async (t) => {
  const box = await sandbox(t, { script: [WRECK, 'Done.'] })
  useStandIn(box)
  box.git('clone', '.', '../library')
  box.git('-c', 'protocol.file.allow=always', 'submodule', 'add', join(box.dir, 'library'), 'sub')
  const cwd = join(box.repo, 'sub')
  box.gitIn(cwd, 'config', 'extensions.worktreeConfig', 'true')
  const work = startWork(box, cwd)
  const before = work()

  assert.equal((await box.test('a', ['Go.'], { cwd })).code, 0)
  assert.deepEqual(Object.keys(filesUnder(box.scope('a', 'worktree'))), ['README.md', 'made.txt'])
  assert.deepEqual(
    Object.keys(filesUnder(join(box.repo, '.git'))).filter((path) => /README|made/.test(path)),
    [],
  )
  assert.deepEqual(work(), before)
})

test("test and clean --dir ask before they delete another repository's scope", async (t) => {
  const box = await sandbox(t)
  box.configure(`{ plugins: [${ECHO_AGENT}] }`)
  box.git('clone', '.', '../other')
  const other = join(box.dir, 'other')
  await box.test('t')
  box.commit({ 'work.txt': 'Hours of it.' }, box.scope('t', 'worktree'))

  const cleaned = await box.json(['clean', '--scope', 't', '--dir', other])
  const { code, json } = await box.test('t', ['Go.'], { cwd: other })
  assert.deepEqual([cleaned.code, cleaned.json.next.need, code, json.next.need], [3, 'scope', 3, 'scope'])
  assert.ok(json.next.ask.includes(box.repo))
  assert.equal(box.gitIn(box.scope('t', 'worktree'), 'show', 'HEAD:work.txt'), 'Hours of it.')

  assert.equal((await box.shell(`${json.next.run} && ${json.next.then}`, { cwd: other })).code, 0)
  assert.deepEqual([box.worktreeCount(), statSync(box.scope('t')).mode & 0o777], [1, 0o700])
})

test('a committed link takes neither an input nor a copied file out of the worktree', async (t) => {
  const runner = (request) => (request.step === 0 ? bash('cat data/in.csv data/local.txt') : 'Done.')
  const box = await evalBox(t, { runner, scenarios: {} })
  writeFiles(box.dir, {
    'outside/in.csv': 'Precious.',
    'outside/local.txt': 'Local.',
    'notes/data/in.csv': 'Input.',
    'notes/evals/evals.json': JSON.stringify({
      evals: [{ id: 1, prompt: 'Go.', files: ['data/in.csv'], expectations: ['Works'] }],
    }),
  })
  symlinkSync(join(box.dir, 'outside'), join(box.repo, 'data'))
  box.configure(
    "{ plugins: [worktreeSetup({ copy: ['data/local.txt'] })] }",
    "import { worktreeSetup } from 'skillwright/plugins'",
  )
  const { stderr } = await box.evaluate(['--runners', '1', '--baselines', '0'])

  assert.deepEqual(filesUnder(join(box.dir, 'outside')), { 'in.csv': 'Precious.', 'local.txt': 'Local.' })
  assert.ok(box.model.requests.some(({ text }) => text.includes('Input.Local.')))
  assert.match(stderr, /data is a link to .*outside/)
})

test("eval --out . leaves the user's runs/.gitignore alone, and git still sees their files there", async (t) => {
  const files = { 'runs/.gitignore': '*.log\n' }
  const box = await evalBox(t, { files, scenarios: { 'a.md': scenario(SIGNED_BY_REGEX) } })
  await box.evaluate(['--out', '.', '--runners', '1', '--baselines', '0'])
  box.write({ 'runs/mine.txt': '' })

  assert.equal(box.read(box.repo, 'runs/.gitignore'), '*.log\n')
  assert.equal(box.git('status', '--porcelain', '-uall', 'runs'), '?? runs/mine.txt')
})

test('the agent and what it started end when our command is killed outright', async (t) => {
  const box = await sandbox(t, { script: [bash('echo $$ $PPID > ~/draft; mv ~/draft ~/pids; sleep 100')] })
  const { child } = box.start(['test', '--scope', 'a', ...GRANT, 'Go.'])
  await until(() => existsSync(join(box.home, 'pids')), 'the agent')
  const pids = box.read(box.home, 'pids').match(/\d+/g)
  assert.ok(pids.every(isAlive))

  child.kill('SIGKILL')
  await until(() => !pids.some(isAlive), 'the agent to end')
  assert.equal(box.model.requests.length, 1)
})

async function withHook(t, script) {
  const box = await sandbox(t)
  box.configure(`{ plugins: [${ECHO_AGENT}] }`)
  writeFiles(box.repo, { '.git/hooks/post-checkout': `#!/bin/sh\n${script}\n` })
  return box
}

test('a process that a post-checkout hook leaves behind does not hold test, and ends with the scope', async (t) => {
  const box = await withHook(t, 'sleep 300 & echo $! > ~/pid')
  assert.equal((await box.test('a')).json.text, 'Echo: Go.')
  await box.run(['clean', '--scope', 'a'])
  assert.ok(!isAlive(box.read(box.home, 'pid')))
})

test('a post-checkout hook that never ends is ended at the timeout, with a warning', async (t) => {
  const box = await withHook(t, 'echo $$ > ~/pid; sleep 300')
  const { json, stderr } = await box.test('a', ['--timeout', '2', 'Go.'])
  assert.deepEqual([json.text, isAlive(box.read(box.home, 'pid'))], ['Echo: Go.', false])
  assert.match(stderr, /post-checkout hook did not finish in 2 s/)
})

test('the run log is not written through a link that came with the repository', async (t) => {
  const box = await sandbox(t)
  box.configure('{ plugins: [runLog()] }', "import { runLog } from 'skillwright/plugins'")
  mkdirSync(join(box.dir, 'outside'))
  symlinkSync(join(box.dir, 'outside'), join(box.repo, '.skillwright'))

  assert.match((await box.run(['scopes'])).stderr, /\.skillwright is a link/)
  assert.deepEqual(readdirSync(join(box.dir, 'outside')), [])
})
