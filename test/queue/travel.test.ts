// What reaches a worker, what is kept from the queue, and what is refused when it comes out of it.
import assert from 'node:assert/strict'
import { createHash, randomBytes, randomUUID } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, rmSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { Queue, Worker } from 'bullmq'
import { KEYS, PREFIX, QUEUE_NAME } from '../../lib/runs/queue/keys.ts'
import { STAND_IN, statuses, structured, useConfig, useStandIn } from '../support/evals.ts'
import { numberedScenarios, queueBox, runsOf } from '../support/queue.ts'
import { bash, filesUnder, GRANT, until, writeFiles } from '../support/sandbox.ts'
import { skillFiles } from '../support/skill-repository.ts'

const ONE_RUN = ['--runners', '1', '--baselines', '0']
const newSecret = () => `Zq${randomBytes(16).toString('hex')}`

/** A runner that runs one command. `seen` gives what it printed in the latest run. */
function looking(command) {
  return { runner: ({ step }) => [bash(`(${command}) > seen.txt 2>&1`), 'Signed.'][step] }
}
const seen = (json) => readFileSync(join(json.run_dir, 'jobs', runsOf(json)[0].id, 'files/seen.txt'), 'utf8')

/** Every write that Redis has had. Its append-only file keeps those whose keys are gone, too. */
async function allWrites(box) {
  await box.redis.stop()
  return Object.values(filesUnder(join(box.dir, 'redis'))).join('\n')
}

test('a run on a worker has the history, branches and tags that a local run has, in a shallow clone too', async (t) => {
  const box = await queueBox(
    t,
    looking('git log --all --format="%s%d"; git status --short; git fsck; cat big.bin | wc -c'),
  )
  box.commit({ 'big.bin': randomBytes(3 * 2 ** 20) })
  box.git('tag', '-a', 'v1', '-m', 'The first')
  box.git('branch', 'side')
  box.commit({ 'b.txt': 'B' })
  box.git('clone', '--quiet', '--depth', '2', `file://${box.repo}`, join(box.dir, 'shallow'))
  const worker = await box.startWorker('only')
  const env = { ANTHROPIC_BASE_URL: box.model.env(worker.home).ANTHROPIC_BASE_URL }
  const plain = (json) => seen(json).replace(/work-\w+/, '')
  for (const args of [ONE_RUN, [...ONE_RUN, '--dir', '../shallow']]) {
    const [there, here] = [await box.onQueue(args), await box.evaluate(args, { env })]
    assert.match(plain(there.json), /tag: v1.*3145728/s)
    assert.equal(plain(there.json), plain(here.json))
  }
})

