import type { CallExpression, NewExpression, Node, ObjectExpression, OptionalCallExpression } from '@babel/types'
import { own } from '../../../lib/core/mapping.ts'
import type { Syntax } from '../parsers/source.ts'
import { classOf } from './classes.ts'
import { spend } from './machine.ts'
import { callMethod, GLOBALS, NO_METHOD } from './methods.ts'
import { importOf, requireOf } from './modules.ts'
import { member, operate, spread } from './operations.ts'
import { PRIMITIVES, unref } from './primitives.ts'
import { atOf, lookUp, type Scope } from './scope.ts'
import { functionOf } from './statements.ts'
import { chainOf, constantOf } from './symbols.ts'
import { jsxOf, markupOf } from './tags.ts'
import { translationOf } from './translations.ts'
import { type At, either, is, isScalar, lazy, object, symbol, unknown, type Value } from './values.ts'

export const keyOf = ({ key, computed }: { key: Node; computed?: boolean | null }, scope: Scope): Value =>
  key.type === 'Identifier' && !computed ? key.name : evaluate(key, scope)

function listOf(nodes: (Syntax | null)[], scope: Scope): Value[] {
  return nodes.flatMap((node) => {
    if (node?.type !== 'SpreadElement') return [node ? evaluate(node, scope) : undefined]
    const list = constantOf(evaluate(node.argument, scope))
    if (Array.isArray(list)) spend(scope.machine, list.length)
    return is('symbol', list) ? [{ kind: 'repeat', list, body: symbol('item', '', list) }] : list
  })
}

function objectFrom(node: ObjectExpression, scope: Scope): Value {
  const result = object([], [], atOf(node, scope))
  for (const property of node.properties) {
    if (property.type === 'SpreadElement') {
      spread(result, evaluate(property.argument, scope))
      continue
    }
    const key = keyOf(property, scope)
    const value = () =>
      property.type === 'ObjectMethod' ? functionOf(property, scope) : evaluate(property.value, scope)
    if (isScalar(key)) result.props.set(String(key), lazy(value))
    else result.rest.push(unknown(atOf(property, scope)))
  }
  return result
}

export function invoke(callee: Value, args: Value[], scope: Scope, at: At, self?: Value): Value {
  if (is('function', callee)) return callee.call(args, self)
  if (is('either', callee))
    return either(
      callee.test,
      () => invoke(callee.yes, args, scope, at, self),
      () => invoke(callee.no, args, scope, at, self),
    )
  // Calling a signal reads it.
  if (!is('symbol', callee)) return unref(callee)
  const { root, steps } = chainOf(callee)
  // yup and zod have a `ref` and a `lazy` of their own.
  if (
    (root?.op === 'global' || (root?.op === 'import' && !/yup|zod/.test(root.name))) &&
    steps.every((step) => !step.args)
  ) {
    const names = steps.map(({ name }) => name).filter((name) => name !== 'default' && name !== 'React')
    const name = names.join('.') || (callee.alias ?? '')
    const primitive = (root.op === 'global' && own(GLOBALS, name)) || own(PRIMITIVES, name)
    const result = primitive ? primitive(args, scope, at) : NO_METHOD
    if (result !== NO_METHOD) return result
  }
  return translationOf(callee, args, scope) ?? symbol('call', '', callee, args, at)
}

function callOf(node: CallExpression | OptionalCallExpression | NewExpression, scope: Scope): Value {
  const { callee } = node
  const args = listOf(node.arguments, scope)
  const [specifier] = args
  if (callee.type === 'Import' && typeof specifier === 'string') return importOf(specifier, scope, atOf(node, scope))
  if (callee.type === 'Identifier' && callee.name === 'require' && typeof specifier === 'string')
    return requireOf(specifier, scope, atOf(node, scope))
  if (callee.type !== 'MemberExpression' && callee.type !== 'OptionalMemberExpression') {
    const target = evaluate(callee, scope)
    return node.type === 'NewExpression' && is('function', target)
      ? unknown(atOf(node, scope))
      : invoke(target, args, scope, atOf(node, scope))
  }
  const at = atOf(callee.property.start === undefined ? node : callee.property, scope)
  const receiver = evaluate(callee.object, scope)
  const key = keyOf({ key: callee.property, computed: callee.computed }, scope)
  const result = typeof key === 'string' ? callMethod(receiver, key, args, at) : NO_METHOD
  return result === NO_METHOD ? invoke(member(receiver, key, at), args, scope, at, receiver) : result
}

