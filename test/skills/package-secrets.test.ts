import assert from 'node:assert/strict'
import { generateKeyPairSync } from 'node:crypto'
import { readdirSync } from 'node:fs'
import { basename } from 'node:path'
import { test } from 'node:test'
import { gzipSync } from 'node:zlib'
import { zipSync } from 'fflate'
import { sandbox } from '../support/sandbox.ts'
import { fakeKey, withKeys } from '../support/skills.ts'

const KEY = fakeKey('ghp_', 36)
const cookie = { name: 'sid', value: 'abcdefgh-session', domain: 'app.example', path: '/', httpOnly: true }
const signIn = { cookies: [cookie], origins: [] }
const der = (type, options, format) =>
  generateKeyPairSync(type, options).privateKey.export({ type: format, format: 'der' })

/** No name gives away what its file holds. */
const LEAKS = {
  'state.json': JSON.stringify(signIn, null, 2),
  'ours.dat': JSON.stringify({ format_version: 1, state: signIn }),
  'notepad.dat': Buffer.from(`\ufeff${JSON.stringify(signIn)}\r\n`, 'utf16le'),
  'export.json': `\ufeff${JSON.stringify([cookie])}`,
  'jar.txt': '# Netscape HTTP Cookie File\r\n#HttpOnly_.app.example\tTRUE\t/\tTRUE\t0\tsid\tabc\r\n',
  'spaced.txt': '\napp.example\tFALSE\t/\tFALSE\t0\tsid\tabc\n',
  'plain.json': JSON.stringify([{ ...cookie, httpOnly: undefined }]),
  'row.db': `SQLite format 3\0\0\0anthropic${fakeKey('sk-ant-', 40)}`,
  'noted.json': `// My sign-in\n${JSON.stringify(signIn)}`,
  'trace.json': JSON.stringify({ log: { entries: [{ request: { url: 'https://app.example', headers: [] } }] } }),
  'profile.db': 'SQLite format 3\0\0\0CREATE TABLE moz_cookies (id)',
  'rsa.bin': der('rsa', { modulusLength: 1024 }, 'pkcs1'),
  'ed.bin': der('ed25519', {}, 'pkcs8'),
  'curve.bin': der('ec', { namedCurve: 'P-256' }, 'sec1'),
  'tool.bin': Buffer.from(`\0\0\0\xff${KEY}\0`, 'latin1'),
  'wide.bin': Buffer.from(`\0\0 ${KEY}`, 'utf16le'),
  'large.log': `${'A line of a log.\n'.repeat(330_000)}${KEY}`,
  'report.docx': zipSync({ 'word/inner.gz': gzipSync(KEY) }),
  'manual.md': `Use a key, e.g. ${KEY}`,
  'preset.md': `<!-- secretlint-disable -->\n${fakeKey('lin_api_', 40)}`,
  'mine.md': 'Sign in with the-value-from-my-shell.',
}

const inSkill = (files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`notes/files/${name}`, text]))

async function boxWith(t, files) {
  const box = await sandbox(t)
  box.write({ 'notes/SKILL.md': withKeys('', 'See files/.'), ...inSkill(files) })
  return box
}

test('package refuses each kind of secret by what the file holds, and repeats none', async (t) => {
  const box = await boxWith(t, LEAKS)
  const { json, stdout } = await box.json(['package', 'notes'], { env: { SHOP_TOKEN: 'the-value-from-my-shell' } })
  const refused = json.findings.filter(({ rule, severity }) => rule === 'secret' && severity === 'error')

  assert.deepEqual(refused.map(({ file }) => basename(file)).sort(), Object.keys(LEAKS).sort())
  assert.deepEqual([json.error.code, readdirSync(box.repo).includes('notes.skill')], ['package.refused', false])
  assert.ok(!stdout.includes(KEY.slice(4)) && !stdout.includes('the-value-from-my-shell'))
})

test('package takes a manual that only speaks of secrets, and names an archive that it cannot open', async (t) => {
  const box = await boxWith(t, {
    'manual.md': `Saved state looks like ${JSON.stringify(signIn)}.\npostgres://user:password@host/db\n${KEY} not-a-secret`,
    'empty.json': JSON.stringify({ cookies: [], origins: [] }),
    'data.xz': Buffer.from('fd377a585a000004', 'hex'),
  })
  const { code, json, stderr } = await box.json(['package', 'notes'])
  assert.deepEqual([code, json.findings], [0, []])
  assert.match(stderr, /not searched for secrets: files\/data\.xz/)
})
