// Components that are not plain functions: the classes of Angular and React, and Vue, Svelte, Astro and HTML files.

import type { Class, ClassProperty } from '@babel/types'
import { lastName, walk } from '../parsers/script.ts'
import type { Source, Syntax } from '../parsers/source.ts'
import { evaluate, keyOf } from './expressions.ts'
import { unref } from './frameworks.ts'
import { callValue } from './javascript.ts'
import { type Evaluation, emptyScope, innerScope, positionOf, type Scope, withAlias } from './scope.ts'
import { declare, functionOf, scopeWithin } from './statements.ts'
import { chainOf, propertyOf } from './symbols.ts'
import {
  type FunctionValue,
  is,
  isData,
  member,
  merged,
  type ObjectValue,
  object,
  objectOf,
  setLazily,
  symbol,
  tagAt,
  unknown,
  type Value,
} from './values.ts'

const SETS_UP = /^(constructor|ngOnInit|(init|build|create|setup)\w*)$/

/** A property may be bound to a control or changed by a method, so it is state, unless it is plainly something else. */
function asState(value: Value, key: string, node: Syntax, scope: Scope): Value {
  return withAlias(isData(value) ? symbol('state', '', value, [], positionOf(node, scope)) : value, key)
}

function valueOfProperty(part: ClassProperty, key: string, props: ObjectValue, scope: Scope): Value {
  const initial = () => (part.value ? evaluate(part.value, scope) : undefined)
  const isInput = part.decorators?.some(
    ({ expression }) => expression.type === 'CallExpression' && lastName(expression.callee) === 'Input',
  )
  if (isInput) return member(props, key) ?? initial()
  const value = initial()
  const [first] = chainOf(value).steps
  const isSignalInput = first?.name === 'input' || first?.name === 'model'
  return isSignalInput ? (member(props, key) ?? first.args?.[0]) : asState(value, key, part, scope)
}

/** `null`, or an empty form group or control, which is only there for the compiler. */
const isStandIn = (code: string) => /^(null|[\w. ]+\((\{\s*\})?\))$/.test(code) || /FormControl\((''|"")\)/.test(code)

/** `this` in a class. */
function classInstance(node: Class, outer: Scope, props: ObjectValue): ObjectValue {
  const self = object([['props', () => props]], [unknown(positionOf(node, outer))])
  const scope = innerScope(outer, [['%this', () => self]])
  const { text } = outer.source
  const started = new Set<string>()
  for (const part of node.body.body) {
    if (part.type !== 'ClassMethod' && part.type !== 'ClassProperty') continue
    const key = String(keyOf(part, scope))
    if (part.type === 'ClassMethod') {
      const method = () => functionOf(part, scope, self)
      setLazily(self.members, key, part.kind === 'get' ? () => method().call([]) : method)
    } else {
      setLazily(self.members, key, () => valueOfProperty(part, key, props, scope))
      if (part.value && !isStandIn(text.slice(part.value.start ?? 0, part.value.end ?? 0))) started.add(key)
    }
  }
  // What a property starts as is often said where the component sets itself up.
  const methods = node.body.body.filter((part) => part.type === 'ClassMethod')
  const setsUp = ({ key }: (typeof methods)[number]) => SETS_UP.test(lastName(key) ?? '')
  walk([...methods.filter(setsUp), ...methods.filter((method) => !setsUp(method))], (line, parents) => {
    if (line.type !== 'AssignmentExpression' || line.left.type !== 'MemberExpression') return
    if (line.left.object.type !== 'ThisExpression') return
    const key = lastName(line.left) ?? ''
    const start = line.right.start ?? 0
    const isForm = /^[^;]{0,80}(group|FormGroup)\b/.test(text.slice(start, start + 100))
    const [method] = parents
    const isStart = isForm || (method?.type === 'ClassMethod' && setsUp(method) && parents.length <= 3)
    if (started.has(key) || !isStart) return
    const inner = scopeWithin(parents, scope)
    started.add(key)
    setLazily(self.members, key, () => asState(evaluate(line.right, inner), key, line, scope))
  })
  return self
}

