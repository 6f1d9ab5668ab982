import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { chainBox, chainFile, decision, delegate, fileStep, line, placeOf, SKILL, step } from '../support/chains.ts'

const GATE = chainFile('main', { D1: decision({ Left: 'S1', Right: 'S2' }), S1: step('D1'), S2: step(null) })

test('an agent can walk a chain by running only the commands that it is given', async (t) => {
  const box = await chainBox(t, {
    ...chainFile('main', line(3)),
    "it's here/c.json": '{"chains": {"sessionsDir": "my state"}}',
  })
  let { stdout } = await box.run(['start', 'main', '--skill', 'work', '--config', "it's here/c.json"])
  for (const number of [1, 2, 3]) {
    assert.match(stdout, new RegExp(`^\\[step\\] main:S${number} .*\\n\\nStep ${number}\\.\\n`))
    stdout = (await box.shell(stdout.trimEnd().split('\n').at(-1), { cwd: join(box.repo, SKILL) })).stdout
  }
  assert.match(stdout, /Completed after 3 nodes/)
  assert.equal(box.git('status', '--porcelain'), '')
})

test('a decision takes an index or a label, needs one, and says when it took the default', async (t) => {
  const box = await chainBox(t, GATE)
  const { choices, default: fallback } = await box.begin()
  assert.deepEqual([choices[1], fallback], [{ index: 2, label: 'Right', description: 'Go Right', next: 'S2' }, 'S2'])

  const refused = await box.done()
  assert.deepEqual([refused.code, (await box.call({ cmd: 'next' })).visit], [2, 1])
  assert.match(refused.error.message, /1 \(Left\), 2 \(Right\)/)
  for (const choice of [1, '1', ' left ']) {
    const answer = await box.done({ choice })
    assert.deepEqual([placeOf(answer), answer.choice, answer.default_taken], ['main:S1', 'Left', undefined])
    await box.done()
  }
  const taken = await box.done({ choice: 7 })
  assert.deepEqual([placeOf(taken), taken.default_taken], ['main:S2', true])
  assert.match((await box.done({ choice: 1 })).warnings[0], /no decision/)
})

test('a retry with a finished visit changes nothing, and a visit not yet shown is refused', async (t) => {
  const box = await chainBox(t, chainFile('main', line(2)))
  const { session_id } = await box.begin()
  await box.done({ visit: 1 })
  const again = await box.done({ visit: 1, set: { late: 1 } })
  assert.deepEqual(
    [again.code, again.visit, again.content, again.already_done, again.variables],
    [0, 2, 'Step 2.', true, {}],
  )
  assert.equal((await box.done({ visit: 3 })).error.code, 'session.visit')
  for (const already_done of [undefined, true]) {
    const end = await box.done({ session_id, visit: 2 })
    assert.deepEqual([end.code, end.status, end.ended_early, end.already_done], [0, 'completed', false, already_done])
  }
})

test('delegates nest, unwind through null, return to a jump, and pass and receive variables', async (t) => {
  const box = await chainBox(t, {
    ...chainFile('main', {
      DEL1: delegate('middle', '→last', { pass_variables: ['goal'], receive_variables: ['score'] }),
    }),
    ...chainFile(
      'middle',
      { DEL1: delegate('inner', null, { entry_name: 'short', receive_variables: ['score'] }) },
      {},
      '.claude/workflow-skills/other',
    ),
    ...chainFile(
      'inner',
      { S1: step('S2'), S2: step('->tail') },
      {
        entries: [
          { name: 'long', node: 'S1' },
          { name: 'short', node: 'S2' },
        ],
        variables: { score: { type: 'number', default: 0 } },
      },
    ),
    ...chainFile('tail', line(1)),
    ...chainFile('last', line(1), {
      variables: { goal: { type: 'string', default: 'none' }, extra: { type: 'boolean', default: true } },
    }),
  })
  assert.equal((await box.begin('main', { variables: { goal: 'ship', mine: 1 } })).chain, 'middle')
  await box.done()
  const inner = await box.done()
  assert.deepEqual([placeOf(inner), inner.delegate_depth, inner.variables], ['inner:S2', 2, { score: 0, goal: 'ship' }])
  assert.match((await box.call({ cmd: 'visualize' })).visualization, /\[>\] DEL1.*\n {8}\[ \] S1.*\n {8}\[>\] S2/s)
  assert.equal((await box.json(['set', 'score=high'])).json.error.code, 'chain.variable')
  await box.json(['set', 'score=85', 'goal=a=b'])
  assert.equal((await box.done()).routed_from, 'inner')

  const last = await box.done()
  assert.deepEqual(
    [placeOf(last), last.delegate_depth, last.returned_from_delegate, last.routed_from],
    ['last:S1', 0, true, 'main'],
  )
  assert.deepEqual(last.variables, { goal: 'ship', mine: 1, score: 85, extra: true })
})

test('delegation stops at its limit, and the session stays where it was', async (t) => {
  const box = await chainBox(t, chainFile('main', { DEL1: delegate('main', null) }))
  assert.match((await box.begin()).warnings[0], /leads back to it/)
  for (let depth = 1; depth <= 16; depth++) assert.equal((await box.done()).delegate_depth, depth)
  assert.match((await box.done()).error.message, /more than 16 levels/)
  assert.equal((await box.call({ cmd: 'status' })).nesting_depth, 16)
})

