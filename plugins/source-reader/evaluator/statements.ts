// Declarations, the statements of a function's body, and calls of the app's own functions.

import type { Function as FunctionNode, Node, Statement, SwitchStatement, VariableDeclarator } from '@babel/types'
import { cached } from '../../../lib/core/lookups.ts'
import { walk } from '../parsers/script.ts'
import type { Syntax } from '../parsers/source.ts'
import { evaluate, keyOf } from './expressions.ts'
import { importOf } from './modules.ts'
import { innerScope, lookUp, ownerOf, positionOf, type Scope, withAlias } from './scope.ts'
import { changesIn } from './symbols.ts'
import {
  applyOperator,
  either,
  type FunctionValue,
  isData,
  lazy,
  member,
  merged,
  object,
  setLazily,
  symbol,
  type Thunk,
  truthOf,
  unknown,
  type Value,
} from './values.ts'

const MAX_CALL_DEPTH = 48
const MAX_RECURSION = 4

/** Gives the names in a pattern their parts of a value. */
export function bind(pattern: Node | null | undefined, compute: Thunk, scope: Scope): void {
  if (pattern?.type === 'Identifier') {
    setLazily(scope.names, pattern.name, () => withAlias(compute(), pattern.name))
    return
  }
  const value = lazy(compute)
  if (pattern?.type === 'TSParameterProperty') bind(pattern.parameter, value, scope)
  else if (pattern?.type === 'AssignmentPattern') {
    bind(pattern.left, () => (value() === undefined ? evaluate(pattern.right, scope) : value()), scope)
  } else if (pattern?.type === 'ArrayPattern') {
    for (const [index, item] of pattern.elements.entries()) bind(item, () => member(value(), index), scope)
  } else if (pattern?.type === 'ObjectPattern') {
    const taken = pattern.properties.filter((property) => property.type !== 'RestElement')
    for (const property of taken)
      bind(property.value, () => member(value(), keyOf(property, scope), positionOf(property, scope)), scope)
    const rest = () => {
      const others = merged([value()])
      for (const property of taken) others.members.delete(String(keyOf(property, scope)))
      return others
    }
    bind(pattern.properties.find((property) => property.type === 'RestElement')?.argument, rest, scope)
  }
}

function valueOfVariable({ id, init }: VariableDeclarator, isProp: boolean, scope: Scope): Value {
  const given = isProp && id.type === 'Identifier' ? member(lookUp('%props', scope), id.name) : undefined
  if (given !== undefined) return given
  const initial = init ? evaluate(init, scope) : undefined
  const changes = id.type === 'Identifier' && isData(initial) && changesIn(scope.source).variables.has(id.name)
  // With no start, it is a variable that the lines below fill in, unless a Svelte template does.
  const isState = changes && (init || scope.source.flavor === 'svelte')
  return isState ? symbol('state', '', initial, [], positionOf(id, scope)) : initial
}

