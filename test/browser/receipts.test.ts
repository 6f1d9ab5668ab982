// What `fill --submit` says, against what the server received and answered.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { input, json, liveBox, post } from '../support/live.ts'

const CODE = post(input('code', 'required'))
const above = (html) => CODE.replace('<form', `${html}<form`)
const redirect = (location) => ({ status: 303, headers: { location } })
const outcomeOf = ({ code, json }) => `${code} ${json.receipt?.outcome}`

/** A form whose script sends `body`, an expression over its values `v`, and then shows nothing. */
const scripted = (fields, body, send = `fetch('/save', { method: 'POST', body: JSON.stringify(${body}) })`) =>
  `${post(fields)}<script>onsubmit = (event) => { event.preventDefault(); const v = Object.fromEntries(new FormData(event.target)); ${send} }</script>`

test("the form's own control is pressed, and not a link of the same text", async (t) => {
  const page = `<nav><a href="/join.html">Join</a></nav><form method="post" action="/api/join">${input('nickname')}<input type="submit" value="Join"></form>`
  const box = await liveBox(t, { '/join.html': page }, { 'join.html': page })
  await box.generate('/join.html')
  const { code, json } = await box.submit('join', { nickname: 'Ada' })
  const { outcome, method, url, status, fields } = json.receipt
  assert.deepEqual([code, outcome, method, url, status], [0, 'accepted', 'POST', `${box.site.url}/api/join`, 200])
  assert.deepEqual([fields, box.bodies()], [{ nickname: { trace: 'sent' } }, ['nickname=Ada']])
})

test('a page that answers 200 is read for a refusal, and doubt is no success', async (t) => {
  const box = await liveBox(t, { '/code': CODE, '/done': above('<p class="flash">Gespeichert</p>') })
  await box.fieldsOf('/code')
  const cases = [
    [above('<div class="flash">That code is already taken.</div>'), '1 refused', /That code is already taken/],
    [above('<div class="flash">Code created.</div>'), '0 accepted', /Code created/],
    [above('<p>The code <b>X-17</b> is reserved.</p>'), '1 unconfirmed', /is reserved/],
    [CODE, '1 unconfirmed', /shows again/],
    [redirect('/code'), '0 accepted', /no objection/],
    [redirect('/done'), '1 unconfirmed', /Gespeichert/],
    [redirect('/done'), '0 accepted', /gespeichert/, '--expect', 'gespeichert'],
    [
      '<form method="post"><input type="hidden" name="code" value="X-17"><button>Confirm</button></form>',
      '1 unconfirmed',
      /confirmation/,
    ],
  ]
  for (const [answer, outcome, reason, ...flags] of cases) {
    box.answer = () => answer
    const result = await box.submit('form', { code: 'X-17' }, ...flags)
    assert.equal(outcomeOf(result), outcome, JSON.stringify(result.json.receipt))
    assert.match(result.json.receipt.reason, reason)
  }
  assert.deepEqual(
    box.bodies(),
    cases.map(() => 'code=X-17'),
  )
})

test('a value that the request changes or drops is named, and no request is a failure', async (t) => {
  const fields = input('title') + input('price', 'type="number"')
  const pages = { '/item': post(fields) }
  const box = await liveBox(t, pages)
  box.answer = () => json({ id: 1 })
  await box.fieldsOf('/item')
  async function submitTo(page) {
    pages['/item'] = page
    const { code, json } = await box.submit('form', { title: 'Lamp', price: 5 })
    return [code, json.receipt.outcome, json.receipt.fields.price]
  }
  assert.deepEqual(await submitTo(scripted(fields, '{ item: { name: v.title, price: +v.price } }')), [
    0,
    'accepted',
    { trace: 'sent' },
  ])
  assert.deepEqual(await submitTo(scripted(fields, '{ ...v, price: v.price * 100 }')), [
    1,
    'differed',
    { trace: 'differed', found: ['500'] },
  ])
  assert.deepEqual(await submitTo(scripted(fields, '{ title: v.title, page: 5 }')), [
    1,
    'unconfirmed',
    { trace: 'untraced' },
  ])
  assert.equal(box.site.writes.length, 3)
  const toast = `document.body.insertAdjacentHTML('beforeend', '<p class="success">Saved</p>')`
  assert.deepEqual(await submitTo(scripted(fields, '', toast)), [1, 'not-sent', { trace: 'untraced' }])
  assert.deepEqual(await submitTo(`<form>${fields}<button>Save</button></form>`), [
    1,
    'unconfirmed',
    { trace: 'untraced' },
  ])
  assert.equal(box.site.writes.length, 3)
})