test('a fault blocks only the path that meets it, and fixing it lets the session go on', async (t) => {
  const nodes = {
    D1: decision({ File: 'S1', Type: 'S2', Target: 'S9', Chain: '->absent' }),
    S1: fileStep(null, '@phases/a.md'),
    S2: { ...step(null), type: 'stpe' },
  }
  const box = await chainBox(t, chainFile('main', nodes))
  const started = await box.begin()
  assert.deepEqual([started.code, started.warnings.length], [0, 4])
  const errors = []
  for (const choice of [1, 2, 3, 4]) errors.push(await box.done({ choice }))
  assert.deepEqual(
    errors.map(({ code, error }) => `${code} ${error.code}`),
    ['2 chain.missing-file', '2 chain.node-type', '2 chain.bad-target', '2 chain.bad-target'],
  )
  assert.match(errors[1].error.hint, /"step"/)
  box.write({ [`${SKILL}/phases/a.md`]: 'Here now.' })
  const fixed = await box.done({ choice: 1, visit: 1 })
  assert.deepEqual([fixed.content, fixed.visit], ['Here now.', 2])
})

test('a chain edited mid-session is reported until the session moves', async (t) => {
  const box = await chainBox(t, chainFile('main', line(3)))
  await box.begin()
  box.write(chainFile('main', { ...line(3), S2: step('S3', 'New text.') }))
  assert.match((await box.run(['next'])).stderr, /main\.json was edited/)
  assert.equal((await box.call({ cmd: 'status' })).chain_changed, true)
  const moved = await box.done()
  assert.deepEqual([moved.content, moved.chain_changed], ['New text.', true])
  assert.equal((await box.call({ cmd: 'next' })).chain_changed, undefined)

  box.write(chainFile('main', line(1)))
  assert.equal((await box.done()).error.code, 'chain.changed')
  const { ended_early, summary, session_id } = await box.call({ cmd: 'complete' })
  assert.deepEqual([ended_early, summary], [true, "Ended before the chain's end, at main:S2, with 1 node done."])
  assert.equal((await box.call({ cmd: 'status', session_id })).ended_early, true)
})

test('long text is paged and never cut, and JSON has it whole', async (t) => {
  const text = `${Array.from({ length: 3000 }, (_, at) => `Line ${at} of the step.`).join('\n')}\n${'😀'.repeat(20_000)}`
  const box = await chainBox(t, {
    ...chainFile('main', { S1: fileStep(null, 'phases/long.md') }),
    [`${SKILL}/phases/long.md`]: text,
  })
  const bodies = []
  for (let { stdout } = await box.run(['start', 'main']); !stdout.includes('Completed'); ) {
    assert.ok(stdout.length <= 28_000 && !stdout.includes('\ufffd'))
    bodies.push(stdout.split('\n\n')[1])
    if (bodies.length === 1) assert.equal((await box.call({ cmd: 'next' })).content, text)
    stdout = (await box.shell(stdout.trimEnd().split('\n').at(-1))).stdout
  }
  assert.equal(bodies.join('').replaceAll('\n', ''), text.replaceAll('\n', ''))
  const { session_id } = await box.begin()
  const pages = []
  for (let page = 1; page <= (pages[0]?.pages ?? 1); page++) pages.push(await box.call({ cmd: 'next', page }))
  assert.equal(pages.map(({ content }) => content).join(''), text)
  assert.match(
    (await box.run(['content'])).stdout,
    new RegExp(`page 1 of \\d.*\\n.* content --session ${session_id} --page 2\\n$`),
  )
  assert.equal((await box.call({ cmd: 'next', page: 99 })).code, 2)
})

test('an unknown name exits 2 with the nearest one, in JSON whenever the argument is JSON', async (t) => {
  const box = await chainBox(
    t,
    chainFile('main', { S_START: step(null) }, { entries: [{ name: 'review', node: 'S_START' }] }),
  )
  const { session_id } = await box.begin()
  const slips = [
    [{ cmd: 'strat' }, 'start'],
    [{ cmd: 'next', sesion_id: 'x' }, 'session_id'],
    [{ cmd: 'next', session_id: session_id.slice(1) }, session_id],
    [{ cmd: 'start', chain: 'mian' }, 'main'],
    [{ cmd: 'start', chain: 'main', skill: 'wrok' }, 'work'],
    [{ cmd: 'start', chain: 'main', entry_name: 'reveiw' }, 'review'],
    [{ cmd: 'start', chain: 'main', node: 'S_STRAT' }, 'S_START'],
  ]
  for (const [argument, meant] of slips) {
    const { code, error } = await box.call(argument)
    assert.deepEqual([code, error.hint], [2, `Did you mean "${meant}"?`])
  }
  assert.match((await box.call({ cmd: 'start' })).error.message, /"chain" is missing/)
  assert.match(JSON.parse((await box.run(['{cmd:list}'])).stdout).error.message, /line 1, column 2/)
  const piped = await box.run(['-'], { input: '\ufeff{"cmd": "next", "skill": "work", "choice": null}\r\n' })
  assert.equal(JSON.parse(piped.stdout).session_id, session_id)
  assert.equal((await box.call({ cmd: 'sessions' })).total, 1)
})

test("the skills of a collection are found by name, and reach each other's chains", async (t) => {
  const [ship, sign] = ['skills/.curated/ship', 'plugins/ops/skills/sign']
  const box = await chainBox(t, {
    '.skillrc': JSON.stringify({ skills: { collectionDirs: ['skills', 'plugins/*/skills'] } }),
    ...Object.fromEntries([ship, sign].map((dir) => [`${dir}/SKILL.md`, 'A skill.'])),
    ...chainFile('main', { DEL1: delegate('part', null) }, {}, ship),
    ...chainFile('part', { S1: step(null) }, {}, sign),
  })
  assert.equal((await box.call({ cmd: 'list' })).total, 2)
  assert.deepEqual((await box.begin('main', { skill: 'ship' })).warnings, [])
  assert.equal(placeOf(await box.done()), 'part:S1')
})
