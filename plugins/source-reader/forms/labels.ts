import { cached, groupBy, indexBy } from '../../../lib/core/lookups.ts'
import type { Position } from '../evaluator/values.ts'
import { firstDefined } from '../evaluator/values.ts'
import type { Control } from './controls.ts'
import { type Draft, markUnresolved, setFact } from './draft.ts'
import { nameFrom } from './keys.ts'
import { collapseSpaces, prop, textIn, textProp, wordsOf } from './props.ts'
import { ancestorsOf, containsControl, findAll, findOutermost, isWithin, type Node } from './tree.ts'

/** `text` is left out where only the running app knows it. */
export interface Label {
  text?: string
  at: Position
}

const labelText = (text: string) =>
  collapseSpaces(text)
    .replace(/(?<![\s*＊:：])[\s*＊:：]+$/, '')
    .replace(/^[*＊]\s*/, '')

function ofNode(node: Node | undefined): Label | undefined {
  if (!node) return undefined
  const { text, isWhole } = textIn(node)
  if (!isWhole) return { at: node.at }
  return labelText(text) ? { text: labelText(text), at: node.at } : undefined
}

function ofProp(node: Node, ...names: string[]): Label | undefined {
  const value = prop(node, ...names)
  if (value === undefined || value === '' || typeof value === 'boolean' || value === null) return undefined
  const text = wordsOf(value)
  return { text: text === undefined ? undefined : labelText(text), at: node.at }
}

/** On an HTML element, such a prop is only an attribute that the page does not show. */
const ofComponentProp = (node: Node, ...names: string[]) => (node.native ? undefined : ofProp(node, ...names))

const labelsIn = cached((node: Node) => findOutermost(node, ({ role }) => role === 'label'))
const labelsByTarget = cached((form: Node) =>
  groupBy(labelsIn(form), (label) => nameFrom(prop(label, 'for', 'htmlFor'))),
)

/** The nodes within a form, by their ids. */
export const nodesById = cached((form: Node) => groupBy(findAll(form), (node) => textProp(node, 'id')))

/** The children that are neither line breaks nor white space, and the place of each among them. */
const shownChildren = cached((parent: Node) => {
  const nodes = parent.children.filter(
    (node) => node.tag !== 'br' && (node.tag !== '#text' || textIn(node).text !== ''),
  )
  return { nodes, places: new Map(nodes.map((node, index) => [node, index])) }
})

/** The label, or for a checkbox the text, right beside a control in a form that has no element around each field. */
function beside(node: Node, isBox: boolean): Node | undefined {
  if (!node.parent) return undefined
  const { nodes, places } = shownChildren(node.parent)
  const neighbour = nodes[(places.get(node) ?? -1) + (isBox ? 1 : -1)]
  const isFree = neighbour?.role === 'label' && !containsControl(neighbour)
  return isFree || (neighbour?.tag === '#text' && typeof neighbour.text === 'string') ? neighbour : undefined
}

/** The label of one control: of a field, or of one of its radios or checkboxes. `around` holds no other. */
export function labelOf({ node, type }: Pick<Control, 'node' | 'type'>, around: Node[], form: Node): Label | undefined {
  const id = nameFrom(prop(node, 'id', 'inputId'))
  const isBox = type === 'boolean'
  const inner = findAll(node, ({ control }) => control === 'text')[0]
  const labelledBy = textProp(node, 'aria-labelledby', 'labelId')
  const wrapsItsLabel = isBox && !node.native && !node.appComponent && node.children.length > 0
  const ofOuter = (outer: Node) =>
    ofComponentProp(outer, 'label') ?? ofNode(labelsIn(outer).find((label) => !isWithin(label, node)))
  // Copied markup often keeps its id, so that several labels point at each of several controls.
  const pointing = (id && labelsByTarget(form).get(id)) || []
  const ways = [
    () => ofComponentProp(node, 'label'),
    () => ofNode(pointing.find((label) => around.some((outer) => isWithin(label, outer))) ?? pointing[0]),
    () => ofNode(around.find(({ role }) => role === 'label')),
    () => (wrapsItsLabel ? ofNode({ ...node, control: undefined }) : undefined),
    () => firstDefined(around, ofOuter),
    () => (labelledBy ? ofNode(nodesById(form).get(labelledBy)?.[0]) : undefined),
    () => inner && ofProp(inner, 'label'),
    () => ofNode(labelsIn(node).find((label) => /legend|^(listbox|combobox|radiogroup)label/.test(label.name))),
    () => ofProp(node, 'aria-label'),
    () => ofNode(beside(node, isBox) ?? beside(around.at(-1) ?? node, false)),
  ]
  return firstDefined(ways, (way) => way())
}

/** Gives, for any one of a field's controls, the elements around it that hold none of the others. */
export function ownSurroundings(controls: Node[], excluded: Node[]): (control: Node) => Node[] {
  const within = indexBy(controls, ancestorsOf)
  return (control) =>
    ancestorsOf(control).filter((outer) => !excluded.includes(outer) && within.get(outer)?.length === 1)
}

function groupLabel({ controls, surroundings }: Draft, claimed: Position[]): Label | undefined {
  const taken = new Set(claimed)
  const shared = surroundings.filter((outer) => controls.every(({ node }) => isWithin(node, outer)))
  const isFree = (label: Node) => !taken.has(label.at) && !containsControl(label)
  const ofOuter = (outer: Node) =>
    ofComponentProp(outer, 'label') ?? ofNode(labelsIn(outer).find(isFree)) ?? ofProp(outer, 'aria-label')
  return firstDefined(shared, ofOuter)
}

/** A placeholder is often somebody's address or a sample password, which a skill must not hold. */
export function placeholderOf({ controls: [{ node }], facts }: Draft): string | undefined {
  const text = textProp(node, 'placeholder') ?? ''
  const namesPassword = /^[\p{L} ]*(password|密码)$/iu.test(text) && !/^[a-z]+password$/i.test(text)
  const isSample = /@|\d{4}|[:：]\s*\S/.test(text) || (facts.type === 'password' && !namesPassword)
  return isSample || !text ? undefined : text
}

function readPlaceholder(draft: Draft): void {
  const text = labelText(placeholderOf(draft) ?? '')
  if (!/\p{L}/u.test(text)) return
  setFact(draft, 'label', text, draft.controls[0].node.at)
  draft.isUnlabelled = true
}

/** `optionLabels` are those that the field's own radios or checkboxes have taken. */
export function readLabel(draft: Draft, form: Node, optionLabels?: Position[]): void {
  const [control] = draft.controls
  const label = optionLabels ? groupLabel(draft, optionLabels) : labelOf(control, draft.surroundings, form)
  if (label?.text) setFact(draft, 'label', label.text, label.at)
  else if (label) markUnresolved(draft, 'label', 'its label is made at run time', label.at)
  else readPlaceholder(draft)
  const outer = draft.surroundings.at(-1)
  const hintProp = (node: Node) => ofComponentProp(node, 'helperText', 'extra', 'hint', 'tooltip', 'description')
  const hint =
    ofNode(outer && findOutermost(outer, ({ role }) => role === 'hint')[0]) ??
    firstDefined([control.node, ...draft.surroundings], hintProp)
  if (hint?.text) setFact(draft, 'description', hint.text, hint.at)
}
