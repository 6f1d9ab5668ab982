import assert from 'node:assert/strict'
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { withLock } from '../../lib/core/store/lock.ts'
import { wordBox } from '../support/runs.ts'
import { skillText } from '../support/sandbox.ts'

/** Stops after two model calls. */
const STOP_EARLY = ['--yes', '--max-cost', '2', '--concurrency', '1']

const troubled = (trouble) => ({ env: { TROUBLE: trouble }, ownProcess: true })

/** By command: how many model calls it takes here, and where its JSON has the cost of them all. */
const COMMANDS = {
  eval: { calls: 3, costIn: ({ summary }) => [summary.cost_usd, summary.cost_known] },
  trigger: { calls: 11, costIn: (json) => [json.total_cost_usd, json.cost_known] },
  improve: { calls: 30, costIn: (json) => [json.total_cost_usd, json.cost_known] },
}

for (const [command, { calls, costIn }] of Object.entries(COMMANDS)) {
  test(`${command} says what the runs will lack and what will be kept, before it asks for consent`, async (t) => {
    const box = await wordBox(t)
    box.write({ 'draft.txt': 'Not committed.', 'notes/SKILL.md': skillText('notes', 'Use the-key-of-the-shop.') })
    const { code, json, stderr } = await box.measure(command, [], { env: { SHOP_API_KEY: 'the-key-of-the-shop' } })

    assert.deepEqual([code, json.next.need, existsSync(join(box.home, '.claude/skill-tests'))], [3, 'confirm', false])
    assert.match(stderr, /1 uncommitted change that the run will not see: draft\.txt/)
    assert.match(stderr, /SKILL\.md holds what looks like a secret/)
  })

  test(`${command} stops at --max-cost, asks for enough to finish, and then gives the whole cost`, async (t) => {
    const box = await wordBox(t)
    const { code, json } = await box.measure(command, STOP_EARLY)
    assert.deepEqual([code, json.next.need, box.calls().length], [3, 'limit', 2])

    const whileLocked = () => box.measure(command, ['--resume'])
    const refused = await withLock(join(json.run_dir, 'lock'), { subject: 'It', waitMs: 0 }, whileLocked)
    assert.equal(refused.json.error.code, 'busy')

    box.write({ 'notes/references/style.md': 'Long lines.' })
    const allowance = /--max-cost (\S+)/.exec(json.next.then)[1]
    const resumed = await box.measure(command, ['--resume', '--max-cost', allowance])
    assert.deepEqual([resumed.json.next, box.calls().length, costIn(resumed.json)], [undefined, calls, [calls, true]])
    assert.match(resumed.stderr, /The skill has changed since/)
    assert.deepEqual(new Set(box.calls().map(({ skill }) => skill.name)), new Set(['notes']))
  })

  test(`${command} does not take an unknown cost for nothing`, async (t) => {
    const box = await wordBox(t)
    const { code, json } = await box.measure(command, STOP_EARLY, { env: { TROUBLE: 'no cost' } })
    assert.deepEqual(costIn(json), [0, false])
    assert.deepEqual([code, json.next.need], [3, 'limit'])
    assert.match(json.next.reason, /did not say what a call cost, so --max-cost cannot be kept/)
    assert.doesNotMatch(json.next.then, /--max-cost/)
  })

  test(`${command} tells an interrupt from an error, and says how to go on after either`, async (t) => {
    const box = await wordBox(t)
    const [interrupted, ...failed] = await Promise.all([
      box.measure(command, ['--yes'], troubled('interrupt')),
      box.measure(command, ['--yes'], troubled('stray error')),
      box.measure(command, ['--yes'], { env: { TROUBLE: 'error' } }),
    ])
    assert.deepEqual([interrupted.code, interrupted.json.error.code], [130, 'interrupted'])
    assert.ok(interrupted.json.next.then.endsWith(`--resume --run ${interrupted.json.run_id}`))
    for (const { code, json, stderr } of failed) {
      assert.deepEqual([code, json.next], [2, undefined])
      assert.match(json.error.message, /THE-ERROR/)
      assert.match(stderr, /go on with: .* --resume --run /)
    }
    assert.deepEqual([readdirSync(box.scopes), readdirSync(box.env.TMPDIR)], [[], []])
  })
}

test('another grant midway is refused by eval, whose arms must be alike, and named by trigger', async (t) => {
  const box = await wordBox(t)
  const regranted = async (command) => {
    await box.measure(command, STOP_EARLY)
    return box.measure(command, ['--resume', '--allowed-tools', 'WebFetch'])
  }
  assert.match((await regranted('eval')).json.error.message, /--allowed-tools differs/)
  const { json, stderr } = await regranted('trigger')
  assert.equal(json.summary.total, 10)
  assert.match(stderr, /mix two sets of permissions.*acceptEdits, Bash/)
})

test("an eval's reports say that a cost is unknown, and `report` passes over a trigger test beside it", async (t) => {
  const box = await wordBox(t)
  await box.measure('eval', ['--yes'], { env: { TROUBLE: 'no cost' } })
  await box.measure('trigger', STOP_EARLY)
  const { code, stdout } = await box.run(['report', '~/.claude/skill-tests/notes'])
  const { summary, reports } = (await box.json(['report', '~/.claude/skill-tests/notes'])).json

  assert.deepEqual([code, summary.arms.map(({ mean_cost_usd }) => mean_cost_usd)], [0, [null, null]])
  assert.match(stdout, /Cost: unknown/)
  for (const text of [stdout, box.read(reports.html), box.read(reports.markdown)]) assert.doesNotMatch(text, /\$0/)
})
