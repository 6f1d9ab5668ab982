// What only one agent does, and what is the same for all and so is tried on the quickest.

import assert from 'node:assert/strict'
import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { AGENTS, agentBox, hasRule, lists, STALE } from '../support/agents.ts'
import {
  helpfulRunner,
  honestGrader,
  SIGNED,
  SIGNED_BY_REGEX,
  scenario,
  statuses,
  useConfig,
} from '../support/evals.ts'
import { skillText, writeFiles } from '../support/sandbox.ts'

const ONE_EACH = ['--yes', '--runners', '1']

test('Claude Code can grade Codex while Copilot CLI plays the user, and a foreign model is named', async (t) => {
  const box = await agentBox(t, 'codex', {
    others: ['claude', 'copilot'],
    runner: ({ step }) =>
      [{ tool: 'request_user_input_async', input: { questions: [{ title: 'For whom?' }] } }, 'I will wait.', 'Signed.'][
        step
      ],
    persona: () => '{"done": false, "reply": "For Ada."}',
    grader: honestGrader,
  })
  writeFiles(box.skill, { 'evals/a.md': scenario(SIGNED, { more: '## Model for this test\n\nsonnet' }) })
  useConfig(box, { agent: 'codex', evals: { personaAgent: 'copilot' } })
  const flags = [...ONE_EACH, '--baselines', '0', '--grader-agent', 'claude']

  const { code, json } = await box.json(['eval', box.skill, ...flags])
  const apis = ['runner', 'persona', 'grader'].map((role) => box.calls(role)[0].api)
  assert.deepEqual([code, apis], [0, ['responses', 'chat', 'messages']])
  assert.match(box.read(json.reports.markdown), /Agent: codex, graded by claude, with copilot as its user/)
  assert.match(json.summary.caveats.join(), /had the default model, since Codex has no "sonnet"/)

  const { checks } = (await box.json(['doctor'])).json
  const ofAgents = checks.filter(({ name }) => ['claude', 'codex', 'copilot', 'sign-in'].includes(name))
  assert.deepEqual(
    ofAgents.map(({ name, status }) => `${name} ${status}`),
    ['codex ok', 'sign-in ok', 'copilot ok', 'sign-in ok'],
  )
})

test('doctor finds that Codex and Gemini CLI are not signed in, as a run does', async (t) => {
  for (const [id, key] of [
    ['codex', 'SCRIPTED_API_KEY'],
    ['gemini', 'GEMINI_API_KEY'],
  ]) {
    const box = await agentBox(t, id)
    delete box.env[key]
    const [run, doctor] = [await box.on(['test', '--scope', 'a', 'Go.']), await box.on(['doctor'])]
    assert.deepEqual([run.code, run.json.outcome, box.model.requests.length], [3, 'not-signed-in', 0])
    assert.notEqual(doctor.json.checks.find(({ name }) => name === 'sign-in').status, 'ok')
  }
})

test('improve is refused while Codex leaves descriptions out, and runs once it shows them', async (t) => {
  const box = await agentBox(t, 'codex')
  const queries = [...'abcdefgh'].map((name, at) => ({ query: `Query ${name}.`, should_trigger: at < 4 }))
  writeFiles(box.skill, { 'evals/trigger-queries.json': JSON.stringify(queries) })
  box.roles.runner = (request) =>
    request.step === 0 && /Use the skill "notes"|Query [a-d]/.test(request.text)
      ? AGENTS.codex.load(request, 'notes')
      : 'Done.'
  const improve = () => box.on(['improve', box.skill, '--yes', '--runs', '1', '--rounds', '1'])

  const refused = await improve()
  assert.deepEqual([refused.code, refused.json.error.code], [1, 'trigger.description-hidden'])
  const config = join(box.home, '.codex/config.toml')
  writeFiles(box.home, {
    '.codex/config.toml': box.read(config).replace('features = {', 'features = { omit_skill_descriptions = false,'),
  })
  const { code, json } = await improve()
  assert.deepEqual([code, json.rounds[0].score, json.description_hidden], [0, 1, undefined])
  assert.match(box.model.requests.at(-1).text, /notes: Does notes things\./)
})

test('a timeout ends Codex, and the command that it was at is in the history', async (t) => {
  const box = await agentBox(t, 'codex', { runner: () => ({ shell: 'sleep 300' }) })
  const { code, json } = await box.on(['test', '--scope', 'a', '--timeout', '8', 'Go.'])
  const { entries } = (await box.json(['history', '--scope', 'a'])).json
  assert.deepEqual([code, json.outcome, entries[1].input], [1, 'timeout', { command: 'sleep 300' }])
})

test("a run that uses a stale file of the user's installed copy is contaminated", async (t) => {
  const box = await agentBox(t, 'codex', {
    runner: ({ step }) => [{ shell: 'cat ~/.agents/skills/notes/references/style.md' }, 'Signed.'][step],
  })
  writeFiles(box.home, { '.agents/skills/notes/references/style.md': 'Long lines.' })
  writeFiles(box.skill, { 'evals/a.md': scenario(SIGNED_BY_REGEX) })
  // This model calls its tools one by one, and not from a script.
  useConfig(box, { agents: { codex: { model: 'gpt-5.5' } } })
  const { json } = await box.on(['eval', box.skill, ...ONE_EACH, '--baselines', '0'])
  assert.deepEqual([statuses(json), box.model.requests[0].model], [['contaminated'], 'gpt-5.5'])
})

test("Codex's broken settings are named, and not passed over", async (t) => {
  const box = await agentBox(t, 'codex')
  appendFileSync(join(box.home, '.codex/config.toml'), '\n[broken\n')
  const { code, json } = await box.on(['test', '--scope', 'a', 'Go.'])
  assert.deepEqual([code, json.error.code], [2, 'agent.bad-settings'])
  assert.match(json.error.message, /^~\/\.codex\/config\.toml cannot be read/)
})

test('OpenCode gives no effect where it can only deny a copy, and not show that it is gone', async (t) => {
  const box = await agentBox(t, 'opencode', { runner: helpfulRunner })
  writeFiles(box.dir, { 'more/notes/SKILL.md': STALE })
  box.env.OPENCODE_CONFIG_CONTENT = JSON.stringify({ skills: { paths: [join(box.dir, 'more')] } })
  writeFiles(box.skill, { 'evals/a.md': scenario(SIGNED_BY_REGEX) })

  const { json } = await box.on(['eval', box.skill, ...ONE_EACH, '--load', 'attach'])
  assert.deepEqual([statuses(json), json.summary.comparisons], [['graded', 'graded'], []])
  assert.match(json.summary.caveats.join(), /was denied the skill at \S+\/more\/notes\/SKILL\.md/)
  assert.deepEqual(
    box
      .calls('runner')
      .map((request) => [lists(request, 'notes'), hasRule(request)])
      .sort(),
    [
      [false, false],
      [false, true],
    ],
  )
})

test('Gemini CLI gets a skill with @ in it word for word, and attaches no file for it', async (t) => {
  const box = await agentBox(t, 'gemini', { files: { 'types.txt': 'THE-FILE' } })
  const body = 'Install @types, mail a@b.c, read @types.txt and HEAD@{1}.\n\n    !{echo RAN} {{args}}'
  writeFiles(box.skill, { 'SKILL.md': skillText('notes', body) })
  const { code, stderr } = await box.on(['test', '--scope', 'a', '--skill', box.skill, 'Go.'])
  const [{ text }] = box.model.requests
  assert.deepEqual([code, stderr, text.includes(body), text.includes('THE-FILE')], [0, '', true, false])
})
