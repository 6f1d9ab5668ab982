// biome-ignore-all lint/suspicious/noTemplateCurlyInString: shell commands and steps name variables in this way
import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { chainBox, chainFile, decision, delegate, fileStep, placeOf, SKILL, step } from '../support/chains.ts'
import { filesUnder, isAlive, skillText, until } from '../support/sandbox.ts'

const allow = (allowCommands) => ({ 'skill.config.json': JSON.stringify({ chains: { allowCommands } }) })

/** A session at a step with this check. */
async function gatedBox(t, check, { more, files = allow(true), second = step(null), options } = {}) {
  const nodes = { S1: step('S2', 'Do it.', { check, ...more }), S2: second }
  const box = await chainBox(t, { ...chainFile('main', nodes), ...files }, options)
  const first = await box.begin()
  return Object.assign(box, { first, has: (name) => existsSync(join(box.repo, name)) })
}

test('done exits 1 with the end of a failing check, changes nothing, and moves on once the check passes', async (t) => {
  const check = 'seq 50000; printf "\\033[31mred\\033[0m\\n" >&2; test -f fixed'
  const box = await gatedBox(t, check)
  const stored = () => filesUnder(join(box.repo, '.skillwright'))
  const before = stored()
  assert.equal(box.first.check, check)

  const held = await box.done({ set: { tried: 1 } })
  const { output, ...result } = held.check_result
  assert.deepEqual([held.code, held.ok, held.error.code, placeOf(held)], [1, false, 'chain.check-failed', 'main:S1'])
  assert.deepEqual(result, { command: check, passed: false, exit_code: 1, timed_out: false })
  assert.deepEqual([output.slice(-15), output.length], ['49999\n50000\nred', 4001])
  assert.deepEqual(stored(), before)

  const { code, stdout, stderr } = await box.run(['done', '--set', 'tried=2'], { cwd: join(box.repo, SKILL) })
  assert.deepEqual([code, stdout.endsWith('50000\nred\n')], [1, true])
  box.write({ fixed: '' })
  const retried = await box.shell(stderr.trimEnd().split('\n').at(-1), { cwd: join(box.repo, SKILL) })
  assert.match(retried.stdout, /main:S2.*\nThe check of the last step passed.*"tried":"2"/s)
})

test('a check that the config does not list is a need, and is neither run nor skipped', async (t) => {
  const box = await gatedBox(t, 'touch ran', { files: {} })
  assert.match(box.first.warnings[0], /a check that the config does not allow: touch ran/)
  for (const allowCommands of [undefined, false, ['touch'], ['touch ran; true']]) {
    box.write(allow(allowCommands))
    const { code, next } = await box.done()
    assert.deepEqual([code, next.need, next.action, next.run], [3, 'commands', 'ask', ''])
    assert.match(next.ask, /"touch ran".*chains\.allowCommands/)
  }
  box.write(allow(['touch ran']))
  const { code, json } = await box.json(['done', '--no-config'])
  assert.deepEqual([code, box.has('ran'), placeOf(await box.call({ cmd: 'next' }))], [3, false, 'main:S1'])
  assert.equal(placeOf(JSON.parse((await box.shell(json.next.then)).stdout)), 'main:S2')
  assert.ok(box.has('ran'))
})

test('variables reach a check as text in its environment, and cannot choose what it runs', async (t) => {
  const script = '#!/bin/sh\nprintf "%s|%s|%s" "$CHAIN_VAR_PR_TITLE" "$CHAIN_VAR_PATH" "${CHAIN_VAR_OUTER-}" > seen\n'
  const files = { ...allow(true), [`${SKILL}/scripts/check.sh`]: script, 'hook.sh': 'touch hooked' }
  const box = await gatedBox(t, ': {{pr-title}} $CHAIN_VAR_PR_TITLE; "${CLAUDE_SKILL_DIR}/scripts/check.sh"', { files })
  const title = `'"; touch quoted; $(touch substituted) \`touch ticked\`\né`
  const set = { 'pr-title': title, PATH: '/nowhere', BASH_ENV: 'hook.sh' }

  const clash = await box.done({ set: { ...set, pr_title: 'other' } })
  assert.match(clash.error.message, /pr-title and pr_title differ/)
  assert.equal((await box.done({ set: { ...set, long: '€'.repeat(50_000) } })).error.code, 'chain.variable')
  assert.equal((await box.call({ cmd: 'done', set }, { env: { CHAIN_VAR_OUTER: 'x' } })).code, 0)
  assert.equal(box.read(box.repo, 'seen'), `${title}|/nowhere|`)
  assert.equal(box.git('status', '--porcelain'), '?? seen')
})

test("a check gives the result of its author's shell, and is not run with a variable that is unset", async (t) => {
  const box = await gatedBox(t, 'true')
  const run = (check, more) => {
    box.write(chainFile('main', { S1: step('S1', 'Do it.', { check }) }))
    return box.done(more)
  }
  const outputs = {
    '! seq 1000000 | grep -q 1': '',
    'if true': 'syntax error',
    'no-such-program': 'command not found',
    'read line': '',
    'kill -9 $$': '',
  }
  for (const [check, output] of Object.entries(outputs)) {
    const { code, visit, check_result } = await run(check)
    assert.deepEqual([code, visit, check_result.output.includes(output)], [1, 1, true], check)
  }
  assert.match(
    (await run('echo x | grep "$CHAIN_VAR_TYPO"')).error.message,
    /reads CHAIN_VAR_TYPO, and the session has no/,
  )
  for (const check of ['seq 1000000 | grep -q 1', 'test -z "${CHAIN_VAR_MORE:-}"', 'printenv CHAIN_VAR_版本'])
    assert.equal((await run(check, { set: { 版本: 1, 名称: 2 } })).code, 0, check)
})

