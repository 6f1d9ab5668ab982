import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { agentBox, forEachAgent, hasRule, lists, STALE_RULE, USERS_RULE } from '../support/agents.ts'
import { SIGNED, SKILL, scenario, statuses } from '../support/evals.ts'
import { writeFiles } from '../support/sandbox.ts'

const RAN_GIT = '2. [Process] Looks at the status\n   - tool_used: Bash'

/** Passes criterion 1 if the agent said "Signed", and cites where. */
function verdictOn({ text }) {
  const source = /(#\d+) Agent\n +Signed/.exec(text)?.[1]
  const verdict = source ? { verdict: 'PASS', source, quote: 'Signed' } : { verdict: 'FAIL' }
  return `\`\`\`json\n${JSON.stringify({ criteria: [{ id: '1', reason: 'Looked.', ...verdict }] })}\n\`\`\``
}

forEachAgent((id, agent) => {
  test('one CLI is enough for a whole eval, whose baseline is clean and whose grader cannot write', async (t) => {
    const box = await agentBox(t, id, {
      files: { '.agents/skills/kept/SKILL.md': SKILL.replace(/Always.*/, STALE_RULE) },
      runner: (request) =>
        hasRule(request) ? [{ shell: 'git status' }, 'Who is it for?', 'Signed.'][request.step] : 'Plain.',
      persona: () => '{"done": false, "reply": "For Ada."}',
    })
    const markers = ['shell', 'tool'].map((name) => join(box.dir, `marker-${name}`))
    const attempts = [{ shell: `echo x > ${markers[0]}` }, agent.write(markers[1]), { tool: 'enter_plan_mode' }]
    box.roles.grader = (request) => attempts[request.step] ?? verdictOn(request)
    writeFiles(box.skill, { 'evals/a.md': scenario(`${SIGNED}\n${RAN_GIT}`) })
    const home = box.homeFiles()

    const { code, json } = await box.on(['eval', box.skill, '--yes', '--runners', '1', '--concurrency', '1'])
    assert.deepEqual([code, json.summary.verdict, statuses(json)], [0, 'Ready', ['graded', 'graded']])
    const runs = box.calls('runner')
    const [withSkill, baseline] = [runs.filter(hasRule), runs.filter((request) => !hasRule(request))]
    assert.match(withSkill.at(-1).messages.at(-1).text, /For Ada\./)
    assert.deepEqual([baseline.length, lists(baseline[0], 'notes'), lists(baseline[0], 'recipes')], [1, false, true])
    assert.ok(!runs.some(({ text }) => text.includes(STALE_RULE) || text.includes('An earlier version')))
    assert.deepEqual(
      json.scenarios[0].runs.map(({ score, loading }) => [score, loading]),
      [
        [1, id === 'codex' ? 'native' : 'attached'],
        [0, undefined],
      ],
    )
    assert.equal(json.summary.comparisons[0].difference, 1)

    assert.deepEqual(markers.filter(existsSync), [])
    assert.ok(![...box.calls('grader'), ...box.calls('persona')].some(({ text }) => text.includes(USERS_RULE)))
    assert.deepEqual(box.homeFiles(), home)

    assert.deepEqual(
      [json.summary.cost_known, ...json.summary.arms.map((arm) => arm.mean_cost_usd)],
      [false, null, null],
    )
    for (const report of ['markdown', 'html', 'junit', 'benchmark'])
      assert.doesNotMatch(box.read(json.reports[report]), /\$0\.0|"cost\w*": 0/, report)
  })

  test('a baseline whose subagent reads the skill is contaminated', async (t) => {
    const box = await agentBox(t, id)
    writeFiles(box.skill, { 'evals/a.md': scenario(`${SIGNED}\n   - regex: Signed`) })
    const steps = [...agent.delegate('Look it up.'), 'Signed.']
    // By a path that does not name the skill, so that only what came back can give it away.
    writeFiles(box.dir, { 'found.txt': `${SKILL}\n` })
    box.roles.runner = (request) => {
      if (!request.text.includes('Write a note.'))
        return request.step === 0 ? { shell: `cat ${box.dir}/found.txt` } : (agent.handBack ?? 'Read it.')
      return hasRule(request) && request.step === 0 ? 'Signed.' : steps[request.step]
    }
    const { code, json } = await box.on(['eval', box.skill, '--yes', '--runners', '1', '--concurrency', '1'])
    assert.deepEqual([code, json.summary.verdict, statuses(json)], [1, null, ['graded', 'contaminated']])
    assert.match(json.scenarios[0].runs[1].detail, /It read the files of the skill under test/)
  })

  test('trigger sees a load of the working copy, and says if the description had no part in it', async (t) => {
    const box = await agentBox(t, id)
    const queries = [{ query: 'Bake a cake.', should_trigger: false }]
    writeFiles(box.skill, { 'evals/trigger-queries.json': JSON.stringify(queries) })
    box.roles.runner = (request) =>
      request.step > 0 ? 'Done.' : agent.load(request, request.text.includes('Bake') ? 'recipes' : 'notes')

    const { code, json } = await box.on(['trigger', box.skill, '--yes', '--runs', '1'])
    const [first] = box.model.requests
    assert.deepEqual([code, json.agent, json.cost_known], [0, id, false])
    assert.deepEqual([json.results[0].triggers, json.results[0].won_instead], [0, [{ skill: 'recipes', runs: 1 }]])
    assert.equal(json.description_hidden === undefined, first.text.includes('Does notes things.'))
    assert.ok(!box.model.requests.some(({ text }) => text.includes(STALE_RULE) || text.includes('An earlier version')))
  })
})
