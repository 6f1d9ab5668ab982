// Elements that take input only once a script has set them up: a read-only input with a picker, or an editor's box.

import { cached, groupBy } from '../../../lib/core/lookups.ts'
import type { App } from '../app/app.ts'
import { importsOf } from '../app/imports.ts'
import type { Source } from '../parsers/source.ts'
import { prop, textIn, textProp } from './props.ts'
import { ancestorsOf, contains, findAll, type Node, rootOf } from './tree.ts'
import { NO_INPUT, PANEL_PROPS } from './vocabulary.ts'

const DATE_PICKER = /date[-_]?(time[-_]?)?picker|flatpickr|pikaday/i

const classesOf = (node: Node) => (textProp(node, 'class', 'className') ?? '').split(/\s+/).filter(Boolean)

/** The short quoted texts in a script, of which some select elements. */
const quotedIn = (code: string) => [...code.matchAll(/['"`]([#.]?[\w-]{1,80})(?=['"`])/g)].map(([, text]) => text)

function selectorsOf(node: Node): string[] {
  const id = textProp(node, 'id')
  return [...(id ? [id, `#${id}`] : []), ...classesOf(node).map((name) => `.${name}`)]
}

/** What the statements that start a date picker select. */
const datePickersIn = cached(({ text }: Source) => {
  const statements = text.split(/[;\n]|<\/?script/).filter((line) => DATE_PICKER.test(line))
  return new Set(statements.filter((line) => !/<\w|noCalendar/.test(line)).flatMap(quotedIn))
})

export function hasDatePicker(node: Node): boolean {
  const marks = [...classesOf(node), textProp(node, 'data-provide', 'data-toggle', 'data-controller') ?? '']
  const started = datePickersIn(node.at.source)
  return marks.some((mark) => DATE_PICKER.test(mark)) || selectorsOf(node).some((one) => started.has(one))
}

/** Whether a read-only input is known to open something that fills it. */
export const opensPicker = (node: Node) =>
  node.props.members.has('onClick') || Object.keys(PANEL_PROPS).some((name) => prop(node, name)) || hasDatePicker(node)

function isSelectedByScript(node: Node, app: App): boolean {
  const { file, text } = node.at.source
  const inline = text.split(/<script\b/i).flatMap((part, index) => (index > 0 ? part.split(/<\/script/i, 1) : []))
  const linked = importsOf(file, app).flatMap((other) => (other.endsWith('js') ? (app.read(other) ?? []) : []))
  const selected = new Set([...inline, ...linked].flatMap(quotedIn))
  return selectorsOf(node).some((one) => selected.has(one))
}

/** Whether a script may fill a read-only input. If not, it only shows a value. */
export function mayBeFilled(node: Node, app: App): boolean {
  const { members, rest } = node.props
  const isWired = [...members.keys()].some((name) =>
    /^(on(focus|mousedown|click)|\$model|formControlName|ref)$/i.test(name),
  )
  const opensPopup = ancestorsOf(node).some(({ name }) => name.endsWith('trigger'))
  if (isWired || opensPopup || rest.length > 0) return true
  const { flavor, text } = node.at.source
  if (flavor !== 'html') return members.has('name') && typeof prop(node, 'value') !== 'string'
  // A template's scripts may be in the one that it extends.
  const isEmpty = node.tag === 'input' && !prop(node, 'value')
  return (isEmpty && /<script\b|\{%|<%/i.test(text)) || isSelectedByScript(node, app)
}

const labelsByTarget = cached((root: Node) =>
  groupBy(
    findAll(root, ({ role }) => role === 'label'),
    (label) => textProp(label, 'for', 'htmlFor'),
  ),
)

/** Whether a label points at a node. */
function isLabelled(node: Node): boolean {
  const id = textProp(node, 'id')
  return id !== undefined && labelsByTarget(rootOf(node)).has(id)
}

const isBox = (node: Node) =>
  node.native && ['div', 'pre', 'span', 'canvas'].includes(node.tag) && !contains(node, ({ control }) => control)

const isEmptyBox = (node: Node) => isBox(node) && textIn(node).isWhole && textIn(node).text === ''

/** An empty element that a label points at, as one does at the box where Monaco starts. */
export const isLabelledBox = (node: Node) => isLabelled(node) && isEmptyBox(node)

const placesAmong = cached((parent: Node) => {
  const elements = parent.children.filter(({ tag }) => tag !== '#text' && tag !== 'br')
  return { elements, places: new Map(elements.map((node, index) => [node, index])) }
})

function siblingOf(node: Node, offset: number): Node | undefined {
  if (!node.parent) return undefined
  const { elements, places } = placesAmong(node.parent)
  return elements[(places.get(node) ?? Number.NaN) + offset]
}

/** The name under which a labelled box is sent: that of the hidden input beside it, which shares its id's words. */
export function nameSentFor(box: Node): string | undefined {
  const id = textProp(box, 'id')?.toLowerCase() ?? ''
  return [siblingOf(box, 1), siblingOf(box, -1)]
    .flatMap((node) => (node && textProp(node, 'type') === 'hidden' ? (textProp(node, 'name') ?? []) : []))
    .find((name) => name.split(/[^a-z0-9]+/i).some((word) => word !== '' && id.includes(word.toLowerCase())))
}

/** Whether a node in a form is no field that the reader found, and yet may become a control. */
export function mayBecomeControl(node: Node): boolean {
  const isHidden = textProp(node, 'type') === 'hidden' || prop(node, 'hidden') === true
  if (isLabelled(node)) return node.control ? isHidden : isBox(node) && node.tag !== 'span'
  const handle = textProp(node, 'id', 'data-controller') ?? prop(node, 'ref')
  const names = [typeof handle === 'string' ? handle : '', ...classesOf(node)].join(' ')
  if (!handle || NO_INPUT.test(names) || /help|hint|feedback|status/i.test(names)) return false
  const before = siblingOf(node, -1)
  const followsLabel = before?.role === 'label' && !contains(before, ({ control }) => control)
  const isItsLabel = followsLabel && prop(before, 'for', 'htmlFor') === undefined && !siblingOf(before, -1)?.control
  return (isItsLabel && isEmptyBox(node)) || (/editor|dropzone/i.test(names) && isBox(node))
}
