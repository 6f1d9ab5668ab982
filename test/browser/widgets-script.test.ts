import assert from 'node:assert/strict'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { FIELD_TYPES } from '../../hooks/page-schema.ts'
import { scriptFor } from '../support/gallery.ts'
import { formOpener, named } from '../support/libraries.ts'

const openForm = await formOpener({ after })
const scriptOf = (...fields) => scriptFor({ route: '/form', fields })
const adaptersIn = (script) => [...script.matchAll(/\{name:`([\w-]+)`/g)].map(([, name]) => name).sort()

test('a script has the adapter that was seen, or else all that the type can need', () => {
  const seen = (type, adapter) => named('a', type, '#a', { adapter })
  assert.deepEqual(adaptersIn(scriptOf(seen('text', 'text-box'), seen('enum', 'select'))), ['select', 'text-box'])
  assert.deepEqual(adaptersIn(scriptOf(seen('rich-text'))), ['code-editor', 'rich-text', 'text-box'])
  // The developer has changed the type since the page was seen.
  assert.deepEqual(adaptersIn(scriptOf(seen('file', 'text-box'))), ['file-input', 'text-box'])
  assert.equal(scriptOf(seen('text'), seen('enum')), scriptOf(seen('text'), seen('enum')))
})

test('every adapter is one that some type can need, and a field of unknown type gets them all', () => {
  const all = adaptersIn(scriptOf(named('a', null)))
  assert.equal(all.length, 18)
  assert.deepEqual(adaptersIn(scriptOf(...FIELD_TYPES.map((type) => named(type, type)))), all)
})

test('a control whose adapter was left out is manual, and is not typed in as a plain box', async (t) => {
  const form = await openForm(t, {
    libraries: ['codemirror5', 'jquery-ui'],
    form: '<input name="title"><input id="land" name="land"><textarea id="notes" name="notes">old</textarea>',
    script: `CodeMirror.fromTextArea(notes); $(land).autocomplete({ source: ['Niger'] })`,
    fields: ['title', 'land', 'notes'].map((key) =>
      named(key, 'text', undefined, { adapter: 'text-box', required: true }),
    ),
  })
  const { fields } = await form.fill({ title: 'A', land: 'Niger', notes: 'new' })
  assert.deepEqual([fields.title.status, fields.land.status, fields.notes.status], ['ok', 'manual', 'manual'])
  assert.match(fields.notes.message, /needs the code-editor adapter.*Generate the skill again/)
  assert.deepEqual(await form.submit(), { title: 'A', land: '', notes: 'old' })
  assert.match((await form.fill({})).warnings[0], /^land is required, and could not be read/)
})

test('a script can be loaded by path, and before the page where that allows no inline script', async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'skill-'))
  t.after(() => rmSync(folder, { recursive: true }))
  const path = join(folder, 'fill.js')
  writeFileSync(path, scriptOf(named('title')))
  const form = await openForm(t, { form: '<input name="title">' })
  await form.tab.addScriptTag({ path })
  assert.deepEqual(await form.send({ title: 'A' }), { title: 'A' })
  const strict = await openForm(t, {
    form: '<input name="title">',
    script: `document.head.innerHTML = '<meta http-equiv="Content-Security-Policy" content="script-src &apos;self&apos;">'`,
  })
  await assert.rejects(strict.tab.addScriptTag({ path }), /Content Security Policy/)
  await strict.tab.addInitScript({ path })
  await strict.tab.reload()
  assert.deepEqual(await strict.send({ title: 'B' }), { title: 'B' })
})

test('a script can be imported from an address', async (t) => {
  const form = await openForm(t, { form: '<input name="title">' })
  await form.tab.route('**/fill.js', (route) =>
    route.fulfill({ contentType: 'text/javascript', body: scriptOf(named('title')) }),
  )
  await form.tab.evaluate(`import('/fill.js').then(() => 0)`)
  assert.deepEqual(await form.send({ title: 'A' }), { title: 'A' })
})
