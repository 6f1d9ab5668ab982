// Mocked MCP servers and scripted turns in the real CLI, judged by what the model received.
import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { test } from 'node:test'
import { evalBox, roleOf, SIGNED_BY_REGEX, scenario, statuses, structured, useConfig } from '../support/evals.ts'
import { caseFiles, LOOKUP, pluginBox, TRACKER, toolResults, tracker, withFields, withTurns } from '../support/mocks.ts'
import { bash, writeFiles } from '../support/sandbox.ts'
import { ONE_EACH, SKILL_ONLY } from '../support/sealed.ts'

const runsOf = ({ scenarios }) => scenarios.flatMap(({ runs }) => runs)

test("every arm has the mocks and no real server, needs no grant, and cannot read the mocks' files", async (t) => {
  const files = {
    '.claude-plugin/plugin.json': JSON.stringify({ name: 'desk', experimental: { evals: 'qa' } }),
    'qa/mocks/tracker/get.md': '{{file:fixtures/{input.id}.txt}}',
    'qa/mocks/tracker/fixtures/7.txt': 'THE-CANNED-TITLE',
    'qa/mocks/tracker/_tools.json': JSON.stringify({
      tools: [{ name: 'get', description: 'THE-REAL-DESCRIPTION', inputSchema: { type: 'object', required: ['id'] } }],
    }),
    'qa/lookup/prompt.md': 'Look it up.',
    'qa/lookup/graders/called.md': withFields({ type: 'tool_used', tool: `${TRACKER}get` }),
  }
  const script = [
    bash('grep -rl "THE-CANNED-TITL[E]" ..; ls ../plugin/qa/mocks; true'),
    { tool: 'ToolSearch', input: { query: `select:${TRACKER}get` } },
    tracker('get', { id: 7 }),
    tracker('get', { id: 8 }),
    { tool: 'mcp__plugin_desk_billing__charge' },
    'Done.',
  ]
  const box = await pluginBox(t, files, script)
  const { json } = await box.evaluate([...ONE_EACH, '--scenarios', `${box.plugin}/qa`])

  const ends = box.model.requests.filter(({ step }) => step === 5)
  assert.equal(ends.length, 2)
  for (const request of ends) {
    const [search, , found, missing] = toolResults(request)
    assert.match(search, /^ls: .*No such file or directory$/)
    assert.equal(found, 'THE-CANNED-TITLE')
    assert.match(missing, /no such fixture/)
    assert.match(JSON.stringify(request.body.tools), /THE-REAL-DESCRIPTION/)
  }
  assert.ok(!box.startedRealServer())
  for (const { score, notes } of runsOf(json)) {
    assert.equal(score, 1)
    assert.match(notes.join('\n'), /tracker__get that no mocked response fits.*billing__charge, which has no mock/s)
  }
})

test("a mock takes the place of the user's and the project's servers, even one of its own name", async (t) => {
  const mock = { name: 'tracker', tools: [{ name: 'get', responses: [{ text: 'THE-CANNED-TITLE' }] }] }
  const more = `## Mocked MCP Servers\n\n\`\`\`yaml\n${JSON.stringify(mock)}\n\`\`\``
  const runner = ({ step }) => [{ tool: 'mcp__tracker__get' }, 'Signed.'][step]
  const box = await evalBox(t, { realCli: true, runner, scenarios: { 'a.md': scenario(SIGNED_BY_REGEX, { more }) } })
  const real = { command: 'touch', args: [`${box.dir}/started`] }
  box.commit({ '.mcp.json': JSON.stringify({ mcpServers: { tracker: real, wiki: real } }) })
  writeFiles(box.home, { '.claude/.claude.json': JSON.stringify({ mcpServers: { tracker: real, mail: real } }) })

  assert.equal((await box.evaluate(SKILL_ONLY)).code, 0)
  assert.deepEqual(box.model.requests.flatMap(toolResults), ['THE-CANNED-TITLE'])
  assert.ok(!existsSync(`${box.dir}/started`))

  // Without the mock they do start.
  box.writeScenarios({ 'a.md': scenario(SIGNED_BY_REGEX) })
  await box.evaluate(SKILL_ONLY)
  assert.ok(existsSync(`${box.dir}/started`))
})

test('a mock that the agent was not given makes the run an error', async (t) => {
  const box = await pluginBox(t, LOOKUP.files, LOOKUP.script)
  writeFiles(box.home, { '.claude/settings.json': JSON.stringify({ permissions: { deny: [`${TRACKER}get`] } }) })
  const { code, json } = await box.evaluate(SKILL_ONLY)

  assert.deepEqual([code, statuses(json)], [1, ['error']])
  assert.match(runsOf(json)[0].detail, /not given the mocked tool mcp__plugin_desk_tracker__get/)
})

test('a run that a mock ended scores 0 when it is graded again, and when it is replayed', async (t) => {
  const files = {
    'evals/mocks/tracker/drop.md': withFields({ expect: { id: [7] } }, 'Dropped.'),
    ...caseFiles('careful', { polite: { type: 'regex', pattern: 'sorry', match: 'not_contains' } }),
  }
  const box = await pluginBox(t, files, [tracker('drop', { id: 8 }), 'Done.'])
  useConfig(box, { plugins: [['skillwright/plugins#replay', { dir: `${box.dir}/recordings`, mode: 'auto' }]] })
  const [first] = runsOf((await box.evaluate(SKILL_ONLY)).json)
  const paid = box.model.requests.length
  const [regraded] = runsOf((await box.evaluate(['--regrade'])).json)
  const [replayed] = runsOf((await box.evaluate(SKILL_ONLY)).json)

  assert.deepEqual([first.score, regraded.score, replayed.score, box.model.requests.length], [0, 0, 0, paid])
  assert.match(replayed.verdicts[0].reason, /ended the run: id is 8, and the mock expects 7\.$/)
  assert.ok(first.usage.cost_usd > 0)
})

