import assert from 'node:assert/strict'
import { after, describe, test } from 'node:test'
import { field, openGallery, statusesOf } from '../support/gallery.ts'

const { open, openHtml } = await openGallery({ after })
const BRIEF = { timeoutMs: 300 }
const text = (value) => ({ kind: 'text', value })
const valuesIn = (tab) => tab.locator('input').evaluateAll((inputs) => inputs.map(({ value }) => value))

describe('fields that act on each other', { concurrency: true }, () => {
  test('a field that a later one resets is not ok, and is set last once that is known', async (t) => {
    const page = await open(t, '/order', { fields: [field('coupon'), field('plan')] })
    assert.deepEqual(statusesOf(await page.fill({ coupon: 'TEN', plan: 'team' })), { coupon: 'rejected', plan: 'ok' })
    await page.use({ fields: [field('coupon', 'text', { depends_on: ['plan'] }), field('plan')] })
    assert.equal((await page.fill({ coupon: 'TEN', plan: 'gold' })).ok, true)
    assert.deepEqual(await page.submit(), { coupon: 'TEN', plan: 'gold', items: [] })
  })

  test('a select waits for the options that another one brings', async (t) => {
    const dependent = ['town', 'depot'].map((key) => field(key, 'enum', { depends_on: ['region'] }))
    const page = await open(t, '/order?delay=1500', { fields: [...dependent, field('region', 'enum')] })
    assert.equal((await page.fill({ town: 'Rome', region: 'Europe' })).ok, true)
    assert.equal((await page.fill({ depot: 'Lagos', region: 'Africa' })).ok, true)
    assert.equal((await page.fill({ town: 'Niamey' })).ok, true)
    assert.deepEqual(await page.submit(), { region: 'af', town: 'nia', depot: 'lag', items: [] })
  })

  test('a value that the answer to a request takes away is not ok', async (t) => {
    const html = `<input name="city"><input name="zip" onchange="fetch('/zip').then(() => { this.previousSibling.value = '' })">`
    const { fill, tab } = await openHtml(t, html, { fields: [field('city'), field('zip')] })
    await tab.route('**/zip', (route) => setTimeout(() => route.fulfill({ body: '' }), 500))
    assert.deepEqual(statusesOf(await fill({ city: 'Oslo', zip: '0150' })), { city: 'rejected', zip: 'ok' })
  })

  test('a conditional field is missing, with its condition, until that holds', async (t) => {
    const facts = { visible_if: [{ key: 'gift', op: 'is', values: ['true'] }], depends_on: ['gift'] }
    const page = await open(t, '/order', { fields: [field('message', 'text', facts), field('gift', 'boolean')] })
    const { message } = (await page.fill({ message: 'Hi' }, BRIEF)).fields
    assert.deepEqual(message, { status: 'missing', value: null, message: 'It shows only when gift is true' })
    assert.equal((await page.fill({ message: 'Hi', gift: true })).ok, true)
    assert.deepEqual(await page.submit(), { gift: true, message: 'Hi', items: [] })
  })

  test('rows are added as needed, and their fields found by name or by order', async (t) => {
    const count = { key: 'items[].count', type: 'number', locators: [{ kind: 'label', value: 'Count' }] }
    const groups = [{ key: 'items', add: text('Add item') }]
    const page = await open(t, '/order', { fields: [field('code'), field('items[].title'), count], groups })
    const items = ['Tea', 'Jam', 'Oats'].map((title, at) => ({ title, count: String(at + 1) }))
    assert.equal((await page.fill({ items })).ok, true)
    assert.equal((await page.fill({ 'items.1.title': 'Honey' })).ok, true)
    assert.deepEqual(await page.submit(), { items: items.with(1, { title: 'Honey', count: '2' }) })
  })
})

