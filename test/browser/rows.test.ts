// Many rows in one command. The witness is what the server received.
import assert from 'node:assert/strict'
import { cpSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { input, liveBox, post } from '../support/live.ts'
import { PROJECT } from '../support/sandbox.ts'

const SIZE = '<label>Shirt size <select name="size"><option value="s">Small<option value="l">Large</select></label>'
const PAGE = post(input('name', 'required') + input('zip') + SIZE)
const statesOf = ({ json }) =>
  json.rows.map(({ row, state, receipt }) => [row, state, receipt?.outcome].join(' ').trim())
const namesSent = (box) => box.bodies().map((body) => new URLSearchParams(body).get('name'))

async function rowsBox(t) {
  const box = await liveBox(t, { '/join': PAGE })
  await box.fieldsOf('/join')
  return box
}

test("a spreadsheet's rows are all checked first, and then each is sent once with its receipt", async (t) => {
  const box = await rowsBox(t)
  const table = '\ufeffNAME;Zip;Shirt size\r\n"Lovelace; Ada";00712;large\r\n;;\r\nZoë;;Small\r\n'
  box.write({ 'rows.csv': `${table}Kim;1;Huge\r\n;2;Small\r\n` })
  const faulty = await box.submit('form', 'rows.csv')
  assert.deepEqual(
    [faulty.code, statesOf(faulty), box.site.writes],
    [1, ['2 checked', '4 checked', '5 invalid', '6 invalid'], []],
  )
  assert.match(faulty.json.rows[2].problems[0], /No option is exactly "Huge"/)

  box.write({ 'rows.csv': table })
  const sent = await box.submit('form', 'rows.csv')
  assert.deepEqual([sent.code, statesOf(sent)], [0, ['2 submitted accepted', '4 submitted accepted']])
  assert.deepEqual(box.bodies(), ['name=Lovelace%3B+Ada&zip=00712&size=l', 'name=Zo%C3%AB&zip=&size=s'])

  const sameAsJson = [{ name: 'Zoë', size: 's' }, { name: 'New' }]
  const { next } = (await box.submit('form', sameAsJson)).json
  assert.deepEqual([next.need, box.site.writes.length], ['resume', 2])
  assert.equal((await box.follow(next.then)).ok, true)
  assert.equal((await box.submit('form', sameAsJson.slice(1), '--again')).code, 0)
  assert.deepEqual(namesSent(box).slice(2), ['New', 'New'])
  assert.doesNotMatch(box.git('status', '--porcelain', '-uall'), /receipts/)
})

test('a row that is refused, or whose command is killed before the answer, is never sent again', async (t) => {
  const box = await rowsBox(t)
  const rows = JSON.stringify(['A', 'B', 'C', 'D'].map((name) => ({ name })))
  const running = box.start(['fill', 'form', '--url', box.site.url, '--submit', '--values', rows])
  box.answer = () => {
    if (box.site.writes.length === 3) running.child.kill('SIGKILL')
    return box.site.writes.length === 2 ? { status: 422, body: 'Taken' } : 'Saved'
  }
  await running.done
  const resumed = await box.submit('form', rows, '--resume')
  assert.deepEqual(
    [resumed.code, statesOf(resumed), namesSent(box)],
    [
      1,
      [
        '1 submitted-earlier accepted',
        '2 submitted-earlier refused',
        '3 submitted-earlier unconfirmed',
        '4 submitted accepted',
      ],
      ['A', 'B', 'C', 'D'],
    ],
  )
})

test('a row that the button would not take, and one that was edited after it was sent, stop all of them', async (t) => {
  const script =
    '<script>oninput = () => { document.querySelector("button").disabled = document.forms[0].name.value.length < 2 }</script>'
  const box = await liveBox(t, { '/join': PAGE + script })
  await box.fieldsOf('/join')
  assert.deepEqual(statesOf(await box.submit('form', [{ name: 'Ada' }, { name: 'A' }])), ['1 checked', '2 invalid'])

  box.write({ 'rows.json': '[{"name": "Cy", "zip": 12345678901234567890}]' })
  await box.submit('form', 'rows.json')
  box.write({ 'rows.json': '[{"name": "Cy", "zip": 12345678901234567890, "size": "l"}]' })
  assert.deepEqual(statesOf(await box.submit('form', 'rows.json', '--resume')), ['1 invalid'])
  assert.deepEqual(box.bodies(), ['name=Cy&zip=12345678901234567890&size=s'])
})

test('a row whose receipt an earlier release stored is not sent again', async (t) => {
  const box = await rowsBox(t)
  // The folder's name is made from the server's port, so a first row finds it.
  await box.submit('form', [{ name: 'First' }])
  const receipts = join(box.repo, '.skillgendev/receipts')
  const folder = readdirSync(receipts).find((name) => !name.startsWith('.'))
  cpSync(join(PROJECT, 'test/pinned/stored/rows'), join(receipts, folder), { recursive: true })
  const resumed = await box.submit('form', [{ name: 'A' }], '--resume')
  assert.deepEqual([statesOf(resumed), namesSent(box)], [['1 submitted-earlier accepted'], ['First']])
})
