import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { changedMembers } from './support/members.ts'
import { sandbox, scratchDir, until } from './support/sandbox.ts'
import { currentSurface, missingFrom } from './support/surface.ts'

// Pinned elsewhere: the exported functions in architecture.test.ts, and exits 130 and 143 in scopes/interrupts.test.ts.
const readPins = (name) => JSON.parse(readFileSync(new URL(`pinned/${name}`, import.meta.url), 'utf8'))
const { exit_codes, ...names } = readPins('surface.json')

test('every pinned type, hook, config key, command, flag and JSON field still exists', () => {
  const missing = missingFrom(currentSurface(), names)
  assert.deepEqual(missing, [], `Programs rely on these, and they are gone:\n${missing.join('\n')}`)
})

test('the comparison names what is gone, and allows what is new', () => {
  const pinned = { tool: { 'one two gone': '--a --b' } }
  const current = { tool: { one: ['--a', '--b', '--new'], two: ['--b'], added: [] } }
  assert.deepEqual(missingFrom(current, pinned), ['tool > two > --a', 'tool > gone'])
})

test('every pinned member of a public type or hook payload still exists, and is optional only if it was', (t) => {
  const members = readPins('members.json')
  // Wrong on purpose, to show that the compiler's verdict is heard.
  members['promptBuild:payload']['.'] += ' absent text?'
  const changed = changedMembers(members, names.types['./testing'].split(' '), scratchDir(t))
  assert.deepEqual(changed, ['promptBuild:payload > . > absent', 'promptBuild:payload > . > text?'])
})

test('each way to end has its pinned exit code', async (t) => {
  const files = { 'bad/SKILL.md': 'No frontmatter.', 'notes/SKILL.md': 'Taken.' }
  const box = await sandbox(t, { files, ownProcess: true, script: () => new Promise(() => {}) })
  const codeOf = async (...args) => (await box.run(args)).code
  const { child, done } = box.start(['test', '--scope', 'a', '--permission-mode', 'acceptEdits', 'Go.'])
  await until(() => box.model.requests.length > 0, 'the agent to call the model')
  child.kill('SIGHUP')
  assert.deepEqual(
    {
      SIGHUP: (await done).code,
      done: await codeOf('scopes'),
      no: await codeOf('validate', 'bad'),
      'could not run': await codeOf('no-such-command'),
      needs: await codeOf('create', 'notes', '--path', '.'),
    },
    exit_codes,
  )
})