test('a key that only looks like a gate or a bound stops no chain, and start and done say that it is not enforced', async (t) => {
  const notes = { checks: 'tests pass', check: ['false'], outcome: 'A plan', maxVisits: 1, max_visits: '1' }
  const box = await chainBox(t, chainFile('main', { S1: step(null, 'Do it.', notes) }, { outcome: 'A release' }))
  const [started, ended] = [await box.begin(), await box.done()]
  assert.deepEqual([started.code, started.check, ended.code, ended.outcome], [0, undefined, 0, 'succeeded'])
  for (const { warnings } of [started, ended])
    assert.equal(warnings.filter((warning) => warning.includes('so it is not enforced')).length, 5)
})

test('a check that runs out of time fails even if it then exits 0, and leaves no process', async (t) => {
  const check = 'trap "exit 0" INT TERM; sleep 600 & echo $! > pid; echo begun; wait'
  const box = await gatedBox(t, check, { more: { check_timeout_seconds: 3 } })
  const { code, error, check_result } = await box.done()
  assert.deepEqual([code, check_result.timed_out, check_result.exit_code], [1, true, null])
  assert.match(`${error.message} ${check_result.output}`, /did not finish in 3 s begun/)
  await until(() => !isAlive(box.read(box.repo, 'pid')), 'the sleep to end')
})

test('an interrupt ends the check, and leaves the session at its step', async (t) => {
  const box = await gatedBox(t, 'trap "exit 0" INT; echo $$ > draft; mv draft pid; sleep 600 || true')
  const { child, done } = box.start(['done'])
  await until(() => box.has('pid'), 'the check to start')
  child.kill('SIGTERM')
  assert.equal((await done).code, 143)
  assert.ok(!isAlive(box.read(box.repo, 'pid')))
  box.write(allow(false))
  assert.equal((await box.done()).next.need, 'commands')
})

test('a check that passed runs once, however done is retried, and again for other variables or a new visit', async (t) => {
  const box = await gatedBox(t, 'echo >> runs', { second: fileStep('S1', '@later.md') })
  const runs = () => box.read(box.repo, 'runs').length
  for (const _ of [1, 2]) assert.equal((await box.done()).error.code, 'chain.missing-file')
  assert.equal(runs(), 1)
  await box.done({ set: { other: 1 } })
  box.write({ [`${SKILL}/later.md`]: 'Later.' })
  assert.deepEqual([placeOf(await box.done({ set: { other: 1 } })), runs()], ['main:S2', 2])
  assert.equal((await box.done({ visit: 1 })).already_done, true)

  await box.done()
  const answers = await Promise.all([1, 2, 3].map(() => box.done({ visit: 3 })))
  assert.deepEqual([answers.filter(({ already_done }) => already_done).length, runs()], [2, 3])
})

test('a plugin refuses a node with a reason for the agent, before its check runs', async (t) => {
  const plugin = `{ name: 'reviewed', apply: (hooks) => hooks.chainDone.tap('reviewed', (done) => {
    if (done.node !== 'S1' || done.variables.reviewer) return done.variables.reviewer === 'false' ? false : undefined
    return { refuse: 'Name a reviewer before ' + JSON.stringify(done.to) }
  }) }`
  const config = `import { chainStrictChoices } from 'skillwright/plugins'
    export default { chains: { allowCommands: true }, plugins: [${plugin}, chainStrictChoices()] }`
  const box = await gatedBox(t, 'touch ran', { files: { 'skill.config.ts': config }, second: decision({ Yes: null }) })

  const { code, refusal, error } = await box.done()
  const reason = 'Name a reviewer before {"chain":"main","node":"S2"}'
  assert.deepEqual([code, refusal, error.message.endsWith(reason)], [1, { plugin: 'reviewed', reason }, true])
  assert.equal((await box.done({ set: { reviewer: 'false' } })).error.code, 'plugin.bad-result')
  assert.equal((await box.json(['done', '--no-config'])).json.error.code, 'chain.config')
  assert.ok(!box.has('ran'))
  assert.equal(placeOf(await box.done({ set: { reviewer: 'a model' } })), 'main:S2')
  assert.equal((await box.done({ choice: 'Maybe' })).refusal.plugin, 'chain-strict-choices')
  assert.equal((await box.done({ choice: 'yes' })).outcome, 'succeeded')
})

test("a step names its skill's folder, and a file from another skill names that one's", async (t) => {
  const text = 'Run ${CLAUDE_SKILL_DIR}/go.sh'
  const other = '.claude/skills/o$&ther'
  const nodes = {
    S1: step('DEL1', text, { content_files: ['${CLAUDE_SKILL_DIR}/a.md', '@skills/o$&ther/b.md'] }),
    DEL1: delegate('sub', null),
  }
  const box = await chainBox(t, {
    ...chainFile('main', nodes, { preload: { a: '@a.md' } }),
    ...chainFile('sub', { D1: decision({ Yes: null }, { prompt: text }) }, {}, other),
    [`${SKILL}/a.md`]: text,
    [`${other}/b.md`]: text,
    [`${other}/SKILL.md`]: skillText('other'),
  })
  const [own, others] = [SKILL, other].map((dir) => `Run ${join(box.repo, dir)}/go.sh`)
  assert.equal((await box.begin()).content, [own, others, own].join('\n\n'))
  assert.equal((await box.call({ cmd: 'content' })).preloads[0].content, own)
  await box.done()
  assert.equal((await box.done()).prompt, others)
})
