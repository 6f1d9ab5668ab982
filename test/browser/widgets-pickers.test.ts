import assert from 'node:assert/strict'
import { after, describe, test } from 'node:test'
import { build } from 'rolldown'
import { ANY_OPTION } from '../../hooks/fill.ts'
import { statusesOf } from '../support/gallery.ts'
import { formOpener, labelled, named } from '../support/libraries.ts'

const openForm = await formOpener({ after })
const BRIEF = { timeoutMs: 300 }

const ROOMS = Array.from({ length: 80 }, (_, at) => `<option value="r${at}">Room ${at}</option>`).join('')
const SELECTS = `<p><label for="room">Room</label><select id="room" name="room" style="width: 200px">
    <option value=""></option>${ROOMS}<option value="me">Portland</option><option value="or">Portland</option>
    <option value="x" disabled>Closed</option></select></p>
  <div><label for="tags">Tags</label><select id="tags" name="tags" multiple style="width: 200px">
    <option value="r" selected>Red</option><option value="g">Green</option><option value="b">Blue</option></select></div>`
const REMOTE = '<div><select id="land" name="land" style="width: 200px"></select></div>'
const LANDS = [
  { id: 'NG', text: 'Nigeria' },
  { id: 'NE', text: 'Niger' },
]
const search = (wanted) => LANDS.filter(({ text }) => wanted && text.toLowerCase().includes(wanted.toLowerCase()))
const FETCH = `const find = (text) => fetch('/search?q=' + text).then((answer) => answer.json())`

const SKINS = {
  Select2: {
    libraries: ['select2'],
    script: `$('select').select2()`,
    remote: `$(land).select2({ minimumInputLength: 2, ajax: { url: '/search', delay: 250, processResults: (results) => ({ results }) } })`,
  },
  'Tom Select': {
    libraries: ['tom-select'],
    script: 'new TomSelect(room); new TomSelect(tags)',
    remote: `${FETCH}; new TomSelect(land, { valueField: 'id', load: (text, done) => find(text).then(done) })`,
  },
  Choices: {
    libraries: ['choices'],
    script: 'new Choices(room, { shouldSort: false }); new Choices(tags)',
    remote: `${FETCH}; const list = new Choices(land, { searchChoices: false, shouldSort: false })
      land.addEventListener('search', async ({ detail }) => list.setChoices(await find(detail.value), 'id', 'text', true))`,
  },
  Chosen: { libraries: ['chosen'], script: `$('select').chosen()` },
}

const { output } = await build({
  input: 'lib/pages/in-page/widgets/index.ts',
  write: false,
  output: { format: 'iife', name: 'widgets' },
})

/** The labels of the options that a reader of the page gets from a select's adapter. */
const labelsIn = (tab, id) =>
  tab.evaluate(`(async () => {
    ${output[0].code}
    const [target, field] = [[document.getElementById('${id}')], { key: '${id}', type: 'enum' }]
    const choices = await widgets.widgetFor(target, field).choices(target, { field, timeoutMs: 5000 })
    return choices.map(({ label }) => label)
  })()`)

describe('a select behind a library', { concurrency: 2 }, () => {
  for (const [name, { remote, ...page }] of Object.entries(SKINS)) {
    test(`${name}: options are picked, replaced and emptied, and a near miss changes nothing`, async (t) => {
      const fields = [named('room', 'enum', 'select[name=room]'), named('tags', 'multi-enum', 'select[name=tags]')]
      const form = await openForm(t, { ...page, form: SELECTS, fields })
      assert.deepEqual((await labelsIn(form.tab, 'tags')).sort(), ['Blue', 'Green', 'Red'])
      assert.deepEqual(await form.send({ room: 'Room 70', tags: ['Green', 'b'] }), { room: 'r70', tags: 'g|b' })
      await form.use([labelled('room', 'enum', 'Room'), labelled('tags', 'multi-enum', 'Tags')])
      assert.deepEqual(await form.send({ room: 'or', tags: ['r'] }), { room: 'or', tags: 'r' })
      for (const [room, status] of [
        ['Portland', 'ambiguous'],
        ['Closed', 'rejected'],
      ])
        assert.deepEqual(statusesOf(await form.fill({ room, tags: ['Pink'] }, BRIEF)), {
          room: status,
          tags: 'rejected',
        })
      assert.deepEqual(await form.submit(), { room: 'or', tags: 'r' })
      assert.deepEqual(await form.send({ room: '', tags: [] }), { room: '' })
    })

    if (remote)
      test(`${name}: an option is found on the server`, async (t) => {
        const form = await openForm(t, {
          ...page,
          form: REMOTE,
          script: remote,
          search,
          fields: [named('land', 'enum')],
        })
        assert.deepEqual(await form.send({ land: ANY_OPTION }), { land: 'NG' })
        assert.deepEqual(await form.send({ land: 'Niger' }), { land: 'NE' })
        assert.equal((await form.fill({ land: 'Atlantis' }, BRIEF)).fields.land.status, 'rejected')
        assert.deepEqual(await form.submit(), { land: 'NE' })
      })
  }

  test("the options that a list fetches when it opens are among the select's choices", async (t) => {
    const script = SKINS.Select2.remote.replace('minimumInputLength: 2, ', '')
    const form = await openForm(t, { libraries: ['select2'], form: REMOTE, script, search: () => LANDS })
    assert.deepEqual(await labelsIn(form.tab, 'land'), ['Nigeria', 'Niger'])
  })
})

