import assert from 'node:assert/strict'
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { strFromU8, unzipSync } from 'fflate'
import { sandbox, writeFiles } from '../support/sandbox.ts'
import { described, fakeKey, withKeys } from '../support/skills.ts'

const SKILL = {
  'notes/SKILL.md': withKeys('', 'Run scripts/ and read é.md.'),
  'notes/scripts/run.sh': '#!/bin/sh\necho ran\n',
  'notes/é.md': 'Text.',
}
const contents = (path) =>
  Object.fromEntries(Object.entries(unzipSync(readFileSync(path))).map(([name, bytes]) => [name, strFromU8(bytes)]))

test('the archive holds the skill and nothing private, and its scripts still run', async (t) => {
  const box = await sandbox(t, { files: SKILL })
  const unwanted = [
    '.env',
    '.netrc',
    'prod.env',
    '..env.swp',
    'scripts/.env.local',
    '.git/config',
    'scripts/node_modules/x.js',
    'evals/a.md',
    '.DS_Store',
    'scripts/__pycache__/a.pyc',
  ]
  writeFiles(join(box.repo, 'notes'), Object.fromEntries(unwanted.map((file) => [file, fakeKey('ghp_', 36)])))
  symlinkSync('run.sh', join(box.repo, 'notes/scripts/same.sh'))
  const { code, json } = await box.json(['package', 'notes', '--out', 'out'])

  assert.deepEqual([code, json.path], [0, join(box.repo, 'out/notes.skill')])
  assert.deepEqual(json.files, ['notes/SKILL.md', 'notes/scripts/run.sh', 'notes/scripts/same.sh', 'notes/é.md'])
  assert.deepEqual(contents(json.path), { ...SKILL, 'notes/scripts/same.sh': SKILL['notes/scripts/run.sh'] })
  assert.equal(
    (await box.shell('cd out && unzip -q notes.skill && notes/scripts/same.sh && test ! -x notes/SKILL.md')).stdout,
    'ran\n',
  )
})

test('the same input gives the same bytes, whatever the time, zone, umask, encoding or earlier archive', async (t) => {
  const box = await sandbox(t, { files: SKILL })
  const cwd = join(box.repo, 'notes')
  const first = readFileSync((await box.json(['package', '.'], { cwd, env: { TZ: 'Pacific/Kiritimati' } })).json.path)
  utimesSync(join(cwd, 'é.md'), 0, 0)
  chmodSync(join(cwd, 'scripts/run.sh'), 0o700)
  rmSync(join(cwd, 'SKILL.md'))
  box.write({ 'notes/SKILL.md': Buffer.from(`\ufeff\n${SKILL['notes/SKILL.md']}`, 'utf16le') })

  assert.deepEqual(
    readFileSync((await box.json(['package', '.'], { cwd, env: { TZ: 'America/Adak' } })).json.path),
    first,
  )
})

const REFUSALS = {
  'an invalid skill': ['yaml-invalid', (box) => box.write({ 'notes/SKILL.md': described('Use when: asked') })],
  'a likely secret': ['secret', (box) => box.write({ 'notes/scripts/run.sh': `TOKEN=${fakeKey('ghp_', 36)}` })],
  'a link that leaves the folder': [
    'link-outside',
    (box) => symlinkSync('../README.md', join(box.repo, 'notes/out.md')),
  ],
  'a link to an excluded file': ['link-outside', (box) => symlinkSync('.env', join(box.repo, 'notes/settings.txt'))],
}

for (const [what, [rule, spoil]] of Object.entries(REFUSALS)) {
  test(`${what} is refused, and nothing is written`, async (t) => {
    const box = await sandbox(t, { files: { ...SKILL, 'README.md': '', 'notes/.env': 'A=1' } })
    spoil(box)
    const { code, json } = await box.json(['package', 'notes'])
    assert.deepEqual([code, json.path], [1, null])
    assert.deepEqual(
      json.findings.filter(({ severity }) => severity === 'error').map((finding) => finding.rule),
      [rule],
    )
    assert.ok(!existsSync(join(box.repo, 'notes.skill')))
  })
}

