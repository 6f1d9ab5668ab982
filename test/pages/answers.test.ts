import assert from 'node:assert/strict'
import { test } from 'node:test'
import { appBox } from '../support/pages.ts'

const PAGE = `import { rule } from 'rules'
export default function Page() {
  return <form><input name="name" required={rule()} /></form>
}`
const FILES = { 'package.json': '{"dependencies": {"next": "*"}}', 'pages/signup.tsx': PAGE, 'pages/order.tsx': PAGE }
const STATIC = ['--analyzer', 'static', '--name', 'signup', '--overwrite']

test('a leading yes or no settles a question, and the rest is kept as a note', async (t) => {
  const box = await appBox(t, FILES)
  await box.generate('/signup', ...STATIC)
  for (const [text, required, note] of [
    ['yes, always', true, 'Required: yes, always'],
    ['No. Only staff give one', false, 'Required: No. Only staff give one'],
    ['No idea', null, 'No idea'],
  ]) {
    assert.equal((await box.json(['answer', 'signup:name.required', text])).code, 0)
    await box.generate('/signup', ...STATIC)
    const [field] = box.page('signup').fields
    assert.deepEqual([field.required, field.notes], [required, [note]])
  }
})

test('answers are set aside while their skill is for another route', async (t) => {
  const box = await appBox(t, FILES)
  await box.generate('/signup', ...STATIC)
  await box.json(['answer', 'signup:name.required', 'yes'])
  const { problems, open_questions } = await box.generate('/order', ...STATIC)
  assert.deepEqual([box.page('signup').fields[0].required, open_questions], [null, 1])
  assert.match(problems.at(-1), /The answers about \/signup were set aside in .*answers\.\w+\.json/)
  assert.equal((await box.json(['check'])).code, 0)

  await box.generate('/signup', ...STATIC)
  assert.deepEqual([box.page('signup').fields[0].required, (await box.json(['check'])).code], [true, 0])
})

test('a gap that an answer has filled is no longer listed, and costs no model call', async (t) => {
  const box = await appBox(t, FILES)
  assert.match((await box.generate('/signup', ...STATIC)).problems[0], /whether it is required/)
  await box.json(['answer', 'signup:name.required', 'No idea'])
  assert.match((await box.generate('/signup', ...STATIC)).problems[0], /whether it is required/)

  await box.json(['answer', 'signup:name.required', 'yes'])
  const { analysis, problems, incomplete } = await box.generate('/signup', '--overwrite')
  assert.deepEqual([analysis, problems, incomplete, box.model.requests], ['parser', [], false, []])
})
