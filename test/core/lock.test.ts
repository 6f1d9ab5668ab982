import assert from 'node:assert/strict'
import { readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs'
import { hostname } from 'node:os'
import { join } from 'node:path'
import { test } from 'node:test'
import { listWithPs } from '../../lib/core/process/table.ts'
import { isLocked, withLock } from '../../lib/core/store/lock.ts'
import { launch, PROJECT, scratchDir } from '../support/sandbox.ts'

const AT_ONCE = { subject: 'It', waitMs: 0 }

test('processes that race for a lock, some dying while they hold it, lose no update', async (t) => {
  const dir = scratchDir(t)
  writeFileSync(join(dir, 'count'), '0')
  const worker = `
    import { readFileSync, writeFileSync } from 'node:fs'
    import { withLock } from '${PROJECT}/lib/core/store/lock.ts'
    for (let round = 1; round <= 25; round++) {
      await withLock('${dir}/lock', { subject: 'It', waitMs: 60000 }, async () => {
        const count = Number(readFileSync('${dir}/count', 'utf8'))
        await new Promise((resolve) => setTimeout(resolve, 1))
        writeFileSync('${dir}/count', String(count + 1))
        if (round === 25) process.kill(process.pid, 'SIGKILL')
      })
    }`
  const command = [process.execPath, '--import', 'tsx', '--input-type=module', '-e', worker]
  await Promise.all(Array.from({ length: 6 }, () => launch(command, { cwd: PROJECT }).done))

  assert.equal(await withLock(join(dir, 'lock'), AT_ONCE, () => readFileSync(join(dir, 'count'), 'utf8')), '150')
  assert.deepEqual(readdirSync(dir), ['count'])
})

test('a live holder is refused by name, and the lock is let go after an error', async (t) => {
  const file = join(scratchDir(t), 'lock')
  const nested = withLock(file, AT_ONCE, () => withLock(file, AT_ONCE, () => {}))
  await assert.rejects(nested, new RegExp(`It is in use by another command \\(process ${process.pid} `))
  assert.equal(isLocked(file), false)
})

test('a lock is taken over from a silent machine, a writer that died halfway, or a reused process id', async (t) => {
  const file = join(scratchDir(t), 'lock')
  const holders = [
    { pid: 1, host: 'elsewhere' },
    { pid: process.pid, host: hostname(), identity: 'another' },
  ]
  for (const content of ['', '{"pid', ...holders.map((holder) => `${JSON.stringify(holder)}\n`)]) {
    writeFileSync(file, content)
    utimesSync(file, new Date(), new Date(Date.now() - 1500))
    assert.equal(await withLock(file, AT_ONCE, () => 'taken'), 'taken')
  }
})

test('the ps fallback, for systems without /proc, sees parents and environments', async (t) => {
  const { child, done } = launch(['sleep', '100'], { env: { PATH: process.env.PATH, SOME_TAG: '1' } })
  t.after(() => child.kill() && done)
  const row = (await listWithPs()).find(({ pid }) => pid === child.pid)
  assert.equal(row.parent, process.pid)
  assert.match(row.environment, /SOME_TAG=1/)
})
