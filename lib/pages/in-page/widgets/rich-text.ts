import { blur, focus } from '../act.ts'
import { collapseSpaces } from '../dom.ts'
import { oneOf } from '../options.ts'
import { nextFrame, nextTask } from '../wait.ts'
import { verdict, type Widget } from './widget.ts'

export const richText: Widget = {
  name: 'rich-text',
  fits: ([control]) => control.isContentEditable,
  isEmpty: ([control]) => collapseSpaces(control.innerText) === '',
  async set([control], { value }) {
    const text = oneOf(value)
    const { ownerDocument } = control
    focus(control)
    ownerDocument.getSelection()?.selectAllChildren(control)
    // An editor hears of the selection a moment later, and of the text only if it comes as typing does.
    await nextFrame()
    for (const [index, line] of text.split('\n').entries()) {
      if (index > 0) ownerDocument.execCommand('insertParagraph')
      if (line || text === '') ownerDocument.execCommand(line ? 'insertText' : 'delete', false, line)
      await nextTask()
    }
    blur(control)
    return ([now]) => verdict(collapseSpaces(now.innerText) === collapseSpaces(text), now.innerText.trim())
  },
}
