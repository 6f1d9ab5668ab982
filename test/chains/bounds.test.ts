import assert from 'node:assert/strict'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { chainBox, chainFile, decision, delegate, placeOf, step } from '../support/chains.ts'

const GIVE_UP = step(null, 'Say why.', { outcome: 'failed' })
const review = (max_visits, on_exhausted = 'S9') => ({
  S1: step('D1', 'Review.', { max_visits, on_exhausted }),
  D1: decision({ Pass: null, Again: 'S1' }),
  ...(on_exhausted === 'S9' && { S9: GIVE_UP }),
})

/** Answers every decision with Again, to the end. */
async function walk(box, answer) {
  const path = []
  for (; answer.status === 'active'; answer = await box.done({ choice: answer.choices && 'Again' }))
    path.push(placeOf(answer) + (answer.round ? `#${answer.round}` : ''))
  return { path: path.join(' '), end: answer }
}

test('a review meant for three rounds runs three, and its failing end exits 1 whenever it is asked', async (t) => {
  const box = await chainBox(t, chainFile('main', review(3)))
  const { path, end } = await walk(box, await box.begin())
  assert.equal(path, 'main:S1#1 main:D1 main:S1#2 main:D1 main:S1#3 main:D1 main:S9')
  assert.deepEqual([end.code, end.ok, end.status, end.outcome], [1, false, 'completed', 'failed'])
  assert.deepEqual([end.error.code, end.summary], ['chain.failed', 'Failed at main:S9, after 7 nodes.'])

  for (const cmd of ['done', 'next', 'complete', 'status', 'visualize']) {
    const { code, outcome } = await box.call({ cmd, session_id: end.session_id })
    assert.deepEqual([code, outcome], [['status', 'visualize'].includes(cmd) ? 0 : 1, 'failed'], cmd)
  }
  assert.match((await box.run(['sessions'])).stdout, / failed +main:S9/)
  assert.match((await box.run(['visualize', '--session', end.session_id])).stdout, /\[!\] S9/)
  assert.match((await box.done()).error.message, /has failed/)
})

test('the agent is told its round, and neither next nor a retry uses one up', async (t) => {
  const box = await chainBox(t, chainFile('main', review(2)))
  const say = async (...args) => (await box.run(args)).stdout
  assert.match(await say('start', 'main'), /^\[step\] main:S1 A step \(visit 1, round 1 of 2\)/)
  await say('done')
  const again = ['done', '--visit', '2', '--choice', 'Again']
  for (const args of [again, again, ['next']]) assert.match(await say(...args), /visit 3, round 2 of 2/)
  await say('done')
  assert.match(await say('done', '--choice', 'Again'), /main:S9.*\nNo rounds are left for main:S1.*as a failure/s)
  const { code, outcome } = await box.call({ cmd: 'complete' })
  assert.deepEqual([code, outcome], [1, 'failed'])
})

test('a failure ends the chains that delegated to it, and a delegate counts its rounds afresh', async (t) => {
  const box = await chainBox(t, {
    ...chainFile('main', { DEL1: delegate('soft', 'DEL2'), DEL2: delegate('middle', 'S1'), S1: step(null) }),
    ...chainFile('middle', { DEL1: delegate('soft', 'DEL2'), DEL2: delegate('hard', 'S1'), S1: step(null) }),
    ...chainFile('soft', { S1: step('->soft', 'Again.', { max_visits: 2, on_exhausted: null }) }),
    ...chainFile('hard', review(1)),
  })
  const { path, end } = await walk(box, await box.begin())
  const soft = 'soft:S1#1 soft:S1#2'
  assert.equal(path, `main:DEL1 ${soft} main:DEL2 middle:DEL1 ${soft} middle:DEL2 hard:S1#1 hard:D1 hard:S9`)
  assert.deepEqual([end.code, end.outcome, end.returned_from_delegate], [1, 'failed', undefined])
  const { visualization } = await box.call({ cmd: 'visualize', session_id: end.session_id })
  assert.match(visualization, /\[x\] DEL1.*\n\[!\] DEL2.*\[!\] S9.*\n\[ \] S1 A step$/s)
})

test('a bound that is added later counts the visits so far, and a lost log stops the loop', async (t) => {
  const box = await chainBox(t, chainFile('main', { S1: step('S1') }))
  const { session_id } = await box.begin()
  await box.done()
  box.write(chainFile('main', { S1: step('S1', 'Do it.', { max_visits: 4, on_exhausted: null }) }))
  assert.equal((await box.done()).round, 3)
  rmSync(join(box.repo, '.skillwright/chains', session_id, 'visits.jsonl'))
  assert.equal((await box.done()).error.code, 'store.damaged')
})

test('a bound with nowhere to go stops the loop, and a failure that is misspelt or misplaced never ends well', async (t) => {
  const box = await chainBox(t, {
    ...chainFile('main', { S1: step('S1', 'Do it.', { max_visits: 2 }) }),
    ...chainFile('slip', { S1: step(null, 'Give up.', { outcome: 'Failure' }) }),
    ...chainFile('choice', { D1: decision({}, { choices: [{ label: 'Give up', next: null, outcome: 'failed' }] }) }),
  })
  const { path, end } = await walk(box, await box.begin())
  assert.deepEqual(
    [path, end.code, end.error.message.endsWith('no "on_exhausted" to go to')],
    ['main:S1#1 main:S1#2', 2, true],
  )
  for (const chain of ['slip', 'choice']) assert.equal((await box.begin(chain)).error.code, 'chain.node')
})

test('graph and inspect show checks, bounds and failing ends, and the way that a session took', async (t) => {
  const gated = { ...review(3), S1: { ...review(3).S1, check: 'make "all" <x>' } }
  const box = await chainBox(t, { ...chainFile('main', gated), ...chainFile('soft', review(1, null)) })
  const { mermaid } = await box.call({ cmd: 'graph', chain: 'main' })
  assert.match(mermaid, /n0\["S1 A step<br>check: make #34;all#34; #60;x#62;<br>at most 3 rounds"\]/)
  assert.match(mermaid, /n4\(\["failed"\]\).*n0 ==>\|"after 3 rounds"\| n2.*n2 --> n4.*class n4 failed$/s)
  const { topology } = await box.call({ cmd: 'inspect', chain: 'main' })
  assert.match(topology, /to D1\n +check: make.*\n +after 3 rounds +to S9.*to a failed end/s)

  const { end } = await walk(box, await box.begin('soft'))
  assert.deepEqual([end.code, end.outcome, end.exhausted], [0, 'succeeded', ['soft:S1']])
  const drawn = (await box.call({ cmd: 'graph', session_id: end.session_id })).mermaid.split('\n  ')
  const edges = drawn.filter((line) => /[-=]>/.test(line))
  const taken = drawn.at(-1).split(' ')[1].split(',')
  assert.deepEqual(
    taken.map((at) => edges[at]),
    ['n0 --> n1', 'n0 ==>|"after 1 round"| n2', 'n1 -->|"Again"| n0'],
  )
})
