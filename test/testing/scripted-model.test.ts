import assert from 'node:assert/strict'
import { test } from 'node:test'
import { startScriptedModel } from '../../lib/testing/index.ts'

const post = (model, path, messages) =>
  fetch(model.url + path, { method: 'POST', body: JSON.stringify({ model: 'm', messages }) })
const said = (role) => ({ role, content: `From the ${role}.` })

test('a list is followed by each conversation from its start, and requests are recorded', async (t) => {
  const model = await startScriptedModel(['One.', 'Two.'])
  t.after(() => model.close())
  const textFor = async (...roles) =>
    (await (await post(model, '/v1/messages?beta=true', roles.map(said))).json()).content[0].text

  assert.equal(await textFor('user', 'assistant', 'user'), 'Two.')
  assert.equal(await textFor('user'), 'One.')
  assert.equal(await textFor('user', 'assistant', 'user', 'assistant', 'user'), 'Two.')
  assert.ok((await (await post(model, '/v1/messages/count_tokens', [said('user')])).json()).input_tokens > 0)
  assert.deepEqual(
    model.requests.map(({ step }) => step),
    [1, 0, 2],
  )
  assert.match(model.url, /^http:\/\/127\.0\.0\.1:/)
})

test("a script's own error is not swallowed", async () => {
  const model = await startScriptedModel(() => assert.fail('Unexpected prompt'))
  assert.equal((await post(model, '/v1/messages', [said('user')])).status, 400)
  await assert.rejects(model.close(), /Unexpected prompt/)
})
