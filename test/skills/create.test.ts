import assert from 'node:assert/strict'
import { existsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { sandbox } from '../support/sandbox.ts'

const SECTIONS = {
  workflow: /## Overview.*## Step 1.*## Troubleshooting/s,
  task: /## Overview.*## Quick Start/s,
  reference: /## Core Rules.*\(references\//s,
}

test('each pattern gives a skill that every host accepts, with only its TODOs to do', async (t) => {
  const box = await sandbox(t, { files: { 'src/a.txt': '' } })
  for (const [pattern, sections] of Object.entries(SECTIONS)) {
    const { json } = await box.json(['create', `my-${pattern}`, '--pattern', pattern], { cwd: join(box.repo, 'src') })
    assert.equal(json.path, join(box.repo, `.claude/skills/my-${pattern}/SKILL.md`))
    assert.match(box.read(json.path), sections)
    assert.match(
      box.read(json.dir, 'evals/happy-path.md'),
      /^# Scenario: .*## Task Prompt.*## Acceptance Criteria\n\n1\. \[Process\]/s,
    )
  }
  for (const target of ['spec', 'claude-code', 'claude-upload', 'hope', 'codex', 'openclaw']) {
    const { code, json } = await box.json(['validate', '--target', target])
    assert.deepEqual(
      [code, ...new Set(json.results.flatMap(({ findings }) => findings.map(({ rule }) => rule)))],
      [0, 'todo'],
    )
  }
})

test('the description stays text, resources are linked, and the real CLI offers the skill', async (t) => {
  const box = await sandbox(t)
  const description = `Use when: it's #urgent, "really" {{title}} $& ${'and so on '.repeat(20)}end`
  const args = [
    '123',
    '--description',
    description,
    '--resources',
    'scripts, assets',
    '--context',
    'fork',
    '--path',
    '~/.claude/skills',
  ]
  const { json } = await box.json(['create', ...args])
  const [result] = (await box.json(['validate', json.dir])).json.results
  await box.test('a')

  assert.deepEqual(json.files, ['SKILL.md', 'evals/happy-path.md', 'scripts/run.sh', 'assets/template.md'])
  assert.deepEqual([result.name, result.description], ['123', description])
  assert.ok(result.findings.every(({ rule }) => rule === 'todo'))
  assert.match(box.read(json.path), /^context: fork$/m)
  assert.ok(statSync(join(json.dir, 'scripts/run.sh')).mode & 0o100)
  assert.ok(box.model.requests[0].text.includes(`- 123: ${description}`))
})

test('an existing skill gives need overwrite, whose `then` replaces only the SKILL.md', async (t) => {
  const box = await sandbox(t, {
    files: { 'my skills/notes/SKILL.md': 'Mine.', 'my skills/notes/evals/happy-path.md': 'My scenario.' },
  })
  const { code, json } = await box.json(['create', 'notes', '--path', 'my skills'])
  assert.deepEqual([code, json.next.need, box.read(json.path)], [3, 'overwrite', 'Mine.'])

  assert.equal((await box.shell(json.next.then)).code, 0)
  assert.match(box.read(json.path), /^---\nname: notes\n/)
  assert.equal(box.read(json.dir, 'evals/happy-path.md'), 'My scenario.')
})

test('a bad name, resource or description exits 2 and writes nothing', async (t) => {
  const box = await sandbox(t)
  const cases = [
    [['My Notes'], /"my-notes"/],
    [['../x'], /lowercase/],
    [['a', '--resources', 'script'], /"scripts"/],
    [['a', '--description', 'x'.repeat(1025)], /1024/],
  ]
  for (const [args, hint] of cases) {
    const { code, json } = await box.json(['create', ...args])
    assert.equal(code, 2)
    assert.match(json.error.hint, hint)
  }
  assert.ok(!existsSync(join(box.repo, '.claude')))
})
