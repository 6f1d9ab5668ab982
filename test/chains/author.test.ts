import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { chainBox, chainFile, decision, delegate, line, SKILL, step } from '../support/chains.ts'

const phases = (names) => Object.fromEntries(names.map((name) => [`${SKILL}/phases/${name}`, `Text of ${name}`]))

test('generate chains the phases in natural order, in parts of at most 12, and changes none', async (t) => {
  const names = [
    '1-plan.md',
    '1-5-ask.md',
    "2 it's here.md",
    '03-2fa.md',
    ...Array.from({ length: 10 }, (_, at) => `${at + 4}-more.md`),
  ]
  const box = await chainBox(t, phases(names))
  const { json } = await box.json(['generate', 'work'])
  assert.deepEqual(
    [json.files.length, json.nodes, json.validation.errors, json.validation.warnings],
    [2, { step: 14, decision: 0, delegate: 0 }, 0, 0],
  )
  assert.equal(box.git('status', '--porcelain'), `?? ${SKILL}/chains/`)

  const shown = []
  for (let answer = await box.begin('work'); answer.status === 'active'; answer = await box.done())
    shown.push(answer.content)
  assert.deepEqual(
    shown,
    names.map((name) => `Text of ${name}`),
  )
})

test('generate points out wording that suggests a decision, and needs --overwrite', async (t) => {
  const text = '---\ntitle: x\n---\n# Check it\n\n```\nif (a) then b\n```\nIf the tests fail, go back to phase 1.\n'
  const box = await chainBox(t, { [`${SKILL}/phases/1.md`]: text, [`${SKILL}/chains/work.json`]: 'Mine.' })
  const { code, next, decision_hints } = await box.call({ cmd: 'generate', skill: 'work' })
  assert.deepEqual([code, next.need, box.read(box.repo, SKILL, 'chains/work.json')], [3, 'overwrite', 'Mine.'])
  assert.deepEqual(
    decision_hints.map(({ line, text }) => [line, text]),
    [[9, 'If the tests fail, go back to phase 1.']],
  )
  assert.equal((await box.shell(next.then)).code, 0)
  assert.equal((await box.begin('work')).name, 'Check it')
})

test('generate writes nothing if the chain would be invalid, or there are no phases', async (t) => {
  const box = await chainBox(t)
  assert.equal((await box.json(['generate', 'work'])).json.error.code, 'chain.no-phases')
  box.write({ [`${SKILL}/phases/1.md`]: 'not\0text' })
  const { code, json } = await box.json(['generate', SKILL])
  assert.deepEqual([code, json.validation.results[0].findings[0].rule], [1, 'chain-bad-file'])
  assert.equal((await box.json(['new', 'work', '../x'])).json.error.code, 'chain.bad-name')
  assert.ok(!existsSync(join(box.repo, SKILL, 'chains')))
})

test('each of the six shapes is valid, and can be walked to its end', async (t) => {
  const box = await chainBox(t)
  for (const pattern of ['linear', 'gate', 'escalation', 'delegate', 'merge', 'router']) {
    const { json } = await box.json(['new', 'work', pattern, '--pattern', pattern])
    assert.deepEqual([json.written, json.validation.errors, json.validation.warnings], [true, 0, 0], pattern)
    let answer = await box.begin(pattern)
    while (answer.status === 'active') answer = await box.done({ choice: answer.choices && 1 })
    assert.equal(answer.status, 'completed')
  }
})

test("graph keeps names as text, and marks a session's path", async (t) => {
  const nodes = {
    D1: decision({ 'a|"b"': 'DEL1', Same: 'DEL1', Away: '->sub' }),
    DEL1: delegate('sub', 'end'),
    end: step(null, 'x', { name: '<b>`x`</b>' }),
  }
  const box = await chainBox(t, { ...chainFile('main', nodes), ...chainFile('sub', line(1)) })
  const plain = (await box.run(['graph', 'main'])).stdout
  assert.match(plain, /^flowchart TD\n.*n2\["end #60;b#62;#96;x#96;#60;\/b#62;"\].*n0 -->\|"a#124;#34;b#34;"\| n1/s)
  assert.doesNotMatch(plain, /class/)

  await box.begin()
  for (const choice of [2, undefined, undefined]) await box.done({ choice })
  const { mermaid } = await box.call({ cmd: 'graph' })
  const edges = mermaid.split('\n').filter((text) => text.includes('->'))
  assert.match(mermaid, /class n0,n1 done.*class n2 current/s)
  assert.deepEqual(
    /linkStyle (\S+)/
      .exec(mermaid)[1]
      .split(',')
      .map((at) => edges[at].trim()),
    ['n0 -->|"Same"| n1', 'n1 --> n2'],
  )
})
