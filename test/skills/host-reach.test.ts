// Which skills a host comes to: through links, worktrees, settings and the folders that `init` chooses.

import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { chmodSync, cpSync, mkdirSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { PROJECT, sandbox, skillText, writeFiles } from '../support/sandbox.ts'
import { withKeys } from '../support/skills.ts'

const rulesOf = ({ results }) =>
  results.flatMap(({ findings }) => findings.map(({ severity, rule }) => `${severity} ${rule}`))

async function listedBy(box, host, options) {
  const { json } = await box.json(['catalog', '--host', host], options)
  return json.skills.filter(({ listed }) => listed !== 'hidden').map(({ name }) => name)
}

function link(box, target, path) {
  mkdirSync(dirname(join(box.repo, path)), { recursive: true })
  symlinkSync(target, join(box.repo, path))
}

test('a link makes a skill of one that is too deep, misplaced or under another name', async (t) => {
  const places = ['.claude/skills/pack/a', '.claude/b', '.agents/skills/c']
  const box = await sandbox(t, {
    files: Object.fromEntries(places.map((dir) => [`${dir}/SKILL.md`, skillText(dir.at(-1))])),
  })
  link(box, 'pack/a', '.claude/skills/a')
  link(box, '../b', '.claude/skills/b')
  link(box, '../../.agents/skills/c', '.claude/skills/renamed')
  assert.deepEqual(await listedBy(box, 'claude-code'), ['a', 'b', 'renamed'])
  const { code, json } = await box.json(['validate', '--target', 'claude-code'])
  assert.deepEqual([code, rulesOf(json)], [0, []])
  assert.deepEqual(
    json.results.map(({ hosts: [{ state, installed }] }) => [state, installed]),
    places.map(() => ['whole', true]),
  )
})

test("a skill beside any host's folder of skills is misplaced", async (t) => {
  const places = [
    '.codex/skill/a',
    '.gemini/skill/b',
    '.github/skill/c',
    '.opencode/d',
    '.opencode/skill/e',
    '.other/f',
  ]
  const box = await sandbox(t, {
    files: Object.fromEntries(places.map((dir) => [`${dir}/SKILL.md`, skillText(dir.at(-1))])),
  })
  const { code, json } = await box.json(['validate', '--target', 'gemini'])
  const misplaced = json.results.filter(({ findings }) => findings.some(({ rule }) => rule === 'misplaced'))
  assert.deepEqual([code, misplaced.map(({ name }) => name)], [1, ['a', 'b', 'c', 'd']])
})

/** Root reads any folder. The ordinary user gets a copy of the program, which may lie in root's home. */
function asOrdinaryUser({ dir }) {
  if (process.getuid() !== 0) return {}
  cpSync(process.execPath, join(dir, 'node'))
  for (const part of ['dist', 'package.json']) cpSync(join(PROJECT, part), join(dir, 'tool', part), { recursive: true })
  execFileSync('chown', ['-R', '65534:65534', dir])
  return { program: [join(dir, 'node'), join(dir, 'tool/dist/skill-writer.cjs')], uid: 65534, gid: 65534 }
}

test('a folder that cannot be read is an error where a skill would be, and a warning elsewhere', async (t) => {
  const box = await sandbox(t, { files: { '.agents/skills/locked/SKILL.md': skillText('locked'), 'data/file': '' } })
  const options = asOrdinaryUser(box)
  const locked = ['.agents/skills/locked', 'data'].map((dir) => join(box.repo, dir))
  for (const dir of locked) chmodSync(dir, 0)
  const table = await box.run(['validate', '--target', 'all'], options)
  const plain = await box.json(['validate'], options)
  for (const dir of locked) chmodSync(dir, 0o755)
  assert.equal(table.stderr, '')
  assert.match(table.stdout, /^locked +DROPPED.*\n.*its folder cannot be read/m)
  assert.deepEqual(
    [table.code, plain.code, rulesOf(plain.json)],
    [1, 1, ['error file-unreadable', 'warning file-unreadable']],
  )
})

test('a rule about something else does not speak for a drop', async (t) => {
  const box = await sandbox(t, {
    files: { '.claude/skills/pack/skills/notes/SKILL.md': withKeys(`when_to_use: ${'word '.repeat(320)}`) },
  })
  box.configure(`{ skills: { rules: { 'host-limit': 'warning' } } }`)
  const { code, json } = await box.json(['validate', '--target', 'claude-code'])
  assert.deepEqual(
    [code, rulesOf(json).filter((rule) => rule.includes('host-'))],
    [1, ['error host-drop', 'warning host-limit']],
  )
})

test("Claude Code has the main checkout's skills in a worktree, until that has a folder of its own", async (t) => {
  const box = await sandbox(t)
  box.write({ '.claude/skills/notes/SKILL.md': skillText('notes'), '.claude/commands/go.md': 'Goes.' })
  const cwd = join(box.dir, 'worktree')
  box.git('worktree', 'add', cwd)
  assert.deepEqual(await listedBy(box, 'claude-code', { cwd }), ['go', 'notes'])
  mkdirSync(join(cwd, '.claude/skills'), { recursive: true })
  assert.deepEqual(await listedBy(box, 'claude-code', { cwd }), ['go'])
})

test('a setting that takes every skill from the model empties the catalog', async (t) => {
  const box = await sandbox(t, { files: { '.agents/skills/notes/SKILL.md': skillText('notes') } })
  const opencode = '.config/opencode/opencode.json'
  for (const [host, file, text, listed] of [
    ['opencode', opencode, '{ "permission": { "*": "deny" } }', []],
    ['opencode', opencode, '{ "permission": "deny" }', []],
    ['opencode', opencode, '{ "tools": { "skill": false } }', []],
    ['opencode', opencode, '{ "permission": { "*": "deny", "skill": "allow" } }', ['notes']],
    ['gemini', '.gemini/settings.json', '{ "skills": { "enabled": false } }', []],
    ['codex', '.codex/config.toml', '[skills]\ninclude_instructions = false', []],
  ]) {
    writeFiles(box.home, { [file]: text })
    assert.deepEqual(await listedBy(box, host), listed, text)
  }
})

test('the total counts as offered only the skills that are in the prompt', async (t) => {
  const names = Array.from({ length: 200 }, (_, at) => `skill-${at}-`.padEnd(60, 'x'))
  const box = await sandbox(t)
  box.write(Object.fromEntries(names.map((name) => [`.agents/skills/${name}/SKILL.md`, skillText(name)])))
  const offered = (await box.json(['catalog', '--host', 'codex'])).json.prompt.split('\n').length
  const { stdout } = await box.run(['catalog', '--host', 'codex'])
  assert.match(stdout, new RegExp(`200 skills, ${offered} offered to the model, ${200 - offered} left out`))
})

test('init --global follows the variables that move an agent', async (t) => {
  for (const [host, variable, flags] of [
    ['claude-code', 'CLAUDE_CONFIG_DIR', []],
    ['claude-code', 'CLAUDE_CONFIG_DIR', ['--agent', 'claude']],
    ['gemini', 'GEMINI_CLI_HOME', ['--agent', 'gemini']],
  ]) {
    const box = await sandbox(t)
    const options = { env: { [variable]: join(box.dir, 'moved') } }
    assert.equal((await box.run(['init', '--global', ...flags], options)).code, 0)
    assert.ok((await listedBy(box, host, options)).includes('skill-writer'), `${variable} ${flags}`)
  }
})

test("the config's folder is for init without --agent, which warns if Claude Code does not read it", async (t) => {
  const box = await sandbox(t)
  box.configure(`{ skills: { projectDir: 'skills' } }`)
  const plain = await box.json(['init'])
  assert.deepEqual(plain.json.skills_dirs, [join(box.repo, 'skills')])
  assert.match(plain.stderr, /Claude Code does not read .*--agent claude/)
  await box.run(['init', '--agent', 'claude'])
  assert.ok((await listedBy(box, 'claude-code')).includes('skill-writer'))
})

test("init says when one of its skills hides the user's, but not when it hides its own copy", async (t) => {
  const box = await sandbox(t)
  assert.equal((await box.run(['init', '--agent', 'claude', '--agent', 'copilot'])).stderr, '')
  box.write({ '.gemini/skills/skill-writer/SKILL.md': skillText('skill-writer') })
  const { code, stderr } = await box.run(['init', '--agent', 'gemini'])
  assert.equal(code, 0)
  assert.match(
    stderr,
    /In Gemini CLI, .agents\/skills\/skill-writer\/SKILL.md hides your .gemini\/skills\/skill-writer/,
  )
})
