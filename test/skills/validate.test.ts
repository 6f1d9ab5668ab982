import assert from 'node:assert/strict'
import { lstatSync, mkdirSync, statSync, symlinkSync } from 'node:fs'
import { join, relative } from 'node:path'
import { test } from 'node:test'
import { sandbox, skillText, writeFiles } from '../support/sandbox.ts'
import { described, withKeys } from '../support/skills.ts'

const rulesByPath = (box, { results }) =>
  Object.fromEntries(results.map(({ path, findings }) => [relative(box.repo, path), findings.map(({ rule }) => rule)]))

test('a tree is searched whole, hidden folders too, and skills of one name are each reported once', async (t) => {
  const files = {
    '.claude/skills/notes/SKILL.md': skillText('notes'),
    'b/notes/SKILL.md': skillText('notes'),
    'b/notes/sub/SKILL.md': skillText('sub'),
  }
  const box = await sandbox(t, { files })
  box.write({ 'node_modules/x/SKILL.md': 'broken', '.git/x/SKILL.md': 'broken', 'b/notes/evals/x/SKILL.md': 'broken' })
  writeFiles(box.dir, { 'checkout-v2/SKILL.md': skillText('linked') })
  symlinkSync(join(box.dir, 'checkout-v2'), join(box.repo, 'linked'))
  symlinkSync('b/notes', join(box.repo, 'a-second-way'))
  const { code, json } = await box.json(['validate'])

  assert.deepEqual([code, json.errors, json.warnings], [0, 0, 0])
  assert.deepEqual(Object.keys(rulesByPath(box, json)), [...Object.keys(files), 'linked/SKILL.md'])
  assert.deepEqual([json.results[0].name, json.results[0].description], ['notes', 'Does notes things.'])
  assert.equal((await box.json(['validate', 'b/notes/SKILL.md', 'b/notes', 'linked/'])).json.results.length, 3)
})

test('an error exits 1, and so does a warning under --strict; the text gives file, line and hint', async (t) => {
  const box = await sandbox(t, {
    files: {
      'a/memo/SKILL.md': withKeys('colour: red', 'Body.', 'memo'),
      'b/notes/SKILL.md': described('Use when: asked'),
    },
  })
  const codes = await Promise.all(
    [['a'], ['a', '--strict'], ['b']].map(async (args) => (await box.run(['validate', ...args])).code),
  )

  assert.deepEqual(codes, [0, 1, 1])
  assert.match(
    (await box.run(['validate'])).stdout,
    /^b\/notes\/SKILL\.md:3:22: error: .* \[yaml-invalid\]\n {2}hint: Put the value in quotes\.\n2 skills: 1 error, 1 warning\. --fix fixes 1\.\n$/m,
  )
})

test('--fix fixes through a link, keeps the mode, and reports what is left', async (t) => {
  const box = await sandbox(t)
  writeFiles(box.dir, { 'real.md': `\ufeff${described('Use when: asked\ncolour: red')}` })
  const { mode } = statSync(join(box.dir, 'real.md'))
  mkdirSync(join(box.repo, 'notes'))
  symlinkSync('../../real.md', join(box.repo, 'notes/SKILL.md'))
  const { code, json } = await box.json(['validate', '--fix'])

  assert.deepEqual([code, json.results[0].fixed], [0, ['bom', 'yaml-invalid']])
  assert.deepEqual(rulesByPath(box, json), { 'notes/SKILL.md': ['link-outside', 'unknown-key'] })
  assert.equal(box.read(box.dir, 'real.md'), described('"Use when: asked"\ncolour: red'))
  assert.ok(lstatSync(join(box.repo, 'notes/SKILL.md')).isSymbolicLink())
  assert.equal(statSync(join(box.dir, 'real.md')).mode, mode)
})

