// Most tests run commands in their own process. This takes each command through its real binary.

import assert from 'node:assert/strict'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { test } from 'node:test'
import { CONTACT } from '../support/pages.ts'
import { builtScript, PROJECT, sandbox, skillText } from '../support/sandbox.ts'

const AGENT = `module.exports = { plugins: [{ name: 'echo', apply: (hooks) => hooks.claudeInvoke.tap('echo', ({ skills }) =>
  ({ outcome: 'success', text: skills.load.length > 0 ? 'Signed.' : 'Plain.' })) }] }`
const QUERIES = Array.from({ length: 8 }, (_, at) => ({ query: `Task ${at}`, should_trigger: at < 4 }))
const FILES = {
  'agent.cjs': AGENT,
  'contact.html': CONTACT,
  'state.json': '{"cookies": []}',
  'scenario.md': '# Scenario: A\n\n## Task Prompt\n\nGo.\n\n## Acceptance Criteria\n\n1. Signed.\n   - regex: Signed\n',
  '.claude/skills/notes/SKILL.md': skillText('notes'),
  '.claude/skills/notes/phases/1.md': '# First\n\nRead.\n',
  '.claude/skills/notes/phases/2.md': '# Second\n\nWrite.\n',
  '.claude/skills/notes/evals/trigger-queries.json': JSON.stringify(QUERIES),
}

/** In order: a command line, its exit code, and what its JSON holds. */
const SESSIONS = {
  'skill-writer': [
    ['init', 0, /skill-writer\/SKILL\.md/],
    ['create fresh', 0, /fresh\/SKILL\.md/],
    ['validate .claude/skills/notes', 0, /"notes"/],
    ['catalog', 0, /Does notes things/],
    ['show notes', 0, /Body of notes/],
    ['run notes', 0, /Body of notes/],
    ['package notes', 0, /notes\.skill/],
    ['test --config agent.cjs --scope a Go.', 0, /Plain\./],
    ['ask --scope a Why?', 0, /Plain\./],
    ['history --scope a', 0, /Why\?/],
    ['scopes', 0, /"scope":"a"/],
    ['clean --scope a', 0, /"a"/],
    ['eval notes --config agent.cjs --scenarios scenario.md --out results --yes', 0, /"Ready"/],
    ['report results', 0, /"Ready"/],
    ['suite .claude/skills/notes --config agent.cjs --scenarios scenario.md --out all --yes', 0, /"passed":true/],
    ['trigger notes --config agent.cjs --runs 1 --yes', 1, /positive control failed/],
    ['improve notes --config agent.cjs', 3, /"need":"confirm"/],
    ['wait absent', 2, /wait\.missing/],
    ['worker --queue localhost', 2, /not the address of a Redis server/],
    ['doctor', 0, /"git"/],
  ],
  'chain-loader': [
    ['generate notes', 0, /notes\.json/],
    ['new notes other', 0, /other\.json/],
    ['validate', 0, /"results"/],
    ['list', 0, /"other"/],
    ['inspect notes', 0, /Second/],
    ['start notes', 0, /Read\./],
    ['next', 0, /Read\./],
    ['set word=set', 0, /"word":"set"/],
    ['done', 0, /Write\./],
    ['status', 0, /"active"/],
    ['content', 0, /Read\..*Write\./],
    ['visualize', 0, /Second/],
    ['graph', 0, /-->/],
    ['complete', 0, /"completed"/],
    ['sessions', 0, /"total":1/],
    ['clean', 0, /notes-/],
  ],
  // The browser suite takes verify, fill and login further.
  skillgendev: [
    ['routes', 0, /contact/],
    ['generate --route contact --name contact --analyzer static', 0, /"written":1/],
    ['check', 0, /"current"/],
    ['questions', 0, /"questions"/],
    ['answer contact:absent yes', 2, /absent/],
    ['verify contact', 3, /"need":"url"/],
    ['fill contact --values {}', 3, /"need":"url"/],
    ['login --url http://localhost:3000 --storage-state state.json', 0, /secrets/],
    ['doctor', 0, /playwright-core/],
  ],
}

for (const [tool, session] of Object.entries(SESSIONS)) {
  test(`every command of ${tool} runs through its binary`, async (t) => {
    const covered = session.map(([line]) => line.split(' ')[0])
    assert.deepEqual(covered.toSorted(), Object.keys(builtScript(tool).commands).sort())
    const box = await sandbox(t, { tool, files: FILES, ownProcess: true })
    for (const [line, exitCode, holds] of session) {
      const { code, stdout } = await box.json(line.split(' '))
      assert.equal(code, exitCode, `${line}: ${stdout}`)
      assert.match(stdout, holds, line)
    }
  })
}

test('a script runs from its source under tsx, with no extension, and under zx', async (t) => {
  const box = await sandbox(t)
  const tsx = [process.execPath, '--import', createRequire(import.meta.url).resolve('tsx')]
  const script = join(PROJECT, 'scripts/chain-loader')
  for (const words of [[script], [join(PROJECT, 'node_modules/.bin/zx'), `${script}.ts`]]) {
    const { code, json } = await box.json(['start', 'absent'], { tool: 'chain-loader', program: [...tsx, ...words] })
    assert.deepEqual([code, json.error.code], [2, 'chain.missing'])
  }
})
