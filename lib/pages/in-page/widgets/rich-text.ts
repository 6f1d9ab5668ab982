import { blur, focus } from '../act.ts'
import { collapseSpaces } from '../dom.ts'
import { oneOf } from '../options.ts'
import { nextFrame, nextTask } from '../wait.ts'
import { verdict, type Widget } from './widget.ts'

/** CKEditor and Trix draw from a model of their own, which an editing command does not reach. */
type Editable = HTMLElement & {
  ckeditorInstance?: { setData(html: string): void; updateSourceElement?(): void }
  editor?: { loadHTML?(html: string): void }
}

const escapeHtml = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')

async function typeOver(control: HTMLElement, lines: string[]): Promise<void> {
  const { ownerDocument } = control
  ownerDocument.getSelection()?.selectAllChildren(control)
  // An editor hears of the selection a moment later, and of the text only if it comes as typing does.
  await nextFrame()
  for (const [index, line] of lines.entries()) {
    if (index > 0) ownerDocument.execCommand('insertParagraph')
    if (line || index === 0) ownerDocument.execCommand(line ? 'insertText' : 'delete', false, line)
    await nextTask()
  }
}

export const richText: Widget = {
  name: 'rich-text',
  isEmpty: ([control]) => collapseSpaces(control.innerText) === '',
  async set([control], { value }) {
    const text = oneOf(value)
    const lines = text.split(/\r?\n/)
    const { ckeditorInstance, editor } = control as Editable
    focus(control)
    if (ckeditorInstance) {
      ckeditorInstance.setData(lines.map((line) => `<p>${escapeHtml(line)}</p>`).join(''))
      ckeditorInstance.updateSourceElement?.()
    } else if (editor?.loadHTML) editor.loadHTML(lines.map(escapeHtml).join('<br>'))
    else await typeOver(control, lines)
    blur(control)
    return ([now]) => verdict(collapseSpaces(now.innerText) === collapseSpaces(text), now.innerText.trim())
  },
}
