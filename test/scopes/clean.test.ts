import assert from 'node:assert/strict'
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { ECHO_AGENT, sandbox, writeFiles } from '../support/sandbox.ts'

async function quickBox(t) {
  const box = await sandbox(t)
  writeFiles(box.dir, { 'skill.config.mjs': `export default { plugins: [${ECHO_AGENT}] }` })
  return box
}

function assertNothingLeft(box) {
  box.assertNoWorktree('a')
  assert.deepEqual(readdirSync(box.scopes), [])
  assert.deepEqual(
    readdirSync(join(box.repo, '.git')).filter((name) => /worktrees|lock/.test(name)),
    [],
  )
}

test('clean removes the worktree, the branch and the folder, from any directory, twice', async (t) => {
  const box = await quickBox(t)
  await box.test('a')
  box.commit({ 'work.txt': 'unmerged' }, box.scope('a', 'worktree'))
  box.git('worktree', 'lock', box.scope('a', 'worktree'))
  for (const cwd of [box.scope('a', 'worktree'), '/', box.repo]) {
    assert.deepEqual(await box.run(['clean', '--scope', 'a'], { cwd }), { code: 0, stdout: '', stderr: '' })
    assertNothingLeft(box)
  }
})

test('scopes lists them, and clean --all removes them, or those of one repository', async (t) => {
  const box = await quickBox(t)
  assert.match((await box.run(['scopes'])).stdout, /^No scopes in /)
  box.gitIn(box.dir, 'clone', 'repo', 'second')
  await Promise.all([box.test('b'), box.test('größe_1.x'), box.test('a', ['--dir', '../second', 'Go.'])])
  writeFiles(box.scopes, { 'mine/notes.txt': 'Not a scope.' })

  assert.deepEqual(
    (await box.json(['scopes'])).json.scopes.map(({ scope }) => scope),
    ['a', 'b', 'größe_1.x'],
  )
  assert.match((await box.run(['scopes'])).stdout, /^a +success .*second$/m)
  assert.deepEqual((await box.json(['clean', '--all', '--dir', '../second'])).json.removed, ['a'])
  assert.deepEqual((await box.json(['clean', '--all'])).json.removed, ['b', 'größe_1.x'])
  assert.deepEqual(readdirSync(box.scopes), ['mine'])
})

for (const part of ['worktree', 'worktree/.git', '.']) {
  test(`test and clean fix a scope whose ${part === '.' ? 'folder' : part} was deleted by hand, behind a link`, async (t) => {
    const box = await quickBox(t)
    mkdirSync(join(box.dir, 'other  disk'))
    symlinkSync(join(box.dir, 'other  disk'), join(box.home, 'local'))
    await box.test('a')
    rmSync(box.scope('a', part), { recursive: true })
    assert.equal((await box.test('a')).code, 0)
    assert.equal(box.worktreeCount(), 2)

    rmSync(box.scope('a', part), { recursive: true })
    assert.deepEqual((await box.json(['clean', '--scope', 'a', '--dir', box.repo], { cwd: '/' })).json.removed, ['a'])
    assertNothingLeft(box)
  })
}

test('a branch of ours is still known after its folder is deleted and its worktree pruned', async (t) => {
  const box = await quickBox(t)
  await box.test('a')
  rmSync(box.scope('a'), { recursive: true })
  box.git('worktree', 'prune')
  await box.run(['clean', '--scope', 'a'])
  assertNothingLeft(box)
})

test('clean copes with a repository that was moved or deleted', async (t) => {
  const box = await quickBox(t)
  await Promise.all([box.test('a'), box.test('b')])
  renameSync(box.repo, join(box.dir, 'moved'))
  assert.equal((await box.run(['clean', '--scope', 'a', '--dir', 'moved'], { cwd: box.dir })).code, 0)
  assert.doesNotMatch(box.gitIn(join(box.dir, 'moved'), 'branch'), /skill-writer\/a/)
  rmSync(join(box.dir, 'moved'), { recursive: true })
  assert.match((await box.run(['clean', '--scope', 'b'], { cwd: box.dir })).stderr, /^warning: .* is gone/)
  assert.deepEqual(readdirSync(box.scopes), [])
})

test('clean finds a git folder that has moved since an earlier command of the same process', async (t) => {
  const box = await quickBox(t)
  await box.test('a')
  box.git('init', '--separate-git-dir', join(box.dir, 'elsewhere.git'))

  assert.deepEqual((await box.json(['clean', '--scope', 'a'])).json.removed, ['a'])
  box.assertNoWorktree('a')
})

test('a folder that we did not make is never deleted', async (t) => {
  const box = await quickBox(t)
  writeFiles(box.scopes, { 'a/worktree/precious.txt': 'Mine.' })
  for (const result of [await box.test('a'), await box.json(['clean', '--scope', 'a'])]) {
    assert.deepEqual([result.code, result.json.error.code], [2, 'scope.foreign-folder'])
  }
  assert.equal(box.read(box.scope('a', 'worktree/precious.txt')), 'Mine.')
})

