import assert from 'node:assert/strict'
import { test } from 'node:test'
import { FORMS, KEEP_THEIR_OWN } from '../gallery/forms.ts'
import { openGallery, statusesOf } from '../support/gallery.ts'

/** These have no empty state: they show a value from the start, so they are never in `required_empty`. */
const NEVER_EMPTY = {
  native: ['color', 'range'],
  mui: ['slider'],
  radix: ['slider'],
  antd: ['segments', 'slider'],
  'element-plus': ['slider'],
}
// Long enough for a busy machine. Only a value that is refused waits it out.
const PATIENT = { timeoutMs: 30_000 }

const byKey = (fields, read) => Object.fromEntries(fields.map((field) => [field.key, read(field)]))
const plain = (value) => [value?.name ?? value].flat().map(String).sort()
const modelOf = (fields, { withOptions }) => ({
  fields: fields.map(({ values, options, ...field }) => ({
    ...field,
    required: true,
    ...(withOptions && { options }),
  })),
})
const labelOf = (value, options = []) =>
  Array.isArray(value)
    ? value.map((item) => labelOf(item, options))
    : (options.find((option) => option.value === value)?.label ?? value)

async function assertSubmits(page, fields, turn) {
  const sent = await page.submit()
  assert.deepEqual(
    byKey(fields, ({ key }) => plain(sent[key])),
    byKey(fields, ({ values }) => plain(values[turn])),
  )
}

async function assertFills(page, fields, turn, given = (value) => value) {
  const report = await page.fill(
    byKey(fields, ({ values, options }) => given(values[turn], options)),
    PATIENT,
  )
  assert.deepEqual(
    Object.entries(report.fields).filter(([, { status }]) => status !== 'ok'),
    [],
  )
  assert.deepEqual([report.ok, report.errors, report.required_empty, await page.submissions()], [true, [], [], []])
  await assertSubmits(page, fields, turn)
}

async function assertNearMissesRefused(page, fields) {
  const each = (value) => byKey(fields, () => value)
  for (const [value, status, candidates] of [
    ['Nige', 'ambiguous', ['Nigeria', 'Niger']],
    ['norway', 'rejected', ['Norway']],
  ]) {
    const report = await page.fill(each(value), { timeoutMs: 100 })
    assert.deepEqual(
      report.fields,
      each({ status, value: null, message: `No option is exactly "${value}"`, candidates }),
    )
  }
}

async function tryLibrary(t, gallery, library, fields) {
  const page = await gallery.open(t, `/${library}?delay=3000`, modelOf(fields, { withOptions: false }))
  await t.test('a placeholder does not pass for the value of a required field', async () => {
    const { required_empty } = await page.fill({})
    const filled = fields.map(({ key }) => key).filter((key) => !required_empty.includes(key))
    assert.deepEqual(filled.toSorted(), NEVER_EMPTY[library] ?? [])
  })
  await t.test(`${fields.length} widgets are set by label, with no options from the code and lists that take 3 s`, () =>
    assertFills(page, fields, 0, labelOf),
  )
  const selects = fields.filter(({ key }) => ['select', 'searchable'].includes(key))
  if (selects.length > 0)
    await t.test('a near miss names the candidates and leaves the value alone', async () => {
      await assertNearMissesRefused(page, selects)
      await assertSubmits(page, fields, 0)
    })
  await page.use(modelOf(fields, { withOptions: true }))
  await page.tab.evaluate('delay = 0')
  await t.test("what they hold is replaced by value, with the code's options and lists that come at once", () =>
    assertFills(page, fields, 1),
  )
  await t.test('when the app refuses the change, only those that keep their own value cannot tell', async () => {
    await page.tab.evaluate('isFrozen = true')
    const report = await page.fill(byKey(fields, ({ values }) => values[0]))
    assert.deepEqual(
      Object.entries(statusesOf(report)).filter(([, status]) => !['rejected', 'partial'].includes(status)),
      (KEEP_THEIR_OWN[library] ?? []).map((key) => [key, 'ok']),
    )
    assert.equal(Object.keys(report.fields).length, fields.length)
    await assertSubmits(page, fields, 1)
  })
}

test('the app submits what the fill call was given', { concurrency: true }, async (t) => {
  const gallery = await openGallery(t)
  await Promise.all(
    Object.entries(FORMS).map(([library, fields]) =>
      t.test(library, { concurrency: 1 }, (t) => tryLibrary(t, gallery, library, fields)),
    ),
  )
})
