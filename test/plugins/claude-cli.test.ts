import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import fc from 'fast-check'
import { splitLines } from '../../lib/core/process/output.ts'
import { testPlugin } from '../../lib/testing/index.ts'
import { BUILT_INS } from '../../plugins/built-ins.ts'
import { bash, CLAUDE, sandbox } from '../support/sandbox.ts'

/** The agent runner over the real CLI, in this process, with none of this process's environment. */
async function agent(t, script) {
  const box = await sandbox(t, { script, files: { 'secret.txt': 'THE-SECRET' } })
  const env = { ...Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined])), ...box.env }
  const { runAgent } = await testPlugin(BUILT_INS, { root: box.repo, config: { claude: { bin: CLAUDE } } })
  return { box, run: (options) => runAgent({ purpose: 'other', prompt: 'Go.', env, ...options }) }
}

const usable = ({ tools }) => tools.filter((tool) => !tool.includes('Placeholder')).sort()

test('a run without full access needs no grant, has only reading tools or none, and attaches no @ file', async (t) => {
  const { box, run } = await agent(t)
  const prompt = `Judge this text: @${join(box.repo, 'secret.txt')}`

  assert.equal((await run({ access: 'read-only', prompt })).outcome, 'success')
  assert.equal((await run({ prompt })).outcome, 'success')
  assert.deepEqual(box.model.requests.map(usable), [['Glob', 'Grep', 'Read'], []])
  assert.ok(box.model.requests.every(({ text }) => !text.includes('THE-SECRET')))
})

test('a schema gives a structured answer', async (t) => {
  const { run } = await agent(t, [{ tool: 'StructuredOutput', input: { score: 3 } }, 'Done.'])
  const schema = { type: 'object', properties: { score: { type: 'number' } }, required: ['score'] }
  assert.deepEqual((await run({ schema })).answer, { score: 3 })
})

test("reply answers the agent's questions and gives later turns; tools that were not granted stay denied", async (t) => {
  const options = ['Tea', 'Coffee'].map((label) => ({ label, description: `Hot ${label}` }))
  const question = {
    tool: 'AskUserQuestion',
    input: { questions: [{ question: 'Which?', header: 'Drink', multiSelect: false, options }] },
  }
  const { box, run } = await agent(t, [question, bash('npm publish'), 'With milk?', 'Enjoy.'])
  const pauses = []
  const answers = ['Green tea', 'No milk.']
  const reply = (pause) => answers[pauses.push(pause) - 1]
  const result = await run({ access: 'full', permissionMode: 'acceptEdits', reply })

  assert.deepEqual(pauses, [
    {
      kind: 'question',
      text: 'Which?',
      options: ['Tea', 'Coffee'],
      descriptions: ['Hot Tea', 'Hot Coffee'],
      multiSelect: false,
      context: '',
    },
    { kind: 'turn', text: 'With milk?', options: [] },
    { kind: 'turn', text: 'Enjoy.', options: [] },
  ])
  assert.match(box.model.requests.at(-1).text, /Green tea.*not granted.*No milk\./s)
  assert.deepEqual(
    result.denials.map(({ tool }) => tool),
    ['Bash'],
  )
  const messages = result.transcript.filter(({ type }) => type === 'message')
  assert.deepEqual(
    messages.map(({ text }) => text),
    ['Go.', 'With milk?', 'No milk.', 'Enjoy.'],
  )
  assert.ok(result.skills.length > 0)
})

test('onEvent can stop a run early, and the CLI still says what it cost', async (t) => {
  const { run } = await agent(t, [bash('sleep 100')])
  const onEvent = ({ type }) => (type === 'tool_call' ? 'stop' : undefined)
  const { outcome, usage } = await run({ access: 'full', allowedTools: ['Bash'], onEvent })
  assert.deepEqual([outcome, usage.costUsd > 0, usage.costKnown], ['stopped', true, true])
})

test('the system prompt, the limit of turns and the files that may not be read reach the CLI', async (t) => {
  const { box, run } = await agent(t, [{ tool: 'Read', input: { file_path: 'secret.txt' } }])
  const request = { access: 'read-only', systemPrompt: 'BE-FORMAL', maxTurns: 2, denyRead: ['**/secret.*'] }
  const { outcome, transcript } = await run(request)

  assert.deepEqual([outcome, box.model.requests.length], ['error', 2])
  assert.match(box.model.requests[0].system, /BE-FORMAL/)
  assert.doesNotMatch(box.model.requests[1].text, /THE-SECRET/)
  assert.deepEqual([transcript[1].action, transcript[2].failed], ['read', true])
})

test('lines, empty ones too, come out whole wherever the chunks are cut', () => {
  const line = fc.string({ unit: 'grapheme' }).filter((text) => !text.includes('\n'))
  const property = fc.property(fc.array(line), fc.integer({ min: 1, max: 9 }), (lines, size) => {
    const seen = []
    const splitter = splitLines((text) => seen.push(text))
    const bytes = Buffer.from([...lines, 'no line break at the end'].join('\n'))
    for (let at = 0; at < bytes.length; at += size) splitter.push(bytes.subarray(at, at + size))
    splitter.end()
    assert.deepEqual(seen, [...lines, 'no line break at the end'])
  })
  fc.assert(property, { seed: 1 })
})