function angularTemplate(node: Class, meta: Value, { source, evaluation }: Scope): Source | undefined {
  const url = propertyOf(meta, 'templateUrl')
  if (typeof url === 'string') {
    const file = evaluation.app.resolve(`./${url}`, source.file)
    const text = file && evaluation.app.read(file)
    if (!file || text === undefined) return undefined
    return { file, text, flavor: 'angular', body: [], template: source.parseAngular?.(text, 0) }
  }
  const text = propertyOf(meta, 'template')
  if (typeof text !== 'string') return undefined
  const start = Math.max(0, source.text.indexOf(text, node.start ?? 0))
  return { ...source, flavor: 'angular', template: source.parseAngular?.(text, start) }
}

/** A class as a component: Angular's by its decorator, and React's by its `render`. */
export function classOf(node: Class, scope: Scope): FunctionValue {
  const decorator = node.decorators?.[0]?.expression
  const meta =
    decorator?.type === 'CallExpression' && decorator.arguments[0] ? evaluate(decorator.arguments[0], scope) : undefined
  function call([given]: Value[]): Value {
    const props = merged([given])
    const self = classInstance(node, scope, props)
    if (meta === undefined) return callValue(member(self, 'render'), [])
    let source: Source | undefined
    try {
      source = angularTemplate(node, meta, scope)
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error
    }
    if (!source?.template)
      return tagAt('#gap', objectOf({ name: 'a template that is missing or does not parse' }), positionOf(node, scope))
    const inner = innerScope(scope, self.members)
    inner.names.set('%props', () => props).set('%this', () => self)
    return evaluate(source.template, { ...inner, source })
  }
  return { kind: 'function', call, node, scope, meta }
}

/** `this` in a Vue component that is written with options. */
function vueInstance(options: Value, props: ObjectValue): ObjectValue {
  const self = merged([props])
  const call = (method: Value, ...args: Value[]) => (is('function', method) ? method.call(args, self) : undefined)
  function bound(method: Value): Value {
    if (!is('function', method)) return method
    const scope = method.scope && innerScope(method.scope, [['%this', () => self]])
    return { ...method, call: (args) => method.call(args, self), scope }
  }
  function add(from: Value, wrap: (value: Value, key: string) => Value): void {
    for (const [key, thunk] of merged([from]).members) setLazily(self.members, key, () => wrap(thunk(), key))
  }
  add(propertyOf(options, 'components'), (component) => component)
  add(propertyOf(options, 'methods'), bound)
  add(propertyOf(options, 'computed'), (getter) => call(propertyOf(getter, 'get') ?? getter))
  add(call(propertyOf(options, 'setup'), props), unref)
  const data = call(propertyOf(options, 'data'))
  add(data, (initial, key) =>
    withAlias(symbol('state', '', initial, [], is('object', data) ? data.at : undefined), key),
  )
  return self
}

/** The names that the props of `defineProps` and `props:` would have even if nobody passed them. */
const VUE_PROPS =
  /(?:defineProps\s*[<(]|\bprops\s*:|(?:interface|type) \w*Props\b)(.{0,3000}?)(?:\n\}|\}>\(|\]\)?|\}\))/s

/** The props that a Vue component declares. Its template may name them even if nobody passes them. */
function declaredProps({ text }: Source): string[] {
  const names = (VUE_PROPS.exec(text)?.[1] ?? '').matchAll(/\b(\w+)\??\s*:|['"](\w+)['"]/g)
  return [...names].map(([, typed, listed]) => typed ?? listed ?? '')
}

function templateScope(source: Source, evaluation: Evaluation, props: ObjectValue): Scope {
  const isVue = source.flavor === 'vue'
  const given = innerScope(emptyScope(source, evaluation))
  if (isVue) {
    for (const name of declaredProps(source)) given.names.set(name, () => undefined)
    for (const [name, thunk] of props.members) given.names.set(name, thunk)
    given.names.set('$props', () => props)
  }
  for (const name of ['%props', '$attrs', '$$restProps', '$$props']) given.names.set(name, () => props)
  given.names.set('Astro', () => objectOf({ props }))
  const script = declare(source.body, given)
  if (!isVue) return script
  const options = source.body.find((statement) => statement.type === 'ExportDefaultDeclaration')
  const self = options ? vueInstance(evaluate(options.declaration, script), props) : object()
  return { ...innerScope(script, self.members), unwraps: true }
}

/** A Vue, Svelte, Astro or HTML file as a function from props to markup. */
export const componentOf = (source: Source, evaluation: Evaluation): FunctionValue => ({
  kind: 'function',
  scope: emptyScope(source, evaluation),
  call: ([props]) => source.template && evaluate(source.template, templateScope(source, evaluation, merged([props]))),
})
