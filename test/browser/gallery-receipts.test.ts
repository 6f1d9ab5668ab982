// Receipts for the widgets of the gallery, whose apps post their state as JSON.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { FORMS, KEEP_THEIR_OWN } from '../gallery/forms.ts'
import { scriptFor, serveGallery } from '../support/gallery.ts'
import { siteBox } from '../support/site.ts'

const plain = (value) => [value?.name ?? value ?? []].flat().map(String).sort()

/** The gallery's forms have a few controls that no test sets. */
const manual = ['coded', 'segmented_control', 'red', 'dark_green', 'green', 'blue'].map((key) => ({
  key,
  label: '',
  reason: '',
}))

async function submit(t, library, keys, query = '') {
  const posted = []
  const origin = await serveGallery(t, {}, posted)
  const fields = FORMS[library].map(({ values, ...field }) => field)
  const script = scriptFor({ route: `/${library}`, fields, manual })
  const box = await siteBox(t, { 'skill/scripts/fill.js': script, 'a.txt': 'hi' })
  const asked = FORMS[library]
    .filter(({ key }) => keys.includes(key))
    .map(({ key, values: [value] }) => [key, value?.name ?? value])
  const values = JSON.stringify(Object.fromEntries(asked))
  const { code, json } = await box.json([
    'fill',
    './skill',
    '--url',
    `${origin}/${library}${query}`,
    '--wait',
    '20',
    '--submit',
    '--values',
    values,
  ])
  assert.equal(posted.length, 1, JSON.stringify(json))
  const lost = asked.filter(([key, value]) => plain(posted[0][key]).join() !== plain(value).join()).map(([key]) => key)
  const unsent = Object.keys(json.receipt.fields).filter((key) => json.receipt.fields[key].trace !== 'sent')
  return { code, lost, unsent }
}

for (const [library, fields] of Object.entries(FORMS))
  test(`every value of ${library} that the server gets is traced`, async (t) => {
    assert.deepEqual(
      await submit(
        t,
        library,
        fields.map(({ key }) => key),
      ),
      { code: 0, lost: [], unsent: [] },
    )
  })

for (const [library, keys] of Object.entries(KEEP_THEIR_OWN))
  test(`the receipt catches the value that ${library} shows and its app refused: ${keys.join(', ')}`, async (t) => {
    assert.deepEqual(await submit(t, library, keys, '?frozen'), { code: 1, lost: keys, unsent: keys })
  })
