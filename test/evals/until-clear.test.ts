import assert from 'node:assert/strict'
import { test } from 'node:test'
import { decideRounds } from '../../lib/evals/results/rounds.ts'
import { GRANT } from '../support/sandbox.ts'
import { tableBox } from '../support/table-agent.ts'

const tasks = ['a', 'b', 'c']

const STEADY = Object.fromEntries(Array.from({ length: 60 }, (_, at) => [`s${at}`, ['11111', '11111']]))

function graded(arm, score) {
  return { arm, status: 'graded', score: Number(score), verdicts: [{ criterion: '1', passed: score === '1' }] }
}

test('it stops at the first round that is clear, obeys --max-cost on the way, and makes no run twice', async (t) => {
  const box = await tableBox(t, { skill: 'x', baseline: 'z' }, { tasks })
  const planned = (await box.json(['eval', 'notes', '--until-clear', ...GRANT])).json
  assert.deepEqual([planned.plan.max_rounds, planned.plan.runs], [12, 72])
  assert.match(planned.next.ask, /up to 72 agent runs/)

  const stopped = await box.evaluate('--until-clear --max-cost 6 --concurrency 1')
  assert.deepEqual([stopped.code, stopped.json.summary.verdict, box.started().length], [3, null, 6])
  assert.match(stopped.json.next.reason, /up to 66 runs to go/)

  const { code, stdout } = await box.shell(stopped.json.next.then)
  const { summary, scenarios } = JSON.parse(stdout)
  assert.deepEqual([code, summary.comparisons[0].effect, summary.cost_usd], [0, 'helps', 12])
  assert.deepEqual(summary.until_clear, { rounds: 2, max_rounds: 12, stopped: 'clear' })
  assert.equal(scenarios[0].runs.length, 4)
  assert.equal((await box.evaluate('--resume')).code, 0)
  assert.equal((await box.evaluate('--regrade')).code, 0)
  assert.deepEqual([box.started().length, new Set(box.started()).size], [12, 12])
})

test('it stops at the cap, and when too many runs fail', async (t) => {
  const box = await tableBox(t, { skill: 'x', baseline: 'x z' })
  const { code, json } = await box.evaluate('--until-clear --max-rounds 2 --require helps')
  assert.deepEqual([code, json.summary.until_clear.stopped, box.started().length], [1, 'cap', 4])

  box.answerWith({ skill: '!', baseline: 'z' })
  const failed = await box.evaluate('--until-clear')
  assert.deepEqual(
    [failed.code, failed.json.summary.until_clear],
    [1, { rounds: 3, max_rounds: 12, stopped: 'errors' }],
  )
})

test('flags that contradict it are refused', async (t) => {
  const box = await tableBox(t, {})
  for (const flags of [
    '--max-rounds 3',
    ...['--runners 2', '--baselines 0', '--shard 1/1'].map((one) => `--until-clear ${one}`),
  ]) {
    const { code, json } = await box.evaluate(flags)
    assert.deepEqual([code, json.error.message.includes('--until-clear')], [2, true], flags)
  }
})

test('it goes on while a scenario has no graded run, or a criterion may have regressed', async (t) => {
  const many = [...'abcdefgh']
  const box = await tableBox(t, { skill: 'x', 'a skill': '! x', baseline: 'z' }, { tasks: many })
  assert.equal((await box.evaluate('--until-clear')).json.summary.until_clear.rounds, 2)

  const stopFor = (answers) => {
    const results = Object.entries({ a: [answers, '11111'], ...STEADY }).map(([id, arms]) => ({
      id,
      criteria: [{ id: '1', text: '' }],
      runs: ['skill', 'previous'].flatMap((arm, at) => [...arms[at]].map((score) => graded(arm, score))),
    }))
    return decideRounds(results, 5, 12).stopped
  }
  assert.deepEqual([stopFor('11110'), stopFor('10000')], ['too-small', null])
})
