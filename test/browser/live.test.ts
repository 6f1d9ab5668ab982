// Skills made from the running page. The witness is what the server received.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { tagsFor } from '../support/libraries.ts'
import { input, json, liveBox, post } from '../support/live.ts'

const ORDER = `<!doctype html><title>Shop</title>
<header><form role="search"><input type="search" name="q"></form></header><h1>Order</h1>
<form method="post" action="/save">
  <input type="hidden" name="csrf_token" value="TOKEN-OF-THE-SESSION">
  <input name="website" style="position: absolute; left: -9999px">
  <table><tr><td>Full name: *</td><td><input name="order[name]" maxlength="20"></td></tr></table>
  <fieldset><legend>Delivery</legend>
    <label><input type="radio" name="way" value="fetch" checked> Fetch</label>
    <label><input type="radio" name="way" value="post"> Post</label></fieldset>
  <p id="street" hidden><label>Street <input name="street" required disabled></label></p>
  <p><label for="land">Country</label><select id="land" name="land"><option value="">Choose<option value="no">Norway<option value="ne">Niger</select></p>
  <p><label for="town">Town</label><select id="town" name="town" disabled></select></p>
  <fieldset><legend>Extras</legend><label><input type="checkbox" name="extras[]" value="a"> Card</label>
    <label><input type="checkbox" name="extras[]" value="b"> Bow</label></fieldset>
  <p><label>Number <input name="number" value="17" readonly></label></p>
  <p><label for="sign">Signature</label><canvas id="sign"></canvas></p>
  <details><summary>More</summary><label>Count <input name="count" type="number" min="1" max="9"></label></details>
  <input type="submit" value="Order">
</form>
<script>
  const form = document.forms[1]
  form.onchange = async ({ target }) => {
    street.hidden = form.street.disabled = form.way.value !== 'post'
    if (target !== land) return
    const towns = await (await fetch('/towns?' + land.value)).json()
    town.replaceChildren(...towns.map((name) => new Option(name)))
    town.disabled = false
  }
</script>`

const TOWNS = ({ url }) => json(url.endsWith('no') ? ['Oslo', 'Bergen'] : ['Niamey'])