test('for claude-upload, refused keys are dropped from the archive and named, and the source is kept', async (t) => {
  const source = withKeys('context: fork\nrequires:\n  bins: [git]\nlicense: MIT\naliases:\n- n', 'Costs $1.50.')
  const box = await sandbox(t, { files: { '.claude/skills/notes/skill.md': source } })
  const { json } = await box.json(['package', 'n', '--target', 'claude-upload'])

  assert.deepEqual(json.dropped_keys, ['context', 'requires', 'aliases'])
  assert.deepEqual(contents(json.path), { 'notes/SKILL.md': withKeys('license: MIT', 'Costs $1.50.') })
  assert.deepEqual(
    json.findings.map(({ line }) => line),
    [12],
    "lines are the source file's",
  )
  assert.equal(box.read(box.repo, '.claude/skills/notes/skill.md'), source)
  assert.match(
    (await box.run(['package', 'notes', '--target', 'claude-upload'])).stdout,
    /Dropped .*: context, requires, aliases/,
  )
})

test('a file that git ignores is named, and a file that is not the SKILL.md is refused', async (t) => {
  const box = await sandbox(t, { files: { ...SKILL, '.gitignore': 'data/\n' } })
  box.write({ 'notes/data/customers.csv': 'a,b' })
  assert.match((await box.json(['package', 'notes'])).stderr, /git ignores them: data\/customers\.csv/)
  assert.equal((await box.json(['package', 'notes/é.md'])).code, 2)
})

const named = (name, body = 'The body.') => withKeys('', body, name)

test('several skills each get the archive that they would get alone, and a folder stands for those in it', async (t) => {
  const files = { 'kit/a/SKILL.md': named('a'), 'kit/more/b/SKILL.md': named('b'), 'kit/tests/c/SKILL.md': named('c') }
  const box = await sandbox(t, { files: { ...files, 'copy/a/SKILL.md': named('a') } })
  const { code, json, stderr } = await box.json(['package', 'kit', 'kit/a', 'copy/a', '--out', 'all'])
  assert.deepEqual([code, json.path, json.packages.map(({ name }) => name)], [0, null, ['a', 'b', 'a']])
  assert.match(stderr, /kit\/tests\/c\/SKILL\.md gets no archive, since it is among tests/)
  const alone = (await box.json(['package', 'kit/more/b'])).json
  assert.deepEqual(readFileSync(json.packages[1].path), readFileSync(alone.path))
  assert.equal(alone.packages[0].path, alone.path)

  assert.equal((await box.json(['package', 'kit/a', 'absent', '--out', 'none'])).code, 2)
  assert.ok(!existsSync(join(box.repo, 'none')))
})

test('a skill that is refused, cannot be written or shares its name gives exit 1, and stops no other', async (t) => {
  const box = await sandbox(t, {
    files: {
      'x/twin/SKILL.md': named('twin', 'One.'),
      'y/twin/SKILL.md': named('twin', 'Two.'),
      'y/bad/SKILL.md': 'No frontmatter.',
      'y/blocked/SKILL.md': named('blocked'),
      'y/good/SKILL.md': named('good'),
      'out/blocked.skill/file': 'A folder is in the way.',
    },
  })
  const { code, json } = await box.json(['package', 'x', 'y', '--out', 'out'])
  assert.deepEqual([code, json.error.code], [1, 'package.refused'])
  assert.deepEqual(
    json.packages.map(({ name, path, error }) => `${name} ${path !== null} ${error?.code === 'package.same-name'}`),
    ['twin false true', 'bad false false', 'blocked false false', 'good true false', 'twin false true'],
  )
  assert.deepEqual(readdirSync(join(box.repo, 'out')).sort(), ['blocked.skill', 'good.skill'])
})
