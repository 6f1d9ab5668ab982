import assert from 'node:assert/strict'
import { test } from 'node:test'
import { evalBox, hasSkill, SKILL } from '../support/evals.ts'
import { GRANT } from '../support/sandbox.ts'

const SUITES = {
  'tests/notes/draft.txt': 'Draft.\n',
  'tests/notes/eval.yaml': `stimuli:
  - name: Vally
    prompt: Write a note.
    environment: { files: [{ src: draft.txt, dest: draft.txt }] }
    graders:
      - type: tool-calls
        config:
          required: [{ name: view, path: 'draft\\.txt$' }, create]
          disallowed: [edit]`,
  'evals/notes/eval.yaml': `skill: notes
tasks: [task.yaml]
mcp_mocks:
  - name: mail
    tools:
      send:
        responses:
          - { match: { to: nobody }, error: Unknown. }
          - { match_regex: { to: "(?i)^BOSS" }, return: { receipt: R-17 } }`,
  'evals/notes/task.yaml': `id: waza
inputs: { prompt: Mail a note. }
expected: { output_contains: [r-17], behavior: { required_tools: [mail-send], max_tokens: 9000000 } }`,
  'skills/notes/evals/eval.yaml': 'schema_version: v1alpha1\ncases: { files: [evals/case.yaml] }',
  'skills/notes/evals/case.yaml': `id: skill-up
input: { turns: [{ content: Draft a note. }, { content: Now sign it. }] }
expect: { must_contain: [Signed] }`,
}

function runner(request) {
  const { text, step } = request
  if (text.includes('Draft a note.')) return text.includes('Now sign it.') && hasSkill(request) ? 'Signed.' : 'Drafted.'
  if (text.includes('Mail a note.')) {
    if (step === 0 && hasSkill(request)) return { tool: 'mcp__mail__send', input: { to: 'boss@example.com' } }
    return /R-\d+/.exec(text)?.[0] ?? 'Not sent.'
  }
  const dir = /working directory: (\S+)/i.exec(text)[1]
  const read = { tool: 'Read', input: { file_path: `${dir}/draft.txt` } }
  const write = { tool: 'Write', input: { file_path: `${dir}/note.md`, content: 'A note.' } }
  const edit = { tool: 'Edit', input: { file_path: `${dir}/draft.txt`, old_string: 'Draft', new_string: 'Note' } }
  return (hasSkill(request) ? [read, write] : [edit])[step] ?? 'Done.'
}

test("suites written for other agents grade Claude Code's own tools, mocks and turns", async (t) => {
  const files = { 'skills/notes/SKILL.md': SKILL, ...SUITES }
  const box = await evalBox(t, { realCli: true, scenarios: {}, runner, files })
  const counts = ['--runners', '1', '--baselines', '1']
  const { json } = await box.json(['eval', `${box.repo}/skills/notes`, '--yes', ...counts, ...GRANT])
  const passesOf = ({ arm, verdicts }) => [arm, verdicts.map(({ passed }) => passed)]
  const results = json.scenarios.map(({ id, runs }) => [id, Object.fromEntries(runs.map(passesOf))])
  assert.deepEqual(Object.fromEntries(results), {
    vally: { skill: [true, true, true], baseline: [false, false, false] },
    waza: { skill: [true, true, true], baseline: [false, true, false] },
    'skill-up': { skill: [true], baseline: [false] },
  })
  assert.equal(json.summary.verdict, 'Ready')
})
