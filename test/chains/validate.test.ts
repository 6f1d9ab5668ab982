import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { Ajv } from 'ajv'
import { chainBox, chainFile, chainText, decision, delegate, fileStep, line, SKILL, step } from '../support/chains.ts'
import { PROJECT } from '../support/sandbox.ts'

/** For each chain: its nodes, more of its keys, and every finding that it should get. */
const CASES = {
  sound: [line(2), {}],
  unnamed: [line(1), { name: undefined, version: undefined }, 'error field', 'error field'],
  renamed: [line(1), { chain_id: 'other' }, 'error id'],
  slip: [{ S1: { ...step(undefined), nxet: 'S1' } }, {}, 'error node', 'error node'],
  extra: [
    { DEL1: delegate('sound', undefined, { Next: 'DEL1', remark: 'x', entry_name: null }) },
    { variables: { a: { type: 'string', default: null } } },
    'error node',
    'warning unknown-key',
  ],
  type: [{ S1: { ...step(null), type: 'task' } }, {}, 'error node-type'],
  empty: [
    { S1: { type: 'step', name: 'x', next: 'D1' }, D1: decision({}, { default: null }) },
    {},
    'error node',
    'error node',
  ],
  entryless: [line(1), { entry: undefined }, 'error bad-entry'],
  entries: [
    { ...line(1), S2: step(null) },
    {
      entries: [
        { name: 'a', node: 'S2' },
        { name: 'a', node: 'S7' },
      ],
    },
    'error duplicate',
    'error bad-entry',
  ],
  targets: [
    {
      D1: decision({ A: '→absent', B: 'DEL1', C: '->entryless', D: 'S9' }),
      DEL1: delegate('sound', null, { entry_name: 'x' }),
    },
    {},
    ...Array(4).fill('error bad-target'),
  ],
  orphan: [{ ...line(1), S2: step(null) }, {}, 'error orphan'],
  ping: [{ D1: decision({ Out: null, On: 'S1' }), S1: step('->pong') }, {}, 'error no-end'],
  pong: [{ S1: step('->pong') }, {}, 'error no-end'],
  files: [
    { S1: fileStep('S2', '@a.md'), S2: step(null, '@/b.md @~/c.md') },
    { preload: { k: '@d.md', e: '$env:X' } },
    'error missing-file',
    'warning env-consent',
    'error missing-file',
    'error missing-file',
    'error outside',
  ],
  caller: [{ DEL1: delegate('jumper', null) }, {}, 'error delegation-cycle'],
  jumper: [{ D1: decision({ Out: null, Back: '->caller' }) }, {}],
  library: [
    { DEL1: delegate('library', null, { entry_name: 'part' }), S1: step(null) },
    {
      entries: [
        { name: 'all', node: 'DEL1' },
        { name: 'part', node: 'S1' },
      ],
    },
  ],
  two: [{ DEL1: delegate('library', null) }, {}],
  three: [{ DEL1: delegate('two', null) }, {}, 'warning depth'],
  twelve: [line(12), {}],
  long: [line(13), {}, 'warning size'],
  advice: [
    { D1: decision({ A: 'D2' }), D2: decision({ A: 'last' }), last: step(null, 'x'.repeat(200)) },
    {},
    'warning decisions',
    'warning node-id',
    'warning inline-length',
  ],
}

test('each fault is found once, and a sound chain has none', async (t) => {
  const box = await chainBox(
    t,
    Object.assign({}, ...Object.entries(CASES).map(([id, [nodes, more]]) => chainFile(id, nodes, more))),
  )
  const { code, json } = await box.json(['validate'])
  const found = json.results.map(({ chain_id, findings }) => [
    chain_id,
    findings.map(({ severity, rule }) => `${severity} ${rule.slice(6)}`).sort(),
  ])

  assert.equal(code, 1)
  assert.deepEqual(
    Object.fromEntries(found),
    Object.fromEntries(Object.entries(CASES).map(([id, [, , ...rules]]) => [id, rules.sort()])),
  )
  const rules = new Set(json.results.flatMap(({ findings }) => findings.map(({ rule }) => rule)))
  for (const rule of rules)
    assert.ok(box.read(PROJECT, 'docs/reference/chains.md').includes(`\`${rule}\``), `${rule} is documented`)
  assert.deepEqual(
    [
      (await box.run(['validate', `${SKILL}/chains/long.json`])).code,
      (await box.run(['validate', '--strict', `${SKILL}/chains/long.json`])).code,
    ],
    [0, 1],
  )
})

test('a finding names the file, line and node, in both scripts', async (t) => {
  const text = chainText('main', { S1: step('S22'), S2: step(null), S3: step(null) }).replace('"S3"', '"S2"')
  const box = await chainBox(t, { [`${SKILL}/chains/main.json`]: text, 'src/chains/config.json': '{}' })
  const { results } = (await box.json(['validate'])).json
  const [target, ...rest] = results[0].findings

  assert.equal(results.length, 1)
  assert.deepEqual(
    [target.message, target.hint],
    ['Node S1 points at "S22", which does not exist', 'Did you mean "S2"?'],
  )
  assert.match(text.split('\n')[target.line - 1], /"next": "S22"/)
  assert.ok(rest.some(({ message }) => message.startsWith('Node S2 is written twice')))
  assert.deepEqual(
    (await box.json(['validate'], { tool: 'skill-writer' })).json.results[0].findings,
    results[0].findings,
  )
  assert.match(
    (await box.run(['validate', 'work', '--format', 'github'])).stdout,
    /^::error file=\.claude\S+main\.json,line=\d+/,
  )
})

test("a plugin's rule runs through chainValidate, and the config sets any rule's severity", async (t) => {
  const box = await chainBox(t, chainFile('main', line(13)))
  box.configure(`{
    skills: { rules: { 'chain-size': 'off' } },
    plugins: [{ name: 'mine', apply: (hooks) => hooks.chainValidate.tap('mine', ({ chain, report }) =>
      report({ rule: 'mine', severity: 'error', node: Object.keys(chain.nodes)[1], message: 'not in ' + chain.id })) }],
  }`)
  assert.match(
    (await box.run(['validate'])).stdout,
    /^\S+main\.json:14:5: error: Node S2: not in main \[mine\]\n1 chain: 1 error, 0 warnings/,
  )
  assert.equal((await box.json(['new', 'work', 'other'])).json.written, false)
  assert.equal((await box.call({ cmd: 'list' })).total, 1)
})

test('the shipped schema accepts a sound chain and refuses faulty shapes', () => {
  const validate = new Ajv({ allowUnionTypes: true }).compile(
    JSON.parse(readFileSync(join(PROJECT, 'dist/schemas/chain.json'), 'utf8')),
  )
  const accepts = (id) => validate(JSON.parse(chainText(id, CASES[id][0], CASES[id][1])))
  assert.deepEqual(['sound', 'library', 'files', 'advice'].map(accepts), [true, true, true, true])
  assert.deepEqual(['unnamed', 'slip', 'type', 'empty', 'entryless'].filter(accepts), [])
})
