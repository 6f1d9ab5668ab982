import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { sandbox, until } from './support/sandbox.ts'
import { currentSurface, missingFrom } from './support/surface.ts'

// Pinned elsewhere: the exported functions in architecture.test.ts, and exits 130 and 143 in scopes/interrupts.test.ts.
const { exit_codes, ...names } = JSON.parse(readFileSync(new URL('pinned/surface.json', import.meta.url), 'utf8'))

test('every pinned type, hook, config key, command, flag and JSON field still exists', () => {
  const missing = missingFrom(currentSurface(), names)
  assert.deepEqual(missing, [], `Programs rely on these, and they are gone:\n${missing.join('\n')}`)
})

test('the comparison names what is gone, and allows what is new', () => {
  const pinned = { tool: { 'one two gone': '--a --b' } }
  const current = { tool: { one: ['--a', '--b', '--new'], two: ['--b'], added: [] } }
  assert.deepEqual(missingFrom(current, pinned), ['tool > two > --a', 'tool > gone'])
})

test('each way to end has its pinned exit code', async (t) => {
  const files = { 'bad/SKILL.md': 'No frontmatter.', 'notes/SKILL.md': 'Taken.' }
  const box = await sandbox(t, { files, script: () => new Promise(() => {}) })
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
