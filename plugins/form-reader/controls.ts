import { chainOf, pathOf, propertyOf, type Step, settle, symbolsIn } from '../../lib/pages/code/symbols.ts'
import { is, type Value } from '../../lib/pages/code/values.ts'
import { isOn, prop, textProp } from './props.ts'
import { ancestorsOf, findAll, type Node } from './tree.ts'
import { type FieldType, INPUT_TYPES, NAMING_CALLS, NOT_FIELDS, RADIOS } from './vocabulary.ts'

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
}

const BINDINGS = ['$model', 'formControlName']
const isBound = (node: Node) => BINDINGS.some((name) => node.props.props.has(name)) || namingOf(node) !== undefined

export const nameOfBinder = (node: Node) =>
  node.role === 'binder' || node.role === 'field' ? prop(node, 'name', 'prop', 'path', 'field') : undefined

function namingOf(node: Node): Control['naming'] {
  const holders = ['$model', 'value', 'checked', 'onChange', 'ref', 'inputRef', 'inputProps', 'name'].map((name) =>
    prop(node, name),
  )
  for (const holder of [
    ...node.props.rest,
    ...holders.flatMap((value) => (is('object', value) ? value.rest : [value])),
  ]) {
    const step = chainOf(holder).steps.findLast(({ name, args }) => args && NAMING_CALLS.includes(name))
    if (step) return { step, symbol: holder }
  }
  return undefined
}

function typeOf(node: Node): FieldType | undefined {
  const role = textProp(node, 'role')
  if (node.role === 'button' || node.tag === 'div')
    return role === 'combobox'
      ? 'enum'
      : role === 'switch'
        ? 'boolean'
        : isOn(node, 'contenteditable')
          ? 'rich-text'
          : undefined
  const as = textProp(node, 'as')
  if (node.control === 'text' || node.name === 'formcheck') {
    if (isOn(node, 'select') || as === 'select') return 'enum'
    if (isOn(node, 'multiline') || as === 'textarea') return 'long-text'
    const type = settle(prop(node, 'type'))
    const isSecret = isOn(node, 'showPassword') || (is('either', type) && [type.yes, type.no].includes('password'))
    return isSecret ? 'password' : (INPUT_TYPES[String(type)] ?? node.control)
  }
  const isMany =
    isOn(node, 'multiple', 'isMulti') || ['multiple', 'tags'].includes(textProp(node, 'mode', 'type') ?? '')
  return node.control === 'enum' && isMany ? 'multi-enum' : node.control
}

/** Nobody fills these in: hidden inputs, buttons, and traps for robots. */
function isNoField(node: Node): boolean {
  const isHidden = (inner: Node) => prop(inner, 'hidden') === true && (inner === node || inner.role === 'binder')
  const isFixed = ['readonly', 'disabled'].some((name) => prop(node, name) === true) && !node.props.props.has('onClick')
  return NOT_FIELDS.includes(textProp(node, 'type') ?? '') && node.role !== 'button'
    ? true
    : isFixed || (textProp(node, 'type') !== 'file' && [node, ...ancestorsOf(node)].some(isHidden))
}

function modelOf(node: Node): Value {
  const bound = prop(node, '$model')
  if (bound !== undefined) return bound
  const shown = prop(
    node,
    ...(typeOf(node) === 'boolean'
      ? ['checked', 'modelValue', 'value']
      : ['value', 'modelValue', 'selected', 'selectedKey']),
  )
  // A radio shows `plan === 'pro'`, and a text box `name ?? ''`.
  const value = is('either', shown)
    ? shown.test
    : is('symbol', shown) && shown.op === 'operator'
      ? shown.args[0]
      : shown
  const owner = is('symbol', value) && is('symbol', value.of) && value.of.name === 'includes' ? value.of.of : value
  return [...symbolsIn(owner)].some(({ op, name }) => op === 'state' || name === 'values') && pathOf(owner).length > 0
    ? owner
    : undefined
}

function controlOf(node: Node, type: FieldType | undefined): Control {
  const isRadio = RADIOS.includes(node.name) || textProp(node, 'type') === 'radio'
  const binder = [node, ...ancestorsOf(node)].find((other) => nameOfBinder(other) !== undefined && !other.own)
  return { node, type, isRadio, binder, naming: namingOf(node), model: modelOf(node) }
}

/** Whether the app's own `<Select>` is better known by its name than by the search box inside it. */
const outranks = (own: FieldType | undefined, inner: Control[]) =>
  own !== undefined &&
  (inner.length === 0 ||
    (['enum', 'multi-enum', 'date', 'rich-text'].includes(own) &&
      inner.every(({ type, node }) => type === 'text' && !isBound(node) && prop(node, 'name') === undefined)))

function controlsAt(node: Node): Control[] {
  const type = typeOf(node)
  if (node.own === undefined && type !== undefined && node.role !== 'field') {
    if (isNoField(node)) return []
    // Material's slider and Headless UI's combobox keep their binding on an input within.
    const [inner] = isBound(node) ? [] : findAll(node, (other) => other.control === 'text' && isBound(other))
    return [
      inner
        ? {
            ...controlOf(inner, type),
            node: { ...node, props: { ...node.props, props: new Map([...inner.props.props, ...node.props.props]) } },
          }
        : controlOf(node, type),
    ]
  }
  const inner = node.children.flatMap(controlsAt)
  if (node.own && outranks(type, inner))
    return isNoField(node) || findAll(node, isNoField).some(({ control }) => control) ? [] : [controlOf(node, type)]
  if (
    inner.length > 0 ||
    node.role === 'dialog' ||
    node.role === 'form' ||
    findAll(node, (other) => other.control).length > 0
  )
    return inner
  const isWidget = (other: Node) => !other.native && other.role === undefined && other.tag !== '#gap'
  const namesWidget = nameOfBinder(node) !== undefined && !node.own && findAll(node, isWidget).length > 0
  return !isNoField(node) &&
    (namesWidget ||
      (isBound(node) && !/tabs|collapse|menu|popover|tooltip|step|pagination|snackbar|expansion/.test(node.name)))
    ? [controlOf(node, undefined)]
    : []
}

/** Every control of a page, in page order. */
export const findControls = controlsAt

export const rulesIn = ({ step }: NonNullable<Control['naming']>): Value => {
  const [first, second] = step.args ?? []
  return second ?? propertyOf(first, 'rules') ?? (step.name === 'register' && is('object', first) ? first : undefined)
}
