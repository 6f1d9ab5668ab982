import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { readdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { chainBox, chainFile, chainText, delegate, fileStep, line, SKILL, step } from '../support/chains.ts'
import { writeFiles } from '../support/sandbox.ts'

test("a step joins its files, its reference and its inline text, from the chain's own skill, the project and home", async (t) => {
  const inline = 'See @/phases/a.md, (@commands/c.md) and @~/.claude/skills/mine/h.md. Not me@skills/x.md or @/dir.'
  const box = await chainBox(t, {
    ...chainFile('main', { DEL1: delegate('sub', null) }),
    ...chainFile(
      'sub',
      { S1: step(null, inline, { content_files: ['@phases/a.md', 'phases\\b.md'], content_ref: 'skills/mine/h.md' }) },
      {},
      '.claude/skills/other',
    ),
    [`${SKILL}/phases/a.md`]: 'WRONG',
    '.claude/skills/other/phases/a.md': 'A @/phases/b.md',
    '.claude/skills/other/phases/b.md': '\ufeffB\r\nB\r\n',
    '.claude/commands/c.md': 'C $&',
  })
  writeFiles(box.home, { '.claude/skills/mine/h.md': 'H' })
  await box.begin('main', { skill: 'work' })
  assert.equal(
    (await box.done()).content,
    'A @/phases/b.md\n\nB\nB\n\nH\n\nSee A @/phases/b.md, (C $&) and H. Not me@skills/x.md or @/dir.',
  )
})

test('references stay inside the project and the skill folders, unless the config allows more', async (t) => {
  const box = await chainBox(t)
  writeFiles(box.dir, { 'outside/note.md': 'Outside.', 'home/note.md': 'At home.' })
  symlinkSync(join(box.dir, 'outside'), join(box.repo, SKILL, 'linked'))
  symlinkSync(join(box.dir, 'outside'), join(box.repo, '.claude/commands'))
  const references = [
    '../../../../outside/note.md',
    join(box.dir, 'outside/note.md'),
    '@linked/note.md',
    '@commands/note.md',
  ]
  for (const reference of [...references, '@~/note.md']) {
    box.write(chainFile('main', { S1: fileStep(null, reference) }))
    assert.equal((await box.begin()).error.code, 'chain.outside', reference)
  }
  assert.equal((await box.call({ cmd: 'sessions' })).total, 0)
  box.write({ '.skillrc': 'chains: { allowDirs: [../outside] }' })
  for (const reference of references) {
    box.write(chainFile('main', { S1: fileStep(null, reference) }))
    assert.equal((await box.begin()).content, 'Outside.')
  }
})

test('preloads come with `content`; one from the environment needs consent, and is never stored', async (t) => {
  const preload = [
    { key: 'memory', source: 'memory:notes.md' },
    { key: 'absent', source: '@absent.md', required: false },
    { key: 'token', source: '$env:DEPLOY_NOTE' },
  ]
  const box = await chainBox(t, {
    ...chainFile('main', { DEL1: delegate('sub', null) }, { preload }),
    ...chainFile('sub', line(1), { preload: { guide: '@SKILL.md' } }),
    'memory/notes.md': 'Remember.',
  })
  box.env.DEPLOY_NOTE = 'a-private-value'
  assert.match((await box.begin()).error.hint, /chains\.allowEnv/)
  box.write({ '.skillrc': 'chains: { allowEnv: [DEPLOY_NOTE] }' })
  assert.deepEqual((await box.begin()).preloaded_keys, ['memory', 'token'])
  assert.deepEqual((await box.done()).preloaded_keys, ['memory', 'token', 'guide'])

  const { preloads, entries, total } = await box.call({ cmd: 'content' })
  assert.deepEqual(
    preloads.slice(0, 2).map(({ content }) => content),
    ['Remember.', 'a-private-value'],
  )
  assert.deepEqual([total, entries[0].chain_id, entries[0].content], [1, 'sub', 'Step 1.'])
  assert.throws(() => execFileSync('grep', ['-r', 'a-private-value', box.dir]), { status: 1 })
  box.write({ '.skillrc': '{}' })
  assert.doesNotMatch((await box.run(['content', '--preloads'])).stdout, /a-private-value|Step 1/)
})

test('content passes chainContent, and chainVariables fills in what is set', async (t) => {
  const box = await chainBox(t, chainFile('main', { S1: step(null, '{{ goal }} {{other}} {{constructor}}') }))
  box.configure(
    "{ plugins: [chainVariables(), { name: 'tag', apply: (hooks) => hooks.chainContent.tap('tag', (s) => ({ ...s, content: s.chain + '/' + s.node + ' ' + s.content })) }] }",
    "import { chainVariables } from 'skillwright/plugins'",
  )
  assert.equal(
    (await box.begin('main', { set: { goal: '{{other}}$&' } })).content,
    'main/S1 {{other}}$& {{other}} {{constructor}}',
  )
  await box.call({ cmd: 'set', variables: { other: 2 } })
  assert.equal((await box.call({ cmd: 'next' })).content, 'main/S1 {{other}}$& 2 {{constructor}}')
  box.configure("{ plugins: [{ name: 'bad', apply: (hooks) => hooks.chainContent.tap('bad', () => 'text') }] }")
  assert.match((await box.begin()).error.message, /Plugin "bad" gave a bad result on chainContent/)
})

test('text that a loop repeats is stored once', async (t) => {
  const box = await chainBox(t, chainFile('main', { S1: step('S2', 'Same.'), S2: step('S1', 'Same.') }))
  const { session_id } = await box.begin()
  for (let round = 0; round < 5; round++) await box.done()
  const { history_length, loaded_count } = await box.call({ cmd: 'status' })
  assert.deepEqual([history_length, loaded_count], [6, 2])
  assert.equal(readdirSync(join(box.repo, '.skillwright/chains', session_id, 'texts')).length, 1)
})

test('a BOM, CRLF or UTF-16 changes nothing, and broken JSON is listed with its place', async (t) => {
  const box = await chainBox(t, {
    [`${SKILL}/chains/bom.json`]: `\ufeff${chainText('bom', line(1)).replaceAll('\n', '\r\n')}`,
    [`${SKILL}/chains/wide.json`]: Buffer.from(`\ufeff${chainText('wide', line(1))}`, 'utf16le'),
    [`${SKILL}/chains/torn.json`]: '{\n  "chain_id": "torn",\n  }',
    '.claude/workflow-skills/work/SKILL.md': 'The same name, with no chains.',
  })
  const { chains, total } = await box.call({ cmd: 'list', skill: 'work' })
  assert.deepEqual([total, ...chains.map(({ node_count }) => node_count)], [3, 1, 0, 1])
  assert.deepEqual(
    [chains[1].broken.file, chains[1].broken.line, chains[1].broken.column],
    [join(box.repo, SKILL, 'chains/torn.json'), 3, 3],
  )
  assert.match((await box.begin('torn')).error.message, /torn\.json:3:3/)
  for (const id of ['bom', 'wide']) assert.equal((await box.begin(id, { skill: 'work' })).content, 'Step 1.')
})

test('chains are found in the skill around, then the project, then home', async (t) => {
  const places = ['elsewhere/skill', '.claude/workflow-skills/z', SKILL]
  const box = await chainBox(
    t,
    Object.assign({}, ...places.map((dir) => chainFile('main', { S1: step(null, dir) }, {}, dir))),
  )
  writeFiles(box.home, { ...chainFile('main', line(1)), ...chainFile('personal', { S1: step(null, 'home') }) })
  assert.equal(
    (await box.call({ cmd: 'start', chain: 'main' }, { cwd: join(box.repo, 'elsewhere/skill/chains') })).content,
    places[0],
  )
  assert.equal((await box.begin()).content, places[1])
  assert.equal((await box.begin('main', { skill: 'work' })).content, SKILL)
  assert.equal((await box.begin('personal')).content, 'home')
  assert.deepEqual((await box.call({ cmd: 'inspect', chain: 'personal' })).nodes, [
    { id: 'S1', type: 'step', name: 'A step', next: [null] },
  ])
})

test('a name that several files have, or that the named skill lacks, is warned of', async (t) => {
  const box = await chainBox(t, {
    ...chainFile('main', { S1: step('->twin') }),
    ...chainFile('twin', line(1), {}, '.claude/skills/a'),
    ...chainFile('twin', line(1), {}, '.claude/skills/b'),
  })
  assert.match((await box.begin('twin')).warnings[0], /This is \S+\/a\/chains.* For \S+\/b\/chains/)
  assert.deepEqual((await box.begin('twin', { skill: 'b' })).warnings, [])
  assert.match((await box.begin('main', { skill: 'b' })).warnings[0], /b has no chain "main"/)
  assert.match((await box.run(['validate'])).stdout, /chain-ambiguous/)
  assert.match((await box.run(['new', 'work', 'twin'])).stderr, /"twin" is also/)
})

test('a reference ends at its extension in text without spaces, and a preload added later is loaded', async (t) => {
  const nodes = { S1: step('S1', '读@/a.md、@/v1.2/b.test.md然后改package.json') }
  const box = await chainBox(t, {
    ...chainFile('main', nodes),
    [`${SKILL}/a.md`]: 'A',
    [`${SKILL}/v1.2/b.test.md`]: 'B',
  })
  assert.equal((await box.begin()).content, '读A、B然后改package.json')
  box.write(chainFile('main', nodes, { preload: { guide: '@a.md' } }))
  await box.done()
  assert.match((await box.run(['next'])).stdout, /preloaded texts \(guide\)/)
  assert.match((await box.call({ cmd: 'content', page: 1 })).text, /^\[preload\] main:guide\n\nA/)
})
