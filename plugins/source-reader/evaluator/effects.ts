import { lastName, walk } from '../parsers/script.ts'
import type { Syntax } from '../parsers/source.ts'
import { evaluate } from './expressions.ts'
import { positionOf, type Scope } from './scope.ts'
import { scopeWithin } from './statements.ts'
import { symbolsIn } from './symbols.ts'
import { type FunctionValue, is, type Position, type Value } from './values.ts'

/** Something that a handler does: a call by its last name, an assignment by its target's, or an `if`. */
export interface Effect {
  kind: 'call' | 'assign' | 'test'
  name: string
  /** The arguments, the value or the test. */
  values(): Value[]
  /** The call itself, with what it was called on. */
  result(): Value
  /** Whether it lies within the branch of an `if`. */
  isConditional: boolean
  node: Syntax
  at: Position
}

/** The app's functions in a handler, which may be wrapped, as in `handleSubmit(save)`. */
function functionsIn(handler: Value): FunctionValue[] {
  const calls = is('symbol', handler) ? [...symbolsIn(handler)].filter(({ op }) => op === 'call') : []
  return [handler, ...calls.flatMap(({ args }) => args)].filter((value) => is('function', value))
}

/** What a handler does, and the app's functions that it calls, `depth` calls deep. */
export function effectsOf(handler: Value, depth = 2): Effect[] {
  return functionsIn(handler).flatMap(({ node: code, scope: outer }) => {
    const effects: Effect[] = []
    if (!code || !outer || !('params' in code)) return effects
    walk(code, (node, parents) => {
      if (!['CallExpression', 'OptionalCallExpression', 'AssignmentExpression', 'IfStatement'].includes(node.type))
        return
      const scope: Scope = scopeWithin(parents, outer)
      const add = (kind: Effect['kind'], target: Syntax | undefined, parts: Syntax[]) =>
        effects.push({
          kind,
          name: lastName(target) ?? '',
          values: () => parts.map((part) => evaluate(part, scope)),
          result: () => evaluate(node, scope),
          isConditional: parents.some((outer) => outer.type === 'IfStatement' && parents.includes(outer.consequent)),
          node,
          at: positionOf(node, scope),
        })
      if (node.type === 'AssignmentExpression') add('assign', node.left, [node.right])
      else if (node.type === 'IfStatement') add('test', undefined, [node.test])
      else if (node.type === 'CallExpression' || node.type === 'OptionalCallExpression') {
        add('call', node.callee, node.arguments)
        const isOwn =
          node.callee.type === 'Identifier' ||
          (node.callee.type === 'MemberExpression' && node.callee.object.type === 'ThisExpression')
        const callee = depth > 0 && isOwn ? evaluate(node.callee, scope) : undefined
        if (is('function', callee)) effects.push(...effectsOf(callee, depth - 1))
      }
    })
    return effects
  })
}
