import { type Machine, spend } from '../evaluator/machine.ts'
import { propertyOf } from '../evaluator/symbols.ts'
import { type At, is, type Obj, objectOf, type Sym, type Tag, truthOf, type Value } from '../evaluator/values.ts'
import { contentOf, contentOfCall, tagAt } from './content.ts'
import { type Identity, identify } from './naming.ts'
import { CONTROLS, type FieldType, ROLES, type Role } from './vocabulary.ts'

/** A node is shown only while `test` is as `holds` says. */
export interface Guard {
  test: Value
  holds: boolean
}

/** One element tree, whatever language the page was written in. */
export interface Node extends Identity {
  tag: string
  /** The name under which the vocabulary knows it. */
  name: string
  role?: Role
  control?: FieldType
  component: Value
  props: Obj
  parent?: Node
  children: Node[]
  /** For the tag `#text`: its text, or what stands in for it. */
  text?: Value
  guards: Guard[]
  /** The unknown lists that it is repeated for. */
  repeats: Sym[]
  at: At
}

type Place = Pick<Node, 'guards' | 'repeats' | 'at'> & { parent: Node }

const lookUp = <T>(table: Map<string, T>, names: string[]) => names.map((name) => table.get(name)).find(Boolean)

export function ancestorsOf(node: Node): Node[] {
  const ancestors: Node[] = []
  for (let outer = node.parent; outer; outer = outer.parent) ancestors.push(outer)
  return ancestors
}

/** The nodes within one that `keep` accepts, in page order. With `outermost`, none within another. */
export function findAll(node: Node, keep: (node: Node) => unknown, outermost = false, found: Node[] = []): Node[] {
  for (const child of node.children) {
    if (keep(child) && found.push(child) && outermost) continue
    findAll(child, keep, outermost, found)
  }
  return found
}

/** The conditions under which `hidden` and `display: none` let an element show. */
function guardsOn({ props: { props } }: Tag): Guard[] {
  const hidden = props.get('hidden')?.()
  const style = props.get('style')?.() ?? propertyOf(props.get('fieldProps')?.(), 'style')
  const display = propertyOf(style, 'display')
  const isToggled = is('either', display) && [display.yes, display.no].includes('none')
  return [
    ...(truthOf(hidden) === undefined ? [{ test: hidden, holds: false }] : []),
    ...(isToggled ? [{ test: display.test, holds: display.no === 'none' }] : []),
  ]
}

/** A library's `<SomethingForm>` that the vocabulary lacks, around controls or what is bound as they are. */
function actsAsForm(node: Node): boolean {
  if (node.role || node.control || node.own || node.unread !== undefined || !/(Form|-form)$/.test(node.tag))
    return false
  const takesInput = ({ control, props: { props } }: Node) =>
    control ?? (props.has('$model') || props.has('formControlName'))
  return findAll(node, takesInput).length > 0 && findAll(node, ({ role }) => role === 'form').length === 0
}

function addTag(tag: Tag, outer: Place, machine: Machine): void {
  const identity = identify(tag)
  const { names, own, native } = identity
  const place = own ? outer : { ...outer, guards: [...outer.guards, ...guardsOn(tag)] }
  const known = names.find((name) => CONTROLS.has(name) || ROLES.has(name))
  const isVeeField = !native && !own && tag.name === 'Field' && tag.props.props.has('name') && !lookUp(ROLES, names)
  const role = isVeeField ? 'field' : lookUp(ROLES, names)
  const node: Node = {
    ...identity,
    ...place,
    tag: tag.name,
    name: (known ?? names.at(-1) ?? '').replace(/^.*:/, ''),
    role,
    control: role === 'panel' ? undefined : lookUp(CONTROLS, names),
    component: tag.component,
    props: tag.props,
    children: [],
    at: tag.at,
  }
  place.parent.children.push(node)
  const isRecursive =
    own &&
    ancestorsOf(node).filter(
      (other) => other.own && other.at.source.file === tag.at.source.file && other.at.offset === tag.at.offset,
    ).length > 1
  if (isRecursive || ['svg', 'script', 'style', 'head'].includes(tag.name)) return
  add(own ? own.call([tag.props]) : contentOf(node), { ...place, parent: node, at: tag.at }, machine)
  if (actsAsForm(node)) node.role = 'form'
}

/** `<Step />`, where `Step` is one of the app's components or another, is each of them in its turn. */
function addChoice(tag: Tag, place: Place, machine: Machine): void {
  const { component } = tag
  if (is('either', component) && is('function', component.yes)) {
    const [yes, no] = [component.yes, component.no].map((one) => one && { ...tag, component: one })
    add({ ...component, yes, no }, place, machine)
  } else addTag(tag, place, machine)
}

function add(value: Value, place: Place, machine: Machine): void {
  spend(machine)
  if (Array.isArray(value)) for (const item of value) add(item, place, machine)
  else if (is('tag', value)) addChoice(value, place, machine)
  else if (is('repeat', value)) add(value.body, { ...place, repeats: [...place.repeats, value.list] }, machine)
  else if (is('either', value)) {
    for (const holds of [true, false])
      add(holds ? value.yes : value.no, { ...place, guards: [...place.guards, { test: value.test, holds }] }, machine)
  } else if (is('symbol', value) && value.op === 'call' && value.args.some((arg) => is('tag', arg))) {
    add(contentOfCall(value, place.at), place, machine)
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
export function buildTree(component: Value, props: Obj, at: At, machine: Machine): Node {
  const root: Node = { ...textNode(undefined), tag: '#page', guards: [], repeats: [], at }
  add(tagAt('#component', props, at, component), { parent: root, guards: [], repeats: [], at }, machine)
  return root
}
