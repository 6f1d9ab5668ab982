import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { LOOKUP, pluginBox, toolResults } from '../support/mocks.ts'
import { PROJECT, SKILL_WRITER } from '../support/sandbox.ts'
import { SKILL_ONLY } from '../support/sealed.ts'

for (const entry of [SKILL_WRITER, join(PROJECT, 'scripts/skill-writer.ts')]) {
  test(`on Deno, ${entry.slice(PROJECT.length + 1)} serves a mocked MCP server`, async (t) => {
    const program = [join(PROJECT, 'node_modules/.bin/deno'), 'run', '-A', entry]
    const box = await pluginBox(t, LOOKUP.files, LOOKUP.script, { program })
    box.env.DENO_NO_UPDATE_CHECK = '1'
    assert.equal((await box.evaluate(SKILL_ONLY)).code, 0)
    assert.deepEqual(box.model.requests.flatMap(toolResults), ['Ticket 7: THE-CANNED-TITLE'])
  })
}
