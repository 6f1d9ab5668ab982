import assert from 'node:assert/strict'
import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { readPluginCase } from '../../lib/evals/suite/plugin-case.ts'
import { caseFiles, withFields } from '../support/mocks.ts'
import { scratchDir, writeFiles } from '../support/sandbox.ts'

const SAID = { said: { type: 'regex', pattern: 'Done' } }

/** Reads the case `a` of a plugin that has the skill `tickets` and the server `tracker`. */
async function read(t, files, prepare = () => {}) {
  const dir = scratchDir(t)
  const manifest = { name: 'desk', mcpServers: { tracker: { command: 'false' } } }
  writeFiles(dir, { '.claude-plugin/plugin.json': JSON.stringify(manifest), ...caseFiles('a', {}), ...files })
  prepare(dir)
  const told = []
  const options = { skillDir: join(dir, 'skills/tickets'), warn: (text) => told.push(text) }
  const [draft] = await readPluginCase(join(dir, 'evals/a'), { ...options, skip: (_, why) => told.push(why) })
  return { ...draft, told }
}

test('a grader that cannot be used costs itself, by name, and the case only if it was the last', async (t) => {
  const unusable = { odd: { type: 'sentiment' }, calls: { type: 'regex', target: 'mock_calls', pattern: 'x' } }
  const { criteria, skipped } = await read(t, caseFiles('a', { ...SAID, ...unusable }, { max_turn: 3 }))
  assert.equal(criteria.length, 1)
  assert.match(skipped.join('\n'), /"calls" .*no mocks.*"odd" .*"sentiment" is not known.*"max_turn" was left out/s)

  const whole = await read(t, caseFiles('a', unusable))
  assert.equal(whole.criteria, undefined)
  assert.match(whole.told.join(), /none of its graders applies.*"odd"/)
})

test('graders that the other tool does not score have no weight, unless nothing else is left', async (t) => {
  const mock = { 'evals/mocks/tracker/get.md': 'A ticket.' }
  const calls = { type: 'regex', target: 'mock_calls', pattern: 'get', weight: 2 }
  const weights = async (graders, more) =>
    (await read(t, { ...caseFiles('a', graders), ...mock, ...more })).criteria.map(({ weight }) => weight)

  assert.deepEqual(await weights({ calls, ...SAID }), [0, 1])
  assert.deepEqual(await weights({ calls }), [2])
  assert.deepEqual(await weights({ calls: { ...calls, arm: 'both' }, ...SAID }), [2, 1])
  assert.deepEqual(await weights({ calls, ...SAID }, { 'evals/mocks/wiki/read.md': '' }), [2, 1])
})

test('a case that forbids the skill leaves it to the agent, and one about another skill does not', async (t) => {
  const never = (input_match) =>
    caseFiles('a', { quiet: { type: 'tool_used', tool: 'Skill', input_match, min: 0, max: 0 } })
  const [own, other] = [await read(t, never('desk:tickets')), await read(t, never('desk:invoices'))]

  assert.deepEqual([own.task.should_load, own.criteria[0].check], [false, { type: 'skill_loaded', loaded: false }])
  assert.deepEqual([other.task.should_load, other.criteria[0].check.type], [undefined, 'tool_used'])
})

test("a played mock takes its kept answers first, and a tool's own file beats the server's", async (t) => {
  const { task } = await read(t, {
    ...caseFiles('a', SAID),
    'evals/mocks/tracker/_server.md': withFields(
      { type: 'agent', tools: ['find', 'get'], abort_when: 'Rude' },
      'Play.',
    ),
    'evals/mocks/tracker/get.md': 'A ticket.',
    'evals/mocks/.replay/tracker/find-0a1b.json': JSON.stringify({ input: { q: 1 }, output: 'Kept', verdict: 'ok' }),
  })
  const [{ name, tools }] = task.mocks
  assert.equal(name, 'plugin:desk:tracker')
  assert.deepEqual(
    tools.map(({ name, played, responses: [{ text, when }] }) => [name, played?.abort_when, text, when]),
    [
      ['find', 'Rude', 'Kept', { const: { q: 1 } }],
      ['get', undefined, 'A ticket.', undefined],
    ],
  )
})

test('a case may name a second plugin, whose servers can be mocked though it is not loaded', async (t) => {
  const { task, skipped } = await read(t, {
    ...caseFiles('a', SAID, { plugins: ['../..', 'stub'] }),
    'evals/a/stub/.mcp.json': JSON.stringify({ wiki: { command: 'false' } }),
    'evals/mocks/wiki/read.md': 'A page.',
  })
  assert.equal(task.mocks[0].name, 'plugin:stub:wiki')
  assert.match(skipped.join('\n'), /^The plugin "stub" was left out.*$/)
})

test('a fault is refused with its file and line', async (t) => {
  const listed = 'name: a\ngraders:\n  - type: regex\n    pattern: a\n  - type: regex\n    pattern: "("\n'
  for (const [file, text, expected] of [
    ['a/case.yaml', listed, /case\.yaml: line 6: Invalid regular expression/],
    ['a/case.yaml', 'name: a\ncontext:\n  scaffold_script: ../up.sh\n', /case\.yaml: line 3: it names \.\.\/up\.sh/],
    ['a/prompt.md', '---\nname: a\nmax_turns: many\n---\nGo.', /prompt\.md: line 3: "max_turns" cannot be "many"/],
    ['a/graders/x.md', '---\ntype: regex\npattern: a\nmach: x\n---', /x\.md: line 4: unknown key "mach"/],
    ['a/graders/x.md', '---\ntype: llm\nweight: 0\n---\nGood.', /x\.md: line 3: "weight" cannot be 0/],
    ['a/graders/x.md', '---\ntype: llm\narm: with\n---\nGood.', /x\.md: line 3: "arm" cannot be "with"/],
    ['a/graders/x.md', '---\ntype: llm\n---\n', /x\.md: line 2: the grader has no criteria/],
    ['mocks/tracker/get.md', '---\nexpects: {}\n---', /get\.md: line 2: unknown key "expects"/],
    ['mocks/tracker/get.md', '---\nexpect:\n  id: /(/\n---', /get\.md: line 3: Invalid regular expression/],
    ['mocks/tracker/_tools.json', '{\n"tools": [}', /_tools\.json: not valid JSON at line 2/],
  ])
    await assert.rejects(read(t, { ...caseFiles('a', SAID), [`evals/${file}`]: text }), expected)
})

test('a mock cannot take its answer from outside the suite', async (t) => {
  const files = { ...caseFiles('a', SAID), 'evals/mocks/tracker/get.md': '{{file:key}}', 'private.txt': 'Mine.' }
  const link = (dir) => symlinkSync(join(dir, 'private.txt'), join(dir, 'evals/mocks/tracker/key'))
  await assert.rejects(read(t, files, link), /key: it is a link to a file outside the suite/)
})
