import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { manifest, readApp } from '../../support/apps.ts'

const formWith = (head, more = '') => `${head}
  export default () => <form><input name="name" required />${more}</form>`

const SAVED = 'export default () =>\n  <form>\n    <label>Prénom<input name="name" required /></label>\n  </form>\n'
const WINDOWS = `\ufeff${SAVED.replaceAll('\n', '\r\n')}`

const FILES = {
  'package.json': manifest('next'),
  '.gitignore': 'private/\n',
  '.env': 'TOKEN=1',
  'parts/prod.env': 'TOKEN=2',
  'private/keys.ts': "export const KEYS = ['hush']",
  'parts/broken.tsx': 'export const Address = () => <input name="street" <',
  'parts/a.tsx': "import { B } from './b'\nexport const A = () => <B />\nexport const x = y",
  'parts/b.tsx': 'import { A } from \'./a\'\nexport const B = () => <input name="inner" />',
  'parts/huge.ts': `export const CODES = [${'"code",'.repeat(90_000)}]`,
  'other/package.json': JSON.stringify({ dependencies: { next: '*' }, imports: { '#own/*': './src/*' } }),
  'other/pages/hashed.tsx': formWith("import { Part } from '#own/part'", '<Part />'),
  'other/tsconfig.json': '{ "extends": "./.generated/tsconfig.json", /* a comment */ }',
  'other/src/part.tsx': 'export const Part = () => <input name="part" />',
  'other/pages/based.tsx': formWith("import { Part } from '@/part'", '<Part />'),
  'pages/broken-part.tsx': formWith("import { Address } from '../parts/broken'", '<Address />'),
  'pages/broken.tsx': 'export default () => <form><input name="name" <',
  'pages/cycle.tsx': formWith("import { A } from '../parts/a'", '<A />'),
  'pages/huge.tsx': formWith(
    "import { CODES } from '../parts/huge'",
    '<select name="code">{CODES.map((code) => <option>{code}</option>)}</select>',
  ),
  'pages/secret.tsx': formWith(
    "import '../.env'\nimport '../parts/prod.env'\nimport { KEYS } from '../private/keys'",
    '<select name="key">{KEYS.map((key) => <option>{key}</option>)}</select>',
  ),
  'pages/effects.tsx': formWith(
    "require('node:fs').writeFileSync('ran', '')\nwhile (true) {}\nconst loop = (n) => loop(n + 1)",
    '{loop(0)}',
  ),
  'pages/builtins.tsx': formWith('', '<input name="constructor" type="constructor" /><input name="__proto__" />'),
  'pages/windows.tsx': WINDOWS,
  'pages/wide.tsx': Buffer.from(WINDOWS, 'utf16le'),
}

test('an untidy app is read as far as it can be', async (t) => {
  const { box, page, assertFields } = await readApp(t, FILES)
  const problems = (route) => page(route).problems.join('\n')

  await t.test('a file that does not parse is reported, and the rest of the form is read', () => {
    assertFields('/broken-part', ['name text required'], [/parts\/broken.tsx does not parse/, /<Address> comes from/])
  })

  await t.test('a page that does not parse is incomplete, and never no-form', () => {
    assertFields('/broken', [], [/pages\/broken.tsx does not parse/, /cannot read/])
  })

  await t.test('a missing tsconfig base is reported, and the usual aliases stand in', () => {
    assert.deepEqual(page('/based').lines, ['name text required', 'part text'])
    assert.match(problems('/based'), /\.generated\/tsconfig.json, which is missing/)
  })

  await t.test("a package's own imports are followed", () => {
    assert.deepEqual(page('/hashed').lines, ['name text required', 'part text'])
  })

  await t.test('an import cycle is reported and skipped', () => {
    assert.deepEqual(page('/cycle').lines, ['name text required', 'inner text'])
    assert.match(problems('/cycle'), /import cycle.*parts\/a.tsx > parts\/b.tsx/)
  })

  await t.test('a huge file is reported and left out of the slice', () => {
    const { slice } = assertFields(
      '/huge',
      ['name text required', 'code enum'],
      [/huge.ts is larger than/, /^code: its options/],
    )
    assert.deepEqual(slice, ['pages/huge.tsx'])
  })

  await t.test('.env files and ignored files are neither read nor sliced', () => {
    const { slice } = assertFields('/secret', ['name text required', 'key enum'], [/^key: its options/])
    assert.deepEqual(slice, ['pages/secret.tsx'])
  })

  await t.test("the app's code is never run", () => {
    assert.deepEqual(page('/effects').lines, ['name text required'])
    assert.ok(!existsSync(join(box.repo, 'ran')))
  })

  await t.test("a name that JavaScript's objects have is a name like any other", () => {
    assertFields('/builtins', ['name text required', 'constructor text', '__proto__ text'])
  })

  await t.test('a BOM, CRLF and UTF-16 change nothing, not even the evidence', () => {
    for (const route of ['/windows', '/wide']) {
      const { line, quote } = assertFields(route, ['name "Prénom" text required']).fields[0].sources.required.evidence
      assert.deepEqual([line, quote], [3, '<label>Prénom<input name="name" required /></label>'])
    }
  })
})
