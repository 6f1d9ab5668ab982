import assert from 'node:assert/strict'
import { after, describe, test } from 'node:test'
import { ANY_OPTION } from '../../hooks/fill.ts'
import { FORMS } from '../gallery/forms.ts'
import { field, openGallery, statusesOf } from '../support/gallery.ts'

const { open, openHtml } = await openGallery({ after })
const BRIEF = { timeoutMs: 300 }

describe('options', { concurrency: 1 }, () => {
  test('where any option will do, the first is taken, at every level of a cascader', async (t) => {
    const fields = FORMS.antd.filter(({ key }) => ['remote', 'tags', 'place', 'radios'].includes(key))
    const page = await open(t, '/antd?delay=500', { fields: fields.map(({ options, ...rest }) => rest) })
    assert.equal(
      (await page.fill({ remote: ANY_OPTION, tags: [ANY_OPTION], place: ANY_OPTION, radios: ANY_OPTION })).ok,
      true,
    )
    const { remote, tags, place, radios } = await page.submit()
    assert.deepEqual([remote, tags, place, radios], ['ng', ['r'], 'eu/osl', 's'])
  })

  test('a label far down a list is found where the search goes by value', async (t) => {
    const page = await open(t, '/antd', { fields: [field('coded', 'enum')] })
    assert.equal((await page.fill({ coded: 'Room 40' }, BRIEF)).ok, true)
    assert.equal((await page.submit()).coded, 'r40')
  })

  test('a list is not shut by the one before it, on a page so busy that its timers run late', async (t) => {
    const page = await open(t, '/radix', { fields: [field('searchable', 'enum'), field('search', 'enum')] })
    // Timers with no delay keep their order, but wait until after the next click, or else for half a second.
    await page.tab.evaluate(`{
      const [late, setTimer] = [[], setTimeout]
      const runLate = () => late.splice(0).forEach((work) => work())
      window.setTimeout = (work, ms) => (ms ? setTimer(work, ms) : (late.push(work), setTimer(runLate, 500)))
      addEventListener('click', () => queueMicrotask(runLate))
    }`)
    const report = await page.fill({ searchable: 'Norway', search: 'Niger' })
    assert.equal(report.ok, true, JSON.stringify(report))
    const { searchable, search } = await page.submit()
    assert.deepEqual([searchable, search], ['no', 'ne'])
  })

  test('two options with one label are ambiguous, and either can be had by its value', async (t) => {
    const html = '<select name="town"><option><option value="me">Portland<option value="or">Portland</select>'
    const { fill, tab } = await openHtml(t, html, { fields: [field('town', 'enum')] })
    const { town } = (await fill({ town: 'Portland' })).fields
    assert.deepEqual([town.status, town.candidates], ['ambiguous', ['me (Portland)', 'or (Portland)']])
    assert.equal((await fill({ town: 'or' })).ok, true)
    assert.equal(await tab.inputValue('select'), 'or')
  })

  test("the page's options outrank the code's, and a disabled one is not on offer", async (t) => {
    const html = '<select name="plan"><option>Free<option>Team<option disabled>Gold</select>'
    const options = ['Free', 'Gold'].map((label) => ({ value: label, label }))
    const { fill } = await openHtml(t, html, { fields: [field('plan', 'enum', { options })] })
    assert.deepEqual((await fill({ plan: 'Team' })).fields.plan, { status: 'ok', value: 'Team' })
    assert.deepEqual((await fill({ plan: 'Gold' }, BRIEF)).fields.plan.candidates, ['Free', 'Team'])
  })
})

