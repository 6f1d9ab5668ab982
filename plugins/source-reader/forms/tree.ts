// Renders a page into one tree of elements, whatever language it was written in.

import { type Evaluation, spendSteps } from '../evaluator/scope.ts'
import { propertyOf } from '../evaluator/symbols.ts'
import {
  is,
  type ObjectValue,
  objectOf,
  type Position,
  type SymbolValue,
  type Tag,
  tagAt,
  truthOf,
  type Value,
} from '../evaluator/values.ts'
import { contentOf, contentOfCall } from './content.ts'
import { type Identity, identify } from './identity.ts'
import { CONTROLS, type FieldType, ROLES, type Role } from './vocabulary.ts'

/** A node is shown only while `test` is as `holds` says. */
export interface Guard {
  test: Value
  holds: boolean
}

export interface Node extends Identity {
  tag: string
  /** The name under which the vocabulary knows it. */
  name: string
  role?: Role
  control?: FieldType
  component: Value
  props: ObjectValue
  parent?: Node
  children: Node[]
  /** For the tag `#text`: its text, or what stands in for it. */
  text?: Value
  guards: Guard[]
  /** The unknown lists that it is repeated for. */
  repeats: SymbolValue[]
  at: Position
}

type Place = Pick<Node, 'guards' | 'repeats' | 'at'> & { parent: Node }

const rowFor = <T>(table: Map<string, T>, names: string[]) => names.map((name) => table.get(name)).find(Boolean)

export function ancestorsOf(node: Node): Node[] {
  const ancestors: Node[] = []
  for (let outer = node.parent; outer; outer = outer.parent) ancestors.push(outer)
  return ancestors
}

export const rootOf = (node: Node) => ancestorsOf(node).at(-1) ?? node

export const isWithin = (node: Node, outer: Node) => ancestorsOf(node).includes(outer)

/** The nearest node above this one that has the role. */
export const closest = (node: Node, role: Role) => ancestorsOf(node).find((outer) => outer.role === role)

type Test = (node: Node) => unknown

function collect(node: Node, matches: Test, entersMatches: boolean, found: Node[]): Node[] {
  for (const child of node.children) {
    const isMatch = matches(child)
    if (isMatch) found.push(child)
    if (!isMatch || entersMatches) collect(child, matches, entersMatches, found)
  }
  return found
}

/** The nodes within one that match, in page order. */
export const findAll = (node: Node, matches: Test = () => true) => collect(node, matches, true, [])

/** The same, without those that lie within another match. */
export const findOutermost = (node: Node, matches: Test) => collect(node, matches, false, [])

export const contains = (node: Node, matches: Test) => findOutermost(node, matches).length > 0
export const containsControl = (node: Node) => contains(node, ({ control }) => control)

/** The conditions under which `hidden` and `display: none` let an element show. */
function guardsOn({ props: { members } }: Tag): Guard[] {
  const hidden = members.get('hidden')?.()
  const style = members.get('style')?.() ?? propertyOf(members.get('fieldProps')?.(), 'style')
  const display = propertyOf(style, 'display')
  const isToggled = is('either', display) && [display.yes, display.no].includes('none')
  return [
    ...(truthOf(hidden) === undefined ? [{ test: hidden, holds: false }] : []),
    ...(isToggled ? [{ test: display.test, holds: display.no === 'none' }] : []),
  ]
}

/** A library's `<SomethingForm>` that the vocabulary lacks, around controls or what is bound as they are. */
function actsAsForm(node: Node): boolean {
  if (node.role || node.control || node.appComponent || node.unread !== undefined || !/(Form|-form)$/.test(node.tag))
    return false
  const takesInput = ({ control, props: { members } }: Node) =>
    control ?? (members.has('$model') || members.has('formControlName'))
  return contains(node, takesInput) && !contains(node, ({ role }) => role === 'form')
}

function addTag(tag: Tag, outer: Place, evaluation: Evaluation): void {
  const identity = identify(tag)
  const { names, appComponent, native } = identity
  const place = appComponent ? outer : { ...outer, guards: [...outer.guards, ...guardsOn(tag)] }
  const known = names.find((name) => CONTROLS.has(name) || ROLES.has(name))
  const isVeeField =
    !native && !appComponent && tag.name === 'Field' && tag.props.members.has('name') && !rowFor(ROLES, names)
  const role = isVeeField ? 'field' : rowFor(ROLES, names)
  const node: Node = {
    ...identity,
    ...place,
    tag: tag.name,
    name: (known ?? names.at(-1) ?? '').replace(/^.*:/, ''),
    role,
    control: role === 'panel' ? undefined : rowFor(CONTROLS, names),
    component: tag.component,
    props: tag.props,
    children: [],
    at: tag.at,
  }
  place.parent.children.push(node)
  const isSameTag = ({ appComponent, at }: Node) =>
    appComponent && at.source.file === tag.at.source.file && at.offset === tag.at.offset
  const isRecursive = appComponent && ancestorsOf(node).filter(isSameTag).length > 1
  if (isRecursive || ['svg', 'script', 'style', 'head'].includes(tag.name)) return
  add(
    appComponent ? appComponent.call([tag.props]) : contentOf(node),
    { ...place, parent: node, at: tag.at },
    evaluation,
  )
  if (actsAsForm(node)) node.role = 'form'
}

/** `<Step />`, where `Step` is one of the app's components or another, is each of them in its turn. */
function addChoice(tag: Tag, place: Place, evaluation: Evaluation): void {
  const { component } = tag
  if (is('either', component) && is('function', component.yes)) {
    const [yes, no] = [component.yes, component.no].map((one) => one && { ...tag, component: one })
    add({ ...component, yes, no }, place, evaluation)
  } else addTag(tag, place, evaluation)
}

function add(value: Value, place: Place, evaluation: Evaluation): void {
  spendSteps(evaluation)
  if (Array.isArray(value)) for (const item of value) add(item, place, evaluation)
  else if (is('tag', value)) addChoice(value, place, evaluation)
  else if (is('repeat', value)) add(value.body, { ...place, repeats: [...place.repeats, value.list] }, evaluation)
  else if (is('either', value)) {
    for (const holds of [true, false])
      add(
        holds ? value.yes : value.no,
        { ...place, guards: [...place.guards, { test: value.test, holds }] },
        evaluation,
      )
  } else if (is('symbol', value) && value.op === 'call' && value.args.some((arg) => is('tag', arg))) {
    add(contentOfCall(value, place.at), place, evaluation)
  } else if (typeof value === 'string' || typeof value === 'number' || is('symbol', value)) {
    place.parent.children.push({ ...place, ...textNode(value) })
  }
}

const textNode = (text: Value) => ({
  tag: '#text',
  name: '',
  names: [],
  native: true,
  component: undefined,
  props: objectOf({}),
  children: [],
  text,
})

/** Renders a page's component into a tree, through the app's own components. */
export function buildTree(component: Value, props: ObjectValue, at: Position, evaluation: Evaluation): Node {
  const root: Node = { ...textNode(undefined), tag: '#page', guards: [], repeats: [], at }
  add(tagAt('#component', props, at, component), { parent: root, guards: [], repeats: [], at }, evaluation)
  return root
}
