import { own } from '../../../lib/core/mapping.ts'
import { chainOf, initialValue, pathOf, propertyOf, type Step, symbolsIn } from '../evaluator/symbols.ts'
import { is, type Value } from '../evaluator/values.ts'
import { isNeverEnabled } from './angular-controls.ts'
import { isOn, prop, textProp } from './props.ts'
import { hasDatePicker, isLabelledBox, opensPicker } from './scripted.ts'
import { effectsOfTyping, listFedBy } from './tag-boxes.ts'
import { ancestorsOf, contains, containsControl, findAll, type Node } from './tree.ts'
import {
  ARIA_TYPES,
  type FieldType,
  INPUT_TYPES,
  NAMING_CALLS,
  NO_INPUT,
  NOT_FIELDS,
  PANEL_PROPS,
  PROXY_CALL,
  RADIOS,
  TYPING_PROPS,
} from './vocabulary.ts'

/** A node that takes input. Its type is not known if it is a component that only a binding gives away. */
export interface Control {
  node: Node
  type?: FieldType
  isRadio: boolean
  /** The element that names it, such as a Controller or a Form.Item. */
  binder?: Node
  /** The call that names it, such as `register('age', rules)`, and the symbol that the call is part of. */
  naming?: { step: Step; symbol: Value }
  /** The state that it is bound to. */
  model?: Value
  /** It is a text box that adds to a list, and `model` is that list. */
  isTagBox?: boolean
}

const BINDINGS = ['$model', 'formControlName']
/** The props that may hold a call which names the field. */
const NAMING_PROPS = ['$model', 'value', 'checked', 'onChange', 'ref', 'inputRef', 'inputProps', 'name']

const isBound = (node: Node) => BINDINGS.some((name) => node.props.members.has(name)) || namingOf(node) !== undefined

export const nameOfBinder = (node: Node) =>
  node.role === 'binder' || node.role === 'field' ? prop(node, 'name', 'prop', 'path', 'field') : undefined

function namingOf(node: Node): Control['naming'] {
  const values = NAMING_PROPS.map((name) => prop(node, name))
  for (const holder of [
    ...node.props.rest,
    ...values.flatMap((value) => (is('object', value) ? value.rest : [value])),
  ]) {
    const step = chainOf(holder).steps.findLast(({ name, args }) => args && NAMING_CALLS.includes(name))
    if (step) return { step, symbol: holder }
    const proxy = chainOf(holder).steps.find(({ name, args }) => args && PROXY_CALL.test(name))
    if (proxy) return { step: { ...proxy, args: proxy.args?.slice(1, 2) }, symbol: holder }
  }
  return undefined
}

function typeOfTextBox(node: Node): FieldType | undefined {
  const as = textProp(node, 'as')
  if (as === 'select') return 'enum'
  if (as === 'textarea') return 'long-text'
  const [, byProp] =
    Object.entries(TYPING_PROPS).find(([name]) => isOn(node, name)) ??
    Object.entries(PANEL_PROPS).find(([name]) => prop(node, name)) ??
    []
  if (byProp) return byProp
  if (prop(node, 'readonly') === true && hasDatePicker(node)) return 'date'
  const type = initialValue(prop(node, 'type'))
  if (is('either', type) && [type.yes, type.no].includes('password')) return 'password'
  return own(INPUT_TYPES, String(type)) ?? node.control
}

function typeOf(node: Node): FieldType | undefined {
  if (node.role === 'button' || node.tag === 'div')
    return isOn(node, 'contenteditable') ? 'rich-text' : own(ARIA_TYPES, textProp(node, 'role') ?? '')
  if (node.control === 'text' || node.name === 'formcheck') return typeOfTextBox(node)
  const isMany =
    isOn(node, 'multiple', 'isMulti') || ['multiple', 'tags'].includes(textProp(node, 'mode', 'type') ?? '')
  return node.control === 'enum' && isMany ? 'multi-enum' : node.control
}

/** Nobody fills these in: hidden inputs, buttons, controls that only show a value, and traps for robots. */
function isNoField(node: Node): boolean {
  const type = textProp(node, 'type') ?? ''
  if (NOT_FIELDS.includes(type) && node.role !== 'button') return true
  const isDisabled = prop(node, 'disabled') === true && !node.props.members.has('onClick')
  const isFixed = isDisabled || (prop(node, 'readonly') === true && !opensPicker(node))
  if (isFixed || isNeverEnabled(node) || prop(node, 'displayType') === 'text') return true
  const isHidden = (inner: Node) => prop(inner, 'hidden') === true && (inner === node || inner.role === 'binder')
  return type !== 'file' && [node, ...ancestorsOf(node)].some(isHidden)
}

