// Reads the chips that a tag input shows around its box.

import { collapseSpaces, isShown, queryAll, upward } from '../dom.ts'
import { CONTROL, isUsable } from '../locate.ts'
import { skinOf } from '../stand-ins.ts'

export interface Chip {
  text: string
  /** What holds the text. */
  element: HTMLElement
}

const NOT_A_CHIP =
  'legend, h1, h2, h3, small, script, [role=alert], [role=listbox], [aria-live], [contenteditable=true], [class*=error], [class*=invalid], [class*=hint], [class*=help], [class*=placeholder], [class*=dropdown], [class*=remove], [class*=notAllowed], .choices__button'

/** The box with all around it that is no other field's. */
function surroundingsOf(box: HTMLElement): HTMLElement[] {
  const skin = skinOf(box)
  if (skin) return [skin]
  const isOthers = (element: HTMLElement) =>
    [element, ...queryAll(element, `${CONTROL}, label`)].some((inner) => {
      if (inner.localName === 'label') return ![box, null].includes((inner as HTMLLabelElement).control)
      return inner !== box && inner.localName !== 'button' && isUsable(inner)
    })
  const outers = upward(box, 4)
  const end = outers.findIndex(isOthers)
  const own = outers.at(end < 0 ? -1 : end - 1) ?? box
  if (own.localName === 'form') return [own]
  const siblings = [own.previousElementSibling, own.nextElementSibling] as (HTMLElement | null)[]
  return [own, ...siblings.filter((other): other is HTMLElement => other !== null && !isOthers(other))]
}

function textsUnder(element: HTMLElement): Chip[] {
  if (element.matches(NOT_A_CHIP) || !isShown(element)) return []
  return [...element.childNodes].flatMap((node) => {
    if (node.nodeType === Node.ELEMENT_NODE) return textsUnder(node as HTMLElement)
    const text = node.nodeType === Node.TEXT_NODE ? collapseSpaces(node.textContent?.replace(/[×✕✖]/g, '')) : ''
    return text && element.localName !== 'label' ? [{ text, element }] : []
  })
}

/** Every piece of text around a box that may be a chip. */
export const textsAround = (box: HTMLElement) => surroundingsOf(box).flatMap(textsUnder)

/** Whether the page's own classes call it a chip. */
export const isNamedChip = ({ element }: Chip) =>
  upward(element, 1).some(
    (outer) =>
      outer.matches('[data-value]') ||
      (/(tag|chip|token|badge|pill)(?![a-z])/i.test(outer.className) &&
        !outer.querySelector('input:not([type=hidden])')),
  )

/** Call it before a text is typed into a box. What it gives tells whether the text has become a chip. */
export function watchForChip(box: HTMLElement, text: string): () => boolean {
  const wanted = collapseSpaces(text)
  const found = () => textsAround(box).filter((chip) => chip.text === wanted)
  // Most boxes are plain, so the closer look is spared where the text is nowhere near.
  const before = upward(box, 5).at(-1)?.parentElement?.textContent?.includes(wanted) === false ? 0 : found().length
  return () => found().length > before || found().some(isNamedChip)
}
