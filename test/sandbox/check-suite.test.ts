import assert from 'node:assert/strict'
import { readdirSync } from 'node:fs'
import { test } from 'node:test'
import { evalBox, scenario } from '../support/evals.ts'

test("--check-suite keeps a suite's set-up, solution and commands inside the sandbox", async (t) => {
  const box = await evalBox(t, { realCli: true, scenarios: {} })
  const mark = (who) => `touch ${box.repo}/by-${who} 2>/dev/null`
  const section = (title, line) => `## ${title}\n\n\`\`\`sh\n${line}\n\`\`\`\n\n`
  const more =
    section('Commands Before Each Run', `${mark('setup')} || true`) +
    section('Solution for --check-suite', `${mark('solution')} || true\ntouch solved`)
  box.writeScenarios({ 'a.md': scenario(`1. Is solved\n   - command: ${mark('check')}; test -f solved`, { more }) })
  async function marksAfter(...flags) {
    const { json } = await box.json(['eval', `${box.dir}/notes`, '--check-suite', ...flags])
    assert.equal(json.suite_check.scenarios[0].criteria[0].finding, 'sound')
    return readdirSync(box.repo).filter((name) => name.startsWith('by-'))
  }

  assert.deepEqual(await marksAfter('--sandbox'), [])
  assert.deepEqual(await marksAfter(), ['by-check', 'by-setup', 'by-solution'])
})
