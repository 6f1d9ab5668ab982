import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { cpSync, existsSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { CLAUDE, filesUnder, GRANT, PROJECT, sandbox } from './support/sandbox.ts'

const SKILLS = ['chain-loader', 'skill-creator', 'skill-testing', 'skill-writer', 'skillgendev']

test('each skill that ships passes validate --strict, and has scenarios and trigger queries', async (t) => {
  const box = await sandbox(t)
  const { code, json } = await box.json(['validate', '--strict', '--target', 'claude-code', join(PROJECT, 'skills')])
  assert.deepEqual(
    [json.results.flatMap(({ findings }) => findings), code, json.results.map(({ name }) => name)],
    [[], 0, SKILLS],
  )
  for (const name of SKILLS) {
    const planned = await box.json(['eval', name])
    // This checkout is the skills' plugin, and git ignores its build.
    const ignored = `warning: The runs will not have what git ignores in ${PROJECT}: `
    const warnings = planned.stderr.split('\n').filter((line) => line !== '' && !line.startsWith(ignored))
    assert.deepEqual([planned.json.next.need, warnings], ['confirm', []], name)
    const { next, error } = (await box.json(['improve', name])).json
    assert.equal(next?.need ?? error.code, name === 'skill-testing' ? 'trigger.never' : 'confirm')
  }
})

test('init installs the skills where the CLI finds them, and the chain among them can be walked', async (t) => {
  const box = await sandbox(t)
  assert.equal((await box.json(['init'])).code, 0)
  box.commit({})
  await box.run(['test', '--scope', 'a', ...GRANT, 'Go.'])
  assert.match(box.model.requests[0].text, /skill-writer: Writes or fixes an agent skill/)
  assert.doesNotMatch(box.model.requests[0].text, /skill-testing/)

  let { stdout } = await box.run(['start', 'make', '--skill', 'chain-loader', '--set', 'skill=mine'], {
    tool: 'chain-loader',
  })
  for (let step = 0; step < 6; step++)
    stdout = (await box.shell(stdout.trimEnd().split('\n').at(-1).replace(/N$/, '1'))).stdout
  assert.match(stdout, /Completed after 6 nodes/)
})

test('init updates what it wrote, and replaces an edited file only with --overwrite', async (t) => {
  const box = await sandbox(t)
  await box.run(['init'])
  const [edited, old, saved] = ['skill-writer', 'skill-creator', 'skillgendev'].map(
    (name) => `.claude/skills/${name}/SKILL.md`,
  )
  const record = JSON.parse(box.read(box.repo, '.claude/skills/.skillwright.json'))
  record.sha256['skill-creator/SKILL.md'] = createHash('sha256').update('As a release before wrote it.').digest('hex')
  box.write({
    [edited]: 'Mine.',
    [old]: 'As a release before wrote it.',
    [saved]: box.read(box.repo, saved).replaceAll('\n', '\r\n'),
    '.claude/skills/.skillwright.json': JSON.stringify(record),
  })

  const { code, json } = await box.json(['init'])
  assert.deepEqual(
    [code, json.edited, json.written, box.read(box.repo, edited)],
    [3, [join(box.repo, edited)], [join(box.repo, old)], 'Mine.'],
  )
  assert.equal((await box.shell(json.next.then)).code, 0)
  assert.match(box.read(box.repo, edited), /^---/)
})

test('init leaves a damaged record as it is, and loses no edit once that is moved aside', async (t) => {
  const box = await sandbox(t)
  await box.run(['init'])
  const [record, edited] = ['.claude/skills/.skillwright.json', '.claude/skills/skill-writer/SKILL.md']
  const conflicted = `<<<<<<< HEAD\n${box.read(box.repo, record)}`
  box.write({ [record]: conflicted, [edited]: 'Mine.' })

  const { code, json } = await box.json(['init'])
  assert.deepEqual([code, json.error.code, box.read(box.repo, record)], [2, 'store.damaged', conflicted])
  assert.match(json.error.hint, /^Correct the file, or move it aside\./)
  await box.shell(`mv ${record} aside.json`)
  assert.deepEqual([(await box.run(['init'])).code, box.read(box.repo, edited)], [3, 'Mine.'])
})

test('init --global installs at home, and no init hides a config of another name', async (t) => {
  const box = await sandbox(t, { files: { '.skillrc': '{}' } })
  await box.run(['init', '--global'])
  assert.deepEqual(
    [readdirSync(join(box.home, '.claude/skills')).slice(1), box.git('status', '--porcelain')],
    [SKILLS, ''],
  )
  assert.equal((await box.json(['init'])).json.config, join(box.repo, '.skillrc'))
  assert.ok(!existsSync(join(box.repo, 'skill.config.ts')))
})

test('the repository is a Claude Code plugin that the CLI accepts and loads', async (t) => {
  const box = await sandbox(t)
  const plugin = join(box.dir, 'plugin')
  for (const name of ['.claude-plugin', 'skills']) cpSync(join(PROJECT, name), join(plugin, name), { recursive: true })
  for (const path of [plugin, join(plugin, '.claude-plugin/plugin.json')]) {
    const { code, stdout } = await box.run(['plugin', 'validate', path], { program: [CLAUDE] })
    assert.deepEqual([code, /Validation passed$/m.test(stdout)], [0, true], stdout)
  }
  await box.run(['--plugin-dir', plugin, '--print', 'Go.'], { program: [CLAUDE] })
  assert.match(box.model.requests[0].text, /skillwright:skillgendev/)
  const versionIn = (file) => JSON.parse(box.read(PROJECT, file)).version
  assert.equal(versionIn('.claude-plugin/plugin.json'), versionIn('package.json'))
})

test("init leaves an edited config, and a user's own skill of one of our names, alone", async (t) => {
  const mine = { 'skill.config.ts': 'export default {}', '.claude/skills/skill-creator/SKILL.md': 'Mine.' }
  const box = await sandbox(t, { files: mine })
  const { json } = await box.json(['init'])
  assert.deepEqual(
    [json.next.need, readdirSync(join(box.repo, '.claude/skills/skill-creator'))],
    ['overwrite', ['SKILL.md']],
  )
  await box.shell(json.next.then)
  assert.equal(box.git('diff', '--name-only'), '.claude/skills/skill-creator/SKILL.md')
})

test('init finishes what an interrupted init left, and only then says that all is up to date', async (t) => {
  const box = await sandbox(t)
  const { written, skills_dir: dir } = (await box.json(['init'])).json
  const whole = filesUnder(box.repo)
  const [first, ...lost] = written
  for (const file of [...lost, join(dir, '.skillwright.json')]) rmSync(file)
  writeFileSync(`${lost[0]}.999999999.tmp`, 'Half a fi')

  const { code, json } = await box.json(['init'])
  assert.deepEqual([code, json.written, json.unchanged, filesUnder(box.repo)], [0, lost, [first], whole])
})

test('init asks before it writes through a link, and names the real file', async (t) => {
  const box = await sandbox(t)
  const [file] = (await box.json(['init'])).json.written
  const real = join(box.dir, 'elsewhere.md')
  rmSync(file)
  symlinkSync(real, file)

  const { code, json } = await box.json(['init'])
  assert.deepEqual([code, json.next.ask.includes(real), existsSync(real)], [3, true, false])
})