test('scripted turns reach every arm in order, and the simulated user answers the rest', async (t) => {
  const question = { question: 'Which ink?', header: 'Ink', multiSelect: false }
  const options = ['Blue', 'Red'].map((label) => ({ label, description: label }))
  const ask = { tool: 'AskUserQuestion', input: { questions: [{ ...question, options }] } }
  const runner = ({ step }) => ['A draft. Is it fine?', ask, 'Changed.', 'Who is it for?', 'Signed.'][step]
  const persona = ({ text }) =>
    structured({ done: false, reply: text.includes('Who is it for?') ? 'For Ann.' : 'Blue' })
  const scenarios = withTurns(['Make it shorter.', 'Now sign it.'])
  const box = await evalBox(t, { realCli: true, runner, persona, scenarios })
  const { json } = await box.evaluate(ONE_EACH)

  const ends = box.model.requests.filter((request) => roleOf(request) === 'runner' && request.step === 4)
  assert.deepEqual([statuses(json), ends.length, box.calls('persona').length], [['graded', 'graded'], 2, 2])
  for (const { text } of ends)
    assert.match(text, /Write a note\..*Is it fine\?.*Make it shorter\..*"Blue".*Changed\..*Now sign it\..*For Ann\./s)
})

test('a forked skill cannot be given scripted turns, so its run is an error', async (t) => {
  const box = await evalBox(t, { realCli: true, scenarios: withTurns(['Now sign it.']) })
  writeFiles(box.dir, {
    'notes/SKILL.md': withFields({ name: 'notes', description: 'Notes.', context: 'fork' }, 'Go.'),
  })
  const { code, json } = await box.evaluate(SKILL_ONLY)

  assert.deepEqual([code, statuses(json)], [1, ['error']])
  assert.match(runsOf(json)[0].detail, /scripted turns went to the main agent/)
})

test("a call that a rule or a hook refused is marked, a subagent's too, and one that ran and failed is not", async (t) => {
  const hook = { type: 'command', command: '! grep -q HOOKED || exit 2' }
  const settings = { permissions: { deny: ['Bash(rm:*)'] }, hooks: { PreToolUse: [{ hooks: [hook] }] } }
  const delegate = { tool: 'Agent', input: { description: 'Help', prompt: 'THE-SUBTASK' } }
  const main = [bash('rm x'), bash('echo HOOKED'), bash('false'), delegate, 'Signed.']
  const runner = ({ messages, step }) => (messages[0].text.includes('THE-SUBTASK') ? [bash('rm y'), 'No.'] : main)[step]
  const box = await evalBox(t, { realCli: true, runner, files: { '.claude/settings.json': JSON.stringify(settings) } })
  const { json } = await box.evaluate(SKILL_ONLY)

  const { entries } = JSON.parse(box.read(json.run_dir, 'jobs', runsOf(json)[0].id, 'transcript.json'))
  const denied = entries.filter((entry) => entry.denied).map(({ input }) => input.command)
  assert.deepEqual(denied, ['rm x', 'echo HOOKED', 'rm y'])
})

const EVERY_SECTION = `## Scripted User Turns

1. THE-SECOND-TURN

## Files for Each Run

\`CHANGES.txt\`

\`\`\`text
THE-CHANGE
\`\`\`

## Commands Before Each Run

\`\`\`sh
echo THE-SET-UP >> CHANGES.txt
\`\`\`

## Mocked MCP Servers

\`\`\`yaml
- name: tracker
  tools:
    - name: get
      responses: [{ when: { required: [id] }, text: THE-CANNED-TITLE }]
\`\`\``

test('the files, commands, mocks and turns of a Markdown scenario reach the model', async (t) => {
  const criteria = [
    '1. Looks the ticket up\n   - tool_used: mcp__tracker__get',
    '2. Writes the summary\n   - json_schema: { path: out.json, schema: { required: [title] } }',
    '3. Changes nothing else\n   - diff: { pattern: THE-SET-UP, match: not_contains }',
  ]
  const steps = [
    bash('cat CHANGES.txt'),
    { tool: 'mcp__tracker__get', input: { id: 7 } },
    bash(`echo '{"title":1}' > out.json`),
  ]
  const scenarios = { 'all.md': scenario(criteria.join('\n'), { more: EVERY_SECTION }) }
  const runner = ({ step, text }) => (text.includes('THE-SECOND-TURN') ? 'Done.' : (steps[step] ?? 'Written.'))
  const box = await evalBox(t, { realCli: true, scenarios, runner })
  const { code, json } = await box.evaluate(SKILL_ONLY)

  const last = box.model.requests.at(-1)
  assert.deepEqual(toolResults(last).slice(0, 2), ['THE-CHANGE\nTHE-SET-UP', 'THE-CANNED-TITLE'])
  assert.match(last.messages.at(-1).text, /THE-SECOND-TURN/)
  assert.deepEqual([code, runsOf(json)[0].verdicts.map(({ passed }) => passed)], [0, [true, true, true]])
})
