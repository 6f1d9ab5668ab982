import assert from 'node:assert/strict'
import { existsSync, readdirSync } from 'node:fs'
import { test } from 'node:test'
import { evalBox, STAND_IN, scenario } from '../support/evals.ts'

const FENCE = '```'
const block = (language, text) => `${FENCE}${language}\n${text}\n${FENCE}\n`
const PATCH = block('diff', '--- a/sum.txt\n+++ b/sum.txt\n@@ -1 +1 @@\n-41\n+42')

const suite = (checks, more) =>
  scenario(checks.map((check, at) => `${at + 1}. Criterion\n   - check: ${JSON.stringify(check)}`).join('\n'), { more })

const checkSuite = (box, ...args) => box.json(['eval', `${box.dir}/notes`, '--check-suite', ...args])
const findingsOf = ({ criteria }) => criteria.map(({ finding }) => finding)

test('--check-suite names the checks that cannot fail or pass, and says what it cannot tell', async (t) => {
  const fixed = { type: 'file_contains', path: 'sum.txt', text: '42' }
  const usesBash = { type: 'tool_used', tool: 'Bash' }
  const rows = [
    [fixed, 'sound'],
    [{ type: 'diff', text: '-41' }, 'sound'],
    [{ type: 'command', run: 'test -f built' }, 'sound'],
    [{ type: 'contains', text: 'is 42' }, 'sound'],
    [{ type: 'file_contains', path: 'sum.txt', text: '41', match: 'not_contains' }, 'sound'],
    [{ type: 'regex', pattern: 'x*' }, 'cannot-fail'],
    [{ type: 'command', run: 'test -f prepared' }, 'cannot-fail'],
    [{ type: 'tool_used', tool: 'bash', max: 0 }, 'cannot-fail'],
    [{ type: 'file_exists', path: 'sum.txt' }, 'cannot-pass'],
    [{ type: 'contains', text: 'sum', match: 'none' }, 'cannot-pass'],
    [{ type: 'all', checks: [usesBash, { ...fixed, text: '43' }] }, 'cannot-pass'],
    [{ type: 'budget', turns: 0 }, 'cannot-pass'],
    [{ type: 'command', run: 'pytestt' }, 'error'],
    [usesBash, 'unproven'],
    [{ type: 'all', checks: [usesBash, fixed] }, 'unproven'],
    [{ type: 'not', check: usesBash }, 'unproven'],
    [{ type: 'budget', tokens: 1000 }, 'unproven'],
  ]
  const solution = `${PATCH}\n${block('sh', 'touch built')}\n${block('text', 'The sum is 42.')}`
  const more = `## Commands Before Each Run\n\n${block('sh', 'touch prepared')}\n## Solution for --check-suite\n\n${solution}`
  const checks = rows.map(([check]) => check)
  const box = await evalBox(t, {
    files: { 'sum.txt': '41\n' },
    scenarios: { 'a.md': `${suite(checks, more)}${rows.length + 1}. Is polite\n` },
  })
  const { code, json } = await checkSuite(box)

  assert.deepEqual(findingsOf(json.suite_check.scenarios[0]), [...rows.map(([, finding]) => finding), 'not-checked'])
  assert.deepEqual([code, json.suite_check.faults, json.run_dir, box.model.requests.length], [1, 8, null, 0])
  assert.deepEqual(readdirSync(`${box.home}/.claude/skill-tests/notes`), ['scenarios'])
  assert.deepEqual([box.git('status', '--porcelain'), existsSync(`${box.repo}/built`)], ['', false])
  box.assertTidy()
})

test('a suite with no fault exits 0, and a solution is held only to what it shows', async (t) => {
  const checks = [
    { type: 'diff', empty: false },
    { type: 'contains', text: 'Fixed' },
  ]
  const box = await evalBox(t, {
    files: { 'sum.txt': '41\n' },
    scenarios: { 'a.md': suite(checks, `## Solution for --check-suite\n\n${PATCH}`), 'b.md': scenario('1. Is polite') },
  })
  const { code, stdout } = await box.run(['eval', `${box.dir}/notes`, '--check-suite'])

  assert.equal(code, 0)
  assert.match(
    stdout,
    /2\. unproven.*The solution has no answer.*1 sound, 1 unproven, 0 at fault.*1 criterion that a model/s,
  )
  assert.match((await checkSuite(box, '--resume')).json.error.message, /cannot go with --resume/)
})

test('set-up that fails and a solution that does not apply are faults of their own scenario', async (t) => {
  const checks = [{ type: 'diff', empty: false }]
  const box = await evalBox(t, {
    files: { 'sum.txt': '40\n' },
    scenarios: {
      'a.md': suite(checks, `## Solution for --check-suite\n\n${PATCH}`),
      'b.md': suite(checks, `## Commands Before Each Run\n\n${block('sh', 'exit 3')}`),
    },
  })
  const { code, json } = await checkSuite(box)
  const [a, b] = json.suite_check.scenarios

  assert.deepEqual([code, findingsOf(a), findingsOf(b)], [1, ['unproven'], ['not-checked']])
  assert.match(a.faults[0], /patch does not apply/)
  assert.match(b.faults[0], /`exit 3` of "b" exited with code 3/)
})

test("a plugin's checks are tried too, and it cannot reach a model", async (t) => {
  const checks = [{ type: 'judged' }, { type: 'long' }, { type: 'broken' }, { type: 'unknown' }]
  const box = await evalBox(t, {
    scenarios: { 'a.md': suite(checks, `## Solution for --check-suite\n\n${block('text', 'Many words')}`) },
  })
  const plugin = `{ name: 'own', apply: (hooks) => hooks.evalGrade.tap('own', async (run, ctx) => {
    for (const { id, check } of run.pending()) {
      if (check.type === 'broken') throw new Error('Oops')
      if (check.type === 'long') run.grade(id, { passed: run.text.length > 5 })
      if (check.type === 'judged') await ctx.runAgent({ purpose: 'grader', prompt: 'Well?' })
    }
  }) }`
  box.configure(`{ plugins: [${plugin}, '${STAND_IN}'] }`)
  const { json } = await checkSuite(box)

  assert.deepEqual(findingsOf(json.suite_check.scenarios[0]), ['not-checked', 'sound', 'error', 'error'])
  assert.equal(box.model.requests.length, 0)
})
