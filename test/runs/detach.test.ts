import assert from 'node:assert/strict'
import { once } from 'node:events'
import { test } from 'node:test'
import { evalBox, helpfulRunner, SIGNED_BY_REGEX, scenario } from '../support/evals.ts'
import { wordBox } from '../support/runs.ts'
import { checkedJson, isAlive, until } from '../support/sandbox.ts'

/** A box whose model answers nothing until `release` is called. */
async function heldBox(t) {
  const hold = new AbortController()
  const release = () => hold.abort()
  const released = once(hold.signal, 'abort')
  t.after(release)
  const runner = (request) => released.then(() => helpfulRunner(request))
  const box = await evalBox(t, { runner, scenarios: { 'a.md': scenario(SIGNED_BY_REGEX) } })
  return { box, release }
}

async function follow(box, { next }) {
  const { code, stdout } = await box.shell(next.then)
  return { code, json: checkedJson(stdout, 'skill-writer') }
}

test('--detach returns while the model is silent, and `then` gives the progress, then the result', async (t) => {
  const { box, release } = await heldBox(t)
  const plan = await box.json(['eval', '../notes', '--detach'])
  assert.equal(plan.json.next.need, 'confirm')
  const { code, json } = await follow(box, plan.json)
  assert.deepEqual([code, json.next.need, json.next.then.includes(json.run_id)], [3, 'wait', true])

  await until(() => box.model.requests.length === 3, 'the runs')
  const waiting = await box.json(['wait', json.run_id, '--seconds', '0'])
  assert.deepEqual([waiting.code, waiting.json.next.need], [3, 'wait'])
  assert.match(waiting.json.progress, /^0\/3 runs done/)
  assert.equal((await box.evaluate(['--resume', '--detach'])).json.error.code, 'busy')

  release()
  const ended = await follow(box, json)
  assert.deepEqual(
    [ended.code, ended.json.command, ended.json.run_id, ended.json.summary.verdict],
    [0, 'eval', json.run_id, 'Ready'],
  )
  assert.match((await box.run(['wait', json.run_id])).stdout, /Ready/)
  assert.equal(box.model.requests.length, 3)
})

test('wait --stop interrupts the work, and work that was killed is said to be', async (t) => {
  const { box, release } = await heldBox(t)
  const { run_id } = (await box.evaluate(['--detach'])).json
  await until(() => box.model.requests.length === 3, 'the runs')
  assert.equal((await box.json(['wait', run_id, '--stop'])).code, 130)

  await box.evaluate(['--resume', '--detach'])
  await until(() => box.model.requests.length === 6, 'the runs again')
  const { pid } = JSON.parse(box.read(box.scopes, '.detached', run_id, 'job.json'))
  process.kill(pid, 'SIGKILL')
  await until(() => !isAlive(pid), 'its end')
  const { code, json } = await box.json(['wait', run_id])
  assert.deepEqual([code, json.error.code], [2, 'wait.died'])

  release()
  const again = JSON.parse((await box.shell(json.error.hint.split('Go on with: ')[1])).stdout)
  assert.equal((await follow(box, again)).json.summary.verdict, 'Ready')
})

test('test, trigger and improve detach too, and keep their exit codes', async (t) => {
  const words = await wordBox(t)
  const triggered = await follow(words, (await words.measure('trigger', ['--yes', '--detach'])).json)
  assert.deepEqual([triggered.code, triggered.json.summary.total], [1, 10])
  const improved = await follow(words, (await words.measure('improve', ['--yes', '--detach'])).json)
  assert.match(improved.json.best_description, /changelog/)

  const box = await evalBox(t)
  const started = await box.test('a', ['--detach', '-'], { input: 'It\'s "$HOME"\non two lines' })
  assert.equal((await follow(box, started.json)).json.text, 'Plain.')
  assert.equal(box.model.requests[0].messages[0].text, 'It\'s "$HOME"\non two lines')
})
