import { chainOf, initialValue, propertyOf, textOf } from '../evaluator/symbols.ts'
import {
  is,
  isScalar,
  merged,
  objectOf,
  type Position,
  type SymbolValue,
  symbol,
  tagAt,
  type Value,
} from '../evaluator/values.ts'
import type { Node } from './tree.ts'
import { MARKUP_PROPS } from './vocabulary.ts'

// A library's code is not read, so this module says which of their props its components render.

/** The element that a slot's content stands in. */
const SLOT_TAGS = new Map([
  ['slot:label', 'label'],
  ['slot:activator', 'DialogTrigger'],
])

function called(value: Value, at: Position): Value {
  if (Array.isArray(value))
    return value.some((item) => is('function', item)) ? value.map((item) => called(item, at)) : value
  const given = symbol('unknown', 'slot', undefined, [], at)
  return is('function', value) ? value.call([given, given]) : value
}

function givenContent({ props: { members }, role, at }: Node): Value[] {
  // A dialog that has a slot for its body shows the rest as its trigger.
  const wrapsTrigger = role === 'dialog' && (members.has('slot:body') || members.has('slot:content'))
  return [...MARKUP_PROPS, ...[...members.keys()].filter((key) => key.startsWith('slot:'))].map((key) => {
    const value = members.get(key)?.()
    const isData = (key === 'control' || key === 'extra') && (isScalar(value) || is('symbol', value))
    const children = isData ? undefined : called(value, at)
    const tag = key === 'children' && wrapsTrigger ? 'DialogTrigger' : SLOT_TAGS.get(key)
    return tag ? tagAt(tag, objectOf({ children }), at) : children
  })
}

export function contentOf(node: Node): Value[] {
  const { props, role, name, at } = node
  const prop = (key: string) => props.members.get(key)?.()
  const items = name === 'tabs' || name === 'collapse' ? initialValue(prop('items')) : undefined
  if (Array.isArray(items)) return [givenContent(node), items.map((item) => tagAt('TabPane', merged([item]), at))]
  if (role === 'form' && is('function', prop('component'))) return [called(prop('component'), at)]
  const shownAs = prop('as') ?? prop('component')
  const isControl = role === 'field' || (name === 'controller' && shownAs)
  const rendersItself =
    [prop('children'), prop('render')].flat().some((value) => is('function', value)) ||
    [...props.members.keys()].some((key) => key.startsWith('slot:'))
  if (rendersItself || !isControl) return givenContent(node)
  if (is('tag', shownAs)) return [shownAs]
  const tag = shownAs ? textOf(shownAs) : 'input'
  return [tag ? tagAt(tag, props, at) : tagAt('Field.as', props, at, shownAs)]
}

/** What a call that is given markup shows, as `createPortal(<Dialog />, body)` does. */
export function contentOfCall(call: SymbolValue, at: Position): Value {
  const children = call.args.filter((arg) => is('tag', arg))
  const decorator = chainOf(call).steps.find(({ name }) => name === 'getFieldDecorator')
  if (!decorator) return children
  const [name, options] = decorator.args ?? []
  return tagAt('FormField', objectOf({ name, rules: propertyOf(options, 'rules'), children }), decorator.at ?? at)
}
