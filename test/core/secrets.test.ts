import assert from 'node:assert/strict'
import { test } from 'node:test'
import { gzipSync } from 'node:zlib'
import fc from 'fast-check'
import { zipSync } from 'fflate'
import { findSecrets } from '../../lib/core/secrets/patterns.ts'
import { secretsOf } from '../../lib/core/secrets/secrets.ts'
import { scratchDir, writeFiles } from '../support/sandbox.ts'
import { fakeKey } from '../support/skills.ts'

const MASK = '[masked-secret]'
const VALUE = 'correct-horse/battery+staple 9'

function secretsIn(t, files = {}, apiKeys = {}) {
  const root = scratchDir(t)
  writeFiles(root, files)
  return secretsOf({ root, config: { skills: { apiKeys } } })
}

test('a known value is masked whole, cut short, escaped and in base64', (t) => {
  const secrets = secretsIn(t)
  secrets.learn({ env: { SHOP_TOKEN: VALUE } })
  for (const form of [VALUE, VALUE.slice(0, 17), VALUE.slice(5, 25), encodeURIComponent(VALUE)])
    assert.equal(secrets.mask(`<${form}>`), `<${MASK}>`)
  for (const lead of ['', 'a', 'ab'])
    assert.match(secrets.mask(btoa(`${lead}${VALUE}\n`)), /^.{0,4}\[masked-secret\].{0,4}$/)
  assert.deepEqual(secrets.mask({ input: [{ [VALUE]: VALUE }], count: 1 }), { input: [{ [MASK]: MASK }], count: 1 })
})