test("inputs and a set-up script's neighbours travel, and the report says what did not", async (t) => {
  const secret = newSecret()
  const box = await queueBox(t, { scenarios: {}, redis: { persists: true }, ...looking('cat data/in.txt made.txt') })
  box.writeScenarios({
    'a/case.yaml': 'execution:\n  prompt: Go.\ncontext:\n  add_dirs: [data]\n  scaffold_script: setup.sh\n',
    'a/data/in.txt': 'An input.\n',
    'a/setup.sh': 'cp "$(dirname "$0")/parts/beside.txt" made.txt && test -d "$(dirname "$0")/empty"',
    'a/parts/beside.txt': 'From beside the script.\n',
    'a/parts/node_modules/left.js': '',
    'a/.env': `API_KEY=${secret}\n`,
    'a/graders/x.md': '---\ntype: regex\npattern: Signed\n---\n',
  })
  mkdirSync(join(box.home, '.claude/skill-tests/notes/scenarios/a/empty'))
  writeFiles(box.dir, { 'notes/node_modules/left/index.js': '' })
  useConfig(box, { plugins: [STAND_IN, ['skillwright/plugins#promptPreamble', 'Be brief.']] })
  await box.startWorker('only')
  const { json, stderr } = await box.onQueue(ONE_RUN)
  assert.match(stderr, /On the worker only: The plugin "prompt-preamble"/)
  assert.equal(seen(json), 'An input.\nFrom beside the script.\n')
  assert.match(JSON.stringify(json.summary), /lacked the skill's node_modules/)
  assert.match(JSON.stringify(json.summary), /without these files beside it: parts\/node_modules, \.env/)
  assert.match(JSON.stringify(json.summary), /lacked your plugin ..prompt-preamble/)
  assert.ok(!(await allWrites(box)).includes(secret))
})

test("the command's cap on replies holds on a worker, and no run is reused under another", async (t) => {
  const box = await queueBox(t, {
    files: skillFiles('one'),
    runner: ({ step }) => (step < 2 ? 'Who is it for?' : 'Signed.'),
    persona: () => structured({ done: false, reply: 'For Ann.' }),
  })
  await box.startWorker('only', { config: { evals: { maxReplies: 0 } } })
  async function suiteWith(maxReplies) {
    useStandIn(box, { evals: { maxReplies } })
    const { code, json } = await box.json(['suite', '--yes', ...GRANT, '--runners', '1', '--queue', box.redis.url])
    return [code, json.suite.reused]
  }
  assert.deepEqual(
    [await suiteWith(1), await suiteWith(2)],
    [
      [1, 0],
      [0, 0],
    ],
  )
})

test("the model that the command's config gives an agent answers on a worker", async (t) => {
  const box = await queueBox(t)
  writeFiles(box.dir, {
    'echo.mjs': `export default { name: 'echo', agent: { id: 'echo', name: 'Echo', skillsDir: 'skills' },
      apply: (hooks) => hooks.claudeInvoke.tap('echo', ({ model }) => ({ outcome: 'success', text: 'Signed.', model })) }`,
  })
  const configFor = (model) => ({ plugins: [join(box.dir, 'echo.mjs')], agents: { echo: { model } } })
  useConfig(box, configFor('ours'))
  await box.startWorker('only', { config: configFor('theirs') })
  const { json, stdout } = await box.onQueue([...ONE_RUN, '--agent', 'echo'])
  assert.equal(runsOf(json)[0]?.model, 'ours', stdout)
})

test("a worker that lacks the command's grader gives the job back", async (t) => {
  const box = await queueBox(t)
  writeFiles(box.dir, {
    'strict.mjs': "export default { name: 'strict', apply: (hooks) => hooks.evalGrade.tap('strict', () => {}) }",
  })
  useConfig(box, { plugins: [STAND_IN, join(box.dir, 'strict.mjs')], queue: { graceSeconds: 1 } })
  await box.startWorker('only')
  const { code, json } = await box.onQueue(ONE_RUN)
  assert.deepEqual([code, json.next.need, box.model.requests.length], [3, 'worker', 0])
  assert.match(json.next.reason, /only: It does not load your plugin "strict", which grades/)
})

test('a secret in the skill, an input, a scenario or the repository stops the eval before anything is sent', async (t) => {
  const secret = newSecret()
  const box = await queueBox(t, { scenarios: {}, redis: { persists: true } })
  const writeCase = (more = '') =>
    box.writeScenarios({
      'a/case.yaml': `execution:\n  prompt: Go.\n${more}context:\n  add_dirs: [data]\n`,
      'a/data/in.txt': 'An input.',
      'a/graders/x.md': '---\ntype: regex\npattern: Signed\n---\n',
    })
  async function assertRefused(pattern, args = [], options = {}) {
    const { code, json, stdout, stderr } = await box.onQueue(args, options)
    assert.deepEqual([code, json.error?.code], [2, 'queue.secret'], stdout)
    assert.match(json.error.message, pattern)
    assert.ok(!(stdout + stderr).includes(secret))
  }
  await box.startWorker('only')
  writeCase(`  env:\n    EVAL_API_TOKEN: ${secret}\n`)
  await assertRefused(/EVAL_API_TOKEN/)
  writeCase()
  box.writeScenarios({ 'a/data/in.txt': `The key is ${secret}.` })
  await assertRefused(/data\/in\.txt/, [], { env: { MY_API_KEY: secret } })
  writeCase()
  writeFiles(box.dir, { 'notes/references/style.md': `Use ${secret}.` })
  await assertRefused(/references\/style\.md/, [], { env: { MY_API_KEY: secret } })
  writeFiles(box.dir, { 'notes/references/style.md': 'Short lines.' })
  box.writeScenarios(numberedScenarios(1))
  box.commit({ 'app/.env': `DB_PASSWORD=${secret}\n` })
  await assertRefused(/committed files: app\/\.env/)
  assert.equal(box.model.requests.length, 0)
  assert.doesNotMatch(await allWrites(box), /:input:/)
})

test('a history that holds a secret stays behind, LFS is named, and a file can be declared harmless', async (t) => {
  const box = await queueBox(t, {
    ...looking('git cat-file --batch-all-objects --batch | grep -ac DB_PASSWORD; ls -A fixtures'),
    config: { queue: { notSecret: ['fixtures/**'] } },
  })
  box.commit({ '.env': `DB_PASSWORD=${newSecret()}\n` })
  rmSync(join(box.repo, '.env'))
  box.commit({
    'fixtures/.env': `API_KEY=${newSecret()}\n`,
    'logo.png': `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 9\n`,
  })
  await box.startWorker('only')
  // A worktree has all that the worker was sent.
  const { json } = await box.onQueue([...ONE_RUN, '--workspace', 'worktree'])
  assert.equal(seen(json), '0\n.env\n')
  assert.match(JSON.stringify(json.summary), /without its history, since that seems to hold a secret \(\.env\)/)
  assert.match(JSON.stringify(json.summary), /only Git LFS's pointers for 1 file: logo\.png/)
})

test("neither Redis's password nor a worker's key reaches Redis's data, a run, a stored file or a log", async (t) => {
  const [password, key] = [newSecret(), newSecret()]
  const box = await queueBox(t, { redis: { persists: true, password }, ...looking('env') })
  const withPassword = box.redis.url.replace('//', `//:${password}@`)
  const worker = await box.startWorker('only', { env: { SKILLWRIGHT_QUEUE_PASSWORD: password, OWN_API_KEY: key } })
  const without = await box.onQueue()
  assert.match(without.json.next.ask, /SKILLWRIGHT_QUEUE_PASSWORD/)
  const detached = await box.evaluate(['--queue', withPassword, '--detach', '--verbose', ...ONE_RUN], {
    ownProcess: true,
  })
  const waited = await box.shell(detached.json.next.then)
  const planned = await box.json(['eval', '../notes', `--queue=${withPassword}`])
  const malformed = await box.evaluate(['--queue', `redis://:${password}#@host`])
  assert.deepEqual([planned.json.next.need, malformed.json.error.code], ['confirm', 'usage'])
  const environment = seen(JSON.parse(waited.stdout))
  assert.match(environment, /OWN_API_KEY=\[masked-secret\]/)
  assert.doesNotMatch(environment, /SKILLWRIGHT_QUEUE_PASSWORD/)

  const writes = await allWrites(box)
  assert.match(writes, /OWN_API_KEY/)
  const everything = JSON.stringify([
    writes,
    filesUnder(box.home),
    without,
    detached,
    waited,
    planned,
    malformed,
    worker.said(),
  ])
  assert.deepEqual([everything.includes(password), everything.includes(key)], [false, false])
})

test('files past the limit are refused', async (t) => {
  const box = await queueBox(t, { scenarios: {} })
  box.writeScenarios({
    'a/case.yaml': 'execution:\n  prompt: Go.\ncontext:\n  add_dirs: [data]\n',
    'a/data/huge.bin': '',
    'a/graders/x.md': '---\ntype: regex\npattern: Signed\n---\n',
  })
  truncateSync(join(box.home, '.claude/skill-tests/notes/scenarios/a/data/huge.bin'), 251 * 2 ** 20)
  const { code, json } = await box.onQueue()
  assert.deepEqual([code, json.error.code], [2, 'queue.too-large'])
})

test('a Redis that has no room for a result stops the eval, and is not left full', async (t) => {
  const box = await queueBox(t, looking('head -c 4000000 /dev/urandom | base64 | split -b 900000'))
  await box.startWorker('only')
  await box.redis.use((client) => client.config('SET', 'maxmemory', '5mb'))
  const { code, json } = await box.onQueue(ONE_RUN)
  assert.deepEqual([code, json.error.code, box.calls('runner').length], [2, 'queue.refused', 1])
  assert.match(json.error.message, /OOM/)
  await box.redis.until(async (client) => (await client.keys('*:output:*')).length === 0, 'the pieces to be deleted')
})

/** Plays a worker as far as the job: gives its parcel, and a function that writes the next letter. */
async function takeJob(box, client) {
  const queue = new Worker(QUEUE_NAME, null, {
    connection: { host: '127.0.0.1', port: box.redis.port },
    prefix: PREFIX,
  })
  let job = null
  while (!job) job = await queue.getNextJob('token')
  await queue.close(true)
  const { channel, command } = job.data
  const attempt = randomUUID()
  await client.set(KEYS.attempt(attempt), '')
  let number = 0
  const write = (said) =>
    client.xadd(KEYS.inbox(channel), '*', 'letter', JSON.stringify({ attempt, number: ++number, said }))
  await write({ type: 'take', job: job.id, worker: randomUUID(), name: 'faulty' })
  await box.redis.until(() => client.hexists(KEYS.replies(channel), attempt), 'the reply')
  const { parcel } = JSON.parse(await client.hget(KEYS.replies(channel), attempt))
  return { attempt, write, parcel: JSON.parse(await client.hget(KEYS.input(command, parcel), '0')) }
}

const sha256 = (text) => createHash('sha256').update(text).digest('hex')

test('a path that leads out of its folder is refused, by the command and by a worker', async (t) => {
  const box = await queueBox(t)
  const outside = join(box.dir, 'outside.txt')
  const stray = { path: `${'../'.repeat(20)}${outside}`, hash: sha256('Out.'), mode: 0o644 }
  const running = box.onQueue()
  await box.redis.use(async (client) => {
    const { attempt, write, parcel } = await takeJob(box, client)
    await client.hset(KEYS.output(attempt, 2, stray.hash), '0', 'Out.')
    await write({
      type: 'result',
      result: { type: 'files', id: parcel.job.tasks[0].id, tree: { folders: [], files: [stray] } },
    })
    const { code, json } = await running
    assert.deepEqual([code, json.error.code], [2, 'queue.invalid'])
    assert.match(json.error.message, /worker faulty .* leads out of its folder/)

    // Now the test plays the command, and sends that job with the same path in it.
    const worker = await box.startWorker('only')
    const ticket = { command: randomUUID(), channel: randomUUID(), runs: 1 }
    parcel.job.skill.byArm.skill.tree.files.push(stray)
    const text = JSON.stringify(parcel)
    await client.hset(KEYS.input(ticket.command, sha256(text)), '0', text)
    await client.hset(KEYS.replies(ticket.channel), 'listening', 1)
    const queue = new Queue(QUEUE_NAME, { connection: client, prefix: PREFIX })
    await queue.addBulk([
      { name: 'other', data: 'not a ticket' },
      { name: 'eval-round', data: ticket },
    ])
    await box.redis.until(() => client.exists(KEYS.inbox(ticket.channel)), 'the worker to ask')
    const [[, [, letter]]] = await client.xrange(KEYS.inbox(ticket.channel), '-', '+')
    const reply = { received: 1, granted: 9, order: 'work', parcel: sha256(text) }
    await client.hset(KEYS.replies(ticket.channel), JSON.parse(letter).attempt, JSON.stringify(reply))
    await until(() => worker.said().includes('leads out of its folder'), 'the worker to refuse')
    assert.match(worker.said(), /no skillwright command made/)
  })
  assert.deepEqual([existsSync(outside), box.model.requests.length], [false, 0])
  assert.deepEqual(statuses((await box.onQueue(['--resume'])).json), Array(3).fill('graded'))
})
