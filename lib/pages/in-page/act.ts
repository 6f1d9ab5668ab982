// Events are made by the element's own window, so that they work within a frame.

const viewOf = (element: Element) => element.ownerDocument.defaultView as typeof window
const BUBBLING = { bubbles: true, cancelable: true, composed: true }

export const fire = (element: Element, type: string) =>
  element.dispatchEvent(new (viewOf(element).Event)(type, BUBBLING))

/** A window in the background fires no focus events of its own. */
function shiftFocus(element: HTMLElement, way: 'focus' | 'blur'): void {
  element[way]({ preventScroll: true })
  if (element.ownerDocument.hasFocus()) return
  element.dispatchEvent(new FocusEvent(way))
  element.dispatchEvent(new FocusEvent(way === 'focus' ? 'focusin' : 'focusout', BUBBLING))
}

export const focus = (element: HTMLElement) => shiftFocus(element, 'focus')
export const blur = (element: HTMLElement) => shiftFocus(element, 'blur')

/** All that a mouse does in a click, since libraries listen to different parts of it. */
export function press(element: HTMLElement): void {
  const { PointerEvent, MouseEvent } = viewOf(element)
  const { x, y, width, height } = element.getBoundingClientRect()
  const init = {
    ...BUBBLING,
    clientX: x + width / 2,
    clientY: y + height / 2,
    pointerType: 'mouse',
    isPrimary: true,
    detail: 1,
    width: 1,
    height: 1,
    pressure: 0.5,
  }
  for (const type of ['pointermove', 'mousemove', 'pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click']) {
    const isAllowed = element.dispatchEvent(new (type.startsWith('pointer') ? PointerEvent : MouseEvent)(type, init))
    if (type === 'mousedown' && isAllowed && element.tabIndex >= 0) focus(element)
  }
}

const KEY_CODES = { Backspace: 8, Enter: 13, Escape: 27, ArrowUp: 38, ArrowDown: 40 }

export function pressKey(element: Element, name: keyof typeof KEY_CODES): void {
  const init = { ...BUBBLING, key: name, code: name, keyCode: KEY_CODES[name] }
  // Apps submit on Enter's keyup.
  for (const type of name === 'Enter' ? ['keydown'] : ['keydown', 'keyup'])
    element.dispatchEvent(new (viewOf(element).KeyboardEvent)(type, init))
}

/** Goes round the setter that React puts on an element, which would hide the change from it. */
export function setValue(element: HTMLElement, value: string): void {
  Reflect.set(Object.getPrototypeOf(element), 'value', value, element)
  element.dispatchEvent(
    new (viewOf(element).InputEvent)('input', { ...BUBBLING, inputType: 'insertText', data: value }),
  )
}
