export const collapseSpaces = (text: string | null | undefined) => (text ?? '').replace(/[\s\u200b]+/g, ' ').trim()

export function queryAll(root: ParentNode, selector: string): HTMLElement[] {
  try {
    return [...root.querySelectorAll<HTMLElement>(selector)]
  } catch {
    // A locator that does not parse finds nothing.
    return []
  }
}

/** Whether an element is laid out. A see-through checkbox under its picture counts, since it is what takes the click. */
export const isShown = (element: Element) => element.checkVisibility({ visibilityProperty: true })

/** By its layout, since a popup that is unfolding is scaled to nothing for a moment. */
export const hasSize = (element: Element) =>
  isShown(element) && ((element as HTMLElement).offsetWidth ?? element.getBoundingClientRect().width) > 0

export const isDisabled = (element: Element) =>
  element.matches(
    ':disabled, [aria-disabled=true], [data-disabled]:not([data-disabled=false]), [class*=option-disabled]',
  )

export const rootOf = (element: Element) => element.getRootNode() as Document | ShadowRoot

/** The open shadow roots and same-origin frames within a root, however deep. */
export function innerRoots(root: ParentNode): ParentNode[] {
  return queryAll(root, '*').flatMap((element) => {
    const inner = element.shadowRoot ?? (element as HTMLIFrameElement).contentDocument
    return inner ? [inner, ...innerRoots(inner)] : []
  })
}

export const queryEverywhere = (selector: string) =>
  [document, ...innerRoots(document)].flatMap((root) => queryAll(root, selector))

/** An element and those above it, nearest first. */
export function upward(element: Element, levels: number): HTMLElement[] {
  const parent = element.parentElement ?? (rootOf(element) as ShadowRoot).host
  const isLast = levels === 0 || !parent || parent.localName === 'body'
  return [element as HTMLElement, ...(isLast ? [] : upward(parent, levels - 1))]
}

export const byIds = (element: Element, attribute: string) =>
  (element.getAttribute(attribute) ?? '').split(' ').flatMap((id) => (id && rootOf(element).getElementById(id)) || [])

/** The pieces of text that an element shows, without those within `skip`. */
export function textsIn(element: Element, skip = 'svg, style'): string[] {
  return [...element.childNodes].flatMap((node) => {
    if (node.nodeType === Node.TEXT_NODE) return collapseSpaces(node.textContent) || []
    if (node.nodeType !== Node.ELEMENT_NODE) return []
    const child = node as Element
    return !child.matches(skip) && isRendered(child) ? textsIn(child, skip) : []
  })
}

const isRendered = (element: Element) => isShown(element) || getComputedStyle(element).display === 'contents'

/** Text as two labels are compared: without spaces and the marks for "required". */
export const labelKey = (text: string) =>
  text
    .replace(/[\s\u200b]+/g, '')
    .replace(/(?<![*＊:：])[*＊:：]+$/, '')
    .replace(/^[*＊]/, '')

export const labelText = (label: Element) =>
  textsIn(label, 'select, textarea, svg, datalist, [role=combobox]').join(' ')

/** What a radio, a checkbox or a button is called. */
export function nameOf(element: HTMLElement): string {
  const labels = [...((element as HTMLInputElement).labels ?? []), ...byIds(element, 'aria-labelledby')]
  const after = element.nextSibling?.nodeType === Node.TEXT_NODE ? element.nextSibling.textContent : ''
  const label = labels.map(labelText).findLast(Boolean)
  const names = [element.textContent, label, element.getAttribute('aria-label'), after]
  return collapseSpaces(names.find((name) => collapseSpaces(name)))
}
