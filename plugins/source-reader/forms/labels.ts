import { cached, groupBy, indexBy } from '../../../lib/core/lookups.ts'
import type { At } from '../evaluator/values.ts'
import type { Control } from './controls.ts'
import { type Draft, doubt, learn } from './draft.ts'
import { nameFrom } from './keys.ts'
import { prop, textIn, textProp, tidy, wordsOf } from './props.ts'
import { ancestorsOf, findAll, type Node } from './tree.ts'

/** `text` is left out where only the running app knows it. */
export interface Label {
  text?: string
  at: At
}

const clean = (text: string) =>
  tidy(text)
    .replace(/(?<![\s*＊:：])[\s*＊:：]+$/, '')
    .replace(/^[*＊]\s*/, '')

function ofNode(node: Node | undefined): Label | undefined {
  if (!node) return undefined
  const { text, isWhole } = textIn(node)
  return isWhole ? (clean(text) ? { text: clean(text), at: node.at } : undefined) : { at: node.at }
}

function ofProp(node: Node, ...names: string[]): Label | undefined {
  const value = prop(node, ...names)
  if (value === undefined || value === '' || typeof value === 'boolean' || value === null) return undefined
  const text = wordsOf(value)
  return { text: text === undefined ? undefined : clean(text), at: node.at }
}

const labelsIn = cached((node: Node) => findAll(node, ({ role }) => role === 'label', true))
const labelsByTarget = cached((form: Node) =>
  groupBy(labelsIn(form), (label) => nameFrom(prop(label, 'for', 'htmlFor'))),
)

/** The nodes within a form, by their ids. */
export const nodesById = cached((form: Node) =>
  groupBy(
    findAll(form, () => true),
    (node) => textProp(node, 'id'),
  ),
)

/** The children that are neither line breaks nor white space, and the place of each among them. */
const shownChildren = cached((parent: Node) => {
  const nodes = parent.children.filter(
    (node) => node.tag !== 'br' && (node.tag !== '#text' || textIn(node).text !== ''),
  )
  return { nodes, places: new Map(nodes.map((node, at) => [node, at])) }
})

/** The label, or for a checkbox the text, right beside a control in a form that has no element around each field. */
function beside(node: Node, isBox: boolean): Node | undefined {
  if (!node.parent) return undefined
  const { nodes, places } = shownChildren(node.parent)
  const neighbour = nodes[(places.get(node) ?? -1) + (isBox ? 1 : -1)]
  const isFree = neighbour?.role === 'label' && findAll(neighbour, ({ control }) => control).length === 0
  return isFree || (neighbour?.tag === '#text' && typeof neighbour.text === 'string') ? neighbour : undefined
}

/** The label of one control: of a field, or of one of its radios or checkboxes. `around` holds no other. */
export function labelOf({ node, type }: Pick<Control, 'node' | 'type'>, around: Node[], form: Node): Label | undefined {
  const id = nameFrom(prop(node, 'id', 'inputId'))
  const isBox = type === 'boolean'
  const inner = findAll(node, ({ control }) => control === 'text')[0]
  const labelledBy = textProp(node, 'aria-labelledby', 'labelId')
  const ways = [
    () => (node.native ? undefined : ofProp(node, 'label')),
    () => (id ? ofNode(labelsByTarget(form).get(id)?.[0]) : undefined),
    () => ofNode(around.find(({ role }) => role === 'label')),
    () =>
      isBox && !node.native && node.children.length > 0 && !node.own
        ? ofNode({ ...node, control: undefined })
        : undefined,
    ...around.map(
      (other) => () =>
        (other.native ? undefined : ofProp(other, 'label')) ??
        ofNode(labelsIn(other).find((label) => !ancestorsOf(label).includes(node))),
    ),
    () => (labelledBy ? ofNode(nodesById(form).get(labelledBy)?.[0]) : undefined),
    () => inner && ofProp(inner, 'label'),
    () => ofNode(labelsIn(node).find((label) => /legend|^(listbox|combobox|radiogroup)label/.test(label.name))),
    () => ofProp(node, 'aria-label'),
    () => ofNode(beside(node, isBox) ?? beside(around.at(-1) ?? node, false)),
  ]
  return ways.reduce((found: Label | undefined, way) => found ?? way(), undefined)
}

/** Gives, for any one of a field's controls, the elements around it that hold none of the others. */
export function ownSurroundings(controls: Node[], limit: Node[]): (control: Node) => Node[] {
  const within = indexBy(controls, ancestorsOf)
  return (control) => ancestorsOf(control).filter((outer) => !limit.includes(outer) && within.get(outer)?.length === 1)
}

function groupLabel({ controls, surroundings }: Draft, claimed: At[]): Label | undefined {
  const taken = new Set(claimed)
  const shared = surroundings.filter((outer) => controls.every(({ node }) => ancestorsOf(node).includes(outer)))
  const isFree = (label: Node) => !taken.has(label.at) && findAll(label, ({ control }) => control).length === 0
  const found = shared.map(
    (outer) =>
      (outer.native ? undefined : ofProp(outer, 'label')) ??
      ofNode(labelsIn(outer).find(isFree)) ??
      ofProp(outer, 'aria-label'),
  )
  return found.find(Boolean)
}

/** A placeholder is often somebody's address or a sample password, which a skill must not hold. */
export function placeholderOf({ controls: [{ node }], facts }: Draft): string | undefined {
  const text = textProp(node, 'placeholder') ?? ''
  const namesPassword = /^[\p{L} ]*(password|密码)$/iu.test(text) && !/^[a-z]+password$/i.test(text)
  const isSample = /@|\d{4}|[:：]\s*\S/.test(text) || (facts.type === 'password' && !namesPassword)
  return isSample || !text ? undefined : text
}

function readPlaceholder(draft: Draft): void {
  const text = clean(placeholderOf(draft) ?? '')
  if (!/\p{L}/u.test(text)) return
  learn(draft, 'label', text, draft.controls[0].node.at)
  draft.isUnlabelled = true
}

/** `optionLabels` are those that the field's own radios or checkboxes have taken. */
export function readLabel(draft: Draft, form: Node, optionLabels?: At[]): void {
  const [control] = draft.controls
  const label = optionLabels ? groupLabel(draft, optionLabels) : labelOf(control, draft.surroundings, form)
  if (label?.text) learn(draft, 'label', label.text, label.at)
  else if (label) doubt(draft, 'label', 'its label is made at run time', label.at)
  else readPlaceholder(draft)
  const outer = draft.surroundings.at(-1)
  const hint =
    ofNode(outer && findAll(outer, ({ role }) => role === 'hint', true)[0]) ??
    [control.node, ...draft.surroundings]
      .map((node) => (node.native ? undefined : ofProp(node, 'helperText', 'extra', 'hint', 'tooltip', 'description')))
      .find(Boolean)
  if (hint?.text) learn(draft, 'description', hint.text, hint.at)
}
