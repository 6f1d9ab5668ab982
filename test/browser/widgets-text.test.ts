import assert from 'node:assert/strict'
import { after, describe, test } from 'node:test'
import { ANY_OPTION } from '../../hooks/fill.ts'
import { statusesOf } from '../support/gallery.ts'
import { formOpener, labelled, named } from '../support/libraries.ts'

const openForm = await formOpener({ after })
const BRIEF = { timeoutMs: 300 }
const LANDS = [
  { label: 'Nigeria', id: 'NG' },
  { label: 'Niger', id: 'NE' },
]
const ID = '<input type="hidden" name="land_id" id="land_id">'
const search = (text) => LANDS.filter(({ label }) => label.toLowerCase().includes(text.toLowerCase()))

const SUGGESTERS = {
  'jQuery UI, with a list from the server': {
    libraries: ['jquery-ui'],
    form: `<input id="land" name="land">${ID}`,
    search,
    script: `$('#land').autocomplete({
      source: ({ term }, done) => $.getJSON('/search', { q: term }, done),
      select: (_, { item }) => { land_id.value = item.id },
    })`,
  },
  'an ARIA combobox that drops its id on typing': {
    form: `<input id="land" name="land" role="combobox" aria-autocomplete="list" aria-controls="list" aria-expanded="false">
      <ul id="list" role="listbox" hidden></ul>${ID}`,
    script: `const show = (isOpen) => { list.hidden = !isOpen; land.ariaExpanded = isOpen }
      const item = ({ label, id }) => Object.assign(document.createElement('li'), {
        role: 'option', textContent: label, onclick() { land.value = label; land_id.value = id; show(false) },
      })
      let timer
      land.oninput = () => {
        land_id.value = ''
        clearTimeout(timer)
        timer = setTimeout(() => {
          list.replaceChildren(...${JSON.stringify(LANDS)}.filter(({ label }) => label.startsWith(land.value)).map(item))
          show(true)
        }, 400)
      }`,
  },
}

describe('suggestions', { concurrency: true }, () => {
  for (const [name, page] of Object.entries(SUGGESTERS))
    test(`${name}: the exact suggestion is picked, and other text leaves the earlier pick`, async (t) => {
      const form = await openForm(t, { ...page, fields: [named('land')] })
      assert.equal((await form.fill({ land: 'Atlantis' }, BRIEF)).fields.land.status, 'rejected')
      assert.deepEqual(await form.send({ land: 'Niger' }), { land: 'Niger', land_id: 'NE' })
      const { status, candidates } = (await form.fill({ land: 'Nigr' }, BRIEF)).fields.land
      assert.deepEqual([status, candidates], ['rejected', ['Nigeria', 'Niger']])
      assert.deepEqual(await form.submit(), { land: 'Niger', land_id: 'NE' })
      assert.deepEqual(await form.send({ land: ANY_OPTION }), { land: 'Nigeria', land_id: 'NG' })
    })

  test('the part of a suggestion that a search has marked does not pass for the whole', async (t) => {
    const page = SUGGESTERS['jQuery UI, with a list from the server']
    const mark = `$('#land').autocomplete('instance')._renderItem = (list, { label }) =>
      $('<li>').html('<div>' + label.replace(land.value, '<b>$&</b>') + '</div>').appendTo(list)`
    const form = await openForm(t, { ...page, script: `${page.script}; ${mark}`, fields: [named('land')] })
    assert.equal((await form.fill({ land: 'Nige' }, BRIEF)).fields.land.status, 'rejected')
    assert.deepEqual(await form.submit(), { land: '', land_id: '' })
  })

  test("a box that only suggests takes any text, though the form's other hidden inputs are beside it", async (t) => {
    const form = await openForm(t, {
      libraries: ['jquery-ui'],
      form: '<input type="hidden" name="id"><input id="land" name="land"><input type="hidden" name="next">',
      script: `$('#land').autocomplete({ source: ['Niger'] })`,
      fields: [named('land')],
    })
    for (const land of ['Nig', 'Niger']) assert.equal((await form.send({ land })).land, land)
  })
})

