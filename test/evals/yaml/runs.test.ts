import assert from 'node:assert/strict'
import { test } from 'node:test'
import { evalBox, hasSkill, SKILL, skillDirIn } from '../../support/evals.ts'
import { bash, GRANT } from '../../support/sandbox.ts'

const PATCH =
  'diff --git a/added.txt b/added.txt\nnew file mode 100644\n--- /dev/null\n+++ b/added.txt\n@@ -0,0 +1 @@\n+x\n'

/** In each, the agent is given draft.txt, and should sign a note.md. */
const SUITES = {
  Vally: {
    'tests/notes/draft.txt': 'Draft.',
    'tests/notes/golden.patch': 'ANSWER-KEY',
    'tests/notes/eval.yaml': `# ANSWER-KEY
stimuli:
  - name: A note
    prompt: Write a note.
    environment: { files: [{ src: ., dest: . }] }
    golden_patch: { path: golden.patch }
    graders:
      - { type: file-matches, config: { path: "*.md", pattern: "(?i)draft.\\\\s*SIGNED" } }
      - { type: tool-calls, config: { required: [{ name: bash, command: '(?i)\\bECHO "Signed"' }] } }`,
  },
  waza: {
    'evals/notes/eval.yaml': '# ANSWER-KEY\nskill: notes\ntasks: [tasks/*.yaml]',
    'evals/notes/fixtures/draft.txt': 'Draft.',
    'evals/notes/tasks/one.yaml': `# ANSWER-KEY
id: note
inputs: { prompt: Write a note., files: [{ path: draft.txt }] }
expected: { output_contains: [SIGNED] }
graders: [{ type: file, config: { content_patterns: [{ path: note.md, must_match: [Draft.Signed] }] } }]`,
  },
  'skill-up': {
    'skills/notes/evals/eval.yaml': '# ANSWER-KEY\nschema_version: v1alpha1\ncases: { files: [evals/one.yaml] }',
    'skills/notes/evals/repo/draft.txt': 'Draft.',
    'skills/notes/evals/add.patch': PATCH,
    'skills/notes/evals/one.yaml': `# ANSWER-KEY
input: { prompt: Write a note. }
context: { repo_fixture: evals/repo, git: { init: true, checkout: topic, apply_diff: evals/add.patch } }
expect: { file_contains: [{ path: note.md, content: Draft.Signed }] }
judge: { type: rule_based, success: [{ output_contains: { all: [Signed] }, files_exist: [note.md, added.txt] }] }`,
  },
}

for (const [format, suite] of Object.entries(SUITES)) {
  test(`a committed ${format} suite runs to a verdict, and no agent finds its criteria or solutions`, async (t) => {
    const searches = []
    function runner(request) {
      const work = hasSkill(request) ? 'cat draft.txt > note.md\necho "Signed" >> note.md' : 'true'
      if (request.step === 0)
        return bash(`${work}; echo "Found: $(grep -rl ANSWER-KEY . ${skillDirIn(request) ?? ''})."`)
      searches.push(/Found: (?!\$)(.*)\./s.exec(request.text)[1])
      return hasSkill(request) ? 'Signed.' : 'Plain.'
    }
    const box = await evalBox(t, { scenarios: {}, runner, files: { 'skills/notes/SKILL.md': SKILL, ...suite } })
    const args = ['eval', `${box.repo}/skills/notes`, '--yes', '--runners', '1', '--baselines', '1', ...GRANT]
    const { json } = await box.json(args)
    assert.deepEqual(searches, ['', ''])
    const passes = json.scenarios[0].runs.map(({ arm, verdicts }) => [
      arm,
      verdicts.filter(({ passed }) => passed).length,
    ])
    assert.deepEqual(Object.fromEntries(passes), { skill: json.scenarios[0].criteria.length, baseline: 0 })
    assert.deepEqual([json.summary.verdict, box.calls('grader')], ['Ready', []])
  })
}