function declareOne(node: Node | null | undefined, scope: Scope, isExported = false): void {
  if (node?.type === 'ImportDeclaration') {
    for (const specifier of node.specifiers) {
      const whole = () => importOf(node.source.value, scope, positionOf(node, scope))
      const key = specifier.type === 'ImportSpecifier' ? keyOf({ key: specifier.imported }, scope) : 'default'
      const part = () => member(whole(), key, positionOf(node, scope))
      bind(specifier.local, specifier.type === 'ImportNamespaceSpecifier' ? whole : part, scope)
    }
  } else if (node?.type === 'VariableDeclaration') {
    const isProp = isExported && node.kind === 'let' && scope.source.flavor === 'svelte'
    for (const variable of node.declarations) bind(variable.id, () => valueOfVariable(variable, isProp, scope), scope)
  } else if (node?.type === 'FunctionDeclaration' || node?.type === 'ClassDeclaration') {
    bind(node.id, () => evaluate(node, scope), scope)
  } else if (node?.type === 'TSEnumDeclaration') {
    const entries = () =>
      node.members.map(({ id, initializer }, index): [string, Thunk] => [
        String(keyOf({ key: id }, scope)),
        () => (initializer ? evaluate(initializer, scope) : index),
      ])
    bind(node.id, () => object(entries()), scope)
  } else if (node?.type === 'ExportNamedDeclaration' || node?.type === 'ExportDefaultDeclaration') {
    declareOne(node.declaration, scope, true)
  } else if (node?.type === 'LabeledStatement' && node.body.type === 'ExpressionStatement') {
    // Svelte's `$: total = a + b`.
    const assignment = node.body.expression
    if (assignment.type !== 'AssignmentExpression') return
    const isDeclared = assignment.left.type === 'Identifier' && scope.names.has(assignment.left.name)
    if (!isDeclared) bind(assignment.left, () => evaluate(assignment.right, scope), scope)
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
  let scope = outer
  for (const node of parents) {
    if (node.type === 'BlockStatement') scope = declare(node.body, scope)
    else if ('params' in node) {
      scope = innerScope(scope)
      for (const param of node.params as Node[]) bind(param, () => unknown(positionOf(param, outer)), scope)
    }
  }
  return scope
}

/** Whether a statement may leave its function. */
const mayReturn = cached((statement: Statement) => {
  let returns = false
  walk(statement, (node) => {
    returns ||= node.type === 'ReturnStatement' || node.type === 'ThrowStatement'
    return /Statement$|^SwitchCase$|^CatchClause$/.test(node.type)
  })
  return returns
})

/** Notes `name = value`, which happens only if each of `guards` holds. Any other effect is of no interest. */
function assign(statement: Statement | null | undefined, scope: Scope, guards: Value[]): void {
  if (statement?.type === 'BlockStatement') {
    const inner = declare(statement.body, scope)
    for (const line of statement.body) assign(line, inner, guards)
  } else if (statement?.type === 'IfStatement') {
    const test = evaluate(statement.test, scope)
    if (truthOf(test) !== false) assign(statement.consequent, scope, [...guards, test])
    if (truthOf(test) !== true) assign(statement.alternate, scope, [...guards, applyOperator('!', [test])])
  } else if (statement?.type === 'SwitchStatement') {
    for (const { test, body } of casesOf(statement, scope))
      for (const line of body) assign(line, scope, [...guards, test ?? unknown()])
  } else if (statement?.type === 'ExpressionStatement' && statement.expression.type === 'AssignmentExpression') {
    const { left, right, operator } = statement.expression
    const owner = left.type === 'Identifier' ? ownerOf(left.name, scope) : undefined
    // What lies at the top of a module is shared by every call.
    if (left.type !== 'Identifier' || !owner?.parent?.parent) return
    const before = owner.names.get(left.name) as Thunk
    const value = operator === '=' ? evaluate(right, scope) : unknown(positionOf(right, scope))
    const guarded = (inner: Thunk, guard: Value) => () => either(guard, inner, before)
    const after = guards.reduce(guarded, () => value)
    setLazily(owner.names, left.name, after)
  }
}

/** Each case with the lines that it runs, to its `break`. The default has no test. */
function casesOf({ discriminant, cases }: SwitchStatement, scope: Scope): { test?: Value; body: Statement[] }[] {
  const subject = evaluate(discriminant, scope)
  const unwrapped = (line: Statement) =>
    line.type === 'BlockStatement' && line.body.at(-1)?.type === 'BreakStatement' ? line.body : [line]
  return cases.map(({ test }, index) => {
    const lines = cases.slice(index).flatMap(({ consequent }) => consequent.flatMap(unwrapped))
    const end = lines.findIndex(({ type }) => type === 'BreakStatement')
    return {
      test: test ? applyOperator('===', [subject, evaluate(test, scope)], positionOf(test, scope)) : undefined,
      body: end < 0 ? lines : lines.slice(0, end),
    }
  })
}

/** What a block returns. `after` gives the result if it does not. */
function runBlock(statements: Statement[], outer: Scope, after: Thunk): Value {
  const scope = declare(statements, outer)
  function runFrom(start: number): Value {
    for (const [index, statement] of statements.entries()) {
      if (index < start) continue
      const rest = () => runFrom(index + 1)
      if (mayReturn(statement)) return runReturning(statement, scope, lazy(rest))
      assign(statement, scope, [])
    }
    return after()
  }
  return runFrom(0)
}

const throws = (statement?: Statement): boolean =>
  statement?.type === 'ThrowStatement' || (statement?.type === 'BlockStatement' && throws(statement.body.at(-1)))

/** What a statement that may return gives. `rest` gives the result if it does not. */
function runReturning(statement: Statement, scope: Scope, rest: Thunk): Value {
  const branch = (lines?: Statement | Statement[] | null) => () => runBlock([lines ?? []].flat(), scope, rest)
  switch (statement.type) {
    case 'ReturnStatement':
      return statement.argument ? evaluate(statement.argument, scope) : undefined
    case 'ThrowStatement':
      return undefined
    case 'BlockStatement':
      return runBlock(statement.body, scope, rest)
    case 'TryStatement':
      return runBlock(statement.block.body, scope, rest)
    case 'IfStatement':
      // If the page shows at all, then the branch that throws was not taken.
      if (throws(statement.consequent)) return branch(statement.alternate)()
      return either(evaluate(statement.test, scope), branch(statement.consequent), branch(statement.alternate))
    case 'SwitchStatement': {
      const cases = casesOf(statement, scope)
      let result: Thunk = branch(cases.find(({ test }) => test === undefined)?.body)
      for (const { test, body } of cases.toReversed()) {
        const otherwise = result
        if (test !== undefined) result = () => either(test, branch(body), otherwise)
      }
      return result()
    }
    default:
      return unknown(positionOf(statement, scope))
  }
}

export function functionOf(node: FunctionNode, outer: Scope, bound?: Value): FunctionValue {
  const { evaluation } = outer
  let running = 0
  function call(args: Value[], self: Value = bound): Value {
    // A function that calls itself on something unknown would never stop.
    if (evaluation.depth >= MAX_CALL_DEPTH || running >= MAX_RECURSION) return unknown(positionOf(node, outer))
    const scope = innerScope(outer)
    if (node.type !== 'ArrowFunctionExpression' && self !== undefined) scope.names.set('%this', () => self)
    for (const [index, param] of node.params.entries()) {
      if (param.type === 'RestElement') bind(param.argument, () => args.slice(index), scope)
      else bind(param, () => args[index], scope)
    }
    evaluation.depth++
    running++
    try {
      return node.body.type === 'BlockStatement'
        ? runBlock(node.body.body, scope, () => undefined)
        : evaluate(node.body, scope)
    } finally {
      evaluation.depth--
      running--
    }
  }
  const scope = bound === undefined ? outer : innerScope(outer, [['%this', () => bound]])
  return { kind: 'function', call, node, scope }
}
