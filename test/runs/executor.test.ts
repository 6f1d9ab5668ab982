import assert from 'node:assert/strict'
import { chmodSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { setImmediate as tick } from 'node:timers/promises'
import { defineEval } from '../../lib/evals/eval.ts'
import { createContentStore, listTree, putTree, writeTree } from '../../lib/runs/content.ts'
import { runExperiment } from '../../lib/runs/life-cycle.ts'
import { createLocalPool } from '../../lib/runs/local-executor.ts'
import { defineImprove } from '../../lib/triggers/improve.ts'
import { script } from '../../scripts/skill-writer.ts'
import { evalBox, hasSkill, structured } from '../support/evals.ts'
import { wordBox } from '../support/runs.ts'
import { bash, filesUnder, scratchDir, skillText, writeFiles } from '../support/sandbox.ts'

/**
 * Runs a command on an executor that is like a queue: its worker has a clone and a content store of its own, and
 * gets nothing but JSON text and the files whose hashes are in it. Gives all that crossed, too.
 */
async function runOverWire(t, box, name, define, input) {
  const sent = []
  const dir = scratchDir(t)
  box.git('clone', '--quiet', '.', join(dir, 'clone'))
  let copies = 0

  async function cross(value, from, to) {
    const text = JSON.stringify(value)
    sent.push(JSON.parse(text))
    // JSON would drop or change a function, a Map or a Buffer without a word.
    JSON.stringify(value, function (key) {
      const kind = this[key]?.constructor ?? Object
      assert.ok([Object, Array, String, Number, Boolean].includes(kind), `${key} is a ${kind.name}`)
      return this[key]
    })
    for (const [, hash] of text.matchAll(/"hash":"(\w+)"/g)) {
      const file = join(dir, `copy-${copies++}`)
      await from.copyTo(hash, file)
      assert.equal(await to.put(file), hash)
    }
    return JSON.parse(text)
  }

  function createExecutor(ctx) {
    const content = createContentStore(scratchDir(t))
    const remote = createLocalPool(undefined, ctx).open({ repo: join(dir, 'clone'), localPaths: {} })
    return {
      content,
      close: remote.close,
      async run(type, jobs, { mayStart, receive }) {
        const supervisor = {
          mayStart,
          receive: async (message) => receive(await cross(message, remote.content, content)),
        }
        return remote.run(type, await cross(jobs, content, remote.content), supervisor)
      },
    }
  }

  const openPool = async (_, ctx) => ({ open: () => createExecutor(ctx), close: async () => {} })
  const run = async (given, ctx) => runExperiment(await define(given, ctx), given, ctx, openPool)
  const log = { debug() {}, info() {}, warn() {}, progress() {} }
  const options = { cwd: box.repo, env: box.env, signal: new AbortController().signal, log }
  const { result } = await script.runCommand({ ...script.commands[name], run }, { yes: true, ...input }, options)
  assert.equal(result.error, undefined)
  for (const path of [box.dir, dir]) assert.ok(!JSON.stringify(sent).includes(path), `${path} was sent`)
  return { result, jobs: sent.filter(Array.isArray).flat() }
}

test('an eval runs, resumes and regrades on a worker that gets only JSON and content', async (t) => {
  const runner = ({ step }) => [bash('cat data/in.txt prepared.txt > out.txt'), 'Done.'][step]
  const box = await evalBox(t, { scenarios: {}, runner })
  const grader = (pattern) => `---\ntype: regex\ntarget: { source: file, path: out.txt }\n---\n${pattern}`
  box.writeScenarios({
    'a/case.yaml': 'execution:\n  prompt: Write a note.\ncontext:\n  add_dirs: [data]\n  scaffold_script: setup.sh\n',
    'a/data/in.txt': 'An input.\n',
    'a/setup.sh': 'echo Prepared. > prepared.txt',
    'a/graders/x.md': grader('An input.\\sPrepared'),
  })
  const evaluate = (input) => runOverWire(t, box, 'eval', defineEval, { skill: '../notes', ...input })
  const scores = ({ result }) => result.scenarios[0].runs.map(({ score }) => score)

  const first = await evaluate({ runners: 1 })
  assert.deepEqual([scores(first), first.jobs.length, first.jobs[0].answers], [[1, 1], 1, []])
  const [{ id }] = first.result.scenarios[0].runs
  assert.deepEqual(filesUnder(join(first.result.run_dir, 'jobs', id, 'files')), { 'out.txt': 'An input.\nPrepared.\n' })

  rmSync(join(first.result.run_dir, 'jobs', id), { recursive: true })
  const resumed = await evaluate({ resume: true })
  assert.deepEqual([scores(resumed), resumed.jobs[0].tasks.length], [[1, 1], 1])

  box.writeScenarios({ 'a/graders/x.md': grader('Something else') })
  assert.deepEqual([scores(await evaluate({ regrade: true })), box.calls('runner').length], [[0, 0], 3])
})

test('such a worker is given what the simulated user has said so far', async (t) => {
  const runner = (request) => ['Who is it for?'][request.step] ?? (hasSkill(request) ? 'Signed.' : 'Plain.')
  const box = await evalBox(t, { runner, persona: () => structured({ done: false, reply: 'For Ann.' }) })
  const evaluate = (input) => runOverWire(t, box, 'eval', defineEval, { skill: '../notes', ...input })

  const { result } = await evaluate({ runners: 1, baselines: 0 })
  rmSync(join(result.run_dir, 'jobs', result.scenarios[0].runs[0].id), { recursive: true })
  const resumed = await evaluate({ resume: true })
  assert.deepEqual([resumed.jobs[0].answers[0].answer, box.calls('persona').length], ['For Ann.', 1])
})

test("improve's trials and proposals run on such a worker too", async (t) => {
  const box = await wordBox(t)
  box.write({ '.claude/skills/rival/SKILL.md': skillText('rival') })
  const { result, jobs } = await runOverWire(t, box, 'improve', defineImprove, { skill: './notes', runs: 1 })
  assert.deepEqual([result.held_out.after.recall.rate, jobs.length], [1, box.calls().length])
  assert.equal(jobs[0].rivals[0].name, 'rival')
})

/** Runs tasks, given by label in a list for each job, on the local executor. */
async function runLocally(t, jobs, concurrency, runTask) {
  const executor = createLocalPool(concurrency, { signal: new AbortController().signal, agent: { id: 'a' } }).open({})
  t.after(executor.close)
  const type = { name: 'test', open: () => runTask }
  const sent = jobs.map((labels) => ({ agents: { tested: 'a' }, tasks: labels.map((label) => ({ label })) }))
  return executor.run(type, sent, { mayStart: () => true, receive: async () => {} })
}

test('the local executor keeps its number of tasks going, within a job and across jobs', async (t) => {
  for (const [jobs, concurrency, expected] of [
    [[[...'abcdef']], 6, 6],
    [[['a'], ['b', 'c'], ['d', 'e']], 4, 4],
    [[[...'abcdefghij']], undefined, 8],
  ]) {
    const counts = { now: 0, most: 0 }
    await runLocally(t, jobs, concurrency, async () => {
      counts.most = Math.max(counts.most, ++counts.now)
      await tick()
      counts.now--
    })
    assert.equal(counts.most, expected)
  }
})

test('after a task fails, no other starts, and those under way end before the error is thrown', async (t) => {
  const ended = []
  const running = runLocally(t, [['slow', 'broken', 'later']], 2, async ({ label }) => {
    if (label === 'broken') throw new Error('THE-ERROR')
    await tick()
    ended.push(label)
  })
  await assert.rejects(running, /THE-ERROR/)
  assert.deepEqual(ended, ['slow'])
})

test('a folder comes through a content store with its modes, empty folders and linked files', async (t) => {
  const [dir, storeDir] = [scratchDir(t), scratchDir(t)]
  writeFiles(dir, { 'from/run.sh': '#!/bin/sh', 'from/same.sh': '#!/bin/sh', 'shared/a.txt': 'Linked.' })
  chmodSync(join(dir, 'from/same.sh'), 0o400)
  mkdirSync(join(dir, 'from/empty'))
  for (const [name, target] of Object.entries({ linked: '../shared', loop: '.', broken: 'absent' }))
    symlinkSync(target, join(dir, 'from', name))
  symlinkSync('../from', join(dir, 'shared/back'))
  const content = createContentStore(storeDir)
  const tree = await putTree(await listTree(join(dir, 'from')), content)
  writeFiles(dir, { 'from/run.sh': 'Edited since.' })
  await writeTree(tree, join(dir, 'to'), content)

  assert.deepEqual(filesUnder(join(dir, 'to')), {
    'run.sh': '#!/bin/sh',
    'same.sh': '#!/bin/sh',
    'linked/a.txt': 'Linked.',
  })
  const modeOf = (name) => statSync(join(dir, 'to', name)).mode & 0o777
  assert.deepEqual([modeOf('run.sh'), modeOf('same.sh'), readdirSync(join(dir, 'to/empty'))], [0o755, 0o400, []])

  for (const { hash } of tree.files) await content.release(hash)
  const secret = await content.put(join(dir, 'shared/a.txt'), true)
  assert.deepEqual([String(await content.read(secret)), readdirSync(storeDir)], ['Linked.', []])
})
