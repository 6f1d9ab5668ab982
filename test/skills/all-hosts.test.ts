// `validate --target all`, and `init` for other agents. test/agents/hosts.test.ts holds the verdicts against the CLIs.

import assert from 'node:assert/strict'
import { existsSync, mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { TARGETS } from '../../hooks/skill.ts'
import { PROJECT, sandbox, skillText } from '../support/sandbox.ts'
import { withKeys } from '../support/skills.ts'

const statesOf = ({ hosts }) => Object.fromEntries(hosts.map(({ host, state }) => [host, state]))
const rulesOf = ({ findings }) => findings.map(({ severity, rule }) => `${severity} ${rule}`)

test('--target all shows which hosts load each skill and why not, and exits 1 if one drops any', async (t) => {
  const box = await sandbox(t, {
    files: {
      '.agents/skills/hint/SKILL.md': withKeys('argument-hint: [file]', 'Body.', 'hint'),
      '.claude/skills/sound/SKILL.md': skillText('sound'),
    },
  })
  const { code, stdout } = await box.run(['validate', '--target', 'all'])
  assert.equal(code, 1)
  assert.deepEqual(stdout.split('\n').slice(0, 4), [
    'SKILL  claude-code  hope    codex       openclaw  gemini  opencode  copilot',
    'hint   loads*       loads   name only   loads     loads   loads     DROPPED',
    '  ! copilot: "argument-hint" is not text',
    'sound  loads        loads*  name only*  loads*    loads*  loads     loads',
  ])
  assert.match(stdout, /\[field-type\].*\n2 skills: 1 error, 1 warning\./s)

  const [hint] = (await box.json(['validate', '--target', 'all'])).json.results
  assert.deepEqual(hint.hosts.at(-1), {
    host: 'copilot',
    state: 'dropped',
    reason: '"argument-hint" is not text',
    installed: true,
  })
  assert.deepEqual(rulesOf(hint), ['error host-drop', 'warning field-type'])
  assert.match(
    (await box.run(['validate', '--target', 'all', '--format', 'github'])).stdout,
    /^::error .*Copilot CLI does not load/,
  )

  const fixed = await box.json(['validate', '--target', 'all', '--fix'])
  assert.deepEqual([fixed.code, statesOf(fixed.json.results[0]).copilot], [0, 'whole'])
})

test("a skill that is linked into a host's folder counts as installed there", async (t) => {
  const box = await sandbox(t, {
    files: { '.agents/skills/notes/SKILL.md': skillText('notes'), '.claude/skills/.keep': '' },
  })
  symlinkSync('../../.agents/skills/notes', join(box.repo, '.claude/skills/notes'))
  const { results } = (await box.json(['validate', '--target', 'all'])).json
  assert.deepEqual(
    results.map(({ hosts }) => hosts.every(({ installed }) => installed)),
    [true],
  )
})

test('a host that misreads a skill is a warning, with what its model would see', async (t) => {
  const box = await sandbox(t, { files: { 'notes/SKILL.md': skillText('notes', 'Body.', 'Sorts --- then files.') } })
  const { code, json } = await box.json(['validate', '--target', 'all'])
  assert.deepEqual([code, rulesOf(json.results[0])], [0, ['warning host-misread']])
  assert.match(json.results[0].findings[0].message, /^Claude Code misreads.*the model sees "Sorts"$/)
  assert.equal((await box.run(['validate', '--target', 'all', '--strict'])).code, 1)
})

test('a skill that only its target drops is an error for validate and package, in any project', async (t) => {
  const box = await sandbox(t, {
    files: {
      'notes/SKILL.md': withKeys('user-invocable: yes'),
      'app/.agents/skills/group/deep/SKILL.md': skillText('deep'),
    },
  })
  const rulesFor = async (target, path) =>
    rulesOf((await box.json(['validate', '--target', target, path])).json.results[0])
  assert.deepEqual(
    [await rulesFor('copilot', 'notes'), await rulesFor('claude-code', 'notes')],
    [['error host-drop'], []],
  )
  assert.deepEqual([await rulesFor('gemini', 'app'), await rulesFor('opencode', 'app')], [['error host-drop'], []])
  assert.equal((await box.json(['package', 'notes', '--target', 'copilot'])).json.error.code, 'package.refused')
  assert.equal((await box.json(['package', 'notes', '--target', 'all'])).code, 2)
})

test('the shipped skills have no error on any host that loads skills', async (t) => {
  const box = await sandbox(t)
  for (const target of [...TARGETS.filter((name) => !['spec', 'claude-upload'].includes(name)), 'all'])
    assert.equal((await box.json(['validate', '--target', target, join(PROJECT, 'skills')])).json.errors, 0, target)
})

test('init installs once for each folder that the agents read, and keeps an edit in any of them', async (t) => {
  const box = await sandbox(t)
  const [shared, claude] = ['.agents/skills', '.claude/skills'].map((folder) => join(box.repo, folder))
  const others = ['--agent', 'codex', '--agent', 'copilot']
  assert.deepEqual((await box.json(['init', ...others])).json.skills_dirs, [shared])
  assert.ok(!existsSync(claude))

  box.write({ '.agents/skills/skill-writer/SKILL.md': 'Edited.' })
  const { code, json } = await box.json(['init', '--agent', 'claude', ...others])
  assert.deepEqual([json.skills_dir, json.skills_dirs], [claude, [claude, shared]])
  assert.deepEqual([json.edited, code], [[join(shared, 'skill-writer/SKILL.md')], 3])
  assert.ok(existsSync(join(claude, 'skill-writer/SKILL.md')))
  assert.match((await box.json(['init', '--agent', 'codx'])).json.error.hint, /"codex"/)
})

test('init takes two folders that a link joins for one', async (t) => {
  const box = await sandbox(t)
  mkdirSync(join(box.repo, '.agents/skills'), { recursive: true })
  symlinkSync('.agents', join(box.repo, '.claude'))
  const { json } = await box.json(['init', '--agent', 'gemini', '--agent', 'claude'])
  assert.deepEqual([json.skills_dirs, json.unchanged], [[join(box.repo, '.agents/skills')], []])
})
