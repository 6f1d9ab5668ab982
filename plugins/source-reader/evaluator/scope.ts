import type { Node, Statement, VariableDeclarator } from '@babel/types'
import type { Source, Syntax } from '../parsers/source.ts'
import { changesIn } from './changes.ts'
import { evaluate, keyOf } from './evaluate.ts'
import type { Machine } from './machine.ts'
import { importOf } from './modules.ts'
import { member, merged } from './operations.ts'
import { type At, is, lazy, object, symbol, type Thunk, type Value } from './values.ts'

export interface Scope {
  source: Source
  machine: Machine
  parent?: Scope
  /** Ours start with %, which no identifier can. */
  names: Map<string, Thunk>
  /** Within a Vue template, where a ref is read without `.value`. */
  unwraps?: boolean
}

export const innerScope = (parent: Scope, names: Iterable<[string, Thunk]> = []): Scope => ({
  ...parent,
  parent,
  names: new Map(names),
})

export const atOf = (node: Syntax, { source }: Scope): At => ({ source, offset: node.start ?? 0 })

export const ownerOf = (name: string, scope: Scope | undefined): Scope | undefined =>
  scope === undefined || scope.names.has(name) ? scope : ownerOf(name, scope.parent)

export function lookUp(name: string, scope: Scope, at?: At): Value {
  const thunk = ownerOf(name, scope)?.names.get(name)
  if (thunk) return thunk()
  // Svelte reads the store `form` as `$form`.
  const isStore = scope.source.flavor === 'svelte' && !/^\$(props|state|derived|bindable)$/.test(name)
  if (isStore && ownerOf(name.replace(/^\$/, ''), scope)) return lookUp(name.slice(1), scope, at)
  return name === 'undefined' ? undefined : symbol('global', name, undefined, [], at)
}

/** Gives a symbol the name of the first variable to hold it, since forms know their fields by such names. */
export function named(value: Value, alias: string): Value {
  if (is('object', value) && value.isRef)
    return { ...value, props: new Map([['value', lazy(() => named(member(value, 'value'), alias))]]) }
  return is('symbol', value) && !value.alias ? { ...value, alias } : value
}

/** Gives the names in a pattern their parts of a value. */
export function bind(pattern: Node | null, value: Thunk, scope: Scope): void {
  if (pattern?.type === 'Identifier')
    scope.names.set(
      pattern.name,
      lazy(() => named(value(), pattern.name)),
    )
  else if (pattern?.type === 'TSParameterProperty') bind(pattern.parameter, value, scope)
  else if (pattern?.type === 'AssignmentPattern')
    bind(
      pattern.left,
      lazy(() => (value() === undefined ? evaluate(pattern.right, scope) : value())),
      scope,
    )
  else if (pattern?.type === 'ArrayPattern')
    for (const [at, item] of pattern.elements.entries())
      bind(
        item,
        lazy(() => member(value(), at)),
        scope,
      )
  else if (pattern?.type === 'ObjectPattern') {
    const taken = pattern.properties.flatMap((property) => (property.type === 'RestElement' ? [] : [property]))
    for (const property of taken)
      bind(
        property.value,
        lazy(() => member(value(), keyOf(property, scope), atOf(property, scope))),
        scope,
      )
    const rest = lazy(() => {
      const others = merged([value()])
      for (const property of taken) others.props.delete(String(keyOf(property, scope)))
      return others
    })
    bind(pattern.properties.find((property) => property.type === 'RestElement')?.argument ?? null, rest, scope)
  }
}

function declareVariable({ id, init }: VariableDeclarator, isProp: boolean, scope: Scope): void {
  const value = lazy(() => {
    const given = isProp && id.type === 'Identifier' ? member(lookUp('%props', scope), id.name) : undefined
    if (given !== undefined) return given
    const initial = init ? evaluate(init, scope) : undefined
    const isPlain = !is('symbol', initial) && !is('function', initial) && !(is('object', initial) && initial.isRef)
    const changes = id.type === 'Identifier' && isPlain && changesIn(scope.source).variables.has(id.name)
    // With no start, it is a variable that the lines below fill in, unless a Svelte template does.
    return changes && (init || scope.source.flavor === 'svelte')
      ? symbol('state', '', initial, [], atOf(id, scope))
      : initial
  })
  bind(id, value, scope)
}

function declareOne(node: Node | null | undefined, scope: Scope, isExported = false): void {
  switch (node?.type) {
    case 'ImportDeclaration':
      for (const specifier of node.specifiers) {
        const whole = lazy(() => importOf(node.source.value, scope, atOf(node, scope)))
        const key = specifier.type === 'ImportSpecifier' ? keyOf({ key: specifier.imported }, scope) : 'default'
        bind(
          specifier.local,
          specifier.type === 'ImportNamespaceSpecifier' ? whole : () => member(whole(), key, atOf(node, scope)),
          scope,
        )
      }
      return
    case 'VariableDeclaration':
      for (const declarator of node.declarations)
        declareVariable(declarator, isExported && node.kind === 'let' && scope.source.flavor === 'svelte', scope)
      return
    case 'FunctionDeclaration':
    case 'ClassDeclaration':
      bind(node.id ?? null, () => evaluate(node, scope), scope)
      return
    case 'TSEnumDeclaration': {
      const entries = () =>
        node.members.map(({ id, initializer }, at): [string, Thunk] => [
          String(keyOf({ key: id }, scope)),
          () => (initializer ? evaluate(initializer, scope) : at),
        ])
      bind(node.id, () => object(entries()), scope)
      return
    }
    case 'ExportNamedDeclaration':
    case 'ExportDefaultDeclaration':
      declareOne(node.declaration, scope, true)
      return
    case 'LabeledStatement': {
      // Svelte's `$: total = a + b`.
      const assignment = node.body.type === 'ExpressionStatement' ? node.body.expression : undefined
      if (
        assignment?.type === 'AssignmentExpression' &&
        !(assignment.left.type === 'Identifier' && scope.names.has(assignment.left.name))
      )
        bind(
          assignment.left,
          lazy(() => evaluate(assignment.right, scope)),
          scope,
        )
    }
  }
}

/** A scope with what these statements declare, each worked out only if it is used. */
export function declare(statements: Statement[], parent: Scope): Scope {
  const scope = innerScope(parent)
  for (const statement of statements) declareOne(statement, scope)
  return scope
}

/** The scope of a node within a function that nobody called, whose parameters are then unknown. */
export function scopeWithin(parents: Syntax[], outer: Scope): Scope {
  return parents.reduce((scope, node) => {
    if (node.type === 'BlockStatement') return declare(node.body, scope)
    if (!('params' in node)) return scope
    const inner = innerScope(scope)
    for (const param of node.params as Node[])
      bind(param, () => symbol('unknown', '', undefined, [], atOf(param, scope)), inner)
    return inner
  }, outer)
}