describe('views', { concurrency: 2 }, () => {
  const wizard = {
    views: [
      { id: 'one', kind: 'step', open: [] },
      { id: 'two', kind: 'step', open: [text('Next')] },
      { id: 'three', kind: 'step', open: [text('Next')] },
      { id: 'work', kind: 'tab', open: [text('Work')] },
    ],
    fields: Object.entries({ name: 'one', nickname: 'two', street: 'three', company: 'work' }).map(([key, view]) =>
      field(key, 'text', { view }),
    ),
  }

  test('steps and tabs are walked, past a step with nothing to set, and the last is not submitted', async (t) => {
    const page = await open(t, '/views', wizard)
    const values = { name: 'Ada', street: 'High Street', company: 'Engines' }
    assert.equal((await page.fill(values)).ok, true)
    assert.deepEqual(await page.submissions(), [])
    assert.deepEqual(await page.submit(), values)
  })

  test('a field beyond a step that will not be left is missing', async (t) => {
    const { fields } = await (await open(t, '/views', wizard)).fill({ nickname: 'A' }, BRIEF)
    assert.deepEqual(fields.nickname, {
      status: 'missing',
      value: null,
      message: 'The step that holds it did not open',
    })
  })

  for (const library of ['mui', 'radix', 'antd']) {
    test(`a dialog of ${library} is opened, and stays open while the selects in it are worked`, async (t) => {
      const fields = [field('country', 'enum'), field('tags', 'multi-enum'), field('name')]
      const page = await open(t, `/dialogs?library=${library}`, { fields, open: [text('Add user')] })
      const report = await page.fill({ country: 'Niger', tags: ['Red', 'Green'], name: 'Ada' })
      assert.deepEqual(statusesOf(report), { country: 'ok', tags: 'ok', name: 'ok' })
      assert.deepEqual(statusesOf(await page.fill({ country: 'Peru' }, BRIEF)), { country: 'rejected' })
      assert.deepEqual(await page.submit(), { country: 'ne', tags: ['r', 'g'], name: 'Ada' })
    })
  }

  test('a fold and a tab that the code did not tell of are opened', async (t) => {
    const html = `<button role="tab" id="more" onclick="panel.hidden = false">More</button><input name="name">
      <details><input name="note"></details><div role="tabpanel" id="panel" aria-labelledby="more" hidden><input name="city"></div>`
    const { fill, tab } = await openHtml(t, html, { fields: [field('name'), field('note'), field('city')] })
    assert.equal((await fill({ note: 'Hi', city: 'Oslo' })).ok, true)
    assert.deepEqual(await valuesIn(tab), ['', 'Hi', 'Oslo'])
  })
})

describe('finding fields', { concurrency: 2 }, () => {
  test('fields in open shadow roots are set, and their events are heard outside', async (t) => {
    const html = `<body oninput="heard.push(event.composedPath()[0].value)"><script>heard = []</script>
      <div name="user"><template shadowrootmode="open"><input></template></div>
      <div><template shadowrootmode="open"><p><template shadowrootmode="open"><label>City <input></label></template></p></template></div>`
    const { fill, tab } = await openHtml(t, html, { fields: [field('user'), field('city')] })
    assert.equal((await fill({ user: 'ada', city: 'Oslo' })).ok, true)
    assert.deepEqual(await tab.evaluate('heard'), ['ada', 'Oslo'])
  })

  test("a framework's form in a frame of the same origin is set", async (t) => {
    const fields = [field('text'), field('select', 'enum'), field('switch', 'boolean')]
    const { fill, tab } = await openHtml(t, '<iframe src="/mui" width="900" height="600"></iframe>', { fields })
    assert.deepEqual(statusesOf(await fill({ text: 'Ada', select: 'Niger', switch: true })), {
      text: 'ok',
      select: 'ok',
      switch: 'ok',
    })
    const [, frame] = tab.frames()
    await frame.getByText('Save').click()
    const [sent] = await frame.evaluate('submissions')
    assert.deepEqual([sent.text, sent.select, sent.switch], ['Ada', 'ne', true])
  })

  test('locators are tried in turn, past one that is broken, stale or fits several', async (t) => {
    const css = (value) => ({ kind: 'css', value })
    const fields = [
      { key: 'city', locators: [css('[[['), css('#gone'), css('.box'), { kind: 'placeholder', value: 'Your "city"' }] },
      { key: 'either', locators: [css('.box')] },
      { key: 'gone', locators: [css('#gone'), css('[[[')] },
    ]
    const { fill, tab } = await openHtml(
      t,
      `<input class="box"><input class="box"><input class="box" placeholder='Your "city"'>`,
      { fields },
    )
    assert.deepEqual(statusesOf(await fill({ city: 'Oslo', either: 'a', gone: 'b' }, BRIEF)), {
      city: 'ok',
      either: 'ambiguous',
      gone: 'missing',
    })
    assert.deepEqual(await valuesIn(tab), ['', '', 'Oslo'])
  })

  test('a label whose control is gone does not lend its value to the next field', async (t) => {
    const html = '<form><div><label>Name</label><span>Ada</span></div><div><label>City</label><input></div></form>'
    const { fill, tab } = await openHtml(t, html, { fields: [field('name'), field('city')] })
    assert.deepEqual(statusesOf(await fill({ name: 'Grace' }, BRIEF)), { name: 'missing' })
    assert.deepEqual(await valuesIn(tab), [''])
  })

  test("a page at another address, or with none of the form's fields, is refused", async (t) => {
    const { fill, tab, use } = await openHtml(t, '<input name="name">', {
      route: '/users/:id/edit',
      fields: [field('name')],
    })
    assert.match((await fill({ name: 'Ada' })).refused, /and the skill is for \/users\/:id\/edit$/)
    await use({ fields: [field('city')] })
    assert.equal((await fill({ city: 'Oslo' }, BRIEF)).refused, "None of the form's fields is on this page")
    assert.deepEqual(await valuesIn(tab), [''])
    await use({ route: '/users/:id/edit', fields: [field('name')] })
    await tab.evaluate(`history.pushState({}, '', '/admin/users/7/edit/')`)
    assert.equal((await fill({ name: 'Ada' })).ok, true)
  })
})

