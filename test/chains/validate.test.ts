import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { Ajv } from 'ajv'
import { chainBox, chainFile, chainText, decision, delegate, fileStep, line, SKILL, step } from '../support/chains.ts'
import { PROJECT } from '../support/sandbox.ts'

const bound = (on_exhausted) => ({ max_visits: 3, on_exhausted })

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
  unbounded: [{ S1: step('D1'), D1: decision({ Out: null, Again: 'S1' }) }, {}, 'warning unbounded-loop'],
  bounded: [{ S1: step('S1', 'x', bound('S2')), S2: step(null, 'x', { outcome: 'failed' }) }, {}],
  rebound: [
    { S1: step('S1', 'x', bound('D1')), D1: decision({ Out: null, Again: 'S1' }) },
    {},
    'warning unbounded-loop',
  ],
  bypass: [
    { D1: decision({ Long: 'S1', Short: 'S2' }), S1: step('D1', 'x', bound(null)), S2: step('D1') },
    {},
    'warning unbounded-loop',
  ],
  there: [{ D1: decision({ Out: null, On: '->back' }) }, {}, 'warning unbounded-loop'],
  back: [{ S1: step('->there') }, {}, 'warning unbounded-loop'],
  stuck: [{ S1: step(null, 'x', bound('S2')), S2: step(null, 'x', bound('S1')) }, {}, 'error exhausted-cycle'],
  nowhere: [{ S1: step(null, 'x', bound('S9')) }, {}, 'error bad-target'],
  unpaired: [
    { S1: step('S2', 'x', { max_visits: 2, outcome: 'failed' }), S2: step(null, 'x', { check_timeout_seconds: 5 }) },
    {},
    ...Array(3).fill('error node'),
  ],
  stray: [
    {
      S1: step('D1', 'x', { chek: 'true', maxVisits: 3, checklist: 'Mine.', checks: ['Mine.'] }),
      D1: decision(
        {},
        { check: 'true', choices: [{ label: 'Give up', next: null, outcome: 'failed' }], default: null },
      ),
    },
    { max_visits: 3 },
    'error node',
    ...Array(6).fill('warning unenforced'),
  ],
  gated: [
    // biome-ignore lint/suspicious/noTemplateCurlyInString: it is a shell command
    { S1: step(null, 'x', { check: 'test {{tag}} = "$CHAIN_VAR_TAG$CHAIN_VAR_TGA${CHAIN_VAR_MORE:-}"' }) },
    { variables: { tag: { type: 'string' } } },
    'warning command-consent',
    'warning placeholder',
    'warning placeholder',
  ],
  piped: [
    { S1: step(null, 'x', { check: 'npm test 2>&1 | tail -n 20' }) },
    {},
    'warning command-consent',
    'warning check-pipe',
  ],
  unfilled: [{ D1: decision({ 'Tag {{tag}}': null }) }, {}, 'warning placeholder'],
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

test('a placeholder is reported unless a plugin is there to fill it and the chain has its variable', async (t) => {
  const nodes = {
    S1: step('DEL1', 'Tag {{version}} and {{ verison }} with {{score}}, not {{ user.name }}.'),
    DEL1: delegate('sub', 'D1', { receive_variables: ['score'] }),
    D1: decision({ Yes: null }, { prompt: 'Is {{version}} out?' }),
  }
  const variables = { version: { type: 'string' } }
  const box = await chainBox(t, { ...chainFile('main', nodes, { variables }), ...chainFile('sub', line(1)) })
  const findings = async (tool) =>
    (await box.json(['validate', SKILL], { tool })).json.results
      .flatMap((result) => result.findings)
      .filter(({ rule }) => rule === 'chain-placeholder')
      .map(({ message, hint }) => `${message}. ${hint}`)

  const [first, second] = await findings('chain-loader')
  assert.match(first, /S1 has \{\{version\}\}, \{\{verison\}\}, \{\{score\}\}, and no plugin.*chainVariables/)
  assert.match(second, /D1 has/)
  box.write({ 'skill.config.json': '{"plugins": ["skillwright/plugins#chainVariables"]}' })
  for (const tool of ['chain-loader', 'skill-writer']) {
    assert.deepEqual(await findings(tool), [
      'Node S1 has {{verison}}, and the chain declares no such variable. Did you mean "version"?',
    ])
  }
})
