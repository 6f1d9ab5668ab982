import assert from 'node:assert/strict'
import { test } from 'node:test'
import { sandbox } from '../support/sandbox.ts'

const failed = ({ checks }) =>
  Object.fromEntries(checks.filter(({ status }) => status === 'error').map(({ name, hint }) => [name, hint]))

test('doctor passes on a working machine without calling the model', async (t) => {
  const box = await sandbox(t)
  const { code, stdout } = await box.run(['doctor'])
  assert.equal(code, 0)
  for (const name of ['config', 'git', 'claude', 'sign-in']) assert.match(stdout, new RegExp(`^ok +${name} `, 'm'))
  assert.equal(box.model.requests.length, 0)
})

test('doctor says how to fix missing programs and a missing sign-in', async (t) => {
  const box = await sandbox(t)
  const bare = await box.json(['doctor'], { env: { PATH: '/nowhere' } })
  assert.deepEqual([bare.code, bare.json.next.need], [3, 'claude'])
  assert.match(failed(bare.json).git, /Install git/)
  assert.match(failed(bare.json).claude, /npm install/)

  const signedOut = await box.json(['doctor'], { env: { ANTHROPIC_API_KEY: '' } })
  assert.deepEqual(Object.keys(failed(signedOut.json)), ['sign-in'])
  assert.match(signedOut.json.next.ask, /claude auth login/)
})

test('doctor reports a broken config and still checks the rest', async (t) => {
  const box = await sandbox(t, { files: { '.skillrc': 'scope: {}' } })
  const { code, json } = await box.json(['doctor'])
  assert.equal(code, 1)
  assert.deepEqual(failed(json), { config: 'Did you mean "scopes"?' })
  assert.ok(json.checks.some(({ name }) => name === 'sign-in'))
})

test('doctor refuses a CLI that is older than what we use', async (t) => {
  const cli = '#!/bin/sh\n[ "$1" = --version ] && echo "2.1.99 (Claude Code)" || echo \'{"loggedIn": true}\'\n'
  const box = await sandbox(t, { files: { cli, '.skillrc': 'claude: { bin: ./cli }' } })
  const { code, json } = await box.json(['doctor'])
  assert.notEqual(code, 0)
  assert.match(failed(json).claude, /2\.1\.248 or newer/)
})
