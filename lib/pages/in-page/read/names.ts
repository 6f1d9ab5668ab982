// What a field is called: its label for people, and its key for the fill call.

import { computeAccessibleName } from 'dom-accessibility-api'
import { byIds, collapseSpaces, hasSize, labelText, nameOf, queryAll, textsIn } from '../dom.ts'
import { CONTROL, TICKED } from '../locate.ts'
import { type Found, holds, isPlumbing } from './controls.ts'

/** Libraries make ids up as they render, and the next visit has others. */
export const MADE_UP = /[:«]|\d{2}|^_r_|^(radix|mui|rc|el|mat|react|headlessui|input|v)[-_]|-\d/
/** A switch may be named by its state, which is then no label for it. */
const STATE = /^(enabled|disabled|on|off|yes|no|true|false)$/i
const MAX_LABEL = 120

/** A label without its colon and its mark for "required". */
export const bareLabel = (text: string) =>
  collapseSpaces(text)
    .slice(0, MAX_LABEL * 2)
    .replace(/^[*＊] ?| ?\((required|optional)\)/gi, '')
    .replace(/(?<![*＊:： ])[*＊:： ]+$/, '')

/** A label may hold a paragraph of help after its name. */
const textWithoutHelp = (label: HTMLElement) =>
  textsIn(label, 'select, textarea, svg, datalist, [role=combobox], p, [class*=help], [class*=hint]').join(' ') ||
  labelText(label)

function accessibleName(control: HTMLElement): string {
  // A select may name itself among its labels, so that its name changes with its value.
  const labels = byIds(control, 'aria-labelledby').filter((label) => !control.contains(label))
  if (control.hasAttribute('aria-labelledby')) return labels.map(labelText).join(' ')
  const own = [...((control as HTMLInputElement).labels ?? [])].map(textWithoutHelp).find(Boolean)
  if (own) return own
  const isNamed = control.hasAttribute('aria-label') || (control as HTMLInputElement).labels?.length
  return isNamed ? computeAccessibleName(control) : ''
}

const precedes = (a: Node, b: Node) => (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING) !== 0

/** A label that points at what is drawn around a control, or that stands before it and points at nothing. */
function labelAround({ controls }: Found, wrappers: HTMLElement[]): string {
  const pointing = wrappers.flatMap(({ id, ownerDocument }) =>
    id ? queryAll(ownerDocument, `label[for="${CSS.escape(id)}"]`) : [],
  )
  const options = controls.length > 1 ? controls.map(nameOf) : []
  const isOfAnOption = (label: HTMLElement) => options.includes(labelText(label))
  for (const wrapper of wrappers) {
    const inner = queryAll(wrapper, 'label, legend, th, dt, [class*=label i]').filter(
      (label) => hasSize(label) && !isOfAnOption(label) && !label.closest(CONTROL) && !label.querySelector(CONTROL),
    )
    const text = [...pointing, ...inner.filter((label) => precedes(label, controls[0]))].map(labelText).find(Boolean)
    if (text) return text
  }
  return ''
}

/** The words just before a field, in a page that has no labels. */
function textBefore({ controls: [control] }: Found, wrappers: HTMLElement[]): string {
  for (const wrapper of wrappers) {
    for (let node = wrapper.previousSibling; node; node = node.previousSibling) {
      const element = node.nodeType === Node.ELEMENT_NODE ? (node as HTMLElement) : undefined
      if (element && !hasSize(element)) continue
      if (element?.matches(`${CONTROL}, button, h1, h2`) || element?.querySelector(`${CONTROL}, button`)) break
      if ((element as HTMLLabelElement)?.control && (element as HTMLLabelElement).control !== control) break
      const text = element ? textsIn(element).join(' ') : node.nodeType === Node.TEXT_NODE && node.textContent
      if (text && /\p{L}/u.test(text)) return text.length > MAX_LABEL ? '' : text
    }
  }
  return ''
}

/** All that the page calls a field, best first. The first may end in a mark for "required". */
export function labelsOf(field: Found, wrappers: HTMLElement[]): string[] {
  const { controls, twin } = field
  const [control] = controls
  const group = wrappers.find(
    (outer) => outer.matches('[role=radiogroup], [role=group]') && controls.every((each) => holds(outer, each)),
  )
  const isGroup = controls.length > 1 || control.matches('[type=radio], [role=radio]')
  const labels = [
    twin && accessibleName(twin),
    isGroup ? group && accessibleName(group) : accessibleName(control),
    ...[...((control as HTMLInputElement).labels ?? [])].map((label) => !isGroup && labelText(label)),
    !isGroup && control.matches(TICKED) && nameOf(control),
    labelAround(field, wrappers),
    textBefore(field, wrappers),
    control.getAttribute('placeholder'),
    control.title,
  ]
  const texts = labels.flatMap((label) => (label && bareLabel(label) ? collapseSpaces(label) : []))
  return texts.toSorted((a, b) => Number(STATE.test(a)) - Number(STATE.test(b)))
}

/** The hidden inputs that belong to a field: those within its wrappers, and the one right after it. */
export function hiddenInputsOf(wrappers: HTMLElement[]): HTMLInputElement[] {
  const hidden = 'input[name]:is([type=hidden], [aria-hidden=true])'
  const within = wrappers.flatMap((wrapper) => queryAll(wrapper, hidden))
  const beside = wrappers.flatMap(({ nextElementSibling: next }) => (next?.matches(hidden) ? next : []))
  const before = wrappers.flatMap(({ previousElementSibling: last }) => (last?.matches(`${hidden}[id]`) ? last : []))
  return ([...new Set([...within, ...beside, ...before])] as HTMLInputElement[]).filter((input) => !isPlumbing(input))
}

const slug = (label: string) => (label.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).slice(0, 5).join('_')

/** The control's name where it has one, and else its id or its label. */
export function keyOf({ controls, twin }: Found, wrappers: HTMLElement[], label: string): string {
  const [control] = controls
  const sharedName = (attribute: string) =>
    controls.every((each) => each.getAttribute(attribute) === control.getAttribute(attribute)) &&
    control.getAttribute(attribute)
  const isWidget = !control.matches('input, textarea, select') || control.matches('[role], [readonly]')
  const names = [
    twin?.getAttribute('name'),
    sharedName('name'),
    wrappers.map((outer) => outer.getAttribute('formcontrolname')).find(Boolean),
    hiddenInputsOf(wrappers).find((input) => isWidget || controls.length > 1 || wrappers.at(-1)?.contains(input))?.name,
  ].filter((name) => name && !/^_r_|^[:«]|^(radix|mui|rc|el|mat)[-_].*\d/.test(name))
  const id = controls.length === 1 && [twin?.id, control.id].find((given) => given && !MADE_UP.test(given))
  // In a key, [] would mean a repeating row.
  return (
    names[0] ||
    id ||
    slug(label) ||
    wrappers.find(({ id: outer }) => outer && !MADE_UP.test(outer))?.id ||
    'field'
  ).replaceAll('[]', '')
}

/** A legend can say what a field means, as "Price in cents" does above "Amount". */
export function sectionOf({ controls: [control] }: Found): string | undefined {
  const legend = control.closest('fieldset')?.querySelector(':scope > legend')
  return (legend && bareLabel(labelText(legend))) || undefined
}
