import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { mkdirSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import fc from 'fast-check'
import { buildTemplate } from '../../plugins/workspaces/git-worktree/history/template.ts'
import { sandbox, skillText } from '../support/sandbox.ts'

const SECRET = 'THE-HIDDEN-TEXT'
const skill = (version) => skillText('notes', `${SECRET} ${version}`)
let count = 0

/** Makes the repository that runs start from, and gives a way to ask git about it. */
async function rewritten(box, repo = box.repo, hiddenPaths = ['skills/notes', 'tests']) {
  const cacheDir = join(box.dir, `template-${count++}`)
  const warnings = []
  const ctx = { signal: new AbortController().signal, log: { warn: (text) => warnings.push(text) } }
  await buildTemplate(
    repo,
    box.gitIn(repo, 'rev-parse', 'HEAD'),
    { hiddenPaths, hiddenSkills: ['notes'], cacheDir },
    ctx,
  )
  const git = (...args) => box.gitIn(cacheDir, ...args)
  git('fsck', '--full')
  assert.ok(!git('cat-file', '--batch-all-objects', '--batch').includes(SECRET), 'no object holds the hidden text')
  return { git, warnings }
}

const LOG = ['log', '--all', '--format=%an %ae %ad %cd %B', '--date=raw']
const sorted = (text) => text.split('\n').sort()

test('commits from before the skill keep their ids, and later ones all but the hidden files', async (t) => {
  const box = await sandbox(t)
  box.git('tag', 'before')
  box.commit({ 'skills/notes/SKILL.md': skill(1), 'tests/a.md': SECRET, 'ü "a"\n.txt': 'A', 'run.sh': '#!/bin/sh\n' })
  box.git('tag', '-a', 'v1', '-m', 'Größer')
  box.git('switch', '-qc', 'side')
  box.commit({ 'skills/notes/SKILL.md': skill(2), 'side.txt': 'Side' })
  box.git('switch', '-q', 'main')
  symlinkSync('run.sh', join(box.repo, 'link'))
  box.commit({})
  box.git('merge', '--no-edit', 'side')
  box.git('update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},module`)
  box.git('commit', '-m', 'A submodule')
  const { git } = await rewritten(box)

  const kept = (line) => !/\t(skills\/notes|tests)\//.test(line)
  for (const ref of ['HEAD', 'v1', 'side'])
    assert.deepEqual(git('ls-tree', '-r', ref).split('\n'), box.git('ls-tree', '-r', ref).split('\n').filter(kept))
  assert.deepEqual(sorted(git(...LOG)), sorted(box.git(...LOG)))
  assert.equal(git('rev-parse', 'before'), box.git('rev-parse', 'before'))
  assert.notEqual(git('rev-parse', 'HEAD'), box.git('rev-parse', 'HEAD'))
  assert.deepEqual(
    [git('tag', '-n', '-l', 'v1').split(/ +/), git('rev-list', '--count', '--merges', 'HEAD')],
    [['v1', 'Größer'], '1'],
  )
})

test('earlier names, copies, packages, the stash and notes hold no version either', async (t) => {
  const box = await sandbox(t, { files: { 'README.md': 'A', 'rubric.txt': `${SECRET}\n`.repeat(9), LICENSE: 'MIT' } })
  box.commit({
    'draft/SKILL.md': skill('draft'),
    'draft/more.md': SECRET,
    'dist/notes.skill': `notes/SKILL.md ${SECRET}`,
  })
  mkdirSync(join(box.repo, 'tests'))
  box.git('mv', 'rubric.txt', 'tests/a.md')
  box.git('rm', '-rq', 'draft')
  box.commit({ 'skills/notes/SKILL.md': skill(1), 'skills/notes/LICENSE': 'MIT', 'docs/copy.md': skill(1) })
  box.commit({ 'rubric.txt': 'Something else now.' })
  box.git('notes', 'add', '-m', SECRET)
  box.write({ 'README.md': SECRET })
  box.git('stash')
  const { git } = await rewritten(box)
  assert.deepEqual(git('ls-tree', '-r', '--name-only', 'HEAD').split('\n'), ['LICENSE', 'README.md', 'rubric.txt'])
})

test('a shallow clone, a partial one and SHA-256 give a sound repository', async (t) => {
  const box = await sandbox(t)
  box.commit({ 'a.txt': 'A' })
  box.commit({ 'skills/notes/SKILL.md': skill(1) })
  box.git('config', 'uploadpack.allowFilter', 'true')
  const clone = (name, flag) => {
    box.gitIn(box.dir, 'clone', flag, `file://${box.repo}`, name)
    return rewritten(box, join(box.dir, name))
  }
  for (const depth of ['1', '2'])
    assert.equal((await clone(`depth-${depth}`, `--depth=${depth}`)).git('rev-list', '--count', 'HEAD'), depth)
  const partial = await clone('partial', '--filter=blob:none')
  assert.match(partial.warnings.join(), /partial clone, so the runs get its files without their history/)
  assert.equal(partial.git('ls-tree', '-r', '--name-only', 'HEAD'), 'README.md\na.txt')

  box.gitIn(box.dir, 'init', '--object-format=sha256', 'wide')
  box.commit({ 'a.txt': 'A', 'skills/notes/SKILL.md': skill(1) }, join(box.dir, 'wide'))
  assert.equal((await rewritten(box, join(box.dir, 'wide'))).git('ls-tree', '-r', '--name-only', 'HEAD'), 'a.txt')
})

test('in any history, each commit keeps its parents and every file that is not hidden', async (t) => {
  const box = await sandbox(t)
  const paths = ['a', 'a/b', 'c', 'skills/other/d', 'skills/notes/SKILL.md', 'skills/notes/e', 'tests/f', 'tests']
  const isHidden = (path) => /^(skills\/notes|tests)\b/.test(path)
  const commit = fc.record({
    files: fc.subarray(paths),
    version: fc.nat(2),
    parents: fc.uniqueArray(fc.nat(9), { maxLength: 3 }),
  })

  function importText(commits) {
    const data = (text) => `data ${text.length}\n${text}`
    const lines = commits.flatMap(({ files, version, parents }, at) => [
      `commit refs/heads/b${at}\nmark :${at + 1}\ncommitter A <a@example.com> ${at} +0000\n${data(`c${at}`)}`,
      ...[...new Set(at > 0 ? parents.map((one) => (one % at) + 1) : [])].map(
        (mark, nth) => `${nth ? 'merge' : 'from'} :${mark}`,
      ),
      'deleteall',
      ...files.map((path) => `M 644 inline ${path}\n${data(`${isHidden(path) ? SECRET : ''}${path}${version}`)}`),
    ])
    return `${lines.join('\n')}\n`
  }

  const holds = async (commits) => {
    const repo = join(box.dir, 'random')
    rmSync(repo, { recursive: true, force: true })
    box.gitIn(box.dir, 'init', '-b', `b${commits.length - 1}`, repo)
    execFileSync('git', ['fast-import', '--quiet'], { cwd: repo, env: box.env, input: importText(commits) })
    const { git } = await rewritten(box, repo)
    for (const at of commits.keys()) {
      const files = box.gitIn(repo, 'ls-tree', '-r', `b${at}`).split('\n')
      assert.equal(git('ls-tree', '-r', `b${at}`), files.filter((line) => !isHidden(line.split('\t')[1])).join('\n'))
    }
    const graph = ['log', '--all', '--graph', '--format=%s']
    assert.equal(git(...graph), box.gitIn(repo, ...graph))
  }
  await fc.assert(fc.asyncProperty(fc.array(commit, { minLength: 1, maxLength: 7 }), holds), {
    seed: 14,
    numRuns: 25,
  })
})

test("a skill's former name is hidden whole, and what only shares its name or its former place is not", async (t) => {
  const body = `${SECRET}\n`.repeat(20)
  const box = await sandbox(t, { files: { 'SKILL.md': skill('at the root'), 'scripts/build.sh': 'Ours' } })
  box.git('rm', '-q', 'SKILL.md')
  box.commit({ 'skills/memo/SKILL.md': skillText('memo', body), 'skills/memo/evals/old.md': SECRET })
  box.git('rm', '-rq', 'skills/memo/evals')
  box.commit({})
  box.git('mv', 'skills/memo', 'skills/notes')
  box.commit({ 'skills/notes/SKILL.md': skillText('notes', body) })
  const others = { 'fixtures/notes.zip': 'PK data', 'other/notes/SKILL.md': skillText('meeting-notes') }
  box.commit(others)
  const { git } = await rewritten(box)
  assert.deepEqual(git('ls-tree', '-r', '--name-only', 'HEAD').split('\n'), [
    ...Object.keys(others),
    'scripts/build.sh',
  ])
})
