import assert from 'node:assert/strict'
import { test } from 'node:test'
import { evalBox, INSTANT_AGENT, STAND_IN, statuses, structured, useConfig } from '../support/evals.ts'
import { withTurns } from '../support/mocks.ts'
import { SKILL_ONLY } from '../support/sealed.ts'

const scenarios = withTurns(['Make it shorter.', 'Now sign it.'])

test('a run is an error if its agent plugin never asks for the scripted turns', async (t) => {
  const box = await evalBox(t, { scenarios })
  box.configure(`{ plugins: [${INSTANT_AGENT}] }`)
  const { code, json } = await box.evaluate(SKILL_ONLY)

  assert.deepEqual([code, statuses(json)], [1, ['error']])
  assert.match(json.scenarios[0].runs[0].detail, /answered 0 of the 2 scripted turns/)
})

test('a run that waits for the simulated user after its last turn is whole on a resume', async (t) => {
  const replies = [{ status: 429 }, structured({ done: true, reply: '' })]
  const runner = ({ step }) => ['Is it fine?', 'Shorter. Is it fine?', 'Signed. Anything else?'][step]
  const box = await evalBox(t, { scenarios, runner, persona: () => replies.shift() })

  assert.equal((await box.evaluate(SKILL_ONLY)).json.next.need, 'limit')
  const { code } = await box.evaluate(['--resume'])
  assert.deepEqual([code, box.calls('runner').length], [0, 1])
})

test('a recording holds the scripted turns, and is not played for other ones', async (t) => {
  const box = await evalBox(t, { scenarios, runner: ({ step }) => (step === 2 ? 'Signed.' : 'A draft.') })
  const replay = ['skillwright/plugins#replay', { dir: `${box.dir}/recordings`, mode: 'auto' }]
  useConfig(box, { plugins: [replay, STAND_IN] })
  const run = async () => [(await box.evaluate(SKILL_ONLY)).code, box.calls('runner').length]

  assert.deepEqual(
    [await run(), await run()],
    [
      [0, 1],
      [0, 1],
    ],
  )
  box.writeScenarios(withTurns(['Make it longer.', 'Now sign it.']))
  assert.deepEqual(await run(), [0, 2])
})