for (const branch of ['skill-writer/a', 'skill-writer/a/b', 'skill-writer']) {
  test(`a branch ${branch} that we did not make is named and never deleted`, async (t) => {
    const box = await quickBox(t)
    box.git('branch', branch)
    const { code, json } = await box.test('a')
    assert.deepEqual([code, json.error.code], [2, 'scope.foreign-branch'])
    assert.ok(json.error.message.includes(`branch ${branch} that`))
    assert.ok(!existsSync(box.scope('a')))
    await box.run(['clean', '--scope', 'a'])
    assert.deepEqual(box.branches(), ['main', branch])
  })
}

test("the user's own branch, made where ours once was, survives, and so does the earlier run", async (t) => {
  const box = await quickBox(t)
  await box.test('a')
  box.git('worktree', 'remove', '--force', box.scope('a', 'worktree'))
  box.git('branch', '-D', 'skill-writer/a')
  box.git('branch', 'skill-writer/a')

  assert.equal((await box.test('a')).json.error.code, 'scope.foreign-branch')
  assert.ok(existsSync(box.scope('a', 'history.jsonl')))
  assert.match((await box.run(['clean', '--scope', 'a'])).stderr, /did not make\. It was left as it is/)
  assert.deepEqual(box.branches(), ['main', 'skill-writer/a'])
})

test("clean leaves the user's own stale worktrees, and what a link in the worktree points at", async (t) => {
  const box = await quickBox(t)
  box.git('worktree', 'add', '--detach', '../unmounted')
  renameSync(join(box.dir, 'unmounted'), join(box.dir, 'elsewhere'))
  await box.test('a')
  symlinkSync(join(box.dir, 'elsewhere'), box.scope('a', 'worktree/link'))
  await box.run(['clean', '--scope', 'a'])

  assert.match(box.git('worktree', 'list'), /unmounted/)
  assert.ok(existsSync(join(box.dir, 'elsewhere/README.md')))
})

test('bad input exits 2, names the cause, and leaves the earlier run as it was', async (t) => {
  const box = await quickBox(t)
  const { json: earlier } = await box.test('a')
  box.gitIn(box.dir, 'init', 'empty')
  writeFiles(box.scope('a', 'worktree'), { 'draft/SKILL.md': 'A draft.' })
  const cases = [
    ...['../x', 'a/b', '.', 'a..b', 'x.lock', 'a b', 'x'.repeat(61)].map((name) => [
      name,
      ['Go.'],
      /cannot be the name of a scope/,
    ]),
    ['', ['Go.'], /--scope is empty/],
    ['a', ['--dir', box.home, 'Go.'], /is not in a git repository/],
    ['a', ['--dir', '../nowhere', 'Go.'], /is not a folder/],
    ['a', ['--dir', '../empty', 'Go.'], /has no commits/],
    ['a', ['--skill', 'nowhere', 'Go.'], /There is no skill at/],
    ['a', ['--skill', '.', 'Go.'], /holds no SKILL\.md/],
    ['a', ['--skill', box.scope('a', 'worktree/draft'), 'Go.'], /is inside scope "a"/],
    ['a', ['--dir', box.scope('a', 'worktree'), 'Go.'], /is inside scope "a"/],
    ['a', [' '], /The prompt is empty/],
  ]
  for (const [name, args, cause] of cases) {
    const { code, json } = await box.test(name, args)
    assert.equal(code, 2)
    assert.match(json.error.message, cause)
  }
  assert.deepEqual(readdirSync(box.scopes), ['a'])
  assert.ok(box.read(box.scope('a', 'scope.json')).includes(earlier.conversation_id))
  assert.ok(existsSync(box.scope('a', 'worktree/draft')))
})

test('a scope of a newer format, or a damaged one, is named and left alone', async (t) => {
  const box = await quickBox(t)
  writeFiles(box.scopes, { 'new/scope.json': '{"format_version": 2}', 'torn/scope.json': '{"format_' })

  assert.deepEqual(
    (await box.json(['scopes'])).json.problems.map(({ code }) => code),
    ['store.newer', 'store.damaged'],
  )
  assert.match((await box.test('new')).json.error.message, /has format version 2/)
  assert.equal((await box.json(['clean', '--all'])).code, 1)
  assert.deepEqual(readdirSync(box.scopes), ['new', 'torn'])
})

test('scopes made and cleaned in parallel on one repository leave nothing behind', async (t) => {
  const box = await quickBox(t)
  const cycle = async (name) => [(await box.test(name)).code, (await box.run(['clean', '--scope', name])).code]
  const codes = await Promise.all(Array.from({ length: 12 }, (_, index) => cycle(`s${index}`)))
  assert.deepEqual(new Set(codes.flat()), new Set([0]))
  assertNothingLeft(box)
})
