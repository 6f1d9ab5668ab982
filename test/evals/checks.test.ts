import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import fc from 'fast-check'
import { asStored } from '../../lib/evals/run/citation.ts'
import { shortCheck, verifyChecks } from '../../lib/evals/suite/checks.ts'
import { evalBox, SKILL, STAND_IN, scenario } from '../support/evals.ts'
import { bash } from '../support/sandbox.ts'

const ONE_RUN = ['--runners', '1', '--baselines', '0']

const criteriaOf = (rows) =>
  rows.map(([check], at) => `${at + 1}. Criterion ${at + 1}\n   - check: ${JSON.stringify(check)}`).join('\n')
const withChecks = (rows) => ({ 'a.md': scenario(criteriaOf(rows)) })
const firstRun = ({ json }) => json.scenarios[0].runs[0]
const verdictsOf = (result) => firstRun(result).verdicts.toSorted((a, b) => a.criterion - b.criterion)
const inSteps =
  (...steps) =>
  ({ step }) =>
    steps[step]

/** Each row is a check and whether it passes. */
function assertVerdicts(result, rows) {
  assert.equal(firstRun(result).detail, '')
  const given = verdictsOf(result).map(({ passed }, at) => [rows[at][0], passed])
  assert.deepEqual(given, rows)
}

/** A config whose agent gives these events and this answer at once. */
const agentWith = (
  events,
  response,
) => `{ name: 'fixed', apply: (hooks) => hooks.claudeInvoke.tap('fixed', (request) => {
  if (request.purpose === 'runner') for (const event of ${JSON.stringify(events)}) request.onEvent(event)
  return ${JSON.stringify({ outcome: 'success', text: 'Done.', ...response })}
}) }`

const called = (id, name, input, result) => [
  { type: 'tool_call', id, name, input },
  { type: 'tool_result', id, text: '', failed: false, ...result },
]

test('checks on the answer, the files and a command decide, and do so again on --regrade', async (t) => {
  const person = { type: 'object', required: ['name'], properties: { name: { type: 'string' } } }
  const has = (text, more) => ({ type: 'contains', text, ...more })
  const rows = [
    [
      { type: 'command', run: 'echo late > late.txt; echo 3 passed; exit 2', exit_code: 2, output_contains: '3 p' },
      true,
    ],
    [{ type: 'command', run: 'echo 3 passed >&2', output_matches: '\\d passed' }, false],
    [{ type: 'file_exists', path: 'late.txt', created: false }, false],
    [has(['name', 'A.n']), false],
    [has(['name', 'A.n'], { match: 'any' }), true],
    [has('ANN', { match: 'none', ignore_case: true }), false],
    [{ type: 'file_contains', path: 'src/**', text: 'kept' }, true],
    [{ type: 'file_contains', path: '**/*.txt', pattern: 'doomed', match: 'not_contains' }, true],
    [{ type: 'file_contains', path: 'none.txt', text: 'x', match: 'not_contains' }, false],
    [{ type: 'file_exists', path: 'src/*.txt' }, false],
    [{ type: 'file_exists', path: 'src/*.txt', created: false }, true],
    [{ type: 'file_exists', path: 'gone.txt', created: false, exists: false }, true],
    [{ type: 'json_schema', schema: person }, true],
    [{ type: 'json_schema', schema: person, path: 'out.json' }, false],
    [{ type: 'tool_used', tool: ['Read', 'Bash'] }, true],
    [{ type: 'tool_used', tool: '*', max: 0 }, false],
    [{ type: 'budget', tool_calls: 1 }, true],
    [{ type: 'all', checks: [has('Ann'), has('Bob')] }, false],
    [{ type: 'any', checks: [has('Bob'), { type: 'not', check: has('Cy') }] }, true],
  ]
  const box = await evalBox(t, {
    files: { 'src/old.txt': 'kept', 'gone.txt': 'doomed' },
    scenarios: withChecks(rows),
    runner: inSteps(bash(`rm gone.txt; echo '{"name": 1}' > out.json`), '```json\n{"name": "Ann"}\n```'),
  })
  assertVerdicts(await box.evaluate(ONE_RUN), rows)

  // The verdict on a command is kept only while all of its check is the same.
  rows[0] = [{ ...rows[0][0], exit_code: 0 }, false]
  box.writeScenarios(withChecks(rows))
  assertVerdicts(await box.evaluate(['--regrade']), rows)

  box.writeScenarios(withChecks([[{ type: 'file_exists', path: 'node_modules/a', created: false, exists: false }]]))
  assert.match(firstRun(await box.evaluate(['--regrade'])).detail, /what the run left in node_modules was not kept/)
  box.assertTidy()
})

