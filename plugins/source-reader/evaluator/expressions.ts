// The value of an expression. JavaScript's grammar is recursive, so this module, statements.ts, modules.ts,
// components.ts, markup.ts and translations.ts call each other. The rest of the folder does not take part in that.
import type { CallExpression, NewExpression, Node, ObjectExpression, OptionalCallExpression } from '@babel/types'
import { own } from '../../../lib/core/mapping.ts'
import type { Syntax } from '../parsers/source.ts'
import { classOf } from './components.ts'
import { FRAMEWORK_FUNCTIONS, unref } from './frameworks.ts'
import { callMethod, GLOBALS, NO_METHOD } from './javascript.ts'
import { jsxOf, markupOf } from './markup.ts'
import { importOf, requireOf } from './modules.ts'
import { lookUp, positionOf, type Scope, spendSteps } from './scope.ts'
import { functionOf } from './statements.ts'
import { chainOf, constantOf } from './symbols.ts'
import { translationOf } from './translations.ts'
import {
  applyOperator,
  either,
  is,
  isScalar,
  lazy,
  mapEither,
  member,
  object,
  type Position,
  type SymbolValue,
  spread,
  symbol,
  unknown,
  type Value,
} from './values.ts'

export const keyOf = ({ key, computed }: { key: Node; computed?: boolean | null }, scope: Scope): Value =>
  key.type === 'Identifier' && !computed ? key.name : evaluate(key, scope)

function listOf(nodes: (Syntax | null)[], scope: Scope): Value[] {
  return nodes.flatMap((node) => {
    if (node?.type !== 'SpreadElement') return [node ? evaluate(node, scope) : undefined]
    const list = constantOf(evaluate(node.argument, scope))
    if (Array.isArray(list)) spendSteps(scope.evaluation, list.length)
    return is('symbol', list) ? [{ kind: 'repeat', list, body: symbol('item', '', list) }] : list
  })
}

function objectFrom(node: ObjectExpression, scope: Scope): Value {
  const result = object([], [], positionOf(node, scope))
  for (const property of node.properties) {
    if (property.type === 'SpreadElement') {
      spread(result, evaluate(property.argument, scope))
      continue
    }
    const key = keyOf(property, scope)
    const value = () =>
      property.type === 'ObjectMethod' ? functionOf(property, scope) : evaluate(property.value, scope)
    if (isScalar(key)) result.members.set(String(key), lazy(value))
    else result.rest.push(unknown(positionOf(property, scope)))
  }
  return result
}

/** What a function of JavaScript or of a framework gives; NO_METHOD if the callee is none that we know. */
function callBuiltIn(callee: SymbolValue, args: Value[], scope: Scope, at: Position): Value | typeof NO_METHOD {
  const { root, steps } = chainOf(callee)
  const isGlobal = root?.op === 'global'
  // yup and zod have a `ref` and a `lazy` of their own.
  const isImported = root?.op === 'import' && !/yup|zod/.test(root.name)
  if (!(isGlobal || isImported) || steps.some((step) => step.args)) return NO_METHOD
  const names = steps.map(({ name }) => name).filter((name) => name !== 'default' && name !== 'React')
  const name = names.join('.') || (callee.alias ?? '')
  const builtIn = (isGlobal && own(GLOBALS, name)) || own(FRAMEWORK_FUNCTIONS, name)
  return builtIn ? builtIn(args, scope, at) : NO_METHOD
}

function invoke(callee: Value, args: Value[], scope: Scope, at: Position, self?: Value): Value {
  if (is('function', callee)) return callee.call(args, self)
  if (is('either', callee)) return mapEither(callee, (branch) => invoke(branch, args, scope, at, self))
  // Calling a signal reads it.
  if (!is('symbol', callee)) return unref(callee)
  const result = callBuiltIn(callee, args, scope, at)
  if (result !== NO_METHOD) return result
  return translationOf(callee, args, scope) ?? symbol('call', '', callee, args, at)
}

function callOf(node: CallExpression | OptionalCallExpression | NewExpression, scope: Scope): Value {
  const { callee } = node
  const args = listOf(node.arguments, scope)
  const [specifier] = args
  if (callee.type === 'Import' && typeof specifier === 'string')
    return importOf(specifier, scope, positionOf(node, scope))
  if (callee.type === 'Identifier' && callee.name === 'require' && typeof specifier === 'string')
    return requireOf(specifier, scope, positionOf(node, scope))
  if (callee.type !== 'MemberExpression' && callee.type !== 'OptionalMemberExpression') {
    const target = evaluate(callee, scope)
    return node.type === 'NewExpression' && is('function', target)
      ? unknown(positionOf(node, scope))
      : invoke(target, args, scope, positionOf(node, scope))
  }
  const at = positionOf(callee.property.start === undefined ? node : callee.property, scope)
  const receiver = evaluate(callee.object, scope)
  const key = keyOf({ key: callee.property, computed: callee.computed }, scope)
  const result = typeof key === 'string' ? callMethod(receiver, key, args, at) : NO_METHOD
  return result === NO_METHOD ? invoke(member(receiver, key, at), args, scope, at, receiver) : result
}

/** An expression's value, as far as the code's text gives it. */
export function evaluate(node: Syntax, scope: Scope): Value {
  spendSteps(scope.evaluation)
  const at = positionOf(node, scope)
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
      return parts.reduce((left, right) => applyOperator('+', [left, right], at))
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
      return applyOperator(node.operator, listOf([node.left, node.right], scope), at)
    case 'UnaryExpression':
      return applyOperator(node.operator === '!' ? '!' : `unary${node.operator}`, [evaluate(node.argument, scope)], at)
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
