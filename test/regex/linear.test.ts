import assert from 'node:assert/strict'
import { test } from 'node:test'
import { patternsIn, patternsOfFile, sourceFiles } from './patterns.ts'
import { judge, judgeAll } from './verdict.ts'

// As in `REGEX_PATHS="lib/pages hooks" npm run test:regex`.
const paths = process.env.REGEX_PATHS?.trim().split(/\s+/) ?? ['']

test('patterns are found in literals, constant sources and schemas', () => {
  const code = [
    '/a/g.test(b / c / d)',
    "new RegExp('\\\\d', 'i')",
    'RegExp(String.raw`\\w`)',
    "schema({ pattern: '^a' }, { pattern: given })",
  ]
  assert.deepEqual(patternsIn(code.join('\n')), [
    { line: 1, source: 'a', flags: 'g' },
    { line: 2, source: '\\d', flags: 'i' },
    { line: 3, source: '\\w', flags: '' },
    { line: 4, source: '^a', flags: 'u' },
  ])
})

test('a pattern whose source or flags are made at run time is found without its source', () => {
  assert.deepEqual(patternsIn("new RegExp(given)\nnew RegExp('a', flags)"), [{ line: 1 }, { line: 2 }])
})

test('the check tells slow patterns from their linear forms', async () => {
  for (const [slow, linear] of [
    [/\s+$/, /(?<!\s)\s+$/],
    [/(?<=<style>).*?(?=<\/style>)/s, /(?<=<style>).{0,500}?(?=<\/style>)/s],
    [/^(\w|\d){1,60}$/, /^\w{1,60}$/],
    [/^(.+):\1$/, /^([^:]+):\1$/],
  ]) {
    assert.match((await judge(slow)).fault ?? `${slow} passed`, /^takes /)
    assert.equal((await judge(linear)).fault, undefined)
  }
})

test('a pattern that cannot be judged does not pass', async () => {
  assert.match((await judge({ source: '(', flags: '' })).fault, /^could not be checked/)
})

test('every regular expression that the source spells out takes linear time', async (t) => {
  const files = sourceFiles().filter((file) => paths.some((path) => file.startsWith(path)))
  assert.ok(files.length > 0, `No source file starts with ${paths.join(' or ')}`)
  const patterns = files.flatMap(patternsOfFile)
  const unseen = patterns.filter(({ source }) => source === undefined).map(({ file, line }) => `${file}:${line}`)
  const judged = await judgeAll(patterns.filter(({ source }) => source !== undefined))
  const proven = judged.filter(({ isProven }) => isProven).length
  t.diagnostic(`Checked ${judged.length}: ${proven} by automaton, ${judged.length - proven} by fuzzing.`)
  t.diagnostic(`Not checked, as they are built at run time: ${unseen.length}. ${unseen.join(', ')}`)

  const faults = judged
    .filter(({ fault }) => fault)
    .map(({ file, line, source, flags, fault }) => `${file}:${line}: /${source}/${flags} ${fault}`)
  const remedy = 'Rewrite each, start it with a lookbehind, bound its repeats, or use a string method.'
  assert.ok(faults.length === 0, [...faults, remedy].join('\n'))
})