function modelOf(node: Node): Value {
  const bound = prop(node, '$model')
  if (bound !== undefined) return bound
  const isBox = typeOf(node) === 'boolean'
  const shown = isBox
    ? prop(node, 'checked', 'modelValue', 'value')
    : prop(node, 'value', 'modelValue', 'selected', 'selectedKey')
  // A radio shows `plan === 'pro'`, and a text box `name ?? ''`.
  const compared = is('symbol', shown) && shown.op === 'operator' ? shown.args[0] : shown
  const value = is('either', shown) ? shown.test : compared
  const owner = is('symbol', value) && is('symbol', value.of) && value.of.name === 'includes' ? value.of.of : value
  const isState = [...symbolsIn(owner)].some(({ op, name }) => op === 'state' || name === 'values')
  return isState && pathOf(owner).length > 0 ? owner : undefined
}

function controlOf(node: Node, type: FieldType | undefined): Control {
  const isRadio = RADIOS.includes(node.name) || textProp(node, 'type') === 'radio'
  const binder = [node, ...ancestorsOf(node)].find((other) => nameOfBinder(other) !== undefined && !other.appComponent)
  const control = { node, type, isRadio, binder, naming: namingOf(node), model: modelOf(node) }
  const list = type === 'text' ? listFedBy(effectsOfTyping(node), control.model) : undefined
  return list ? { ...control, type: 'multi-enum', model: list, isTagBox: true } : control
}

/** Whether the app's own `<Select>` is better known by its name than by the search box inside it. */
function isBetterKnownByName(outer: Node, type: FieldType | undefined, inner: Control[]): boolean {
  if (type === undefined || contains(outer, ({ role }) => role === 'form')) return false
  const isSearchBox = ({ type: kind, node }: Control) =>
    kind === 'text' && !isBound(node) && prop(node, 'name') === undefined
  const hasSearchBox = ['enum', 'multi-enum', 'date', 'rich-text'].includes(type)
  return inner.length === 0 || (hasSearchBox && inner.every(isSearchBox))
}

/** Material's slider, MUI's autocomplete and Headless UI's combobox keep their name on an input within. */
function knownControl(node: Node, type: FieldType): Control {
  const holdsName = (other: Node) =>
    other.control === 'text' && (isBound(other) || node.props.members.has('renderInput'))
  const [inner] = isBound(node) ? [] : findAll(node, holdsName)
  if (!inner) return controlOf(node, type)
  const props = { ...node.props, members: new Map([...inner.props.members, ...node.props.members]) }
  const control = controlOf(inner, type)
  return { ...control, model: modelOf(node) ?? control.model, node: { ...node, props } }
}

/** Whether a component that the vocabulary lacks is used as controls are. */
function isUnknownControl(node: Node): boolean {
  if (node.role === 'dialog' || node.role === 'form' || containsControl(node)) return false
  if (isLabelledBox(node)) return true
  const isWidget = (other: Node) => !other.native && other.role === undefined && !other.tag.startsWith('#')
  const isCall = ({ text }: Node) => is('symbol', text) && text.op === 'call'
  const holdsWidget = contains(node, isWidget) || node.children.some(isCall)
  if (nameOfBinder(node) !== undefined && !node.appComponent && holdsWidget) return true
  const isNamed =
    isWidget(node) && !node.appComponent && prop(node, 'name') && prop(node, 'label', 'rules', 'options', 'control')
  return (isBound(node) || Boolean(isNamed)) && !NO_INPUT.test(node.name)
}

/** Every control at or within a node, in page order. */
export function findControls(node: Node): Control[] {
  const type = typeOf(node)
  if (!node.appComponent && type !== undefined && node.role !== 'field')
    return isNoField(node) ? [] : [knownControl(node, type)]
  const inner = node.children.flatMap(findControls)
  if (node.appComponent && isBetterKnownByName(node, type, inner))
    return isNoField(node) || findAll(node, isNoField).some(({ control }) => control) ? [] : [controlOf(node, type)]
  return inner.length === 0 && isUnknownControl(node) && !isNoField(node) ? [controlOf(node, undefined)] : inner
}

export const rulesIn = ({ step }: NonNullable<Control['naming']>): Value => {
  const [first, second] = step.args ?? []
  return second ?? propertyOf(first, 'rules') ?? (step.name === 'register' && is('object', first) ? first : undefined)
}