test('a request that is only the way to the save is no success, and a key in the answer is masked', async (t) => {
  const pages = { '/code': CODE }
  const box = await liveBox(t, pages)
  await box.fieldsOf('/code')
  const KEY = '9f8e7d6c5b4a39281706f5e4d3c2b1a0'
  box.answer = ({ url }) => json(url === '/save' ? { message: `Created. Your key is ${KEY}` } : {})
  const send = (path) => `fetch('${path}', { method: 'POST', body: JSON.stringify(v) })`
  const cases = [
    [`${send('/first')}.then(() => confirm('Sure?') && ${send('/save')})`, '1 unconfirmed /first'],
    [
      `${send('/first')}.then(() => document.body.insertAdjacentHTML('beforeend', '<dialog open>Go on</dialog>'))`,
      '1 unconfirmed /first',
    ],
    [send('/validate'), '1 unconfirmed /validate'],
    [`${send('/first')}.then(() => setTimeout(() => ${send('/save')}, 700))`, '0 accepted /first,/save'],
  ]
  for (const [script, expected] of cases) {
    pages['/code'] = scripted(input('code', 'required'), '', script)
    const result = await box.submit('form', { code: 'X-17' })
    assert.equal(`${outcomeOf(result)} ${box.site.writes.splice(0).map(({ url }) => url)}`, expected)
    assert.ok(!JSON.stringify(result.json).includes(KEY))
  }
})

test('a file and a password are traced, and the password is nowhere in the answer', async (t) => {
  const fields = input('logo', 'type="file"') + input('pin', 'type="password"') + input('note')
  const pages = { '/up': post(fields, 'enctype="multipart/form-data"') }
  const box = await liveBox(t, pages, { 'logo.png': 'THE-PICTURE' })
  await box.fieldsOf('/up')
  for (const page of [
    pages['/up'],
    scripted(fields, '', `fetch('/save', { method: 'POST', body: new FormData(event.target) })`),
  ]) {
    pages['/up'] = page
    const { code, json } = await box.submit(
      'form',
      { logo: 'logo.png', pin: 'open sesame', note: 'Zoë' },
      '--passwords',
    )
    assert.equal(code, 0, JSON.stringify(json.receipt))
    assert.match(box.bodies().at(-1), /THE-PICTURE.*open sesame.*Zoë/s)
    assert.doesNotMatch(JSON.stringify(json), /sesame/)
  }
})

test('a stale skill does not submit, whether its page or its code has changed', async (t) => {
  const item = post(input('name') + input('price', 'type="number" max="9"'))
  const pages = { '/item.html': item }
  const box = await liveBox(t, pages, { 'item.html': item })
  await box.generate('/item.html')
  async function staleness() {
    const { code, json } = await box.submit('item', { name: 'Lamp', price: 5 })
    return [code, json.submitted, json.stale]
  }
  pages['/item.html'] = item.replace('Price', 'Price in cents')
  assert.deepEqual(await staleness(), [1, false, ['price is now labelled "Price in cents", not "Price"']])
  pages['/item.html'] = item.replace('<button', `${input('currency')}<button`)
  assert.deepEqual(await staleness(), [
    1,
    false,
    ['the form has a control that the skill lacks: "Currency" (currency)'],
  ])
  pages['/item.html'] = item
  box.write({ 'item.html': item.replace('"9"', '"900"') })
  assert.deepEqual([await staleness(), box.site.writes], [[1, false, ['the limits of price changed']], []])
})

test('an option or a legend that has come to mean something else makes a skill stale', async (t) => {
  const plan = post(
    `<fieldset><legend>In euros</legend>${input('amount')}</fieldset><label>Plan <select name="plan"><option value="0">Free<option value="1">Basic</select></label>`,
  )
  const pages = { '/plan': plan }
  const box = await liveBox(t, pages)
  await box.fieldsOf('/plan')
  for (const [old, now] of [
    ['Basic', 'Enterprise'],
    ['In euros', 'In cents'],
  ]) {
    pages['/plan'] = plan.replace(old, now)
    assert.match(
      (await box.submit('form', { amount: '5', plan: '1' })).json.stale.join(),
      new RegExp(`${now}.*not "${old}`),
    )
  }
  assert.deepEqual([(await box.json(['check'])).code, box.site.writes], [1, []])
})
