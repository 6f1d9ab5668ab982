import type { At } from '../../lib/pages/code/values.ts'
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

const targetOf = (label: Node) => nameFrom(prop(label, 'for', 'htmlFor'))
const labelsIn = (node: Node) => findAll(node, ({ role }) => role === 'label', true)

/** The label, or for a checkbox the text, right beside a control in a form that has no element around each field. */
function beside(node: Node, isBox: boolean): Node | undefined {
  const siblings =
    node.parent?.children.filter(
      (other) => other.tag !== 'br' && (other.tag !== '#text' || textIn(other).text !== ''),
    ) ?? []
  const neighbour = siblings[siblings.indexOf(node) + (isBox ? 1 : -1)]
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
    () => (id ? ofNode(labelsIn(form).find((label) => targetOf(label) === id)) : undefined),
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
    () => (labelledBy ? ofNode(findAll(form, (other) => textProp(other, 'id') === labelledBy)[0]) : undefined),
    () => inner && ofProp(inner, 'label'),
    () => ofNode(labelsIn(node).find((label) => /legend|^(listbox|combobox|radiogroup)label/.test(label.name))),
    () => ofProp(node, 'aria-label'),
    () => ofNode(beside(node, isBox) ?? beside(around.at(-1) ?? node, false)),
  ]
  return ways.reduce((found: Label | undefined, way) => found ?? way(), undefined)
}

/** The elements around one of a field's controls that hold none of its others. */
export const ownSurroundings = (node: Node, others: Node[], limit: Node[]) =>
  ancestorsOf(node).filter(
    (outer) => !limit.includes(outer) && others.every((other) => other === node || !ancestorsOf(other).includes(outer)),
  )

function groupLabel({ controls, surroundings }: Draft, claimed: At[]): Label | undefined {
  const shared = surroundings.filter((outer) => controls.every(({ node }) => ancestorsOf(node).includes(outer)))
  const isFree = (label: Node) => !claimed.includes(label.at) && findAll(label, ({ control }) => control).length === 0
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
