import { Editor } from '@tiptap/core'
import StarterKit from '@tiptap/starter-kit'
import Quill from 'quill'
import { useState } from 'react'
import { renderForm } from '../react-app.jsx'

function quill(element, onChange) {
  const editor = new Quill(element, { theme: 'snow' })
  editor.on('text-change', () => onChange(editor.getText().trimEnd()))
}

function tiptap(element, onChange) {
  const onUpdate = ({ editor }) => onChange(editor.getText({ blockSeparator: '\n' }))
  new Editor({ element, extensions: [StarterKit], onUpdate })
}

function Field({ label, mount, onChange }) {
  const [ref] = useState(() => (element) => void (element && mount(element, onChange)))
  return (
    <div>
      <span className="label">{label}</span>
      <div ref={ref} />
    </div>
  )
}

const Fields = ({ set }) => (
  <>
    <Field label="Quill" mount={quill} onChange={set('quill')} />
    <Field label="Tiptap" mount={tiptap} onChange={set('tiptap')} />
  </>
)

renderForm(Fields, {})
