import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { placeOf } from '../support/chains.ts'
import { corpusPath, withCorpus } from '../support/corpus.ts'

const openCorpus = (t) => withCorpus(t, 'chains/project', '.', { tool: 'chain-loader' })

test('all 65 recorded walks replay node for node', async (t) => {
  const box = await openCorpus(t)
  const call = async (argument) => JSON.parse((await box.run([JSON.stringify(argument)])).stdout)
  const walks = JSON.parse(readFileSync(corpusPath('chains/walks.json'), 'utf8'))
  assert.equal(walks.length, 65)
  async function replay() {
    for (let walk = walks.pop(); walk; walk = walks.pop()) {
      const { skill, chain, entry, choices } = walk
      const path = []
      let answer = await call({ cmd: 'start', skill, chain, entry_name: entry })
      while (answer.status === 'active') {
        path.push(placeOf(answer))
        answer = await call({ cmd: 'done', session_id: answer.session_id, choice: answer.choices && choices.shift() })
      }
      assert.deepEqual([path, answer.error, choices], [walk.path, undefined, []])
    }
  }
  await Promise.all([replay(), replay()])
})

test('validate reports exactly the three real errors in 15 real chains', async (t) => {
  const { json } = await (await openCorpus(t)).json(['validate'])
  const having = (keep) =>
    json.results.flatMap(({ chain_id, findings }) =>
      findings.filter(keep).map(({ message }) => `${chain_id} ${/S_\w+/.exec(message)}`),
    )

  assert.equal(json.results.length, 15)
  assert.deepEqual(
    having(({ severity }) => severity === 'error'),
    ['ccw-standard S_RV1', 'ccw-with-file S_CP1', 'ccw-with-file S_CP2'],
  )
  assert.equal(having(({ rule }) => rule === 'chain-size').length, 3)
})
