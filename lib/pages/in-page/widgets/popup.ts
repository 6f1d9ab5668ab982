import { blur, focus, press, pressKey } from '../act.ts'
import { byIds, hasSize, queryAll, rootOf, upward } from '../dom.ts'
import { nextFrame, nextTask, nextTimer, REACTION_MS, until } from '../wait.ts'

export interface Popup {
  /** What it shows now that fits the selector. */
  items(): HTMLElement[]
}

const isExpanded = (control: Element) => control.closest('[aria-expanded=true]') !== null

/** Opens what a control shows on a click, for as long as `work` takes. Its items are known by aria-controls, or else by being new. */
export async function withPopup<T>(
  control: HTMLElement,
  selector: string,
  work: (popup: Popup) => Promise<T>,
): Promise<T> {
  const shown = () =>
    [...new Set([rootOf(control), control.ownerDocument])].flatMap((root) => queryAll(root, selector)).filter(hasSize)
  const before = new Set(isExpanded(control) ? [] : shown())
  function items(): HTMLElement[] {
    const [owned] = [...byIds(control, 'aria-controls'), ...byIds(control, 'aria-owns')]
    // antd points at a stand-in beside its real list.
    const box = owned && upward(owned, 1).find(hasSize)
    const within = box ? queryAll(box, selector).filter(hasSize) : []
    return within.length > 0 ? within : shown().filter((item) => !before.has(item))
  }
  const isOpen = () => isExpanded(control) || items().length > 0
  control.scrollIntoView({ block: 'nearest', behavior: 'instant' })
  if (!isOpen()) press(control)
  await nextTask()
  if (!isOpen()) await nextFrame()
  if (!isOpen()) {
    focus(control)
    pressKey(control, 'ArrowDown')
  }
  async function close(): Promise<void> {
    await nextTask()
    // Escape would close a dialog around the form too, so it is only for what leaving does not close.
    if (rootOf(control).activeElement === control) blur(control)
    const holdsFocus =
      !control.contains(rootOf(control).activeElement) && rootOf(control).activeElement?.localName !== 'body'
    if (holdsFocus || !(await until(() => !isExpanded(control), REACTION_MS / 4))) {
      await nextTask()
      if (isExpanded(control) || (!control.hasAttribute('aria-expanded') && items().length > 0))
        pressKey(holdsFocus ? (rootOf(control).activeElement ?? control) : control, 'Escape')
    }
    // One that is still fading hands the focus back when it has gone, which would shut the next.
    const isClosed = await until(() => items().length === 0, REACTION_MS)
    // Some close only on a click elsewhere.
    if (!isClosed && !control.hasAttribute('aria-expanded') && !control.closest('dialog, [role=dialog]'))
      press(control.ownerDocument.body)
    // Radix hands the focus back on a timer, which it starts a task after the popup has gone.
    await Promise.all([nextTask().then(nextTimer), nextFrame()])
  }
  return work({ items }).finally(close)
}
