import { type Machine, spend } from '../../lib/pages/code/machine.ts'
import { merged } from '../../lib/pages/code/operations.ts'
import { settle, textOf } from '../../lib/pages/code/symbols.ts'
import { type At, is, type Obj, objectOf, type Sym, symbol, type Tag, type Value } from '../../lib/pages/code/values.ts'
import { type Identity, identify } from './naming.ts'
import { CONTROLS, type FieldType, MARKUP_PROPS, ROLES, type Role } from './vocabulary.ts'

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

export const ancestorsOf = (node: Node): Node[] => (node.parent ? [node.parent, ...ancestorsOf(node.parent)] : [])

/** The nodes within one that `keep` accepts, in page order. With `outermost`, none within another. */
export function findAll(node: Node, keep: (node: Node) => unknown, outermost = false, found: Node[] = []): Node[] {
  for (const child of node.children) {
    if (keep(child) && found.push(child) && outermost) continue
    findAll(child, keep, outermost, found)
  }
  return found
}

const tagAt = (name: string, props: Obj, at: At, component?: Value): Tag => ({
  kind: 'tag',
  name,
  component,
  props,
  at,
})

/** What a library's component shows of what it is given. */
function contentOf({ props, role, name, at }: Node): Value[] {
  const prop = (key: string) => props.props.get(key)?.()
  const called = (value: Value): Value => {
    if (Array.isArray(value) && value.some((item) => is('function', item))) return value.map(called)
    return is('function', value)
      ? value.call([symbol('unknown', 'slot', undefined, [], at), symbol('unknown', 'slot', undefined, [], at)])
      : value
  }
  const slots = [...props.props.keys()].filter((key) => key.startsWith('slot:'))
  const content = [
    ...MARKUP_PROPS.map((key) => (key === 'control' && !is('tag', prop(key)) ? undefined : called(prop(key)))),
    ...slots.map((key) =>
      key === 'slot:label' ? tagAt('label', objectOf({ children: called(prop(key)) }), at) : called(prop(key)),
    ),
  ]
  const items = name === 'tabs' ? settle(prop('items')) : undefined
  if (Array.isArray(items)) return [content, items.map((item) => tagAt('TabPane', merged([item]), at))]
  const rendersItself =
    [prop('children'), prop('render')].flat().some((value) => is('function', value)) || slots.length > 0
  const shownAs = prop('as') ?? prop('component')
  if (role === 'form' && is('function', prop('component'))) return [called(prop('component'))]
  if (rendersItself || !(role === 'field' || (name === 'controller' && shownAs))) return content
  return [
    is('tag', shownAs)
      ? shownAs
      : tagAt(
          textOf(shownAs) ?? (shownAs ? 'Field.as' : 'input'),
          props,
          at,
          typeof shownAs === 'string' ? undefined : shownAs,
        ),
  ]
}

function addTag(tag: Tag, place: Place, machine: Machine): void {
  const identity = identify(tag)
  const { names, own, native } = identity
  const known = names.find((name) => CONTROLS.has(name) || ROLES.has(name))
  const isVeeField = !native && !own && tag.name === 'Field' && tag.props.props.has('name') && !lookUp(ROLES, names)
  const role = isVeeField ? 'field' : lookUp(ROLES, names)
  const node: Node = {
    ...identity,
    ...place,
    tag: tag.name,
    name: (known ?? names.at(-1) ?? '').replace(/.*:/, ''),
    role,
    control: lookUp(CONTROLS, names),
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
}

function add(value: Value, place: Place, machine: Machine): void {
  spend(machine)
  if (Array.isArray(value)) for (const item of value) add(item, place, machine)
  else if (is('tag', value)) addTag(value, place, machine)
  else if (is('repeat', value)) add(value.body, { ...place, repeats: [...place.repeats, value.list] }, machine)
  else if (is('either', value)) {
    for (const holds of [true, false])
      add(holds ? value.yes : value.no, { ...place, guards: [...place.guards, { test: value.test, holds }] }, machine)
  } else if (is('symbol', value) && value.op === 'call' && value.args.some((arg) => is('tag', arg))) {
    // Such as createPortal(<Dialog />, body).
    add(
      value.args.filter((arg) => is('tag', arg)),
      place,
      machine,
    )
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
