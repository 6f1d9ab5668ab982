import assert from 'node:assert/strict'
import { existsSync, readFileSync } from 'node:fs'
import { extname, join } from 'node:path'
import { openBrowser } from './browser.ts'
import { GALLERY, scriptFor } from './gallery.ts'
import { serve } from './site.ts'

const TYPES = { '.js': 'text/javascript', '.css': 'text/css' }
const FOLDERS = { lib: 'node_modules', built: 'dist' }
const JQUERY = 'jquery/dist/jquery.min.js'

/** Each library's files, as a server-rendered page loads them. */
const FILES = {
  ace: ['ace-builds/src-min-noconflict/ace.js'],
  choices: ['choices.js/public/assets/scripts/choices.min.js', 'choices.js/public/assets/styles/choices.min.css'],
  chosen: [JQUERY, 'chosen-js/chosen.jquery.min.js', 'chosen-js/chosen.min.css'],
  ckeditor: ['ckeditor5/dist/browser/ckeditor5.umd.js', 'ckeditor5/dist/browser/ckeditor5.css'],
  codemirror5: ['lib/codemirror.js', 'lib/codemirror.css', 'addon/edit/closebrackets.js'].map(
    (it) => `codemirror5/${it}`,
  ),
  flatpickr: ['flatpickr/dist/flatpickr.min.js', 'flatpickr/dist/flatpickr.min.css'],
  imask: ['imask/dist/imask.min.js'],
  inputmask: ['inputmask/dist/inputmask.min.js'],
  'jquery-ui': [JQUERY, 'jquery-ui-dist/jquery-ui.min.js', 'jquery-ui-dist/jquery-ui.min.css'],
  monaco: ['monaco-editor/min/vs/loader.js'],
  select2: [JQUERY, 'select2/dist/js/select2.min.js', 'select2/dist/css/select2.min.css'],
  tagify: ['@yaireo/tagify/dist/tagify.js', '@yaireo/tagify/dist/tagify.css'],
  tinymce: ['tinymce/tinymce.min.js'],
  'tom-select': ['tom-select/dist/js/tom-select.complete.min.js', 'tom-select/dist/css/tom-select.min.css'],
  trix: ['trix/dist/trix.umd.min.js', 'trix/dist/trix.css'],
}

export const tagsFor = (...libraries) =>
  libraries
    .flatMap((name) => FILES[name])
    .map(tagFor)
    .join('')

const tagFor = (file) =>
  file.endsWith('.css') ? `<link rel="stylesheet" href="/lib/${file}">` : `<script src="/lib/${file}"></script>`

export function fileAt(path) {
  const [, folder, ...rest] = path.split('/')
  const file = join(GALLERY, FOLDERS[folder] ?? '', ...rest)
  if (!FOLDERS[folder] || !existsSync(file)) return undefined
  return { headers: { 'content-type': `${TYPES[extname(file)]}; charset=utf-8` }, body: readFileSync(file) }
}

/** A field that is found by one selector: its name, unless another is given. */
export const named = (key, type = 'text', selector = `[name="${key}"]`, facts = {}) => ({
  key,
  type,
  locators: [{ kind: 'css', value: selector }],
  ...facts,
})

export const labelled = (key, type, label) => ({ key, type, locators: [{ kind: 'label', value: label }] })

/**
 * Starts a browser. What it gives opens a form on a server of its own, whose `submit` is what that server receives.
 * `search` answers /search?q=TEXT, and `ready` is an expression that is true once the libraries have started.
 */
export async function formOpener(suite) {
  assert.ok(existsSync(join(GALLERY, 'dist/.stamp')), 'The gallery is not built. Run: npx tsx test/gallery/prepare.ts')
  const browser = await openBrowser(suite)
  return async (t, { libraries = [], form, script = '', ready = 'true', search, fields }) => {
    const head = libraries.flatMap((name) => FILES[name]).map(tagFor)
    const page = `<!doctype html><html lang="en">${head.join('')}
      <form method="post" action="/save">${form}<button id="save">Save</button></form><script>${script}</script>`
    // The page can ask nothing of any other address.
    const headers = { 'content-security-policy': "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:" }
    const site = await serve(t, ({ url }) => {
      const { pathname, searchParams } = new URL(url, 'http://localhost')
      if (pathname === '/form') return { headers, body: page }
      // With no content in the answer, the browser stays on the form.
      if (pathname === '/save') return { status: 204 }
      if (pathname !== '/search') return fileAt(pathname)
      return {
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(search(searchParams.get('q') ?? '')),
      }
    })
    const tab = await browser.newPage()
    t.after(() => tab.close())
    tab.setDefaultTimeout(30_000)
    await tab.goto(`${site.url}/form`)
    await tab.waitForFunction(ready)
    const use = (others) => tab.evaluate(`${scriptFor({ route: '/form', fields: others })}; 0`)
    if (fields) await use(fields)
    const fill = (values, options) => tab.evaluate((args) => globalThis.skillgendevFill(...args), [values, options])
    async function submit() {
      assert.deepEqual(site.writes, [], 'The fill call sent something')
      await Promise.all([tab.waitForResponse('**/save'), tab.click('#save')])
      const sent = new URLSearchParams(site.writes.pop().body.replaceAll('%0D%0A', '%0A'))
      return Object.fromEntries([...sent.keys()].map((key) => [key, sent.getAll(key).join('|')]))
    }
    /** Fills, asserts that every field is ok, and gives what the server then receives. */
    async function send(values) {
      const report = await fill(values)
      assert.equal(report.ok, true, JSON.stringify(report))
      return submit()
    }
    return { tab, use, fill, submit, send }
  }
}
