import assert from 'node:assert/strict'
import { test } from 'node:test'
import { markDenied } from '../../lib/core/agent/denials.ts'
import { fillIn, findBreach } from '../../lib/evals/mocks/arguments.ts'
import { ABORTED, NO_RESPONSE } from '../../lib/evals/mocks/calls.ts'
import { createMocks } from '../../lib/evals/mocks/servers.ts'
import { useStandIn } from '../support/evals.ts'
import { LOOKUP, pluginBox } from '../support/mocks.ts'

/** One mocked tool. `runAgent` is the model that may play it. */
function serve(tool, runAgent) {
  const round = {
    scenario: { task: { mocks: [{ name: 'tracker', tools: [{ name: 'get', responses: [], ...tool }] }] } },
  }
  const mocks = createMocks({ round, worker: { metered: () => ({ runAgent }) } }, {})
  return { mocks, call: (input) => mocks.servers[0].call('get', input) }
}

test('the first response that fits answers, and none is an error', async () => {
  const withId = (id) => ({ required: ['id'], properties: { id } })
  const { call } = serve({
    responses: [
      { when: withId({ const: 7 }), text: 'Seven, and {{input.id}} as it is' },
      { when: withId({ type: 'number' }), text: 'Gone', is_error: true },
    ],
  })
  assert.deepEqual(await Promise.all([{ id: 7 }, { id: 8 }, {}].map(call)), [
    { text: 'Seven, and {{input.id}} as it is', isError: false },
    { text: 'Gone', isError: true },
    { text: NO_RESPONSE, isError: true },
  ])
})

test('an expectation is a type, a pattern, a value or a list of values', () => {
  const holds = ([expected, value]) => findBreach({ value }, { value: expected }) === undefined
  const kept = [
    ['/^a/i', 'Ab'],
    ['/^1/', 12],
    ['3', 3],
    [['1', '2'], 2],
    ['array', []],
    ['true', true],
  ]
  const broken = [
    ['object', []],
    ['/.*/', undefined],
    ['/a/', ['a']],
    [['string'], 'x'],
    ['number', '3'],
  ]
  assert.deepEqual([kept.filter((row) => !holds(row)), broken.filter(holds)], [[], []])
})

test("a call's own text is never taken for a placeholder, or for a path to another file", () => {
  const files = { 'fixtures/a.txt': 'A', 'secret.txt': 'S' }
  assert.equal(fillIn('{{input.id}}', { id: '{{file:secret.txt}}' }, files).text, '{{file:secret.txt}}')
  assert.equal(fillIn('{{file:fixtures/{input.id}.txt}}', { id: '../secret' }, files).isError, true)
})

test('a played mock sees the earlier calls, and aborts only if its author allows that', async () => {
  const prompts = []
  async function runAgent({ prompt }) {
    prompts.push(prompt)
    return { outcome: 'success', answer: { kind: 'abort', text: 'Too rude.' } }
  }
  const free = serve({ played: { instructions: 'Play.' } }, runAgent)
  assert.deepEqual(await free.call({ id: 'FIRST' }), { text: 'Too rude.', isError: true })
  await free.call({ id: 'SECOND' })
  assert.match(prompts[1], /FIRST.*Too rude.*SECOND/s)

  const strict = serve({ played: { instructions: 'Play.', abort_when: 'It is rude.' } }, runAgent)
  assert.equal((await strict.call({})).text, `${ABORTED} Too rude.`)
})

test('a model that fails to play a mock stops the run', async () => {
  const { mocks, call } = serve({ played: { instructions: 'Play.' } }, async () => ({ outcome: 'error', error: '529' }))
  const { text, isError } = await call({})
  assert.deepEqual(
    [mocks.failure.message, mocks.endsRun({ type: 'tool_result', text, failed: isError })],
    ['529', true],
  )
})

test('an agent plugin that does not declare mocks is refused before it is called', async (t) => {
  const box = await pluginBox(t, LOOKUP.files, LOOKUP.script)
  useStandIn(box)
  const { code, json } = await box.evaluate([])
  assert.deepEqual([code, json.error?.code, box.model.requests.length], [2, 'agent.unsupported', 0])
})

test('denials that come without ids, as in an old recording, are each given to one failed call', () => {
  const call = (id, name, input, failed = true) => [
    { type: 'tool_call', id, name, input, action: name === 'AskUserQuestion' ? 'question' : 'other' },
    { type: 'tool_result', id, text: '', failed },
  ]
  const transcript = [
    ...call('ran', 'Bash', { command: 'a' }, false),
    ...call('refused', 'Bash', { command: 'a' }),
    ...call('failed', 'Bash', { command: 'b' }),
    ...call('read', 'Read', { file_path: 'key' }),
    ...call('asked', 'AskUserQuestion', {}),
  ]
  const denials = [
    { tool: 'Bash', input: { command: 'a' } },
    { tool: 'Read', input: { file_path: '/work/key' } },
    { tool: 'AskUserQuestion', input: {} },
  ]
  const marked = markDenied(transcript, denials, '/work').flatMap(({ denied, id }) => (denied ? id : []))
  assert.deepEqual(marked, ['refused', 'read'])
})
