import assert from 'node:assert/strict'
import { test } from 'node:test'
import { chainBox, chainFile, delegate, fileStep, line, SKILL, step } from '../support/chains.ts'

async function findingsOf(t, files, rule) {
  const { json } = await (await chainBox(t, files)).json(['validate', `${SKILL}/chains/main.json`])
  return json.results[0].findings.filter((finding) => finding.rule === rule)
}

const hintsOf = async (t, files, rule) => (await findingsOf(t, files, rule)).map(({ hint }) => hint)

test('every wrong target is reported, and the first hundred get the nearest name', async (t) => {
  const ids = Object.keys(line(120))
  const nodes = Object.fromEntries(ids.map((id) => [id, step(id.toLowerCase())]))
  assert.deepEqual(await hintsOf(t, chainFile('main', nodes), 'chain-bad-target'), [
    ...ids.slice(0, 100).map((id) => `Did you mean "${id}"?`),
    ...Array(20).fill(`Use one of: ${ids.slice(0, 50).join(', ')}, and 70 more.`),
  ])
})

test('one slip gets its hint however often it is made', async (t) => {
  const nodes = Object.fromEntries(Object.keys(line(120)).map((id) => [id, step('finsh')]))
  const hints = await hintsOf(t, chainFile('main', { ...nodes, finish: step(null) }), 'chain-bad-target')
  assert.deepEqual(hints, Array(120).fill('Did you mean "finish"?'))
})

test('a hint chooses among the nodes, chains or entries, as the wrong name is meant', async (t) => {
  const nodes = { S1: step('reviw'), S2: step('->reviw'), S3: delegate('reviews', null, { entry_name: 'reviw' }) }
  const files = {
    ...chainFile('main', { ...nodes, review: step(null) }),
    ...chainFile('revise', line(1)),
    ...chainFile('reviews', line(1), { entries: [{ name: 'revie', node: 'S1' }] }),
    ...chainFile('revi', line(1)),
  }
  const hints = ['review', 'revi', 'revie'].map((name) => `Did you mean "${name}"?`)
  assert.deepEqual(await hintsOf(t, files, 'chain-bad-target'), hints)
})

test('a missing file is looked for in its own folder', async (t) => {
  const files = {
    ...chainFile('main', { S1: fileStep('S2', '@a/plan.md'), S2: fileStep(null, '@b/plan.md') }),
    [`${SKILL}/a/plans.md`]: 'Plan.',
    [`${SKILL}/b/plan1.md`]: 'Plan.',
  }
  const hints = ['Did you mean "plans.md"?', 'Did you mean "plan1.md"?']
  assert.deepEqual(await hintsOf(t, files, 'chain-missing-file'), hints)
})

test('of two nodes that delegate to one chain, only the one that it leads back to is in a cycle', async (t) => {
  const entries = [
    { name: 'first', node: 'A' },
    { name: 'second', node: 'B' },
  ]
  const files = {
    ...chainFile('main', { A: delegate('child', 'B'), B: delegate('child', null) }, { entries }),
    ...chainFile('child', { C: delegate('main', null, { entry_name: 'second' }) }),
  }
  const messages = (await findingsOf(t, files, 'chain-delegation-cycle')).map(({ message }) => message)
  assert.deepEqual(messages, ['Node B delegates to child, which leads back to it'])
})
