import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import fc from 'fast-check'
import { filterByGlob } from '../../lib/core/files/glob.ts'
import { listFiles, listFilesSync } from '../../lib/core/files/walk.ts'
import { scratchDir, writeFiles } from '../support/sandbox.ts'

const GLOBS = [
  ['page-[0-9].txt', 'page-3.txt', 'page-x.txt'],
  ['page-[!0-9].txt', 'page-x.txt', 'page-3.txt'],
  ['**/*.yml', '.github/.hidden.yml', 'a.yaml'],
  ['app/(auth)/*.tsx', 'app/(auth)/page.tsx', 'app/auth/page.tsx'],
  ['app/[id]/*.tsx', 'app/[id]/page.tsx', 'app/id/page.tsx'],
  ['app/[[...slug]]/*', 'app/[[...slug]]/page.tsx', 'app/slug/page.tsx'],
  ['app/[user-id]/page-[0-9].tsx', 'app/[user-id]/page-1.tsx', 'app/[user-id]/page-x.tsx'],
  ['src/**.ts', 'src/a/b.ts', 'lib/b.ts'],
  ['out/*.{md,txt}', 'out/a.txt', 'out/a/b.txt'],
  ['out/{*.md}', 'out/a.md', 'out/a.txt'],
  ['out/***', 'out/a/b.txt', 'a.txt'],
  ['!a+b|c*', '!a+b|c.md', 'c.md'],
]

for (const [glob, match, other] of GLOBS) {
  test(`${glob} matches ${match}, and not ${other}`, () =>
    assert.deepEqual(filterByGlob([match, other], glob), [match]))
}

test('a glob matches every path that is made by filling in its wildcards', () => {
  const literal = fc.constantFrom(...'aB1.-_ ()[]+@!$^|"\\é,').map((sign) => [sign, sign])
  const wild = fc.constantFrom(
    ['x*', 'x'],
    ['*x', '.yx'],
    ['?', 'z'],
    ['{p,q}', 'q'],
    ['{p}', 'p'],
    ['x**y', 'x1/2/y'],
    ['x/**/y', 'x/y'],
    ['x**/y', 'xy'],
    ['x**/y', 'x1/2/y'],
    ['x/y', 'x/y'],
  )
  fc.assert(
    fc.property(fc.array(fc.oneof(literal, wild), { minLength: 1, maxLength: 6 }), (parts) => {
      const [glob, path] = [0, 1].map((side) => `${parts.map((part) => part[side]).join('')}n`)
      fc.pre(!glob.includes('x**x'))
      assert.deepEqual(filterByGlob([path], glob), [path], glob)
    }),
    { seed: 1, numRuns: 300 },
  )
})

test('a glob that backtracks without end is refused', () => {
  assert.throws(() => filterByGlob(['a'.repeat(200)], `${'*a'.repeat(30)}b`), /took more than 2 seconds/)
})

const fail = (_, error) => assert.fail(error)

test('a walk lists hidden files, odd names, links and pipes, and follows no link', async (t) => {
  const root = join(scratchDir(t), 'back\\slash (1)')
  const files = ['.hidden/.a', '100%/%41', '[id]/b', 'back\\slash/c', 'line\nbreak/Icon\r']
  writeFiles(root, Object.fromEntries([...files, 'a/node_modules/x'].map((file) => [file, ''])))
  symlinkSync('.', join(root, 'loop'))
  execFileSync('mkfifo', [join(root, 'pipe')])
  const options = { skip: ['node_modules'], onUnreadable: fail }
  const expected = [
    ...files.map((path) => ({ path, kind: 'file' })),
    { path: 'loop', kind: 'link' },
    { path: 'pipe', kind: 'other' },
  ]
  assert.deepEqual(listFilesSync(root, options), expected)
  assert.deepEqual(await listFiles(root, options), expected)
})

test('a walk keeps to its depth, names a folder that it cannot list, and passes on what its caller throws', async (t) => {
  const root = scratchDir(t)
  writeFiles(root, { a: '', 'b/c': '', 'b/d/e': '', 'gone/f': '' })
  const unreadable = []
  function choose(_, entries) {
    rmSync(join(root, 'gone'), { recursive: true, force: true })
    return entries
  }
  const found = listFilesSync(root, { depth: 1, choose, onUnreadable: (dir) => unreadable.push(dir) })
  assert.deepEqual([found.map(({ path }) => path), unreadable], [['a', 'b/c'], ['gone']])
  assert.throws(() => listFilesSync(join(root, 'gone'), { onUnreadable: fail }), /ENOENT/)
  await assert.rejects(listFiles(root, { onUnreadable: fail }, AbortSignal.abort(new Error('stop'))), /stop/)
})
