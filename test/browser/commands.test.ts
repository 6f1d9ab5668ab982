import assert from 'node:assert/strict'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { chromium } from 'playwright-core'
import { findBrowser } from '../support/browser.ts'
import { CONTACT, htmlPage } from '../support/pages.ts'
import { siteBox } from '../support/site.ts'

const ORDER = htmlPage(`<h1>Order</h1>
<form method="post" enctype="multipart/form-data">
<p><label>Name <input name="name" required></label></p>
<p><label>Size <select name="size"><option>S</option><option>M</option></select></label></p>
<p><label>Logo <input name="logo" type="file" accept="image/*"></label></p>
<p><label>PIN <input name="pin" type="password"></label></p>
<button>Save order</button>
</form>`)

const statuses = ({ fields }) => Object.fromEntries(Object.entries(fields).map(([key, { status }]) => [key, status]))

test('fill sets values and files, and submits only when asked to and all is well', async (t) => {
  const box = await siteBox(
    t,
    {
      'order.html': ORDER,
      'logo.png': 'THE-PICTURE',
      'values.json': '\ufeff{"name": "Ada", "size": "M", "logo": "logo.png"}\r\n',
    },
    ({ method }) => (method === 'POST' ? 'Thanks' : undefined),
  )
  await box.generate('order')
  const fill = (values, ...flags) =>
    box.json(['fill', 'order', '--url', box.site.url, '--wait', '0.5', '--values', values, ...flags])

  const dry = await fill('values.json')
  assert.deepEqual(
    [dry.code, dry.json.fields.size, dry.json.fields.logo.value],
    [0, { status: 'ok', value: 'M' }, ['logo.png']],
  )
  const wrong = await fill('{"name": "Ada", "size": "XL", "pin": "1234", "nmae": 1}', '--submit')
  assert.deepEqual(
    [wrong.code, statuses(wrong.json)],
    [1, { name: 'ok', size: 'rejected', pin: 'manual', nmae: 'unknown' }],
  )
  const lacking = await fill('{"size": "S"}', '--submit')
  assert.deepEqual([lacking.code, lacking.json.required_empty, box.site.writes], [1, ['name'], []])
  for (const values of ['{"logo": "absent.png"}', '[1]', 'absent.json']) assert.equal((await fill(values)).code, 2)

  const sent = await fill('values.json', '--submit')
  assert.deepEqual([sent.code, sent.json.submitted], [0, true])
  assert.match(
    box.site.writes[0].body,
    /name="name"\s+Ada.*name="size"\s+M.*filename="logo.png".*image\/png\s+THE-PICTURE/s,
  )
})

test('a submit that the server refuses is a failure', async (t) => {
  const box = await siteBox(t, { 'contact.html': CONTACT }, ({ method }) =>
    method === 'POST' ? { status: 422, body: '<form><p class="error">Name is taken</p></form>' } : undefined,
  )
  await box.generate('contact')
  const { code, json } = await box.json([
    'fill',
    'skills/contact',
    '--url',
    box.site.url,
    '--values',
    '{"name": "Ada"}',
    '--submit',
  ])
  assert.deepEqual([code, json.submitted], [1, true])
  assert.match(json.errors.join(), /answered 422,Name is taken/)
})

test('--submit tells a save from a question, a complaint and a sign-in', async (t) => {
  const form = (attributes = '', above = '', within = '') =>
    htmlPage(
      `${above}<form method="post" ${attributes}>${within}<label>Name <input name="name"></label><button>Save</button></form>`,
    )
  const cases = [
    [form(`onsubmit="return confirm('Sure?')"`), '', 1, false, /asked "Sure\?"/],
    [form(`onsubmit="alert('Too short'); return false"`), '', 1, false, /said "Too short"/],
    [form(), form('', '<div role="alert">That name is taken</div>'), 1, true, /That name is taken/],
    [form(), htmlPage('<form><input name="user"><input type="password"></form>'), 1, true, /sign-in page/],
    [form(), form('', '<p role="alert">Saved.</p>', '<p role="alert" class="alert-success">Done</p>'), 0, true, /^$/],
  ]
  let now = cases[0]
  const box = await siteBox(t, { 'name.html': form() }, ({ method }) => now[method === 'POST' ? 1 : 0])
  await box.generate('name')
  for (now of cases) {
    const { code, json } = await box.json([
      'fill',
      'name',
      '--url',
      box.site.url,
      '--values',
      '{"name": "A"}',
      '--submit',
    ])
    assert.deepEqual([code, json.submitted], now.slice(2, 4))
    assert.match(json.errors.join(), now[4])
  }
  assert.equal(box.site.writes.length, 3)
})