describe('it never submits', { concurrency: 2 }, () => {
  test('a form that submits itself on a change is held back, in a frame and a shadow root too', async (t) => {
    const form = (name, call) =>
      `<form onsubmit='top.heard++'><input name='${name}' onchange='this.form.${call}()'></form>`
    const html = `<script>heard = 0</script>${form('a', 'requestSubmit')}${form('b', 'submit')}
      <div><template shadowrootmode="open">${form('c', 'requestSubmit')}</template></div>
      <iframe srcdoc="${form('d', 'requestSubmit')}${form('e', 'submit')}"></iframe>`
    const { fill, tab } = await openHtml(t, html, { fields: [...'abcde'].map((key) => field(key)) })
    const requests = []
    tab.on('request', (request) => requests.push(new URL(request.url()).search))
    assert.equal((await fill({ a: '1', b: '2', c: '3', d: '4', e: '5' })).ok, true)
    assert.equal(await tab.evaluate('heard'), 0)
    await Promise.all([tab.waitForURL(/b=2/), tab.evaluate('document.forms[1].submit()')])
    assert.deepEqual(requests.filter(Boolean), ['?b=2'])
  })

  test('a click that may save is not made, even where the page model asks for it', async (t) => {
    const html = '<button onclick="this.remove()">Save and go on</button>'
    const { fill, tab } = await openHtml(t, html, { fields: [field('name')], open: [text('Save and go on')] })
    assert.match((await fill({ name: 'Ada' })).refused, /may save or delete/)
    assert.equal(await tab.locator('button').count(), 1)
  })
})

test('a page that has changed or is covered since it was measured gets a warning', async (t) => {
  const fields = [field('name'), field('city'), field('zip')]
  const { fill, tab, use } = await openHtml(t, fields.map(({ key }) => `<p><input name="${key}"></p>`).join(''), {
    fields,
  })
  const boxes = await Promise.all(
    fields.map(async ({ key }) => ({ key, view: null, ...(await tab.locator(`[name=${key}]`).boundingBox()) })),
  )
  await use({ fields, layout: { viewport: tab.viewportSize(), fields: boxes } })
  const warningsAfter = async (change) => {
    await tab.evaluate(change)
    return (await fill({ name: 'Ada' })).warnings
  }
  assert.deepEqual(await warningsAfter(`document.body.style.paddingTop = '200px'`), [])
  assert.deepEqual(
    await warningsAfter(
      `document.body.insertAdjacentHTML('beforeend', '<div id="veil" style="position: fixed; inset: 0">')`,
    ),
    ['Something covers the page, such as a dialog. Under it: name, city, zip'],
  )
  assert.deepEqual(
    await warningsAfter(
      `veil.remove(); const [, city, zip] = document.querySelectorAll('input'); city.style.marginLeft = '300px'; zip.remove()`,
    ),
    [
      'The page has changed since it was measured. Gone: zip',
      'The page has changed since it was measured. Moved: city',
    ],
  )
})
