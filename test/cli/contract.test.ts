import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs'
import { basename, join } from 'node:path'
import { test } from 'node:test'
import fc from 'fast-check'
import { shellLine } from '../../lib/core/process/quote.ts'
import { PROJECT, SKILL_WRITER, sandbox } from '../support/sandbox.ts'

for (const tool of readdirSync(join(PROJECT, 'scripts')).map((file) => basename(file, '.ts'))) {
  test(`every command of ${tool} has help with an example, and a schema for its JSON`, async (t) => {
    const box = await sandbox(t, { tool })
    const listing = (await box.run(['--help'])).stdout.split('Commands:\n')[1].split('\n\n')[0]
    const names = listing.split('\n').map((line) => line.trim().split(' ')[0])
    assert.ok(names.length > 4)
    for (const name of names) {
      const { code, json } = await box.json([name, '--help'])
      assert.equal(code, 0)
      assert.match(json.help, new RegExp(`--json.*Example:\\n  ${tool} ${name}`, 's'))
      assert.ok(existsSync(join(PROJECT, `dist/schemas/${tool}/${name}.json`)))
    }
    assert.equal((await box.run(['help', names[0]])).stdout, (await box.run([names[0], '-h'])).stdout)
    assert.match((await box.json(['--version'])).json.version, /^\d+\.\d+\.\d+/)
  })
}

const MISTAKES = [
  [['tset'], /Unknown command "tset"/, /Did you mean "test"/],
  [['constructor'], /Unknown command/],
  [['test', '--scoep', 'a', 'Go.'], /Unknown flag --scoep/, /"--scope"/],
  [['test', '--scope', 'a', '--allowedTools', 'Bash', 'Go.'], /Unknown flag/, /"--allowed-tools"/],
  [['test', 'Go.'], /--scope is missing/],
  [['test', '--scope', '--dir', '.', 'Go.'], /--scope needs a value/],
  [['test', '--scope', 'a'], /The prompt is missing/],
  [['test', '--scope', 'a', 'two', 'words'], /Unexpected argument "words"/, /quotes/],
  [['test', '--scope', 'a', '--timeout', '5m', 'Go.'], /--timeout cannot be "5m"/, /plain number/],
  [['test', '--scope', 'a', '--timeout', '-1', 'Go.'], /--timeout cannot be "-1"/],
  [['test', '--scope', 'a', '--permission-mode', 'accept', 'Go.'], /cannot be "accept"/, /"acceptEdits"/],
  [['test', '--scope', 'a', '--skill', 'x', '--skill', 'y', 'Go.'], /--skill is given twice/],
  [['clean'], /either --scope NAME or --all/],
  [['clean', '--all', '--scope', 'a'], /either --scope NAME or --all/],
  [['clean', '--all=false'], /--all takes no value/],
]

test('a bad command line exits 2 with one JSON object that names the cause and the remedy', async (t) => {
  const box = await sandbox(t)
  for (const [args, message, hint = /./] of MISTAKES) {
    const { code, json, stderr } = await box.json(args)
    assert.deepEqual([code, json.ok, stderr], [2, false, ''], args.join(' '))
    assert.match(json.error.message, message)
    assert.match(json.error.hint, hint)
  }
  assert.ok(!existsSync(box.scopes))
})

test('errors go to stderr, without colour off a terminal, and with a stack only under --verbose', async (t) => {
  const box = await sandbox(t)
  const plain = await box.run(['ask', '--scope', 'a', 'Why?'])
  assert.equal(plain.stdout, '')
  assert.match(plain.stderr, /^error: There is no scope "a" in \S+\nhint: .*\n$/)
  assert.match((await box.run(['--verbose', 'ask', '--scope', 'a', 'Why?'])).stderr, /\n {4}at /)
})

test('a prompt past the limit is refused before anything is made', async (t) => {
  const box = await sandbox(t)
  const { code, json } = await box.test('a', ['-'], { input: 'x'.repeat(11 * 2 ** 20) })
  assert.deepEqual([code, json.error.code], [2, 'input.too-large'])
  assert.ok(!existsSync(box.scopes))
})

test('`then` starts with the plain name only where the caller has it on PATH', async (t) => {
  const box = await sandbox(t, { script: [{ status: 429 }] })
  const thenFrom = async (folder, more) => {
    mkdirSync(join(box.dir, folder))
    symlinkSync(SKILL_WRITER, join(box.dir, folder, 'skill-writer'))
    const env = { PATH: `${box.dir}/${folder}:${box.env.PATH}`, ...more }
    return (await box.test('a', ['Go.'], { env, program: ['skill-writer'] })).json.next.then
  }
  assert.match(await thenFrom('bin'), /^skill-writer test /)
  assert.ok((await thenFrom('.bin', { npm_execpath: 'npx' })).includes(`${SKILL_WRITER} test `))
})

test('a commandEnd handler that fails turns success into exit 1', async (t) => {
  const box = await sandbox(t)
  box.configure(
    "{ plugins: [{ name: 'late', apply: (hooks) => hooks.commandEnd.tap('late', () => { throw new Error('Boom') }) }] }",
  )
  const { code, json } = await box.json(['scopes'])
  assert.deepEqual([code, json.error.message], [1, 'Plugin "late" failed on commandEnd: Boom'])
})

test('any words come back from a shell as they went in', () => {
  const word = fc.string({ unit: fc.constantFrom(...'ab \n\t\'"\\$`!*?~#=;&|<>(){}[]é-') })
  const property = fc.property(fc.array(word, { minLength: 1 }), (words) => {
    const printed = execFileSync('/bin/sh', ['-c', `printf '%s\\0' ${shellLine(words)}`], { encoding: 'utf8' })
    assert.deepEqual(printed.split('\0').slice(0, -1), words)
  })
  fc.assert(property, { seed: 1 })
})

test('the script runs from its TypeScript source', {
  skip: !process.features.typescript && 'needs Node 22.18',
}, async (t) => {
  const box = await sandbox(t, { program: [process.execPath, join(PROJECT, 'scripts/skill-writer.ts')] })
  box.configure('{}')
  assert.equal((await box.test('a')).json.text, 'Done.')
})