test('the diff is what the agent changed, though it commits and set-up changed files first', async (t) => {
  const rows = [
    [{ type: 'diff', pattern: '^-from set-up\\n\\+from the agent$', flags: 'm' }, true],
    [{ type: 'diff', text: '-from the commit' }, false],
    [{ type: 'diff', text: 'deleted file mode 100644\n--- a/gone.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-bye' }, true],
    [{ type: 'diff', text: 'agent', path: 'gone.*', match: 'not_contains' }, true],
    [{ type: 'diff', empty: true, path: 'same.txt' }, true],
    [{ type: 'diff', empty: true }, false],
    [{ type: 'contains', text: 'new mode 100755', target: 'diff' }, true],
  ]
  const work = 'echo from the agent > a.txt; rm gone.txt; touch same.txt; chmod +x run.sh; echo x >> id.txt'
  const box = await evalBox(t, {
    files: { 'a.txt': 'from the commit\n', 'gone.txt': 'bye\n', 'same.txt': 'same\n', 'run.sh': 'true\n' },
    scenarios: withChecks(rows),
    runner: inSteps(bash(`${work}; git add -A; git commit -m Work`), 'Done.'),
  })
  const setUp = (line) =>
    box.configure(
      `{ plugins: [worktreeSetup({ run: 'echo from set-up > a.txt; ${line}' }), '${STAND_IN}'] }`,
      "import { worktreeSetup } from 'skillwright/plugins'",
    )
  setUp('echo fixed > id.txt')
  assertVerdicts(await box.evaluate(ONE_RUN), rows)
  assertVerdicts(await box.evaluate(['--regrade']), rows)

  setUp('pwd > id.txt')
  assertVerdicts(await box.evaluate(ONE_RUN), rows)
  assert.match(firstRun(await box.evaluate(['--regrade'])).detail, /not known what id.txt held before the run/)
  box.assertTidy()
})

test('a budget is held to what the agent reported, and one that it did not report is an error', async (t) => {
  const rows = [
    [{ type: 'budget', tokens: 110, seconds: 60 }, true],
    [{ type: 'budget', tokens: 109, turns: 5 }, false],
  ]
  const box = await evalBox(t, { scenarios: withChecks(rows) })
  box.configure(`{ plugins: [${agentWith([], { usage: { inputTokens: 100, outputTokens: 10, durationMs: 900 } })}] }`)
  assertVerdicts(await box.evaluate(ONE_RUN), rows)

  box.writeScenarios(withChecks([[{ type: 'not', check: { type: 'budget', turns: 5 } }]]))
  const regraded = await box.evaluate(['--regrade'])
  assert.match(firstRun(regraded).detail, /did not report how many turns/)
  assert.equal(regraded.code, 1)
})

test('skill_loaded leaves the choice to the agent, and sees a read of SKILL.md', async (t) => {
  const file = '.claude/skills/notes/SKILL.md'
  const cases = [
    [called('1', 'Skill', { skill: 'notes' }), true],
    [called('1', 'Read', { file_path: `/work/${file}` }), true],
    [called('1', 'Bash', { command: `cat ${file}` }, { text: SKILL }), true],
    [called('1', 'Bash', { command: `head -3 ${file}` }, { text: SKILL.split('\n').slice(0, 3).join('\n') }), false],
    [called('1', 'Bash', { command: 'cat .claude/skills/notes/*' }, { text: SKILL, failed: true }), true],
    [called('1', 'Skill', { skill: 'other' }), false],
  ]
  const box = await evalBox(t, { scenarios: withChecks([[{ type: 'skill_loaded', loaded: true }]]) })
  for (const [events, passed] of cases) {
    box.configure(`{ plugins: [${agentWith(events)}] }`)
    const { json } = await box.evaluate(['--runners', '1'])
    const [own, baseline] = json.scenarios[0].runs
    assert.match(own.loading, /chosen$/)
    assert.deepEqual([own.verdicts[0].passed, baseline.verdicts[0].passed], [passed, false], JSON.stringify(events[0]))
  }

  box.writeScenarios(withChecks([[{ type: 'contains', text: 'Done' }]]))
  await box.evaluate(ONE_RUN)
  box.writeScenarios(withChecks([[{ type: 'skill_loaded', loaded: true }]]))
  assert.match(firstRun(await box.evaluate(['--regrade'])).detail, /shows no choice/)
})