test('a control that submits its form by itself sends nothing in a fill', async (t) => {
  const page = htmlPage(
    '<form method="post"><label>Status <select name="status" onchange="this.form.submit()"><option>open</option><option>closed</option></select></label><label>Note <input name="note"></label><button>Save</button></form>',
  )
  const box = await siteBox(t, { 'ticket.html': page })
  await box.generate('ticket')
  const { code } = await box.json(['fill', 'ticket', '--url', box.site.url, '--values', '{"status": "closed"}'])
  assert.deepEqual([code, box.site.writes], [0, []])
})

test('verify fails on a required control that the skill lacks, and asks for the address after a 404', async (t) => {
  let served = ORDER.replace('<button>', '<input name="tax" required><button>')
  const box = await siteBox(t, { 'order.html': ORDER }, () => served)
  await box.generate('order')
  const verify = (...flags) => box.json(['verify', 'order', '--url', box.site.url, ...flags])
  const { code, json } = await verify()
  assert.deepEqual([code, json.verified, json.fields.tax.status], [1, false, 'unknown'])
  assert.match((await verify('--values', '{"nmae": "x"}')).json.error.message, /no key "nmae"/)
  served = { status: 404, body: 'Not found' }
  assert.equal((await verify()).json.next.need, 'url')
})

test("with --cdp, fill works in the user's own tab and leaves it open", async (t) => {
  const box = await siteBox(t, { 'contact.html': CONTACT })
  await box.generate('contact')
  const profile = join(box.dir, 'profile')
  const context = await chromium.launchPersistentContext(profile, {
    executablePath: findBrowser(),
    args: ['--remote-debugging-port=0'],
  })
  try {
    const tab = await context.newPage()
    await tab.goto(`${box.site.url}/contact.html`)
    await tab.fill('[name=name]', 'Typed by hand')
    const cdp = `http://127.0.0.1:${readFileSync(join(profile, 'DevToolsActivePort'), 'utf8').split('\n')[0]}`
    assert.equal(
      (await box.json(['fill', 'contact', '--url', box.site.url, '--cdp', cdp, '--values', '{"topic": "A bug"}'])).code,
      0,
    )
    assert.deepEqual(
      [await tab.inputValue('[name=name]'), await tab.inputValue('[name=topic]')],
      ['Typed by hand', 'bug'],
    )
  } finally {
    await context.close()
  }
})