/** An expression's value, as far as the code's text gives it. */
export function evaluate(node: Syntax, scope: Scope): Value {
  spend(scope.machine)
  const at = atOf(node, scope)
  switch (node.type) {
    case 'StringLiteral':
    case 'NumericLiteral':
    case 'BooleanLiteral':
      return node.value
    case 'NullLiteral':
      return null
    case 'RegExpLiteral':
      return { kind: 'pattern', pattern: node.pattern, flags: node.flags }
    case 'TemplateLiteral': {
      const parts = node.quasis.flatMap(({ value }, index) => [
        value.cooked ?? '',
        ...listOf(node.expressions.slice(index, index + 1), scope),
      ])
      return parts.reduce((left, right) => operate('+', [left, right], at))
    }
    case 'Identifier':
      return scope.unwraps ? unref(lookUp(node.name, scope, at)) : lookUp(node.name, scope, at)
    case 'ThisExpression':
      return lookUp('%this', scope, at)
    case 'ArrayExpression':
      return listOf(node.elements, scope)
    case 'ObjectExpression':
      return objectFrom(node, scope)
    case 'MemberExpression':
    case 'OptionalMemberExpression':
      return member(evaluate(node.object, scope), keyOf({ key: node.property, computed: node.computed }, scope), at)
    case 'CallExpression':
    case 'OptionalCallExpression':
    case 'NewExpression':
      return callOf(node, scope)
    case 'TaggedTemplateExpression':
      return symbol('call', '', evaluate(node.tag, scope), [], at)
    case 'ArrowFunctionExpression':
    case 'FunctionExpression':
    case 'FunctionDeclaration':
      return functionOf(node, scope)
    case 'ClassDeclaration':
    case 'ClassExpression':
      return classOf(node, scope)
    case 'ConditionalExpression':
      return either(
        evaluate(node.test, scope),
        () => evaluate(node.consequent, scope),
        () => evaluate(node.alternate, scope),
      )
    case 'LogicalExpression': {
      const left = evaluate(node.left, scope)
      const right = () => evaluate(node.right, scope)
      if (node.operator === '&&') return either(left, right, () => (isScalar(left) ? left : false))
      // `data.get('name') ?? ''` is still that field.
      const isEmpty = node.right.type === 'StringLiteral' && node.right.value === ''
      if (isEmpty && chainOf(left).root?.op === 'unknown') return left
      return node.operator === '??' && isScalar(left) ? (left ?? right()) : either(left, () => left, right)
    }
    case 'BinaryExpression':
      return operate(node.operator, listOf([node.left, node.right], scope), at)
    case 'UnaryExpression':
      return operate(node.operator === '!' ? '!' : `unary${node.operator}`, [evaluate(node.argument, scope)], at)
    case 'AwaitExpression':
      return evaluate(node.argument, scope)
    case 'AssignmentExpression':
      return evaluate(node.right, scope)
    case 'TSAsExpression':
    case 'TSSatisfiesExpression':
    case 'TSNonNullExpression':
    case 'TSTypeAssertion':
    case 'TSInstantiationExpression':
    case 'TypeCastExpression':
    case 'JSXExpressionContainer':
      return evaluate(node.expression, scope)
    case 'JSXEmptyExpression':
      return undefined
    case 'JSXText':
      return node.value
    case 'JSXFragment':
      return listOf(node.children, scope)
    case 'JSXElement':
      return jsxOf(node, scope)
    case 'Markup':
      return markupOf(node, scope)
    default:
      return unknown(at)
  }
}