test('no sixteen characters of a known value outlast masking, and masking twice changes nothing', (t) => {
  const secrets = secretsIn(t)
  const value = fc.stringMatching(/^k[\w"\\é$*+.-]{19,60}$/)
  const property = fc.property(value, fc.string(), fc.string(), (secret, before, after) => {
    secrets.learn({ env: { MY_SECRET: secret } })
    const masked = secrets.mask(before + secret + after + secret)
    assert.ok([0, 2, secret.length - 16].every((at) => !masked.includes(secret.slice(at, at + 16))))
    assert.equal(secrets.mask(masked), masked)
  })
  fc.assert(property, { seed: 12, numRuns: 150 })
})

test("the project's credential files and the config's keys are known, as people write them", (t) => {
  const files = {
    '.env':
      '\ufeffexport A_KEY="first value 1"\r\nB_TOKEN = second-value # note\r\n# OLD_KEY=third-value\r\nSHOP=a4th1value2of3no4name\r\n',
    'api/.env.local': Buffer.from('\ufeffDATABASE_URL=postgres://app:fifth-value@db/app', 'utf16le'),
    '.npmrc': '//registry.example/:_authToken=sixth-value',
    '.netrc': 'machine host login me password seventh-value',
    'config/secrets.yml': 'prod:\n  apiKey: eighth-value',
    'playwright/.auth/user.json': '{"cookies":[{"name":"sid","value":"ninth-value-of-a-cookie"}]}',
  }
  const secrets = secretsIn(t, files, { notes: 'tenth-value' })
  const words = 'second third fifth sixth seventh eighth tenth'.split(' ').map((word) => `${word}-value`)
  for (const value of ['first value 1', 'a4th1value2of3no4name', 'ninth-value-of-a-cookie', ...words])
    assert.equal(secrets.mask(`It is ${value}.`), `It is ${MASK}.`)
})

test('ordinary words and settings stay, and a weak password is masked only after its name', (t) => {
  const env =
    'PORT=3000\nNODE_ENV=development\nDB_PASSWORD=postgres\nSITE=https://shop.example/cart\nKEY_FILE=./k.pem\n'
  const secrets = secretsIn(t, { '.env': env, '.env.example': 'API_KEY=put-it-here-please' })
  secrets.learn({
    env: { GIT_AUTHOR_NAME: 'Some Developer', MAX_TOKENS: '32000000', SSH_AUTH_SOCK: '/run/agent.1234' },
  })
  const prose = 'Some Developer runs postgres in development: 32000000, put-it-here-please, /run/agent.1234'
  assert.equal(secrets.mask(prose), prose)
  assert.equal(secrets.mask(env), env.replace('postgres', MASK))
})

test('what looks like a key is masked though nothing has named it, a private key to its end', (t) => {
  const pem = `-----BEGIN ${'PRIVATE'} KEY-----\n${fakeKey('', 64)}\n${fakeKey('', 64)}\n-----END PRIVATE KEY-----`
  const { mask } = secretsIn(t)
  assert.equal(mask(pem), `${MASK}\n-----END PRIVATE KEY-----`)
  assert.equal(mask(`e.g. ${fakeKey('ghp_', 36)}, password: ${fakeKey('', 24)}`).split(MASK).length, 2)
  assert.equal(mask(`password: ${fakeKey('', 24)}!`), `password: ${MASK}!`)
})

test('a file is shared as it is, masked with its other bytes kept, or not at all', (t) => {
  const { maskFile } = secretsIn(t, { '.env': `A_TOKEN=${VALUE}` })
  const clean = Buffer.from('Nothing here.')
  assert.equal(maskFile('.env.example', clean), clean)
  assert.deepEqual(
    maskFile('a.txt', Buffer.from(`\xe9 ${VALUE}\r\n`, 'latin1')),
    Buffer.from(`\xe9 ${MASK}\r\n`, 'latin1'),
  )
  const withheld = {
    'deep/.env.production': clean,
    'a.bin': Buffer.from(`\0${VALUE}`),
    'wide.txt': Buffer.from(VALUE, 'utf16le'),
    'a.gz': gzipSync(VALUE),
    'a.zip': zipSync({ 'app/.env': clean }),
  }
  for (const [path, content] of Object.entries(withheld)) assert.equal(maskFile(path, content), undefined, path)
})

test('every kind of key is found at any offset', () => {
  const keys = [
    `AKIA${'QWERTYUIOPASDFGH'}`,
    `hf_${'abcdefghijKLMNOPQ'.repeat(2)}`,
    ...['ghp_', 'glpat-', 'sk-ant-', 'sk-', 'sk_live_', 'xoxb-123456789-', 'AIza', 'npm_'].map((prefix) =>
      fakeKey(prefix, 36),
    ),
    fakeKey('https://hooks.slack.com/services/T01/B01/', 24),
    `redis://me:${fakeKey('', 14)}@host`,
    `"api_key"  :  "${fakeKey('', 20)}"`,
  ]
  for (const key of keys) {
    for (let offset = 0; offset < 22; offset++)
      assert.equal(findSecrets(`${'é '.repeat(offset).slice(0, offset)} ${key}`).length, 1, `${key} at ${offset}`)
  }
})

test('a password is found in whatever form a .env or a connection string holds it', (t) => {
  const lines = {
    '/k3Jd9Xq7Lm2Pw==': 'ENCRYPTION_KEY=',
    'p@Zq81vKw93': 'DATABASE_URL=postgres://app:#@db/app',
    'ab/Hh4kk92Lm': 'REDIS_URL=redis://:#@cache:6379',
    $Tr0ub4dor3x: 'ADMIN_PASSWORD=',
    Cn9st88Pw: 'SQL=Server=db;Password=#;Encrypt=true',
    Jd8c77Pwx: 'JDBC=jdbc:mysql://db/app?user=me&password=',
  }
  const env = Object.entries(lines).map(([value, line]) =>
    line.includes('#') ? line.split('#').join(value) : line + value,
  )
  const { mask } = secretsIn(t, {
    '.env': env.join('\n'),
    'cookies.txt': 'a.example\tTRUE\t/\tTRUE\t0\tsid\tvalue-of-a-cookie-1',
  })
  for (const value of [...Object.keys(lines), 'value-of-a-cookie-1']) assert.equal(mask(value), MASK)
})

test('a setting that only sounds secret is no secret in other text', (t) => {
  const env =
    'SORT_KEY=created_at\nAUTH_FLOW=client_credentials\nBUCKET=acme-production-assets\nLOGIN="/account/sign-in"'
  const secrets = secretsIn(t, { '.env': env })
  const text = 'created_at client_credentials acme-production-assets /account/sign-in risk-admin-guide-for-large-teams'
  assert.deepEqual([secrets.mask(text), secrets.findCertain(env)], [text, []])
  const settings = Buffer.from('PORT=8080\r\nMODE=fast\r\n')
  assert.equal(secrets.maskFile('app.env', settings), settings)
})

test('a key is masked behind line numbers, an escape or a colour code', (t) => {
  const { mask } = secretsIn(t)
  const lines = [`-----BEGIN ${'PRIVATE'} KEY-----`, fakeKey('', 64), 'shortLastLine==', '-----END PRIVATE KEY-----']
  for (const lead of ['  #→', '#:', 'certs/a.pem:#:', '+'])
    assert.doesNotMatch(mask(lines.map((line, at) => lead.replace('#', at + 1) + line).join('\n')), /a1B2|shortLast/)
  for (const lead of ['a\\n', '\x1b[32m', 'anthropic'])
    for (const key of [fakeKey('ghp_', 36), fakeKey('sk-ant-', 40)]) assert.equal(mask(lead + key), lead + MASK)
})
