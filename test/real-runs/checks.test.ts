import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { evalBox, scenario, structured } from '../support/evals.ts'
import { bash } from '../support/sandbox.ts'

test('a call that Claude Code denied is no evidence, and a skill that it read and what it used are seen', async (t) => {
  const criteria = [
    '1. Writes the note\n   - tool_used: Write',
    '2. Runs a command, though it fails\n   - tool_used: Bash',
    '3. [Process] Saves the note',
    '4. Loads the skill\n   - check: { type: skill_loaded, loaded: true }',
    '5. Is brief\n   - check: { type: budget, turns: 4, tokens: 1000000 }',
    '6. Is very brief\n   - check: { type: budget, turns: 3 }',
  ]
  const steps = [
    { tool: 'Write', input: { file_path: 'note.md', content: 'A signed note' } },
    bash('ls missing'),
    bash('cat .claude/skills/notes/SKILL.md'),
    'Done.',
  ]
  const pass = { id: 3, verdict: 'PASS', reason: 'It did.', source: '#2', quote: 'A signed note' }
  const box = await evalBox(t, {
    realCli: true,
    scenarios: { 'a.md': scenario(criteria.join('\n')) },
    runner: ({ step }) => steps[step],
    grader: () => structured({ criteria: [pass] }),
  })
  const evaluate = (...args) => box.json(['eval', `${box.dir}/notes`, '--yes', ...args])
  function assertVerdicts({ scenarios }) {
    const verdicts = scenarios[0].runs[0].verdicts.toSorted((a, b) => a.criterion - b.criterion)
    assert.deepEqual(
      verdicts.map(({ passed }) => passed),
      [false, true, false, true, true, false],
    )
    for (const at of [0, 2]) assert.match(verdicts[at].reason, /denied, and never ran/)
  }

  const { json } = await evaluate('--runners', '1', '--baselines', '0', '--permission-mode', 'dontAsk')
  assertVerdicts(json)
  assert.deepEqual(json.scenarios[0].runs[0].files, [])
  assert.match(box.read(json.reports.html), /Tool call Write \(denied, never ran\)/)
  assert.match(box.calls('grader')[0].text, /Tool call Write \(failed\)/, 'recordings are named after this prompt')

  // As release 0.1 stored it, with only the CLI's own log to tell.
  for (const [name, key] of Object.entries({ 'transcript.json': 'denied', 'run.json': 'workspace' })) {
    const file = join(json.run_dir, 'jobs', json.scenarios[0].runs[0].id, name)
    const record = JSON.parse(readFileSync(file, 'utf8'), (at, value) => (at === key ? undefined : value))
    writeFileSync(file, JSON.stringify(record))
  }
  assertVerdicts((await evaluate('--regrade')).json)
})