describe('masks', { concurrency: true }, () => {
  const page = {
    libraries: ['inputmask', 'imask'],
    form: `<input id="phone" name="phone" type="tel"><input id="mobile" name="mobile" type="tel">
      ${['price', 'fee', 'euros', 'card', 'day'].map((name) => `<input id="${name}" name="${name}">`).join('')}`,
    script: `Inputmask('(999) 999-9999').mask(phone)
      IMask(mobile, { mask: '+{1} (000) 000-0000' })
      IMask(price, { mask: Number, scale: 2, thousandsSeparator: ',', radix: '.', padFractionalZeros: true })
      IMask(euros, { mask: Number, scale: 2, thousandsSeparator: '.', radix: ',', padFractionalZeros: true })
      IMask(card, { mask: '0000 0000' })
      IMask(day, { mask: '00/00/0000' })
      fee.oninput = () => { fee.value = (Number(fee.value.replace(/\\D/g, '')) / 100).toFixed(2) }`,
  }
  const fieldsOf = (phone, amount) => [
    ...['phone', 'mobile'].map((key) => named(key, phone)),
    ...['price', 'fee', 'euros'].map((key) => named(key, amount)),
    ...['card', 'day'].map((key) => named(key)),
  ]

  for (const types of [
    ['text', 'text'],
    ['phone', 'number'],
  ]) {
    test(`a value that a mask only dresses is ok, in fields of type ${types.join(' and ')}`, async (t) => {
      const form = await openForm(t, { ...page, fields: fieldsOf(...types) })
      const values = {
        phone: '555-010-0123',
        mobile: '5550100123',
        price: 1234.5,
        fee: 5,
        euros: 1234,
        card: '12345678',
      }
      assert.deepEqual(await form.send(values), {
        phone: '(555) 010-0123',
        mobile: '+1 (555) 010-0123',
        price: '1,234.50',
        fee: '5.00',
        euros: '1.234,00',
        card: '1234 5678',
        day: '',
      })
      assert.equal((await form.send({ fee: '500' })).fee, '500.00')
    })

    test(`a value whose meaning a mask changes is rejected, in fields of type ${types.join(' and ')}`, async (t) => {
      const form = await openForm(t, { ...page, fields: fieldsOf(...types) })
      for (const values of [
        { phone: '+4755501001', mobile: '+47 555 0100', price: 1.239, fee: -5, card: '123456789', day: '2025-03-04' },
        { phone: '55501', fee: 1.234, card: '1234.5678' },
      ]) {
        const rejected = Object.fromEntries(Object.keys(values).map((key) => [key, 'rejected']))
        assert.deepEqual(statusesOf(await form.fill(values)), rejected)
      }
    })
  }
})

test('a code is spread over its boxes, found by any locator, and one of another length is rejected', async (t) => {
  const form = await openForm(t, {
    form: `<input name="title"><label for="first">Code</label>
      <div id="boxes"><input id="first" maxlength="1">${'<input maxlength="1">'.repeat(3)}</div>
      <input type="hidden" name="code" id="code">`,
    script: `boxes.oninput = ({ target }) => {
      target.value = target.value.replace(/\\D/, '')
      code.value = [...boxes.children].map(({ value }) => value).join('')
      target.nextElementSibling?.focus()
    }`,
  })
  const ways = [named('code'), named('code', 'text', '#boxes'), named('code', 'text', '#boxes input')]
  for (const [index, field] of [...ways, labelled('code', 'text', 'Code')].entries()) {
    await form.use([field])
    assert.equal((await form.send({ code: `0${index}-89` })).code, `0${index}89`)
  }
  assert.equal((await form.fill({ code: '12345' })).fields.code.message, 'It takes 4 characters')
  assert.equal((await form.fill({ code: '12a4' })).fields.code.status, 'rejected')
})

