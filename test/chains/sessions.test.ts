import assert from 'node:assert/strict'
import { appendFileSync, existsSync, readdirSync, renameSync, rmSync, watch, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import fc from 'fast-check'
import { chainBox, chainFile, line, step } from '../support/chains.ts'

const twenty = (work) => Promise.all(Array.from({ length: 20 }, work))
const APART = { ownProcess: true }
const folder = (box, ...path) => join(box.repo, '.skillwright/chains', ...path)

test('20 concurrent `done` calls advance 20 steps; with the same visit, one', async (t) => {
  const box = await chainBox(t, chainFile('main', line(30)))
  await box.begin()
  const visits = (await twenty(() => box.call({ cmd: 'done' }, APART))).map(({ visit }) => visit).sort((a, b) => a - b)
  assert.deepEqual(
    visits,
    Array.from({ length: 20 }, (_, at) => at + 2),
  )

  const retries = await twenty(() => box.call({ cmd: 'done', visit: 21 }, APART))
  assert.deepEqual([...new Set(retries.map(({ current_node }) => current_node))], ['S22'])
  assert.equal(retries.filter(({ already_done }) => !already_done).length, 1)
  assert.equal((await box.call({ cmd: 'content' })).total, 22)
})

test('20 simultaneous starts give 20 sessions, and then the id is needed', async (t) => {
  const box = await chainBox(t, chainFile('main', line(2)))
  const started = await twenty(() => box.begin())
  assert.equal(new Set(started.map(({ session_id }) => session_id)).size, 20)
  assert.equal((await box.call({ cmd: 'sessions' })).total, 20)
  assert.equal((await box.done()).error.code, 'session.ambiguous')
})

test('SIGKILL at random moments never leaves a session unreadable or locked', async (t) => {
  const box = await chainBox(t, chainFile('main', { S1: step('S2', 'x'.repeat(200_000)), S2: step('S1') }))
  const { session_id } = await box.begin()
  let visit = 1
  let locksLeft = 0
  // Timed from the moment that the lock appears, since a kill during Node's start shows nothing.
  for (const micros of fc.sample(fc.noBias(fc.integer({ min: 0, max: 6000 })), { seed: 1, numRuns: 30 })) {
    const watcher = watch(folder(box), () => {
      watcher.close()
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, micros / 1000)
      child.kill('SIGKILL')
    })
    const { child, done } = box.start(['done'])
    await done
    watcher.close()
    locksLeft += Number(existsSync(folder(box, `${session_id}.lock`)))
    const after = await box.done({ visit })
    assert.deepEqual([after.code, after.visit], [0, ++visit])
  }
  assert.equal((await box.call({ cmd: 'status' })).history_length, 31)
  assert.ok(locksLeft > 0, 'some kills hit a command that held the lock')
})

test('what a killed command added to the log does not count', async (t) => {
  const box = await chainBox(t, chainFile('main', line(3)))
  const { session_id } = await box.begin()
  appendFileSync(folder(box, session_id, 'visits.jsonl'), '{"visit":2,"file":"ha')
  assert.equal((await box.call({ cmd: 'status' })).history_length, 1)
  await box.done()
  assert.deepEqual(
    (await box.call({ cmd: 'content' })).entries.map(({ node_id }) => node_id),
    ['S1', 'S2'],
  )
})

test('a session that lost its log is still damaged after another step, and shows no shorter history', async (t) => {
  const box = await chainBox(t, chainFile('main', line(3)))
  const { session_id } = await box.begin()
  rmSync(folder(box, session_id, 'visits.jsonl'))
  await box.done()
  const { code, error } = await box.call({ cmd: 'status' })
  assert.deepEqual([code, error?.code], [2, 'store.damaged'])
})

test('a session is found from any subfolder, and after its project has moved', async (t) => {
  const box = await chainBox(t, {
    ...chainFile('main', line(4)),
    'src/deep/a.txt': '',
    'packages/a/.claude/settings.json': '{}',
  })
  await box.begin()
  for (const dir of ['src/deep', 'packages/a'])
    assert.equal((await box.call({ cmd: 'done' }, { cwd: join(box.repo, dir) })).code, 0)
  renameSync(box.repo, join(box.dir, 'moved'))
  const moved = await box.call({ cmd: 'done' }, { cwd: join(box.dir, 'moved') })
  assert.deepEqual([moved.content, moved.warnings], ['Step 4.', []])
})

test('clean removes completed sessions, and leaves what is active, newer or not ours', async (t) => {
  const box = await chainBox(t, chainFile('main', line(1)))
  const [finished, active, newer] = [await box.begin(), await box.begin(), await box.begin()].map(
    ({ session_id }) => session_id,
  )
  await box.done({ session_id: finished })
  writeFileSync(folder(box, newer, 'session.json'), '{"format_version": 2}')
  box.write({ '.skillwright/chains/notes/mine.txt': 'Mine.' })

  assert.deepEqual((await box.call({ cmd: 'clean' })).removed, [finished])
  assert.equal((await box.call({ cmd: 'next' })).session_id, active)
  assert.equal((await box.call({ cmd: 'sessions' })).problems[0].session_id, newer)
  for (const cmd of ['done', 'clean'])
    assert.equal((await box.call({ cmd, session_id: newer })).error.code, 'store.newer')
  assert.deepEqual((await box.call({ cmd: 'clean', all: true })).removed, [active])
  assert.deepEqual(readdirSync(folder(box)).sort(), [newer, 'notes'])
})

test("without an id, another project's session is neither moved nor removed", async (t) => {
  const config = { '.skillrc': 'chains: { sessionsDir: ~/sessions }' }
  const box = await chainBox(t, {
    ...chainFile('main', line(3)),
    'nested/.git/HEAD': '',
    'part/.claude/settings.json': '{}',
  })
  const { session_id } = await box.begin()
  const from = (dir, argument) => box.call(argument, { cwd: join(box.repo, dir) })
  assert.equal((await from('nested', { cmd: 'done' })).code, 2)
  assert.equal((await from('nested', { cmd: 'done', session_id })).visit, 2)
  assert.deepEqual((await from('part', { cmd: 'clean', all: true })).removed, [])

  box.write({ ...config, '../other/.skillrc': config['.skillrc'] })
  await box.begin()
  assert.equal((await from('../other', { cmd: 'done' })).error.code, 'session.missing')
  assert.deepEqual((await from('../other', { cmd: 'clean', all: true })).removed, [])
})