test('an alias bomb, link loops, a pipe and a huge file each get a finding, and the rest is checked', async (t) => {
  const levels = Array.from({ length: 12 }, (_, n) => `l${n + 1}: &l${n + 1} [${Array(9).fill(`*l${n}`)}]`)
  const box = await sandbox(t)
  box.write({
    'bomb/SKILL.md': withKeys(`l0: &l0 [x]\n${levels.join('\n')}`, 'Body.', 'bomb'),
    'cycle/SKILL.md': withKeys('metadata: &m { self: *m }', 'Body.', 'cycle'),
    'good/SKILL.md': skillText('good'),
    'huge/SKILL.md': skillText('huge', 'x'.repeat(6 * 2 ** 20)),
    'inner/SKILL.md': skillText('inner'),
  })
  for (const folder of ['self', 'pipe']) mkdirSync(join(box.repo, folder))
  symlinkSync('.', join(box.repo, 'inner/again'))
  symlinkSync('SKILL.md', join(box.repo, 'self/SKILL.md'))
  symlinkSync('..', join(box.repo, 'up'))
  await box.shell('mkfifo pipe/SKILL.md')

  assert.deepEqual(rulesByPath(box, (await box.json(['validate'])).json), {
    'bomb/SKILL.md': ['yaml-invalid'],
    'cycle/SKILL.md': ['yaml-invalid'],
    'good/SKILL.md': [],
    'huge/SKILL.md': ['too-large'],
    'inner/SKILL.md': ['link-loop'],
    'pipe/SKILL.md': ['unreadable'],
    'self/SKILL.md': ['unreadable'],
    up: ['link-loop'],
  })
})

test('a plugin adds a rule, and the config switches rules off or changes their severity', async (t) => {
  const box = await sandbox(t, {
    files: { 'notes/SKILL.md': `\ufeff${withKeys('colour: red', 'TODO: x')}`, 'notes/LICENSE': '' },
  })
  box.configure(`{
    skills: { rules: { 'unknown-key': 'error', bom: 'off', 'needs-owner': 'error', tood: 'off' } },
    plugins: [{ name: 'house', apply: (hooks) => hooks.skillValidate.tap('house', ({ skill, target, report }) => {
      report({ rule: 'needs-owner', message: [skill.fields.name, skill.frontmatter.colour, skill.files, target].join(' '), line: skill.lineOf('name') })
    }) }],
  }`)
  const { json, stderr } = await box.json(['validate', '--fix', '--target', 'codex'])
  const { findings } = json.results[0]

  assert.deepEqual(
    findings.map(({ rule, severity }) => `${severity} ${rule}`),
    ['error needs-owner', 'error unknown-key', 'warning todo'],
  )
  assert.equal(findings[0].message, 'notes red LICENSE codex')
  assert.match(stderr, /"tood".*Did you mean "todo"/)
  assert.ok(box.read(box.repo, 'notes/SKILL.md').startsWith('\ufeff'), 'a rule that is off fixes nothing')

  box.configure(
    "{ plugins: [{ name: 'house', apply: (hooks) => hooks.skillValidate.tap('house', ({ report }) => report({ rule: 'x' })) }] }",
  )
  assert.match(
    (await box.json(['validate'])).json.error.message,
    /Plugin "house" failed on skillValidate: .*"message" is missing/,
  )
})

test("--format github prints annotations, in which a skill's text stays text", async (t) => {
  const box = await sandbox(t, { files: { 'a,b/notes/SKILL.md': withKeys('effort: "5%\\n::error::forged"') } })
  const { stdout } = await box.run(['validate', '--format', 'github'])
  assert.match(
    stdout,
    /^::warning file=a%2Cb\/notes\/SKILL\.md,line=4,title=field-type::.*5%25%0A::error::forged.*\n1 skill: /,
  )
  assert.doesNotMatch((await box.run(['validate'])).stdout, /^::/m)
})

test('a path with no skill exits 2', async (t) => {
  const box = await sandbox(t)
  for (const [path, cause] of [
    ['.', /There is no SKILL\.md under/],
    ['absent', /There is nothing at/],
    ['README.md', /is not a SKILL\.md/],
  ]) {
    const { code, json } = await box.json(['validate', path])
    assert.equal(code, 2)
    assert.match(json.error.message, cause)
  }
})