describe('values', { concurrency: 2 }, () => {
  test('"no" and "false" do not tick a box, and a word that is neither yes nor no is rejected', async (t) => {
    const { fill, tab } = await openHtml(t, '<input type="checkbox" name="news">', {
      fields: [field('news', 'boolean')],
    })
    for (const [value, status, isTicked] of [
      ['no', 'ok', false],
      ['false', 'ok', false],
      ['maybe', 'rejected', false],
      ['constructor', 'rejected', false],
      ['Yes', 'ok', true],
      ['No', 'ok', false],
    ])
      assert.deepEqual(
        [(await fill({ news: value })).fields.news.status, await tab.isChecked('input')],
        [status, isTicked],
        value,
      )
  })

  test('a controlled input that refuses or rewrites a value is not ok, and says what it holds', async (t) => {
    const page = await open(t, '/order', { fields: [field('code'), field('digits')] })
    const { ok, fields } = await page.fill({ code: 'abc', digits: '12x' })
    assert.deepEqual([ok, fields.code.status, fields.digits.status], [false, 'rejected', 'rejected'])
    const { code, digits } = await page.submit()
    assert.deepEqual([fields.code.value, fields.digits.value, code, digits], ['ABC', '', 'ABC', ''])
  })

  test("a suggestion, free tags and a code reach React's state, and text that was not picked is not ok", async (t) => {
    const code = field('code', 'text', { locators: [{ kind: 'css', value: '#code' }] })
    const page = await open(t, '/typed', { fields: [field('land'), field('topics', 'multi-enum'), code] })
    const report = await page.fill({ land: 'Niger', topics: ['tea', 'jam'], code: '0189' }, BRIEF)
    assert.deepEqual(statusesOf(report), { land: 'ok', topics: 'ok', code: 'ok' })
    const { land } = (await page.fill({ land: 'Nige' })).fields
    assert.deepEqual([land.status, land.candidates], ['rejected', ['Nigeria', 'Niger']])
    assert.deepEqual(await page.submit(), { land: 'ne', topics: ['tea', 'jam'], code: '0189' })
  })

  test('a day that is set twice stays set', async (t) => {
    const page = await open(t, '/radix', { fields: FORMS.radix })
    for (const turn of [1, 2]) assert.equal((await page.fill({ date: '2024-02-29' })).ok, true, `turn ${turn}`)
    assert.equal((await page.submit()).date, '2024-02-29')
  })

  test('an empty list empties a select of several, and a day that does not exist is rejected', async (t) => {
    const page = await open(t, '/radix', { fields: FORMS.radix })
    assert.equal((await page.fill({ tags: ['r'], checks: ['r'] })).ok, true)
    const report = await page.fill({ tags: [], checks: [], date: '2025-02-30', slider: 101 })
    assert.deepEqual(statusesOf(report), { tags: 'ok', checks: 'ok', date: 'rejected', slider: 'rejected' })
    assert.deepEqual(await page.submit(), { tags: [], checks: [], toggles: [], slider: 10 })
  })

  test("a value that breaks one of the code's rules is not typed", async (t) => {
    const fields = [
      field('age', 'number', { limits: { min: 12, max: 120 } }),
      field('name', 'text', { limits: { min_length: 2 } }),
      field('zip', 'text', { limits: { pattern: '^\\d{4}$' } }),
    ]
    const { fill, tab } = await openHtml(t, '<input name="age"><input name="name"><input name="zip">', { fields })
    const report = await fill({ age: 9, name: 'A', zip: '12', colour: 'red' })
    assert.deepEqual(
      Object.values(report.fields).map(({ status, message }) => `${status}: ${message}`),
      [
        'unknown: The form has no such key',
        'rejected: It must be at least 12',
        'rejected: It takes at least 2 characters',
        'rejected: It must match ^\\d{4}$',
      ],
    )
    assert.deepEqual(await tab.$$eval('input', (inputs) => inputs.map(({ value }) => value)), ['', '', ''])
  })

  test("the page's own errors and the required fields that are empty are reported", async (t) => {
    const html = `<form>
      <p><input name="user" onblur="this.ariaInvalid = true; this.nextSibling.hidden = false"><span class="error" hidden>That name is taken</span>
      <p><input name="email" type="email"><p><input name="city"><p><input name="land" value="Norway"></form>`
    const fields = [
      field('user'),
      field('email', 'email'),
      ...['city', 'land'].map((key) => field(key, 'text', { required: true })),
    ]
    const report = await (await openHtml(t, html, { fields })).fill({ user: 'ada', email: 'nowhere' })
    assert.deepEqual(report.fields.user, { status: 'rejected', value: 'ada', message: 'That name is taken' })
    assert.equal(report.fields.email.status, 'rejected')
    assert.deepEqual([report.errors, report.required_empty], [['That name is taken'], ['city']])
  })

  test('a password is left to the user, even where the code took it for text, unless passwords are allowed', async (t) => {
    const html =
      '<input name="secret" type="password"><input name="pin" type="password"><input name="photo" type="file">'
    const { fill, tab } = await openHtml(t, html, {
      fields: [field('secret', 'password'), field('pin'), field('photo', 'file')],
    })
    const typed = () => tab.$$eval('[type=password]', (inputs) => inputs.map(({ value }) => value))
    assert.deepEqual(statusesOf(await fill({ secret: 'a', pin: '1', photo: 'me.png' })), {
      secret: 'manual',
      pin: 'manual',
      photo: 'manual',
    })
    assert.deepEqual(await typed(), ['', ''])
    assert.equal((await fill({ secret: 'a', pin: '1' }, { passwords: true })).ok, true)
    assert.deepEqual(await typed(), ['a', '1'])
  })
})
