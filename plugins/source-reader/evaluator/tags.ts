import type { JSXElement, JSXMemberExpression, JSXOpeningElement } from '@babel/types'
import { findTemplate } from '../app/templates.ts'
import { camelCase, type Markup, type Syntax, TRUE } from '../parsers/source.ts'
import { evaluate } from './evaluate.ts'
import { run } from './methods.ts'
import { moduleOf } from './modules.ts'
import { member, spread } from './operations.ts'
import { registered } from './registry.ts'
import { atOf, lookUp, ownerOf, type Scope } from './scope.ts'
import { textOf } from './symbols.ts'
import { translate } from './translations.ts'
import { is, lazy, type Obj, object, objectOf, type Tag, unknown, type Value } from './values.ts'

/** Lower-case names that a template never means as one of its script's variables. */
const isNative = (name: string) => /^[a-z][a-z0-9]*$/.test(name)

const isBlank = (child: Syntax) =>
  child.type === 'JSXText'
    ? child.value.trim() === '' && child.value.includes('\n')
    : child.type === 'ArrayExpression' && child.elements.length === 0

function propsOf({ attributes, children }: Pick<Markup, 'attributes' | 'children'>, scope: Scope): Obj {
  const props = object()
  for (const { name, value } of attributes) {
    if (name === undefined) spread(props, evaluate(value, scope))
    else
      props.props.set(
        name,
        lazy(() => evaluate(value, scope)),
      )
  }
  const given = children.filter((child) => !isBlank(child))
  const [only] = given
  if (only)
    props.props.set(
      'children',
      lazy(() => (given.length === 1 ? evaluate(only, scope) : given.map((child) => evaluate(child, scope)))),
    )
  return props
}

const byPath = ([first = '', ...rest]: string[], scope: Scope) =>
  rest.reduce((owner, key) => member(owner, key), lookUp(first, scope))

const jsxName = (name: JSXOpeningElement['name'] | JSXMemberExpression['object']): string =>
  name.type === 'JSXMemberExpression'
    ? `${jsxName(name.object)}.${name.property.name}`
    : name.type === 'JSXIdentifier'
      ? name.name
      : `${name.namespace.name}:${name.name.name}`

function tagOf(name: string, component: Value, props: Obj, node: Syntax, scope: Scope): Value {
  const given = lookUp('%props', scope)
  if (name === 'slot' && is('object', given)) {
    const slot = textOf(member(props, 'name')) ?? 'default'
    const filler = given.props.get(`slot:${slot}`)?.()
    return filler
      ? run(filler, [props])
      : ((slot === 'default' ? given.props.get('children')?.() : undefined) ?? member(props, 'children'))
  }
  const at = atOf(node, scope)
  return typeof component === 'string'
    ? { kind: 'tag', name: component, component: undefined, props, at }
    : ({ kind: 'tag', name, component, props, at } satisfies Tag)
}

export function jsxOf(node: JSXElement, scope: Scope): Value {
  const name = jsxName(node.openingElement.name)
  const attributes = node.openingElement.attributes.map((attribute) =>
    attribute.type === 'JSXSpreadAttribute'
      ? { value: attribute.argument }
      : { name: jsxName(attribute.name), value: attribute.value ?? TRUE },
  )
  const component = /^[a-z][\w-]*$/.test(name) ? undefined : byPath(name.replace(/^this\./, '%this.').split('.'), scope)
  const props = propsOf({ attributes, children: node.children }, scope)
  if (name !== 'FormattedMessage') return tagOf(name, component, props, node, scope)
  return translate(member(props, 'id'), member(props, 'defaultMessage'), scope) ?? unknown(atOf(node, scope))
}

function componentFor(tag: string, props: Obj, scope: Scope): Value {
  const { flavor, file } = scope.source
  if (tag === 'component') return member(props, 'is')
  if (flavor === 'html' || tag === '#gap' || isNative(tag)) return undefined
  const pascal = camelCase(tag).replace(/^./, (letter) => letter.toUpperCase())
  const name =
    flavor === 'angular'
      ? undefined
      : [tag, pascal, camelCase(tag)].find((other) => ownerOf(other.split('.')[0] ?? '', scope))
  return name ? byPath(name.split('.'), scope) : registered(tag, file, scope.machine)
}

export function markupOf(node: Markup, scope: Scope): Value {
  const props = propsOf(node, scope)
  if (node.tag === '#include') {
    const name = String(member(props, 'name'))
    const file = findTemplate(name, scope.source.file, scope.machine.app)
    const component = file && member(moduleOf(file, scope.machine), 'default')
    return component
      ? tagOf('#template', component, object(), node, scope)
      : tagOf('#gap', undefined, objectOf({ name: `the template ${name}` }), node, scope)
  }
  const component = componentFor(node.tag, props, scope)
  // To a Svelte component, its content is snippets that it calls.
  if (scope.source.flavor === 'svelte')
    for (const [key, thunk] of [...props.props])
      if (key.startsWith('slot:') && is('function', component))
        props.props.set(key === 'slot:default' ? 'children' : key.slice(5), thunk)
  return tagOf(node.tag, component, props, node, scope)
}
