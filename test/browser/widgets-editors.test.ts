import assert from 'node:assert/strict'
import { after, describe, test } from 'node:test'
import { formOpener, labelled, named } from '../support/libraries.ts'

const openForm = await formOpener({ after })

// Typing would indent this and close its brackets, and it is longer than an editor draws.
const CODE = `if (a) {\n      b("<i>", [\n\tc\n${'line\n'.repeat(200)}}  `
const LABEL = '<label for="title">Title</label><input id="title" name="title"><label for="body">Body</label>'
const TEXTAREA = `${LABEL}<textarea id="body" name="body">old text</textarea>`
const MOUNT = `${LABEL}<div id="body" style="height: 200px; overflow: auto; width: 600px"></div><input type="hidden" name="body" id="data">`

const monaco = (then) => ({
  libraries: ['monaco'],
  form: MOUNT,
  script: `require.config({ paths: { vs: '/lib/monaco-editor/min/vs' } })
    require(['vs/editor/editor.main'], () => {
      editor = monaco.editor.create(document.getElementById('body'), { value: 'old: 1' })
      editor.onDidChangeModelContent(() => { data.value = editor.getValue() })
      ${then}
    })`,
  ready: 'globalThis.editor',
  root: '.monaco-editor',
  lock: 'editor.updateOptions({ readOnly: true })',
})

const CODE_EDITORS = {
  'CodeMirror 5': {
    libraries: ['codemirror5'],
    form: TEXTAREA,
    script: `editor = CodeMirror.fromTextArea(document.getElementById('body'), { autoCloseBrackets: true })`,
    root: '.CodeMirror',
    lock: `editor.setOption('readOnly', true)`,
  },
  'CodeMirror 6': {
    form: MOUNT,
    script: `import('/built/codemirror6.js').then(() => {
      const copy = EditorView.updateListener.of(({ state }) => { data.value = state.doc })
      editor = startCodeMirror(document.getElementById('body'), 'old', copy)
    })`,
    ready: 'globalThis.editor',
    root: '.cm-editor',
    lock: `editor.destroy(); editor = startCodeMirror(document.getElementById('body'), '', EditorView.editable.of(false)); 0`,
  },
  Ace: {
    libraries: ['ace'],
    form: MOUNT,
    script: `editor = ace.edit('body', { value: 'old' }); editor.on('blur', () => { data.value = editor.getValue() })`,
    root: '.ace_editor',
    lock: 'editor.setReadOnly(true)',
  },
  Monaco: monaco(''),
  'Monaco with no global, as in a bundle': { ...monaco('globalThis.monaco = undefined'), whenLocked: 'rejected' },
}

describe('code editors', { concurrency: 2 }, () => {
  for (const [name, { root, lock, whenLocked = 'manual', ...page }] of Object.entries(CODE_EDITORS))
    test(`${name}: the text is replaced exactly, by any locator, unless the editor is read-only`, async (t) => {
      const form = await openForm(t, page)
      const ways = [
        named('body'),
        named('body', 'long-text', '#body'),
        named('body', 'long-text', root, { adapter: 'code-editor' }),
        labelled('body', 'long-text', 'Body'),
      ]
      for (const [index, field] of ways.entries()) {
        await form.use([named('title'), { ...field, required: true }])
        const values = { title: 'A', body: `${index}${CODE}` }
        assert.deepEqual(await form.send(values), values)
      }
      assert.equal((await form.send({ body: '' })).body, '')
      assert.deepEqual((await form.fill({})).required_empty, ['body'])
      await form.tab.evaluate(lock)
      assert.equal((await form.fill({ body: 'new' })).fields.body.status, whenLocked)
    })

  test('a hidden textarea does not take the editor of the one before it', async (t) => {
    const form = await openForm(t, {
      ...CODE_EDITORS['CodeMirror 5'],
      form: `${TEXTAREA}<textarea name="other" hidden></textarea>`,
      fields: [named('body'), named('other')],
    })
    assert.equal((await form.fill({ other: 'new' }, { timeoutMs: 100 })).fields.other.status, 'missing')
    assert.equal((await form.submit()).body, 'old text')
  })
})

const RICH_EDITORS = {
  TinyMCE: {
    libraries: ['tinymce'],
    form: TEXTAREA,
    script: `tinymce.init({ selector: '#body', license_key: 'gpl' })`,
    ready: 'tinymce.activeEditor?.initialized',
    html: (first) => `<p>${first} &lt;b&gt;</p>\n<p>Two</p>`,
  },
  CKEditor: {
    libraries: ['ckeditor'],
    form: TEXTAREA,
    script: `const { ClassicEditor, Essentials, Paragraph, Heading } = CKEDITOR
      const attachTo = document.getElementById('body')
      ClassicEditor.create({ attachTo, licenseKey: 'GPL', plugins: [Essentials, Paragraph, Heading], toolbar: ['heading'] })
        .then((it) => { editor = it })`,
    ready: 'globalThis.editor',
    html: (first) => `<p>${first} &lt;b&gt;</p><p>Two</p>`,
  },
  Trix: {
    libraries: ['trix'],
    form: `${LABEL}<input type="hidden" id="data" name="body" value="old"><trix-editor id="body" input="data"></trix-editor>`,
    ready: `document.querySelector('trix-editor').editor`,
    html: (first) => `<div>${first} &lt;b&gt;<br>Two</div>`,
  },
}

describe('rich text editors', { concurrency: 2 }, () => {
  for (const [name, { html, ...page }] of Object.entries(RICH_EDITORS))
    test(`${name}: the server gets the text as text, in place of the old`, async (t) => {
      const form = await openForm(t, page)
      const ways = [named('body', 'long-text'), named('body', 'rich-text'), labelled('body', 'rich-text', 'Body')]
      for (const [index, field] of ways.entries()) {
        await form.use([field])
        assert.equal((await form.send({ body: `${index} <b>\nTwo` })).body, html(index))
      }
      assert.equal((await form.send({ body: '' })).body, '')
    })
})