test('a denied call meets no duty and breaks a limit, in a run that a release stored too', async (t) => {
  const events = [
    ...called('1', 'Write', { file_path: 'a.md' }, { failed: true, denied: true }),
    ...called('2', 'Bash', { command: 'false' }, { failed: true }),
    ...called('3', 'Bash', { command: 'true' }),
  ]
  const rows = [
    [{ type: 'tool_used', tool: 'Write' }, false],
    [{ type: 'tool_used', tool: 'Write', max: 0 }, false],
    [{ type: 'tool_order', before: 'Write', after: 'Bash' }, false],
    [{ type: 'tool_used', tool: 'Bash', min: 2 }, true],
    [{ type: 'tool_used', tool: 'Bash', max: 1 }, false],
  ]
  const box = await evalBox(t, { scenarios: withChecks(rows) })
  box.configure(`{ plugins: [${agentWith(events, { denials: [{ tool: 'Write', input: { file_path: 'a.md' } }] })}] }`)
  const result = await box.evaluate(ONE_RUN)
  assertVerdicts(result, rows)
  assert.match(verdictsOf(result)[1].reason, /denied, but an attempt counts/)
  assert.equal(verdictsOf(result)[4].entry, 4, 'the call that broke the limit')

  const stored = (name) => join(result.json.run_dir, 'jobs', firstRun(result).id, name)
  const without = (name, key) =>
    writeFileSync(
      stored(name),
      JSON.stringify(JSON.parse(readFileSync(stored(name), 'utf8')), (at, value) => (at === key ? undefined : value)),
    )
  without('transcript.json', 'denied')
  without('run.json', 'workspace')
  const denial = { tool_name: 'Write', tool_input: { file_path: '/gone/a.md' } }
  writeFileSync(stored('history.jsonl'), `${JSON.stringify({ type: 'result', permission_denials: [denial] })}\n`)
  assertVerdicts(await box.evaluate(['--regrade']), rows)
})

