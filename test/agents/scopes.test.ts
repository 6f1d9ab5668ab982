import assert from 'node:assert/strict'
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { agentBox, cwdIn, forEachAgent, hasRule, lists, STALE_RULE, USERS_RULE } from '../support/agents.ts'
import { writeFiles } from '../support/sandbox.ts'

forEachAgent((id, agent) => {
  test('test gives the model the working copy and no other, ask goes on, and nothing of the user changes', async (t) => {
    const steps = (request) => [
      { shell: 'echo made > made.txt; exit 3' },
      agent.write(`${cwdIn(request)}/note.txt`),
      'Signed.',
      'Because.',
    ]
    const box = await agentBox(t, id, { runner: (request) => steps(request)[request.step] })
    const [home, git] = [box.homeFiles(), readdirSync(join(box.repo, '.git'))]

    const { code, json } = await box.on(['test', '--scope', 'a', '--skill', box.skill, 'Write a note.'])
    const [first] = box.model.requests
    assert.deepEqual([code, json.agent, json.text, json.model], [0, id, 'Signed.', first.model])
    assert.deepEqual([hasRule(first), lists(first, 'notes'), first.text.includes(STALE_RULE)], [true, false, false])
    assert.deepEqual([first.text.includes(USERS_RULE), lists(first, 'recipes')], [true, true])
    assert.deepEqual(
      [box.read(json.worktree, 'made.txt'), box.read(json.worktree, 'note.txt')],
      ['made\n', 'Written.\n'],
    )
    const sent = box.model.requests.reduce((sum, { text }) => sum + Math.ceil(text.length / 4), 0)
    assert.deepEqual([json.usage.input_tokens, json.usage.turns, json.usage.cost_known], [sent, 3, false])

    const asked = await box.json(['ask', '--scope', 'a', 'Why?'])
    const last = box.model.requests.at(-1)
    assert.deepEqual([asked.json.agent, asked.json.text, asked.json.usage.turns], [id, 'Because.', 1])
    assert.deepEqual([hasRule(last), lists(last, 'notes'), last.step], [true, false, 3])

    const { entries } = (await box.json(['history', '--scope', 'a'])).json
    assert.deepEqual(
      entries.map(({ name, text, result }) => (name ? [name, result.failed] : text)),
      ['Write a note.', ['Bash', true], ['Write', false], 'Signed.', 'Why?', 'Because.'],
    )
    assert.match((await box.run(['history', '--scope', 'a'])).stdout, /unknown/)
    assert.equal((await box.json(['clean', '--scope', 'a'])).code, 0)
    assert.deepEqual(box.homeFiles(), home)
    assert.deepEqual(
      readdirSync(join(box.repo, '.git')).filter((name) => !git.includes(name) && name !== 'packed-refs'),
      [],
    )
    assert.deepEqual(
      readdirSync(box.env.TMPDIR).filter((name) => /^(work-|\.git|\.agents|codex)/.test(name)),
      [],
    )
  })

  test("a grant of edits alone is not widened, and a clean room has none of the user's set-up", async (t) => {
    const box = await agentBox(t, id)
    // Not in the temp folder, which Codex's sandbox may write to.
    const outside = join(import.meta.dirname, `../agent-clis/node_modules/.marker-${id}-${process.pid}`)
    box.roles.runner = (request) =>
      [{ shell: `echo x > ${outside}` }, agent.write(`${cwdIn(request)}/note.txt`), 'Done.'][request.step]

    const flags = ['--permission-mode', 'acceptEdits', '--clean-room', '--skill', box.skill]
    const { code, json } = await box.on(['test', '--scope', 'a', ...flags, 'Go.'])
    const [first] = box.model.requests
    assert.deepEqual([code, existsSync(outside), existsSync(join(json.worktree, 'note.txt'))], [0, false, true])
    assert.deepEqual(
      json.denials.map(({ tool, input }) => [tool, input.command]),
      [['Bash', `echo x > ${outside}`]],
    )
    assert.deepEqual([first.text.includes(USERS_RULE), lists(first, 'recipes'), hasRule(first)], [false, false, true])
  })

  test('a skill that the agent drops is an error, whatever the model says', async (t) => {
    const box = await agentBox(t, id, { runner: () => 'Signed.' })
    writeFiles(box.skill, { 'SKILL.md': '---\nname: notes\nlicense: [\n---\n' })
    const { code, json } = await box.on(['test', '--scope', 'a', '--skill', box.skill, '--load', 'native', 'Go.'])
    assert.equal(code, 1)
    assert.match(json.error.message, new RegExp(`^The skill did not load.*--target ${id}`))
  })
})
