import assert from 'node:assert/strict'
import { test } from 'node:test'
import { LOOKUP, pluginBox, toolResults } from '../support/mocks.ts'
import { ONE_EACH } from '../support/sealed.ts'

test('mocks answer in a sandbox and a clean room, in both arms', async (t) => {
  const box = await pluginBox(t, LOOKUP.files, LOOKUP.script)
  const { code } = await box.evaluate([...ONE_EACH, '--sandbox', '--clean-room'])
  assert.equal(code, 0)
  assert.deepEqual(box.model.requests.flatMap(toolResults), Array(2).fill('Ticket 7: THE-CANNED-TITLE'))
})