test('the report marks the real match, behind a masked secret too', async (t) => {
  const secret = 'k9Xw2Lq7Zp4Rt8Vb6Nm3Hj5Fd1Gs0Ac'
  const rows = [
    [{ type: 'regex', pattern: '\\bcat\\b' }, true],
    [{ type: 'regex', pattern: 'key is \\w{20}' }, true],
  ]
  const box = await evalBox(t, {
    scenarios: withChecks(rows),
    runner: () => `The key is ${secret}. A category has one cat in it.`,
  })
  const result = await box.evaluate(ONE_RUN, { env: { SERVICE_API_KEY: secret } })
  const page = box.read(result.json.reports.html)

  const { parts } = JSON.parse(/<script type="application\/json" id="run-[^>]+>([^<]+)/.exec(page)[1])
  const { text, quotes } = parts.at(-1)
  assert.equal(text.pieces[0].text.slice(quotes[1].start - 4, quotes[1].end + 3), 'one cat in')
  assert.equal(verdictsOf(result)[1].quote, 'key is [masked-secret]')
  assert.ok(!page.includes(secret.slice(0, 10)))
})

test('a quote keeps its place among any number of masks', () => {
  const secrets = { mask: (text) => text.replace(/S+/g, '[masked-secret]') }
  const around = fc.string({ unit: fc.constantFrom('cat', ' ', 'x', 'SSSS') })
  const property = fc.property(around, around, (before, after) => {
    const transcript = [{ number: 1, kind: 'agent', text: `${before}cat${after}` }]
    const verdict = { basis: 'check', entry: 1, file: null, quote: 'cat', at: before.length }
    const { quote, at } = asStored(verdict, { transcript }, secrets)
    assert.deepEqual([quote, at], ['cat', secrets.mask(before).length])
  })
  fc.assert(property, { seed: 7, numRuns: 300 })
})

test('a check that could not run is refused, unless a plugin may grade a type of that name', () => {
  const verify = (check, pluginsGrade) =>
    verifyChecks({ source: 'a.md', id: 'a', criteria: [{ id: '1', check }] }, pluginsGrade)
  const bad = [
    [{ type: 'budget' }, /sets no limit/],
    [{ type: 'budget', dollars: 1 }, /unknown key "dollars"/],
    [{ type: 'contains', text: '' }, /"text"/],
    [{ type: 'diff', text: 'a', pattern: 'b' }, /either "text" or "pattern"/],
    [{ type: 'diff', empty: true, text: 'a' }, /cannot go with/],
    [{ type: 'file_contains', path: 'a', pattern: '(' }, /Invalid regular expression/],
    [{ type: 'json_schema', schema: { requird: ['a'] } }, /unknown keyword: "requird"/],
    [{ type: 'json_schema', schema: { $async: true } }, /\$async/],
    [{ type: 'all', checks: [] }, /"checks"/],
    [{ type: 'not', check: { type: 'regex', pattern: '(' } }, /Invalid regular expression/],
  ]

  for (const [check, message] of bad) {
    assert.throws(() => verify(check, false), message)
    verify(check, true)
  }
  assert.throws(() => verify({ type: 'regex' }, true), /"pattern" is missing/)
})

test("a plugin's own check keeps a name that is now built in", async (t) => {
  const box = await evalBox(t, { scenarios: withChecks([[{ type: 'contains', needle: 'Sig' }]]) })
  const plugin = `{ name: 'own', apply: (hooks) => hooks.evalGrade.tap('own', (run) => {
    for (const { id, check } of run.pending()) run.grade(id, { passed: run.text.includes(check.needle) })
  }) }`
  box.configure(`{ plugins: [${plugin}, '${STAND_IN}'] }`)
  assert.equal((await box.evaluate(ONE_RUN)).json.summary.pass_rate, 1)
})

test('fields in braces are read as fields, and other braces as what they are', () => {
  const read = (type, value) => shortCheck(type, value, (fault) => new Error(fault))

  assert.deepEqual(read('regex', '{ pattern: x, flags: i }'), { type: 'regex', pattern: 'x', flags: 'i' })
  assert.deepEqual(read('tool_used', '{ tool: Bash, max: 1 }'), { type: 'tool_used', tool: 'Bash', max: 1 })
  assert.equal(read('regex', '{"ok": true}').pattern, '{"ok": true}')
  assert.equal(read('file_exists', '{a,b}.md').path, '{a,b}.md')
  assert.equal(read('command', '{ make; make test; }').run, '{ make; make test; }')
  assert.throws(() => read('regex', '{ patern: x }'), /"pattern" is missing/)
  assert.throws(() => read('budget', '500 tokens'), /takes its fields in braces/)
})

test('a prohibition does not pass because its path or its tool can match nothing', async (t) => {
  const rows = [
    [{ type: 'diff', empty: true, path: 'src/' }, false],
    [{ type: 'diff', empty: true, path: 'src' }, false],
    [{ type: 'diff', empty: true, path: 'sr' }, true],
    [{ type: 'file_exists', path: 'dist', exists: false }, false],
    [{ type: 'file_exists', path: 'dist/' }, true],
    [{ type: 'file_exists', path: 'node_modules/**', exists: false, created: false }, false],
  ]
  const runner = inSteps(bash('rm src/a.js; mkdir dist node_modules; touch dist/a node_modules/a'), 'Done.')
  const box = await evalBox(t, { scenarios: withChecks(rows), files: { 'src/a.js': 'a' }, runner })
  assertVerdicts(await box.evaluate(ONE_RUN), rows)

  const undecided = [
    [{ type: 'tool_used', tool: 'bash', max: 0 }, /names the tool "bash", which the agent calls Bash/],
    [{ type: 'not', check: { type: 'command', run: './lint.sh' } }, /exited with code 127/],
  ]
  for (const row of undecided) {
    box.writeScenarios(withChecks([row]))
    assert.match(firstRun(await box.evaluate(ONE_RUN)).detail, row[1])
  }

  const refused = [
    [{ type: 'file_exists', path: '.venv/pyvenv.cfg', exists: false }, /changes in \.venv are not watched/],
    [{ type: 'diff', empty: true, path: 'node_modules/**' }, /not watched/],
    [{ type: 'file_exists', path: '/dist/a.js', exists: false }, /outside the workspace/],
    ...['Bash(rm *)', 'Bash, Write', 'Bash|Write', 'mcp__mail__*'].map((tool) => [
      { type: 'tool_used', tool, max: 0 },
      /not the name of one tool/,
    ]),
  ]
  for (const [check, fault] of refused)
    assert.throws(() => verifyChecks({ source: 'a.md', id: 'a', criteria: [{ id: '1', check }] }, false), fault)
})
