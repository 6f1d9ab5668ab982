import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { chainBox, chainFile, step } from '../support/chains.ts'
import { binOf, PROJECT } from '../support/sandbox.ts'

for (const entry of [binOf('chain-loader'), join(PROJECT, 'scripts/chain-loader.ts')]) {
  test(`on Deno, ${entry.slice(PROJECT.length + 1)} writes, checks and walks a chain`, async (t) => {
    const box = await chainBox(t, {}, { program: [join(PROJECT, 'node_modules/.bin/deno'), 'run', '-A', entry] })
    box.env.DENO_NO_UPDATE_CHECK = '1'
    assert.equal((await box.json(['new', 'work', 'main', '--pattern', 'delegate'])).json.written, true)
    const { stdout } = await box.run(['start', 'main'])
    assert.match((await box.shell(stdout.trimEnd().split('\n').at(-1))).stdout, /^\[delegate\]/)
    assert.equal((await box.done()).delegate_depth, 1)
    assert.equal((await box.call({ cmd: 'status' })).history_length, 3)
    assert.equal((await box.call({ cmd: 'clean', all: true })).removed.length, 1)

    const gated = { S1: step(null, 'Do it.', { check: 'test "$CHAIN_VAR_READY" = yes' }) }
    box.write({ ...chainFile('gated', gated), 'skill.config.json': '{"chains": {"allowCommands": true}}' })
    await box.begin('gated')
    assert.equal((await box.done({ set: { ready: 'no' } })).check_result.exit_code, 1)
    assert.equal((await box.done({ set: { ready: 'yes' } })).outcome, 'succeeded')
  })
}
