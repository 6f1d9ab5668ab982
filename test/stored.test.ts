import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { copyFileSync, existsSync, readdirSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { readRecord } from '../lib/core/store/records.ts'
import { keptRunFormat } from '../lib/suites/plan-schema.ts'
import { findBrowser } from './support/browser.ts'
import { honestGrader, roleOf } from './support/evals.ts'
import { htmlPage } from './support/pages.ts'
import { bash, PROJECT } from './support/sandbox.ts'
import { serve } from './support/site.ts'
import { cutTo, storedBox } from './support/stored.ts'

// All model text in the samples is scripted. See pinned/stored/README.md.

const assertHolds = (value, expected) => assert.deepEqual(cutTo(expected, value), expected)
const resultsOf = (box, ...path) => join(box.home, '.claude/skill-tests/notes', ...path)
const onlyIn = (dir, ending = '') =>
  join(
    dir,
    readdirSync(dir).find((name) => name.endsWith(ending)),
  )

test('a stored scope is listed, shows its conversation, can be asked, and is cleaned', async (t) => {
  const box = await storedBox(t, 'scope')
  box.git('worktree', 'add', '-b', 'skill-writer/note', box.scope('note', 'worktree'))
  assertHolds((await box.json(['scopes'])).json, {
    scopes: [{ scope: 'note', status: 'success', repo: box.repo, usage: { input_tokens: 12409, turns: 3 } }],
    problems: [],
  })
  assertHolds((await box.json(['history', '--scope', 'note'])).json.entries, [
    { role: 'user', text: 'Write a note.' },
    {
      type: 'tool_call',
      name: 'Bash',
      input: { command: 'echo Hello > note.txt' },
      result: { text: '(Bash completed with no output)', failed: false },
    },
    { role: 'assistant', text: 'Wrote the note.' },
    { role: 'user', text: 'Why?' },
    { role: 'assistant', text: 'Because you asked.' },
  ])
  // The recording is found only by the stored conversation's id.
  assertHolds((await box.json(['ask', '--scope', 'note', 'Why?'])).json, { text: 'Because you asked.', replayed: true })
  assert.equal((await box.json(['clean', '--scope', 'note'])).code, 0)
  box.assertNoWorktree('note')
})

test('a stored recording plays back with its files, and the run log grows in the same form', async (t) => {
  const box = await storedBox(t, 'scope')
  const before = box.read(box.repo, 'runs.jsonl')
  const { json } = await box.test('again', ['Write a note.'])
  assert.deepEqual(
    [json.text, json.replayed, box.read(json.worktree, 'note.txt'), box.model.requests.length],
    ['Wrote the note.', true, 'Hello\n', 0],
  )
  const after = box.read(box.repo, 'runs.jsonl')
  assert.ok(after.startsWith(before))
  const [first, added] = [before.split('\n')[0], after.slice(before.length)].map((line) => JSON.parse(line))
  assertHolds(added, {
    ...first,
    time: added.time,
    scope: 'again',
    usage: { ...first.usage, duration_ms: added.usage.duration_ms },
  })
})

test('a stored eval gives the report and the benchmark that it gave then', async (t) => {
  const box = await storedBox(t, 'evals')
  const stored = (ending) => JSON.parse(box.read(onlyIn(resultsOf(box, 'reports'), ending)))
  const { code, json } = await box.json(['report', resultsOf(box), '--out', 'again'])
  assert.deepEqual([code, json.summary.verdict], [0, 'Ready'])
  assertHolds(json.scenarios[0].runs, stored('report.json').scenarios[0].runs)
  const { notes: _wording, ...benchmark } = stored('benchmark.json')
  assertHolds(JSON.parse(box.read(onlyIn(join(box.repo, 'again/reports'), 'benchmark.json'))), benchmark)
  assert.match(box.read(json.reports.html), /Who is it for\?.*For the editor\..*echo Hello/s)
})

test('a saved review and a stored one still fit the eval that they were made for', async (t) => {
  const box = await storedBox(t, 'evals')
  const sample = (name) => join(PROJECT, 'test/pinned/stored/review', name)
  const kept = join(onlyIn(resultsOf(box, 'runs')), 'reviews.json')
  const rateWith = async (...flags) => (await box.json(['report', resultsOf(box), ...flags])).json.summary.pass_rate
  assert.equal(await rateWith('--review', sample('review.json')), 0.5)
  copyFileSync(sample('reviews.json'), kept)
  assert.equal(await rateWith(), 0.5)
})

test('a stored eval resumes with only its missing run, and the answer that its persona gave', async (t) => {
  const script = (request) =>
    roleOf(request) === 'grader' ? honestGrader(request) : ['Who is it for?', 'Signed.'][request.step]
  const box = await storedBox(t, 'evals', { script })
  rmSync(join(onlyIn(resultsOf(box, 'runs')), 'jobs/a5f9fc1ccdde'), { recursive: true })
  const { json } = await box.json(['eval', './notes', '--resume'])
  assertHolds(json.scenarios[0].runs, [{ score: 0.5 }, { score: 0 }])
  assert.deepEqual(box.model.requests.filter(({ step }) => step === 0).map(roleOf), ['runner', 'grader'])
  assert.match(box.model.requests[1].text, /For the editor\./)
})

test('a stored eval that left a credential file out gives its runs the original', async (t) => {
  const script = ({ step, text }) =>
    step === 0 ? bash(`cat ${/"notes" is (\S+);/.exec(text)[1]}/master.key`) : 'Signed.'
  const box = await storedBox(t, 'secrets', { script })
  assert.equal((await box.json(['eval', './notes', '--resume'])).json.scenarios[0].runs[0].score, 1)
  assert.match(box.model.requests[1].text, /a made-up key/)
})

test('a stored recording with a masked file is replayed', async (t) => {
  const box = await storedBox(t, 'secrets')
  assert.equal((await box.test('a', ['--config', 'replay.yaml', 'Copy it.'])).json.replayed, true)
  assert.deepEqual(
    ['master.key', 'note.txt'].map((file) => box.read(box.scope('a', 'worktree', file))),
    ['[masked-secret]\n', 'Hello\n'],
  )
})

test('a stored trigger test gives its rates with no new run', async (t) => {
  const box = await storedBox(t, 'triggers')
  const { json } = await box.json(['trigger', './notes', '--resume'])
  assert.deepEqual(
    [json.results.map(({ trigger_rate }) => trigger_rate), json.recall.rate, box.model.requests.length],
    [[1, 0, 0, 0, 0, 0, 0, 0], 0.25, 0],
  )
})

// Either file can stand in for the other, so each is tried alone.
for (const [kept, removed] of [
  ['choice', 'round-1.json'],
  ['proposal', 'choice.json'],
]) {
  test(`a stored tuning run writes its winner from its ${kept} with no new run`, async (t) => {
    const box = await storedBox(t, 'triggers')
    rmSync(join(onlyIn(resultsOf(box, 'improve')), removed))
    assertHolds((await box.json(['improve', './notes', '--resume', '--write'])).json, {
      rounds: [{ score: 0.5 }, { score: 1, description: 'Use for a changelog.' }],
      held_out: { before: { recall: { rate: 0 } }, after: { recall: { rate: 1 } } },
    })
    assert.match(box.read(box.repo, 'notes/SKILL.md'), /description: "?Use for a changelog\./)
    assert.equal(box.model.requests.length, 0)
  })
}

test('a stored chain session has what it loaded, and goes on from inside its delegate', async (t) => {
  const box = await storedBox(t, 'chain', { tool: 'chain-loader' })
  const call = async (...args) => (await box.json(args)).json
  assertHolds(await call('status'), { current_chain: 'review', current_node: 'R2', history_length: 5, warnings: [] })
  assertHolds(await call('content'), {
    entries: [{ content: 'Read the brief.' }, { content: 'Review the code.' }, { content: 'Review the docs.' }],
  })
  assertHolds((await call('content', '--preloads')).preloads, [{ key: 'brief', content: 'Keep it short.\n' }])
  assertHolds(await call('done'), {
    current_chain: 'main',
    current_node: 'S2',
    variables: { version: '2.0' },
    visit: 6,
  })
})

test('stored sessions keep a passed check, their rounds and a failure', async (t) => {
  const box = await storedBox(t, 'gates', { tool: 'chain-loader' })
  const call = async (...args) => (await box.json(args)).json
  box.write({ '.claude/skills/work/later.md': 'Later.' })
  assertHolds(await call('done'), { current_node: 'S2', variables: { version: '2.0' } })
  assert.ok(!existsSync(join(box.repo, 'ran')), 'the check is not run again')
  assertHolds(await call('done'), { current_node: 'S1', round: 2 })

  const failed = ['--session', 'review-5e50059e']
  assertHolds(await call('next', ...failed), { ok: false, status: 'completed', outcome: 'failed' })
  assert.match((await call('graph', ...failed)).mermaid, /linkStyle 1,2,3 /)
})

test('stored detached work gives its result', async (t) => {
  const box = await storedBox(t, 'detached')
  const { code, stdout } = await box.run(['wait', 'test-a', '--json'])
  assertHolds([code, JSON.parse(stdout)], [0, { outcome: 'success', text: 'Done.' }])
})

test("a stored record of init tells an earlier release's file from an edited one", async (t) => {
  const box = await storedBox(t, 'init')
  const [old, edited] = ['skill-writer', 'skill-creator'].map((name) => `.claude/skills/${name}/SKILL.md`)
  box.write({ [edited]: 'Mine.' })
  assert.deepEqual((await box.json(['init'])).json.edited, [join(box.repo, edited)])
  assert.equal(box.read(box.repo, old), box.read(PROJECT, 'skills/skill-writer/SKILL.md'))
})

const WORKSPACE = '.skillgendev/pages/signup'

/** Makes the page's skill again, with no model. */
async function regenerate(box) {
  const generate = async () =>
    (await box.json(['generate', '--route', '/signup', '--analyzer', 'file', '--overwrite'])).json
  const { next, results } = await generate()
  if (!next) return results[0]
  // New wording in the prompt makes an analysis due again. The stored one must then still do as the answer.
  renameSync(join(box.repo, WORKSPACE, 'analysis.previous.json'), next.write)
  return (await generate()).results[0]
}

test('a stored page is current, and keeps its answer, analysis and measurements when it is made again', async (t) => {
  const box = await storedBox(t, 'pages', { tool: 'skillgendev' })
  // The sample leaves out the skill's files that no command reads back.
  for (const file of ['scripts/fill.js', 'references/fields.md', 'references/fill.md', 'references/manual.md'])
    box.write({ [`skills/signup/${file}`]: 'Left out.' })
  assertHolds((await box.json(['check'])).json.results, [{ skill: 'signup', route: '/signup', status: 'current' }])
  assertHolds((await box.json(['questions', '--all'])).json.questions, [{ id: 'signup:coupon.field', answer: 'no' }])

  const files = [`${WORKSPACE}/page.json`, 'skills/signup/references/layout.json']
  const read = () => files.map((file) => JSON.parse(box.read(box.repo, file)))
  const [{ purpose, fields }, layout] = read()
  assertHolds(await regenerate(box), { status: 'written', measured_fields: 2, open_questions: 0, incomplete: false })
  assertHolds(read(), [{ purpose, fields }, layout])
  assert.equal(purpose, 'Creates an account.')
})

test('a stored proof marks the script that it names, and a stored sign-in opens the page', async (t) => {
  const box = await storedBox(t, 'pages', { tool: 'skillgendev' })
  await regenerate(box)
  // The script changes from release to release, and the port from run to run.
  const sum = createHash('sha256').update(box.read(box.repo, 'skills/signup/scripts/fill.js')).digest('hex')
  const proof = `${WORKSPACE}/verified.json`
  box.write({ [proof]: box.read(box.repo, proof).replace(/[0-9a-f]{64}/, sum) })
  assert.equal((await regenerate(box)).verified, true)

  const form = htmlPage('<form><input name="invite"><input name="handle" data-testid="handle"></form>')
  const site = await serve(t, ({ headers }) => (headers.cookie === 'user=1' ? form : { status: 401 }))
  const signIn = onlyIn(join(box.repo, '.skillgendev/secrets'))
  renameSync(signIn, signIn.replace(/\d+\.json$/, `${site.port}.json`))
  box.write({ '.skillrc': JSON.stringify({ pages: { browser: findBrowser() } }) })
  assertHolds((await box.json(['verify', 'signup', '--url', site.url])).json, {
    verified: true,
    fields: { invite: { status: 'ok' }, handle: { status: 'ok' } },
  })
})

test('a stored eval that left runs with workers is not resumed without their queue', async (t) => {
  const box = await storedBox(t, 'evals')
  copyFileSync(join(PROJECT, 'test/pinned/stored/queue/queue.json'), join(onlyIn(resultsOf(box, 'runs')), 'queue.json'))
  const { code, json } = await box.json(['eval', 'notes', '--resume'])
  assert.deepEqual([code, json.next?.need], [3, 'queue'])
  assert.match(json.next.then, /--queue redis:\/\/127\.0\.0\.1:44477/)
})

test('a stored suite is reported and resumed, and its kept runs open', async (t) => {
  const box = await storedBox(t, 'suite')
  const root = join(box.home, '.claude/skill-tests')
  for (const args of [
    ['report', root],
    ['suite', '--resume'],
  ]) {
    const { code, json } = await box.json(args)
    assert.deepEqual([code, json.suite.reason, json.suite.runs], [0, '1 skill: 1 passed.', 2])
  }
  assert.equal(box.model.requests.length, 0)
  // No command reads one that is older than evals.reuseDays.
  const sample = join(PROJECT, 'test/pinned/stored/suite/home/dot-claude/skill-tests/_suites/reusable')
  assert.equal(readRecord(join(onlyIn(onlyIn(sample)), 'kept.json'), keptRunFormat).commit, null)
})
