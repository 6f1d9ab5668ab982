// JSX and the elements of templates as tags, each with the component that its name stands for.

import { basename, dirname } from 'node:path'
import type { JSXElement, JSXMemberExpression, JSXOpeningElement } from '@babel/types'
import { cached, indexBy } from '../../../lib/core/lookups.ts'
import type { App } from '../app/app.ts'
import { findTemplate } from '../app/templates.ts'
import { camelCase, type Markup, type Syntax, TRUE } from '../parsers/source.ts'
import { evaluate } from './expressions.ts'
import { callValue } from './javascript.ts'
import { moduleOf } from './modules.ts'
import { type Evaluation, lookUp, ownerOf, positionOf, type Scope } from './scope.ts'
import { propertyOf, textOf } from './symbols.ts'
import { translate } from './translations.ts'
import {
  is,
  member,
  type ObjectValue,
  object,
  objectOf,
  setLazily,
  spread,
  tagAt,
  unknown,
  type Value,
} from './values.ts'

/** Lower-case names that a template never means as one of its script's variables. */
const isNative = (name: string) => /^[a-z][a-z0-9]*$/.test(name)

const isBlank = (child: Syntax) =>
  child.type === 'JSXText'
    ? child.value.trim() === '' && child.value.includes('\n')
    : child.type === 'ArrayExpression' && child.elements.length === 0

function propsOf({ attributes, children }: Pick<Markup, 'attributes' | 'children'>, scope: Scope): ObjectValue {
  const props = object()
  for (const { name, value } of attributes) {
    if (name === undefined) spread(props, evaluate(value, scope))
    else setLazily(props.members, name, () => evaluate(value, scope))
  }
  const given = children.filter((child) => !isBlank(child))
  const [first] = given
  const all = () => given.map((child) => evaluate(child, scope))
  if (first) setLazily(props.members, 'children', given.length === 1 ? () => evaluate(first, scope) : all)
  return props
}

const byPath = ([first = '', ...rest]: string[], scope: Scope) =>
  rest.reduce((owner, key) => member(owner, key), lookUp(first, scope))

function jsxName(name: JSXOpeningElement['name'] | JSXMemberExpression['object']): string {
  if (name.type === 'JSXIdentifier') return name.name
  if (name.type === 'JSXMemberExpression') return `${jsxName(name.object)}.${name.property.name}`
  return `${name.namespace.name}:${name.name.name}`
}

function tagOf(name: string, component: Value, props: ObjectValue, node: Syntax, scope: Scope): Value {
  const given = lookUp('%props', scope)
  if (name === 'slot' && is('object', given)) {
    const slot = textOf(member(props, 'name')) ?? 'default'
    const filler = given.members.get(`slot:${slot}`)?.()
    if (filler) return callValue(filler, [props])
    const content = slot === 'default' ? given.members.get('children')?.() : undefined
    return content ?? member(props, 'children')
  }
  const at = positionOf(node, scope)
  return typeof component === 'string' ? tagAt(component, props, at) : tagAt(name, props, at, component)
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
  if (name === 'Trans' && props.members.has('i18nKey'))
    return translate(member(props, 'i18nKey'), undefined, scope) ?? member(props, 'children') ?? unknown()
  if (name !== 'FormattedMessage') return tagOf(name, component, props, node, scope)
  return translate(member(props, 'id'), member(props, 'defaultMessage'), scope) ?? unknown(positionOf(node, scope))
}

function componentFor(tag: string, props: ObjectValue, scope: Scope): Value {
  const { flavor, file } = scope.source
  if (tag === 'component') return member(props, 'is')
  if (flavor === 'html' || tag === '#gap' || isNative(tag)) return undefined
  const pascal = camelCase(tag).replace(/^./, (letter) => letter.toUpperCase())
  const spellings = flavor === 'angular' ? [] : [tag, pascal, camelCase(tag)]
  const name = spellings.find((spelling) => ownerOf(spelling.split('.')[0] ?? '', scope))
  return name ? byPath(name.split('.'), scope) : registeredComponent(tag, file, scope.evaluation)
}

export function markupOf(node: Markup, scope: Scope): Value {
  const props = propsOf(node, scope)
  if (node.tag === '#include') {
    const name = String(member(props, 'name'))
    const file = findTemplate(name, scope.source.file, scope.evaluation.app)
    const component = file && member(moduleOf(file, scope.evaluation), 'default')
    return component
      ? tagOf('#template', component, object(), node, scope)
      : tagOf('#gap', undefined, objectOf({ name: `the template ${name}` }), node, scope)
  }
  const component = componentFor(node.tag, props, scope)
  // To a Svelte component, its content is snippets that it calls.
  if (scope.source.flavor === 'svelte' && is('function', component)) {
    for (const [key, thunk] of [...props.members].filter(([name]) => name.startsWith('slot:')))
      props.members.set(key === 'slot:default' ? 'children' : key.slice('slot:'.length), thunk)
  }
  return tagOf(node.tag, component, props, node, scope)
}

/** A component's name, however it is spelled: `my-input` and `MyInput` are one. */
export const normalName = (name: string) => name.replace(/[^a-z0-9]/gi, '').toLowerCase()

/** The names under which a file's component may be used with no import. */
function namesOf(file: string, app: App): string[] {
  const within = file.endsWith('.vue') ? /(?:^|\/)components\/(.+)/.exec(file)?.[1] : undefined
  const path = within?.replace(/(\/index)?\.vue$/, '')
  if (path) return [path, basename(path), basename(dirname(path)) + basename(path)]
  const text = /(?<!\.spec|\.d)\.ts$/.test(file) ? app.read(file) : undefined
  if (!text?.includes('@Component')) return []
  return [...text.matchAll(/selector:\s*['"`]([\w-]+)/g)].map(([, selector = '']) => selector)
}

const filesByComponent = cached((app: App) => indexBy(app.files, (file) => namesOf(file, app).map(normalName)))

/** A component that Nuxt, a Vue plugin or an Angular module makes known by its tag. */
function registeredComponent(tag: string, from: string, evaluation: Evaluation): Value {
  const { app } = evaluation
  const files = filesByComponent(app).get(normalName(tag).replace(/^lazy/, '')) ?? []
  const sameKind = files.filter((file) => file.endsWith('.vue') === from.endsWith('.vue'))
  const file = sameKind.find((other) => app.packageDirOf(other) === app.packageDirOf(from)) ?? sameKind[0]
  const module = file === undefined ? undefined : moduleOf(file, evaluation)
  function fits(value: Value): boolean {
    if (!is('function', value)) return false
    if (value.meta === undefined) return !value.node
    const [selector = ''] = String(propertyOf(value.meta, 'selector')).split(',')
    return normalName(selector) === normalName(tag)
  }
  return [...(module?.members.values() ?? [])].map((thunk) => thunk()).find(fits)
}
