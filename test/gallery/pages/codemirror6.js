import { javascript } from '@codemirror/lang-javascript'
import { basicSetup, EditorView } from 'codemirror'

// CodeMirror 6 has no build for a script tag.
globalThis.startCodeMirror = (parent, doc, ...others) =>
  new EditorView({ parent, doc, extensions: [basicSetup, javascript(), ...others] })
globalThis.EditorView = EditorView
