// Finds a field's controls on the page, by its locators.
import type { FillField, FillPage } from '../../../hooks/fill.ts'
import { byIds, innerRoots, isShown, labelKey, labelText, queryAll, rootOf, upward } from './dom.ts'
import {
  areCodeBoxes,
  CODE_EDITOR,
  editableFramesIn,
  replacementOf,
  skinOf,
  wholeOf,
  withFellowBoxes,
} from './stand-ins.ts'

export { CODE_EDITOR }

export const TICKED =
  'input[type=checkbox], input[type=radio], [role=checkbox], [role=radio], [role=switch], button[aria-pressed]'
export const CONTROL = `input:not([type=hidden], [type=submit], [type=button], [type=reset]), select, textarea, [contenteditable]:not([contenteditable=false]), [role=combobox], [role=listbox], [role=slider], [aria-haspopup], ${TICKED}`

/** The controls of one field: one, or its radios or checkboxes. */
export type Target = [HTMLElement, ...HTMLElement[]]

/** A library's hidden twin of its widget, kept only for the form's data, takes no input. */
export function isUsable(element: HTMLElement): boolean {
  if (!element.matches(CONTROL)) return false
  if (element.matches('[type=file]')) return isShown(element.parentElement ?? element)
  if (element.getAttribute('aria-hidden') === 'true') return false
  const isBox = element.matches('input[type=checkbox], input[type=radio]')
  return isShown(element) || (isBox && [...((element as HTMLInputElement).labels ?? [])].some(isShown))
}

/** Whether `b` comes after `a` in the page. An editor in a frame stands where its frame does. */
function precedes(a: Element, b: Element): boolean {
  const placeOf = (element: Element) =>
    (element.localName === 'body' && element.ownerDocument.defaultView?.frameElement) || element
  return (placeOf(a).compareDocumentPosition(placeOf(b)) & Node.DOCUMENT_POSITION_FOLLOWING) !== 0
}

function controlsIn(element: HTMLElement): HTMLElement[] {
  const roots = element.shadowRoot ? [element, element.shadowRoot] : [element]
  const parts = roots
    .flatMap((root) => queryAll(root, `${CONTROL}, ${CODE_EDITOR}`))
    .filter((part) => (part.matches(CODE_EDITOR) ? isShown(part) : isUsable(part)))
  const controls = [...new Set(parts.map((part) => wholeOf(part) ?? part)), ...editableFramesIn(element)]
  if (controls.length > 0) return controls
  return queryAll(element, 'iframe').flatMap((frame) =>
    queryAll((frame as HTMLIFrameElement).contentDocument ?? element, CONTROL),
  )
}

/** What a locator's element means: itself, what it is a part of, what it holds, or the widget that replaces it. */
function controlsAt(element: HTMLElement): HTMLElement[] {
  const whole = skinOf(element) ? element : wholeOf(element)
  if (whole) return isShown(skinOf(whole) ?? whole) ? [whole] : []
  if (isUsable(element)) return [element]
  const replacement = replacementOf(element)
  if (replacement.length > 0) return replacement
  const isTwin = element.matches('input, select') && element.matches('[aria-hidden=true], [type=hidden]')
  if (isTwin && element.previousElementSibling?.matches(TICKED))
    return [element.previousElementSibling as HTMLElement].filter(isUsable)
  const around = isTwin ? upward(element, 2).filter((outer) => outer.localName !== 'form') : [element]
  const found = around.map(controlsIn).find((controls) => controls.length > 0) ?? []
  // Among several, a twin's widget is the nearest one before it.
  if (!isTwin || found.length < 2 || element.matches(TICKED)) return found
  return found
    .filter((other) => precedes(other, element))
    .slice(-1)
    .flatMap(withFellowBoxes)
}

function labelled(label: HTMLElement): HTMLElement[] {
  const target =
    (label as HTMLLabelElement).control ??
    byIds(label, 'for')[0] ??
    (label.id && rootOf(label).querySelector<HTMLElement>(`[aria-labelledby~="${CSS.escape(label.id)}"]`))
  const direct = target ? controlsAt(target) : []
  // The label of a code points at its first box.
  if (direct.length > 0) return direct.length === 1 ? direct.flatMap(withFellowBoxes) : direct
  // A hidden label is that of a hidden field, whatever shows near it.
  if (!isShown(label)) return []
  const box = upward(label, 4).find((outer) => controlsIn(outer).length > 0)
  const controls = box ? controlsIn(box) : []
  // Where the box holds other fields too, this one's controls lie between its label and the next.
  const isPeer = (other: HTMLElement) =>
    other.localName === 'label' || (other.localName === label.localName && other.parentElement === label.parentElement)
  const labelsBox = (other: HTMLElement) =>
    other.querySelector(TICKED) || (other as HTMLLabelElement).control?.matches(TICKED)
  const labels = queryAll(box ?? label, `label, ${label.localName}`)
  const next = labels.find((other) => isPeer(other) && precedes(label, other) && !labelsBox(other))
  const after = controls.filter((control) => precedes(label, control) && !(next && precedes(next, control)))
  if (after.length > 0) return after
  // A checkbox stands before its text, but one with a label of its own is another field's.
  return controls
    .filter((control) => precedes(control, label))
    .slice(-1)
    .filter((control) => control.matches(TICKED) && !(control as HTMLInputElement).labels?.length)
}