test('verify marks a skill only while every field holds, and lets nothing write', async (t) => {
  const saving = ORDER.replace(
    '</body>',
    `<script>onchange = () => { for (const method of ['PUT', 'DELETE']) fetch('/draft', { method }); fetch('/draft', { method: 'POST', body: new FormData() }); document.forms[0].requestSubmit() }</script></body>`,
  )
  const box = await siteBox(t, { 'order.html': saving })
  await box.generate('order')
  const verify = () => box.json(['verify', 'order', '--url', box.site.url, '--wait', '0.5'])

  const { code, json } = await verify()
  assert.deepEqual([code, json.verified, statuses(json)], [0, true, { name: 'ok', size: 'ok', logo: 'ok', pin: 'ok' }])
  assert.deepEqual(
    [json.blocked_requests.map((request) => request.split(' ')[0]).sort(), box.site.writes],
    [['DELETE', 'POST', 'PUT'], []],
  )
  assert.match(box.skill('order'), /# Order\n\nVerified:/)
  assert.deepEqual([(await box.json(['check'])).code, (await box.generate('order', '--overwrite')).verified], [0, true])

  box.pages['order.html'] = ORDER.replace('name="name"', `name="name" oninput="value = ''"`)
  const broken = await verify()
  assert.deepEqual(
    [broken.code, broken.json.fields.name.status, (await box.generate('order', '--overwrite')).verified],
    [1, 'rejected', false],
  )
  assert.doesNotMatch(box.skill('order'), /Verified/)
})

const CONDITIONAL = `export default function Plan() {
  const { register, watch } = useForm()
  return <form>
    <label>Kind <select {...register('kind')}><option>home</option><option>work</option></select></label>
    {watch('kind') === 'home' && <label>Pet <input {...register('pet')} /></label>}
    {watch('kind') === 'work' && <label>Desk <select {...register('desk')}>{desks.map((desk) => <option>{desk}</option>)}</select></label>}
    <label>Note <input {...register('note')} /></label>
  </form>
}`

/** What that page renders, with a third kind and a required note that its code does not show. */
const RENDERED = htmlPage(
  `<form>
<p><label>Kind <select name="kind" onchange="pet.hidden = value != 'home'; desk.hidden = value != 'work'"><option>home</option><option>work</option><option>school</option></select></label></p>
<p id="pet"><label>Pet <input name="pet" data-testid="pet-name"></label></p>
<p id="desk" hidden><label>Desk <select name="desk"><option value="w">Window</option><option value="d">Door</option></select></label></p>
<p><label>Note <input name="note" required></label></p>
</form>`
    .replace('pet.hidden', "document.querySelector('#pet').hidden")
    .replace('desk.hidden', "document.querySelector('#desk').hidden"),
)

test('--xy measures every field, merges what it sees, and asks where that goes against the code', async (t) => {
  const files = { 'package.json': '{"dependencies": {"next": "*"}}', 'app/plans/[id]/page.jsx': CONDITIONAL }
  const box = await siteBox(t, files, ({ url }) => (url === '/plans/7' ? RENDERED : undefined))
  const { code, measured_fields, skill } = await box.generate(
    '/plans/7',
    '--analyzer',
    'static',
    '--xy',
    '--url',
    box.site.url,
  )
  const [, pet, desk] = box.page(skill).fields
  const { fields } = JSON.parse(box.skill(skill, 'references/layout.json'))

  assert.deepEqual([code, measured_fields], [0, 4])
  assert.ok(fields.every(({ width, height }) => width > 0 && height > 0) && fields[0].y < fields[1].y)
  assert.deepEqual(
    [pet.locators[0].value, desk.options[1], desk.sources.options.source],
    ['[data-testid="pet-name"]', { value: 'd', label: 'Door' }, 'live'],
  )
  assert.deepEqual(
    (await box.json(['questions'])).json.questions.map(({ key, fact }) => `${key} ${fact}`),
    ['kind options', 'note required', 'null submit'],
  )
  assert.ok(existsSync(join(box.repo, '.skillgendev/pages', skill, 'layout.png')))
  assert.doesNotMatch(box.git('status', '--porcelain', '-uall'), /png/)
  assert.deepEqual(statuses((await box.json(['verify', skill, '--url', box.site.url])).json), {
    kind: 'ok',
    pet: 'ok',
    note: 'ok',
    desk: 'ok',
  })

  assert.equal((await box.generate('/plans/:id', '--analyzer', 'static', '--overwrite')).measured_fields, 4)
  box.write({ 'app/plans/[id]/page.jsx': CONDITIONAL.replace('Note', 'Remark') })
  const changed = await box.generate('/plans/:id', '--analyzer', 'static', '--overwrite')
  assert.deepEqual(
    [changed.measured_fields, changed.verified, 'references/layout.json' in box.snapshot(skill)],
    [0, false, false],
  )
  assert.equal((await box.json(['fill', skill, '--url', box.site.url, '--values', '{}'])).json.next.need, 'url')
})