test('a running page alone gives a skill with its fields, rules and dependencies, and no plumbing', async (t) => {
  const box = await liveBox(t, { '/shop/7/order': ORDER, '/shop/8/order': ORDER, '/towns': TOWNS })
  const fields = await box.fieldsOf('/shop/7/order', 'order')
  const factsOf = (key, ...names) => names.map((name) => fields[key][name])

  assert.deepEqual(Object.keys(fields), ['order[name]', 'way', 'street', 'land', 'town', 'extras', 'count'])
  assert.deepEqual(factsOf('order[name]', 'label', 'required', 'limits'), ['Full name', true, { max_length: 20 }])
  assert.deepEqual(factsOf('way', 'label', 'type'), ['Delivery', 'enum'])
  assert.deepEqual(fields.street.visible_if, [{ key: 'way', op: 'is', values: ['post'] }])
  assert.deepEqual(factsOf('town', 'depends_on', 'options'), [['land'], []])
  assert.deepEqual(factsOf('extras', 'type', 'options'), [
    'multi-enum',
    [
      { value: 'a', label: 'Card' },
      { value: 'b', label: 'Bow' },
    ],
  ])
  assert.deepEqual(
    [box.page('order').route, box.page('order').manual.map(({ label }) => label)],
    ['/shop/:id/order', ['Number', 'Signature']],
  )
  assert.match(box.skill('order'), /## Not set by the fill call\n\n- "Number" \(number\)\. It is read-only/)
  assert.doesNotMatch(JSON.stringify(box.snapshot('order')), /TOKEN-OF/)

  const verified = await box.json(['verify', 'order'])
  assert.deepEqual(
    [verified.code, verified.json.manual.length, box.site.writes],
    [0, 2, []],
    JSON.stringify(verified.json),
  )

  const values = {
    'order[name]': 'Ada',
    way: 'Post',
    street: 'High St',
    land: 'Norway',
    town: 'Bergen',
    extras: ['b'],
    count: 3,
  }
  assert.equal((await box.submit('order', values)).json.next.need, 'url')
  const sent = await box.json([
    'fill',
    'order',
    '--url',
    `${box.site.url}/shop/8/order`,
    '--submit',
    '--values',
    JSON.stringify(values),
  ])
  assert.equal(sent.code, 0, JSON.stringify(sent.json))
  assert.match(
    decodeURIComponent(box.bodies()[0]),
    /order\[name\]=Ada&way=post&street=High\+St&land=no&town=Bergen&extras\[\]=b&number=17&count=3$/,
  )
  assert.doesNotMatch(JSON.stringify(sent.json), /TOKEN-OF/)
})

test('check holds a live skill against the running app, and does not pass one that it could not see', async (t) => {
  const pages = { '/item': post(input('name') + input('price', 'type="number"')) }
  const box = await liveBox(t, pages)
  await box.fieldsOf('/item', 'item')
  assert.deepEqual((await box.json(['check'])).json.results[0].status, 'current')

  pages['/item'] = post(input('name', 'required') + input('currency'))
  const { code, json, stdout } = { ...(await box.json(['check'])), stdout: (await box.run(['check'])).stdout }
  assert.deepEqual(
    [code, json.results[0].reasons],
    [1, ['the field price is gone', 'the required of name changed', 'the field currency is new']],
  )
  assert.equal((await box.runLine(stdout.split('\n')[1])).code, 0)
  assert.equal((await box.json(['check'])).code, 0)

  await box.site.close()
  const down = await box.json(['check'])
  assert.deepEqual(
    [down.code, down.json.next.need, down.json.results, down.json.unchecked.length],
    [3, 'server', [], 1],
  )
})

const TWO = `<!doctype html><title>Account</title><h1>Account</h1>
<form method="post" action="/profile"><h2>Profile</h2>${input('note')}${input('city')}<button>Save profile</button></form>
<form method="post" action="/invite"><h2>Invite</h2>${input('guest')}${input('city')}${input('note')}<button>Send invite</button></form>`

test('each form of a page can have a skill, from the page or from the code', async (t) => {
  const pages = { '/two.html': TWO }
  const box = await liveBox(t, pages, { 'two.html': TWO })
  assert.match((await box.live('/two.html', 'invite')).json.results[0].problems[0], /"Invite".*--form.*"Profile"/)
  await box.fieldsOf('/two.html', 'profile', '--form', 'profile')
  assert.match(
    (await box.live('/two.html', 'other', '--form', 'Profil')).json.results[0].problems[0],
    /Did you mean "Profile"/,
  )
  assert.equal((await box.generate('/two.html', '--name', 'coded', '--form', 'Profile')).fields, 2)
  for (const name of ['invite', 'profile']) assert.equal((await box.submit(name, { note: name })).code, 0)
  assert.deepEqual(
    box.site.writes.map(({ url, body }) => `${url} ${body}`),
    ['/invite guest=&city=&note=invite', '/profile note=profile&city='],
  )
  assert.equal((await box.json(['check'])).code, 0)
  pages['/two.html'] = TWO.replace('<button>', `${input('age')}${input('job')}<button>`)
  assert.equal((await box.json(['check', 'invite'])).code, 0, 'the other form has outgrown it')
})

test('the page adds the controls that the code missed, and without them the skill is not verified', async (t) => {
  const extra = `<script>document.querySelector('p').insertAdjacentHTML('afterend', '${input('coupon')}')</script>`
  const box = await liveBox(t, { '/join.html': post(input('name')) + extra }, { 'join.html': post(input('name')) })
  await box.generate('/join.html')
  const lacking = await box.verify('join')
  assert.deepEqual([lacking.code, lacking.json.fields.coupon.status], [1, 'unknown'])

  await box.generate('/join.html', '--overwrite', '--live', '--url', box.site.url)
  assert.deepEqual(
    box.page('join').fields.map(({ key, sources }) => `${key} ${sources.key.source}`),
    ['name code', 'coupon live'],
  )
  assert.deepEqual([(await box.verify('join')).code, (await box.json(['check', '--url', box.site.url])).code], [0, 0])
  await box.submit('join', { name: 'Ada', coupon: '007' })
  assert.deepEqual(box.bodies(), ['name=Ada&coupon=007'])
})

test('editors, pickers, suggestions, tags and dressed-up selects are read as one field each', async (t) => {
  const page = `<!doctype html>${tagsFor('jquery-ui', 'codemirror5', 'flatpickr', 'tom-select', 'monaco')}${post(`
    <label for="body">Body</label><textarea id="body" name="body">old text</textarea>
    <label for="conf">Config</label><div id="conf" style="height: 80px; width: 400px"></div><input type="hidden" name="conf" id="held">
    <label for="a">Arrival</label><input id="a" name="arrival">
    <label for="b">Leaving</label><input id="b" name="leaving" type="date">
    <label for="c">Due</label><input id="c" name="due" readonly>
    <label for="land">Country</label><input id="land" name="land"><input type="hidden" name="land_id" id="land_id">
    <label for="size">Size</label><select id="size" name="size"><option value="s">Small<option value="l">Large</select>
    <p><span class="label">Code</span><span>${'<input maxlength="1" size="1">'.repeat(4)}</span><input type="hidden" name="code"></p>
    <p><label>Topics <input id="draft"></label><span id="chips"></span><input type="hidden" name="topics" id="list"></p>`)}
    <script>
      CodeMirror.fromTextArea(document.getElementById('body'))
      flatpickr('#a'); flatpickr('#b', { altInput: true }); $('#c').datepicker({ dateFormat: 'yy-mm-dd' }); new TomSelect('#size')
      $('#land').autocomplete({ source: [{ label: 'Niger', id: 'NE' }, { label: 'Nigeria', id: 'NG' }], select: (_, { item }) => { land_id.value = item.id } })
      draft.onchange = () => { if (draft.value) chips.insertAdjacentHTML('beforeend', '<b>' + draft.value + '</b> '); draft.value = ''; list.value = [...chips.children].map((it) => it.textContent) }
      require.config({ paths: { vs: '/lib/monaco-editor/min/vs' } })
      require(['vs/editor/editor.main'], () => {
        const editor = monaco.editor.create(document.getElementById('conf'), { value: 'old: 1' })
        document.forms[0].onsubmit = ({ target }) => { held.value = editor.getValue(); target.code.value = [...target.querySelectorAll('[maxlength]')].map((it) => it.value).join('') }
      })
    </script>`
  const box = await liveBox(t, { '/all': page })
  const fields = await box.fieldsOf('/all')
  assert.equal(box.page('form').manual, undefined)
  assert.deepEqual(
    Object.values(fields).map(({ key, label, type }) => `${key} ${label} ${type}`),
    [
      'body Body long-text',
      'conf Config long-text',
      'arrival Arrival date',
      'leaving Leaving date',
      'due Due date',
      'land Country text',
      'size Size enum',
      'code Code text',
      'topics Topics multi-enum',
    ],
  )
  const values = {
    body: 'new line',
    conf: 'new: 2',
    arrival: '2025-03-04',
    leaving: '2025-04-03',
    due: '2025-05-06',
    land: 'Niger',
    size: 'l',
    code: '0712',
    topics: ['red', 'blue'],
  }
  const sent = await box.submit('form', values)
  assert.equal(sent.code, 0, JSON.stringify(sent.json))
  assert.deepEqual(Object.fromEntries(new URLSearchParams(box.bodies()[0])), {
    ...values,
    land_id: 'NE',
    topics: 'red,blue',
  })
})

test('a field that the disabled button waits for is required', async (t) => {
  const script =
    '<script>const form = document.forms[0]; (oninput = () => { form.querySelector("button").disabled = !form.heading.value })()</script>'
  const box = await liveBox(t, { '/note': post(input('heading') + input('text')) + script })
  const { heading, text } = await box.fieldsOf('/note')
  assert.deepEqual([heading.required, text.required], [true, false])
})

const STEP_ONE = `<!doctype html><h1>Step 1</h1><form id="f">${input('company', 'required')}<button>Next</button></form>
<script>f.onsubmit = (event) => { event.preventDefault(); sessionStorage.company = f.company.value; location = '/step2' }</script>`
const STEP_TWO = `${post(`<input type="hidden" name="company">${input('seats', 'type="number" required')}`)}
<script>document.forms[0].company.value = sessionStorage.company ?? ''</script>`

test('a wizard over several pages is one skill, and keeps its state', async (t) => {
  const box = await liveBox(
    t,
    { '/step1': STEP_ONE, '/step2': STEP_TWO, '/step1.html': STEP_ONE },
    { 'step1.html': STEP_ONE },
  )
  assert.deepEqual(Object.keys(await box.fieldsOf('/step1', 'wizard')), ['company', 'seats'])
  assert.equal((await box.verify('wizard')).code, 0)
  await box.generate('/step1.html')
  const first = await box.submit('step1', { company: 'Acme' })
  assert.deepEqual([first.code, first.json.receipt.outcome, box.site.writes], [1, 'not-sent', []])

  const { code, json } = await box.submit('wizard', { company: 'Acme', seats: 3 })
  assert.deepEqual(
    [code, json.receipt.fields, box.bodies()],
    [0, { company: { trace: 'sent' }, seats: { trace: 'sent' } }, ['company=Acme&seats=3']],
  )
})

test('a step that posts is not passed without leave, and then only a submit sends it', async (t) => {
  const box = await liveBox(t, {
    '/start': post(input('company', 'required')).replace('/save', '/start').replace('Save', 'Next'),
  })
  box.answer = ({ url }) => (url === '/start' ? post(input('seats')) : 'Saved')
  const [stopped] = (await box.live('/start', 'wizard')).json.results
  assert.deepEqual(
    [stopped.incomplete, stopped.blocked_requests, box.site.writes],
    [true, [`POST ${box.site.url}/start`], []],
  )
  assert.equal((await box.verify('wizard')).code, 1)
  assert.equal((await box.submit('wizard', { company: 'Acme' })).json.receipt.outcome, 'unconfirmed')

  await box.fieldsOf('/start', 'wizard', '--overwrite', '--allow', 'POST /start')
  box.site.writes.length = 0
  assert.deepEqual([(await box.fill('wizard', { company: 'Acme', seats: '3' })).code, box.site.writes], [1, []])
  assert.deepEqual(
    [(await box.submit('wizard', { company: 'Acme', seats: '3' })).code, box.bodies()],
    [0, ['company=Acme', 'seats=3']],
  )
})

test('the usual needs are given: an address, a sign-in and the click that opens the form', async (t) => {
  const signIn = post(input('user') + input('word', 'type="password"')).replace('Save', 'Log in')
  const dialog = `<button onclick="d.showModal()">New</button><dialog id="d">${post(input('title'))}</dialog>`
  const state = { cookies: [{ name: 'me', value: '1', domain: '127.0.0.1', path: '/' }], origins: [] }
  const box = await liveBox(
    t,
    { '/notes': ({ headers }) => (headers.cookie ? dialog : signIn) },
    { 'state.json': JSON.stringify(state) },
  )
  assert.equal((await box.json(['generate', '--live'])).json.next.need, 'url')
  assert.equal((await box.live('/notes', 'note')).json.next.need, 'login')
  const { next } = (await box.live('/notes', 'note', '--storage-state', 'state.json')).json
  assert.deepEqual([next.need, next.ask.includes('"New"')], ['open', true])
  assert.equal((await box.follow(next.then.replace('<label>', 'New'))).results[0].fields, 1)
})

test('a select in a toolbar, a see-through one and a field that a date shows are all read', async (t) => {
  const page =
    post(`<div class="editor-toolbar"><label>Status <select name="status"><option>Draft</select></label></div>
    <span style="position: relative">Small<select name="size" style="opacity: 0; position: absolute; inset: 0"><option>Small</select></span>
    ${input('end', 'type="date" onchange="why.hidden = !value"')}<div id="why" hidden>${input('reason')}</div>`)
  const box = await liveBox(t, { '/odd': page })
  assert.deepEqual(Object.keys(await box.fieldsOf('/odd')), ['status', 'size', 'end', 'reason'])
})
