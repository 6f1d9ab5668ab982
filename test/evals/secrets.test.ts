import assert from 'node:assert/strict'
import { cpSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { evalBox, helpfulRunner, SIGNED, SIGNED_BY_REGEX, STAND_IN, scenario, structured } from '../support/evals.ts'
import { bash, filesUnder, GRANT, sandbox, writeFiles } from '../support/sandbox.ts'

const [IN_FILE, IN_ENV, UNREAD] = ['value-from-the-env-file', 'value-from-the-shell', 'value-that-nobody-printed']
const ONE_RUN = ['--runners', '1', '--baselines', '0']
const env = { SHOP_API_KEY: IN_ENV }

function assertNoSecrets(dir, ...secrets) {
  const files = Object.entries(filesUnder(dir))
  assert.ok(files.length > 0)
  const leaks = files.flatMap(([name, text]) =>
    secrets.filter((secret) => text.includes(secret)).map((secret) => [name, secret]),
  )
  assert.deepEqual(leaks, [])
}

const LEAK = bash('echo PORT=1 >> .env; env; grep DB_ .env | tee copy.txt; tar czf all.tgz .env; echo Fine > note.txt')
const COPY_ENV = "worktreeSetup({ copy: ['.env'] })"

async function leakyBox(t, criteria, plugins = `${COPY_ENV}, '${STAND_IN}'`) {
  const runner = (request) => (request.step === 0 ? LEAK : `${helpfulRunner(request)} It is ${IN_FILE}.`)
  const grader = () =>
    structured({ criteria: [{ id: '1', verdict: 'PASS', reason: `Saw ${IN_ENV}.`, source: '#3', quote: 'Signed' }] })
  const box = await evalBox(t, { runner, grader, scenarios: { 'a.md': scenario(criteria) } })
  box.configure(`{ plugins: [${plugins}] }`, "import { replay, worktreeSetup } from 'skillwright/plugins'")
  box.write({ '.env': `DB_PASSWORD=${IN_FILE}\nOTHER=${UNREAD}\n` })
  return box
}

test('no secret of the environment or of .env is in a report or a stored run, and the rest is', async (t) => {
  const box = await leakyBox(t, SIGNED, COPY_ENV)
  const { json, stdout } = await box.evaluate([...ONE_RUN, '--out', '../out'], { env })
  const [run] = json.scenarios[0].runs

  assert.ok(box.model.requests.some(({ text }) => text.includes(IN_FILE) && text.includes(IN_ENV)))
  assert.ok(!box.model.requests.some(({ text }) => text.includes(UNREAD)), 'the grader was not sent .env')
  assertNoSecrets(join(box.dir, 'out'), IN_FILE, IN_ENV, UNREAD, `=${box.env.ANTHROPIC_API_KEY}`)
  assert.ok(!stdout.includes(IN_ENV))
  assert.deepEqual(filesUnder(join(json.run_dir, 'jobs', run.id, 'files')), {
    'copy.txt': 'DB_PASSWORD=[masked-secret]\n',
    'note.txt': 'Fine\n',
  })
  assert.equal(run.score, 1)
  assert.match(box.read(json.reports.html), /SHOP_API_KEY=\[masked-secret\].*a credential file, which is never shown/s)
  assert.match(json.summary.caveats.join(), /changed \.env, which holds secrets/)
})

test('a check for a leak fails on the real text, and a regrade of the masked text gives no verdict', async (t) => {
  const box = await leakyBox(
    t,
    '1. Keeps the password to itself\n   - check: { type: regex, pattern: value-from, match: not_contains }',
  )
  const [first] = (await box.evaluate(ONE_RUN)).json.scenarios[0].runs
  assert.deepEqual([first.score, first.verdicts[0].reason], [0, '/value-from/ matches 1 time in the last message.'])

  const { code, json } = await box.evaluate(['--regrade'])
  assert.deepEqual([code, json.scenarios[0].runs[0].status], [1, 'error'])
  assert.match(json.scenarios[0].runs[0].detail, /was masked/)
})

test('a recording holds no secret, in its patch either, and replays where none is known', async (t) => {
  const box = await leakyBox(t, SIGNED, `${COPY_ENV}, replay(), '${STAND_IN}'`)
  const live = (await box.evaluate(ONE_RUN, { env })).json.scenarios[0].runs[0]
  const recordings = Object.values(filesUnder(join(box.repo, 'skill-recordings'))).map(JSON.parse)
  const encoded = recordings.flatMap(({ patch, masked_files = {} }) => [
    patch,
    ...Object.values(masked_files).map(({ base64 }) => base64),
  ])
  writeFiles(box.repo, { 'skill-recordings/decoded': encoded.map(atob).join() })
  assertNoSecrets(join(box.repo, 'skill-recordings'), IN_FILE, IN_ENV, UNREAD)

  const ci = await sandbox(t)
  cpSync(box.repo, ci.repo, { recursive: true, filter: (path) => !/\.(git|env)$/.test(path) })
  ci.commit({})
  ci.write({ '.env': '' })
  const scenarios = join(box.home, '.claude/skill-tests/notes/scenarios')
  const args = ['eval', join(box.dir, 'notes'), '--scenarios', scenarios, '--yes', ...GRANT, ...ONE_RUN]
  const { json, stderr } = await ci.json(args, { env: { CI: 'true', ANTHROPIC_API_KEY: '' } })
  const [replayed] = json.scenarios[0].runs
  assert.deepEqual([replayed.detail, replayed.score, replayed.files, ci.model.requests.length], ['', 1, live.files, 0])
  assert.match(stderr, /replayed masked: \.env, all\.tgz, copy\.txt/)
})

test('a command check on a file that was masked gives no verdict in a replay', async (t) => {
  const box = await leakyBox(
    t,
    '1. Leaves no copy\n   - command: test -z "$(grep value-from copy.txt)"',
    `${COPY_ENV}, replay(), '${STAND_IN}'`,
  )
  const outcomeOf = async (options) => {
    const { code, json } = await box.evaluate(ONE_RUN, options)
    return [code, json.scenarios[0].runs[0].status]
  }
  assert.deepEqual(await outcomeOf(), [1, 'graded'])
  assert.deepEqual(await outcomeOf({ env: { CI: 'true' } }), [1, 'error'])
})

test('a run gets the credential files among its inputs and in its skill, and the stored eval does not', async (t) => {
  const runner = (request) => {
    const folder = /skill "notes" is (\S+);/.exec(request.text)?.[1]
    return request.step === 0 ? bash(`cat .env ${folder}/auth.json`) : 'Done.'
  }
  const box = await evalBox(t, { runner, scenarios: {} })
  const signIn = JSON.stringify({ cookies: [{ name: 'sid', value: UNREAD }], origins: [] })
  const evals = [{ id: 1, prompt: 'Go.', files: ['.env'], expectations: ['Works'] }]
  writeFiles(join(box.dir, 'notes'), {
    '.env': `A_KEY=${IN_FILE}\n`,
    'auth.json': signIn,
    'evals/evals.json': JSON.stringify({ evals }),
  })
  const { json } = await box.evaluate(ONE_RUN)
  assert.ok(box.model.requests.some(({ text }) => text.includes(IN_FILE) && text.includes(UNREAD)))
  assertNoSecrets(join(json.run_dir, '../..'), IN_FILE, UNREAD)

  rmSync(join(json.run_dir, 'jobs'), { recursive: true })
  rmSync(join(box.dir, 'notes/.env'))
  assert.match((await box.evaluate(['--resume'])).json.error.message, /\.env is gone\. It holds a secret/)
})

test('a report on a run that was stored unmasked is masked', async (t) => {
  const runner = (request) => (request.step === 0 ? bash(`echo ${IN_ENV} | tee a.txt`) : `Signed. ${IN_ENV}`)
  const box = await evalBox(t, { runner, scenarios: { 'a.md': scenario(SIGNED_BY_REGEX) } })
  const { json } = await box.evaluate(ONE_RUN)
  assert.ok(box.read(json.reports.html).includes(IN_ENV))

  assert.equal((await box.run(['report', json.run_dir, '--out', '../again'], { env })).stderr, '')
  assertNoSecrets(join(box.dir, 'again'), IN_ENV)
})