function byLabel(root: ParentNode, text: string): HTMLElement[][] {
  const wanted = labelKey(text)
  const fits = (element: HTMLElement) =>
    labelKey(element.textContent ?? '').includes(wanted) && labelKey(labelText(element)) === wanted
  const ways = [
    () => queryAll(root, 'label, legend').filter(fits).map(labelled),
    () =>
      queryAll(root, '[aria-label]')
        .filter((element) => labelKey(element.getAttribute('aria-label') ?? '') === wanted)
        .map(controlsAt),
    () =>
      queryAll(root, '[class*=label], [class*=Label], [id*=label]')
        .filter((element) => element.children.length < 2 && !element.closest('th, label') && fits(element))
        .map(labelled),
  ]
  for (const way of ways) {
    const found = way().filter((controls) => controls.length > 0)
    if (found.length > 0) return found
  }
  return []
}

function matchesOf(
  root: ParentNode,
  { kind, value }: NonNullable<FillField['locators']>[number],
  isOneField: (controls: HTMLElement[]) => boolean,
): HTMLElement[][] {
  if (kind === 'label') return byLabel(root, value)
  const elements = queryAll(root, kind === 'css' ? value : `[placeholder="${CSS.escape(value)}"]`)
  const found = elements.map(controlsAt).filter((controls) => controls.length > 0)
  const all = [...new Set(found.flat())]
  if (all.length > 0 && isOneField(all)) return [all]
  return found.filter(([first], index) => found.findIndex((other) => other[0] === first) === index)
}

const isGroup = ({ type }: FillField) => type === 'enum' || type === 'multi-enum' || type === 'number'

/** Of several matches, those in a dialog that is open, or else in the form that has most of the page's names. */
function narrow(matches: HTMLElement[][], { fields }: FillPage): HTMLElement[][] {
  const score = ([control]: HTMLElement[]) => {
    const form = control?.closest('form')
    const named = fields.filter(({ key }) => form?.querySelector(`[name="${CSS.escape(key)}"]`)).length
    return (control?.closest('[role=dialog], dialog') ? 1000 : 0) + named + (form ? 0.5 : 0)
  }
  const scores = matches.map(score)
  return matches.filter((_, index) => scores[index] === Math.max(...scores))
}

/** Which of a locator's matches is this field's. Fields that share a locator are told apart by their order. */
function placeAmong(count: number, sharers: FillField[], field: FillField, row: number | undefined): number {
  if (row !== undefined) return row * sharers.length + sharers.indexOf(field)
  if (count === sharers.length) return sharers.indexOf(field)
  return count === 1 && sharers.every((other) => other === field || other.visible_if) ? 0 : -1
}

/** Tries a field's locators in turn. It is `'ambiguous'` if all that find anything find several. */
export function locate(field: FillField, row: number | undefined, page: FillPage): Target | 'ambiguous' | undefined {
  let isAmbiguous = false
  function search(roots: ParentNode[]): HTMLElement[] | undefined {
    let byOrder: HTMLElement[] | undefined
    for (const { kind, value } of field.locators ?? []) {
      const locator = { kind, value: value.replaceAll('{row}', String(row ?? 0)) }
      const sharers = page.fields.filter(
        ({ view, locators }) =>
          view === field.view && locators?.some((other) => other.kind === kind && other.value === value),
      )
      const isOneField = (controls: HTMLElement[]) =>
        (isGroup(field) && controls.every((control) => control.matches(TICKED))) ||
        (row === undefined && sharers.length <= 1 && areCodeBoxes(controls))
      const found = roots.flatMap((root) => matchesOf(root, locator, isOneField))
      // A selector that was seen to work finds the field hidden, so a label like its own is another field's.
      const isProved = field.adapter !== undefined && kind === 'css' && row === undefined
      if (isProved && found.length === 0 && roots.some((root) => queryAll(root, locator.value)[0])) return undefined
      const matches = found.length > 1 ? narrow(found, page) : found
      const at = placeAmong(matches.length, sharers, field, locator.value === value ? row : undefined)
      // Order is a guess, which a locator of the field's own outranks.
      if (matches[at] && sharers.length === 1) return matches[at]
      byOrder ??= matches[at]
      isAmbiguous ||= at < 0 && matches.length > 0
    }
    return byOrder
  }
  const controls = search([document]) ?? search(innerRoots(document))
  // An editor's toolbar comes before it.
  const editor = controls?.find((control) => control.isContentEditable || control.matches(CODE_EDITOR))
  if (editor) return [editor]
  if (controls) return controls as Target
  return isAmbiguous ? 'ambiguous' : undefined
}

/** A field's controls, in its first row if it repeats; `undefined` unless the page has exactly one such field. */
export function locateFirst(field: FillField, page: FillPage): Target | undefined {
  const target = locate(field, field.key.includes('[]') ? 0 : undefined, page)
  return typeof target === 'object' ? target : undefined
}

/** The fields that show before anything is set or clicked. */
export const fieldsAtStart = ({ fields, views }: FillPage) =>
  fields.filter(({ visible_if, view }) => !visible_if && (!view || view === views[0]?.id))