describe('tag inputs', { concurrency: true }, () => {
  const INPUT =
    '<input name="title"><label for="topics">Topics</label><input id="topics" name="topics" value="old,tea">'
  const LIBRARIES = {
    Tagify: {
      libraries: ['tagify'],
      script: `new Tagify(topics, { blacklist: ['spam'], originalInputValueFormat: (tags) => tags.map(({ value }) => value).join() })`,
    },
    'Tom Select': {
      libraries: ['tom-select'],
      script: `new TomSelect(topics, { create: true, createFilter: (text) => text !== 'spam' })`,
    },
    Choices: { libraries: ['choices'], script: `new Choices(topics, { addItemFilter: (text) => text !== 'spam' })` },
    'a box that takes Enter': {
      form: `<input name="title"><div><span id="list"></span><label for="draft">Topics</label><input id="draft"></div>
        <input type="hidden" name="topics" id="topics">`,
      selector: '#draft',
      types: ['multi-enum'],
      script: `let tags = []
        function show(next) {
          topics.value = tags = next
          list.innerHTML = tags.map((tag) => '<b>' + tag + '<button type="button">×</button></b>').join('')
        }
        show(['old', 'tea'])
        list.onclick = ({ target }) => show(tags.filter((tag) => tag !== target.previousSibling.data))
        draft.onkeydown = ({ key }) => {
          if (key !== 'Enter') return
          if (draft.value !== 'spam') show([...tags, draft.value])
          draft.value = ''
        }`,
    },
  }
  for (const [name, { selector, types = ['multi-enum', 'text'], ...page }] of Object.entries(LIBRARIES))
    test(`${name}: a list replaces the tags, and one that the page refuses is not ok`, async (t) => {
      const form = await openForm(t, { form: INPUT, ...page })
      for (const type of types) {
        await form.use([named('topics', type, selector)])
        const { topics } = await form.send({ topics: ['tea', `a ${type}`] })
        assert.deepEqual(topics.split(',').sort(), [`a ${type}`, 'tea'])
      }
      await form.use([labelled('topics', 'multi-enum', 'Topics')])
      const { status, value } = (await form.fill({ topics: ['jam', 'spam'] })).fields.topics
      assert.deepEqual([status, value, (await form.submit()).topics], ['partial', ['jam'], 'jam'])
    })

  const plain = {
    form: '<label>Topics <input id="draft" name="draft"></label><span id="chips"></span><input type="hidden" name="topics" id="topics">',
    script: `draft.onchange = () => { chips.append(draft.value + ' '); draft.value = '' }
      draft.form.onsubmit = () => { topics.value = chips.textContent }`,
  }

  test('a plain box that turns its text into a chip is ok, with a list as its value', async (t) => {
    const form = await openForm(t, { ...plain, fields: [named('draft')] })
    assert.deepEqual((await form.fill({ draft: 'tea' })).fields.draft, { status: 'ok', value: ['tea'] })
    assert.equal((await form.send({ draft: ['jam', 'oats'] })).topics, 'tea jam oats ')
  })

  test('chips that cannot be taken away make a list partial, and an empty list manual', async (t) => {
    const form = await openForm(t, { ...plain, fields: [named('draft', 'multi-enum')] })
    assert.equal((await form.send({ draft: ['tea', 'jam'] })).topics, 'tea jam ')
    const { status, value } = (await form.fill({ draft: ['jam'] })).fields.draft
    assert.deepEqual([status, value], ['partial', ['tea', 'jam']])
    assert.equal((await form.fill({ draft: [] })).fields.draft.status, 'manual')
  })

  test('a box that only empties itself is no tag input, and a plain box takes no list', async (t) => {
    const form = await openForm(t, {
      form: `<p><b>Ada</b><input name="user" onchange="this.nextSibling.append(this.value + ' is taken'); this.value = ''"><i></i></p>
        <input name="city" value="Oslo">`,
      fields: [named('user'), named('city')],
    })
    assert.deepEqual(statusesOf(await form.fill({ user: 'Bob', city: ['a', 'b'] })), {
      user: 'rejected',
      city: 'rejected',
    })
    assert.equal((await form.fill({ user: 'Ada' })).fields.user.status, 'rejected')
    assert.equal((await form.submit()).city, 'Oslo')
  })
})