test('a hidden checkbox or radio is set if its label shows', async (t) => {
  const box = (type, name, id) =>
    `<input type="${type}" name="${name}" id="${id}" value="${id}" style="display: none"><label for="${id}">The ${id}</label>`
  const form = await openForm(t, {
    form: `${box('checkbox', 'news', 'yes')}${box('radio', 'size', 'small')}${box('radio', 'size', 'large')}
      <p hidden>${box('checkbox', 'gift', 'wrap')}</p>`,
    fields: [named('news', 'boolean'), named('size', 'enum'), named('gift', 'boolean')],
  })
  assert.deepEqual(await form.send({ news: true, size: 'The large' }), { news: 'yes', size: 'large' })
  assert.equal((await form.fill({ gift: true }, BRIEF)).fields.gift.status, 'missing')
})

describe('date pickers', { concurrency: 2 }, () => {
  const KEYS = ['arrival', 'leaving', 'due', 'born']
  const page = {
    libraries: ['flatpickr', 'jquery-ui'],
    form: `<label for="arrival">arrival</label><input id="arrival" name="arrival">
      <label for="leaving">leaving</label><input id="leaving" name="leaving" type="date">
      <label for="due">due</label><input id="due" name="due" readonly>
      <label for="born">born</label><input id="born" name="born" placeholder="dd/mm/yyyy">`,
    script: `const isOpen = (date) => date.getDate() !== 13
      flatpickr(arrival, { dateFormat: 'd.m.Y', disable: [(date) => !isOpen(date)] })
      flatpickr(leaving, { altInput: true, maxDate: '2025-12-01' })
      $(due).datepicker({ dateFormat: 'yy-mm-dd', defaultDate: '2025-06-01', beforeShowDay: (date) => [isOpen(date)] })
      $(born).datepicker({ dateFormat: 'dd/mm/yy', changeMonth: true, changeYear: true, showOn: 'button', maxDate: '01/12/2025' })`,
  }
  const each = (value) => Object.fromEntries(KEYS.map((key) => [key, value]))

  for (const [way, fieldOf] of Object.entries({
    'as text, by name': (key) => named(key),
    'as dates, by label': (key) => labelled(key, 'date', key),
  }))
    test(`flatpickr and jQuery UI send the day in their own formats, and bar their barred days: ${way}`, async (t) => {
      const form = await openForm(t, { ...page, fields: KEYS.map(fieldOf) })
      const sent = { arrival: '04.03.2025', leaving: '2025-03-04', due: '2025-03-04', born: '04/03/2025' }
      for (const turn of [1, 2]) assert.deepEqual(await form.send(each('2025-03-04')), sent, `turn ${turn}`)
      assert.deepEqual(statusesOf(await form.fill(each('2025-12-13'))), each('rejected'))
      assert.deepEqual(await form.submit(), sent)
    })

  test('flatpickr takes a time of day and a range', async (t) => {
    const form = await openForm(t, {
      libraries: ['flatpickr'],
      form: '<input id="start" name="start"><input id="hour" name="hour"><input id="stay" name="stay">',
      script: `flatpickr(start, { enableTime: true }); flatpickr(stay, { mode: 'range' })
        flatpickr(hour, { enableTime: true, noCalendar: true })`,
      fields: [named('start', 'date'), named('hour', 'time'), named('stay')],
    })
    assert.deepEqual(
      await form.send({ start: '2025-03-04T09:30', hour: '17:05', stay: ['2025-03-04', '2025-03-09'] }),
      {
        start: '2025-03-04 09:30',
        hour: '17:05',
        stay: '2025-03-04 to 2025-03-09',
      },
    )
  })

  test('a read-only box with no calendar is manual', async (t) => {
    const form = await openForm(t, { form: '<input name="made" readonly>', fields: [named('made')] })
    for (const made of ['2025-03-04', 'today']) assert.equal((await form.fill({ made })).fields.made.status, 'manual')
  })
})
