// A code editor draws only the lines in sight, and indents and closes brackets as one types. So its text is set and
// read through the editor's own interface, as an edit: apps ignore a new document, which they take for their own doing.

import { blur, focus } from '../act.ts'
import { oneOf, Refusal } from '../options.ts'
import { nextTask } from '../wait.ts'
import { verdict, type Widget } from './widget.ts'

interface Editor {
  isReadOnly: boolean
  read(): string | undefined
  write(text: string): void
}

interface CodeMirror5 {
  getOption(name: string): unknown
  getValue(): string
  lineCount(): number
  replaceRange(text: string, from: object, to: object): void
  /** Copies the text to the textarea that the editor replaces. */
  save?(): void
}

interface CodeMirror6 {
  state: { readOnly: boolean; doc: { length: number } }
  dispatch(transaction: object): void
}

interface Ace {
  getReadOnly(): boolean
  getValue(): string
  setValue(text: string, cursor: number): void
}

interface Monaco {
  getDomNode(): Element
  getRawOptions(): { readOnly?: boolean }
  getValue(): string
  getModel(): { getFullModelRange(): object }
  executeEdits(source: string, edits: object[]): void
}

const inputOf = (root: HTMLElement) =>
  root.querySelector<HTMLElement>('.cm-content, .native-edit-context, textarea') ?? root

function codeMirror5(root: HTMLElement): Editor | undefined {
  const editor = (root as { CodeMirror?: CodeMirror5 }).CodeMirror
  if (!editor) return undefined
  return {
    isReadOnly: Boolean(editor.getOption('readOnly')),
    read: () => editor.getValue(),
    write(text) {
      editor.replaceRange(text, { line: 0, ch: 0 }, { line: editor.lineCount(), ch: 0 })
      editor.save?.()
    },
  }
}

function codeMirror6(root: HTMLElement): Editor | undefined {
  // Where EditorView.findFromDOM looks, in newer and in older versions.
  const content = inputOf(root) as HTMLElement & Partial<Record<'cmTile' | 'cmView', { view?: CodeMirror6 }>>
  const view = (content.cmTile ?? content.cmView)?.view
  if (!view) return undefined
  return {
    isReadOnly: view.state.readOnly || !content.isContentEditable,
    read: () => String(view.state.doc),
    write: (insert) => view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } }),
  }
}

function ace(root: HTMLElement): Editor | undefined {
  const editor = (root as { env?: { editor?: Ace } }).env?.editor
  if (!editor) return undefined
  return { isReadOnly: editor.getReadOnly(), read: () => editor.getValue(), write: (text) => editor.setValue(text, 1) }
}

function monaco(root: HTMLElement): Editor | undefined {
  const view = root.ownerDocument.defaultView as { monaco?: { editor?: { getEditors?(): Monaco[] } } }
  const editor = view.monaco?.editor?.getEditors?.().find((other) => other.getDomNode() === root)
  if (!editor) return undefined
  return {
    isReadOnly: editor.getRawOptions().readOnly === true,
    read: () => editor.getValue(),
    write: (text) => editor.executeEdits('fill', [{ range: editor.getModel().getFullModelRange(), text }]),
  }
}

/** A Monaco that is bundled into the app has no global. It still answers copy and paste events, with no clipboard. */
function bundledMonaco(root: HTMLElement): Editor | undefined {
  if (!root.matches('.monaco-editor')) return undefined
  const input = inputOf(root)
  const pressKey = (init: KeyboardEventInit) =>
    !input.dispatchEvent(new KeyboardEvent('keydown', { bubbles: true, cancelable: true, ...init }))
  function onAll(type: 'copy' | 'paste', text = ''): string | undefined {
    focus(input)
    if (!pressKey({ keyCode: 65, [navigator.userAgent.includes('Macintosh') ? 'metaKey' : 'ctrlKey']: true })) return
    if (type === 'paste' && text === '') pressKey({ keyCode: 8 })
    const clipboardData = new DataTransfer()
    clipboardData.setData('text/plain', text)
    const isHeard = !input.dispatchEvent(new ClipboardEvent(type, { bubbles: true, cancelable: true, clipboardData }))
    blur(input)
    // With nothing to select, it copies the empty line.
    const wasEmpty = clipboardData.getData('vscode-editor-data').includes('"isFromEmptySelection":true')
    return isHeard ? clipboardData.getData('text/plain').slice(0, wasEmpty ? 0 : undefined) : undefined
  }
  return { isReadOnly: false, read: () => onAll('copy'), write: (text) => onAll('paste', text) }
}

const editorAt = (root: HTMLElement) =>
  codeMirror5(root) ?? codeMirror6(root) ?? ace(root) ?? monaco(root) ?? bundledMonaco(root)

const withNewlines = (text: string) => text.replace(/\r\n?/g, '\n')

export const codeEditor: Widget = {
  name: 'code-editor',
  isEmpty: ([root]) => editorAt(root)?.read() === '',
  async set([root], { value }) {
    const text = withNewlines(oneOf(value))
    const editor = editorAt(root)
    if (editor?.read() === undefined) throw new Refusal('manual', 'The text of its editor cannot be read')
    if (editor.isReadOnly) throw new Refusal('manual', 'It is read-only')
    // Some apps take the text when the editor is left.
    focus(inputOf(root))
    editor.write(text)
    await nextTask()
    blur(inputOf(root))
    return ([now]) => {
      const held = editorAt(now)?.read()
      return verdict(held !== undefined && withNewlines(held) === text, held ?? null)
    }
  },
}
