import type { Function as FunctionNode, Statement, SwitchStatement } from '@babel/types'
import { walk } from '../parsers/script.ts'
import { evaluate } from './evaluate.ts'
import { MAX_DEPTH } from './machine.ts'
import { operate } from './operations.ts'
import { atOf, bind, declare, innerScope, ownerOf, type Scope } from './scope.ts'
import { either, type Fn, lazy, type Thunk, truthOf, unknown, type Value } from './values.ts'

const returning = new WeakMap<Statement, boolean>()

/** Whether a statement may leave its function. */
function mayReturn(statement: Statement): boolean {
  if (!returning.has(statement)) {
    returning.set(statement, false)
    walk(statement, (node) => {
      if (node.type === 'ReturnStatement' || node.type === 'ThrowStatement') returning.set(statement, true)
      return /Statement$|^SwitchCase$|^CatchClause$/.test(node.type)
    })
  }
  return returning.get(statement) === true
}

/** Notes `name = value`, which happens only if each of `guards` holds. Any other effect is of no interest. */
function assign(statement: Statement | null | undefined, scope: Scope, guards: Value[]): void {
  if (statement?.type === 'BlockStatement') {
    const inner = declare(statement.body, scope)
    for (const line of statement.body) assign(line, inner, guards)
  } else if (statement?.type === 'IfStatement') {
    const test = evaluate(statement.test, scope)
    if (truthOf(test) !== false) assign(statement.consequent, scope, [...guards, test])
    if (truthOf(test) !== true) assign(statement.alternate, scope, [...guards, operate('!', [test])])
  } else if (statement?.type === 'SwitchStatement') {
    for (const { test, body } of casesOf(statement, scope))
      for (const line of body) assign(line, scope, [...guards, test ?? unknown()])
  } else if (statement?.type === 'ExpressionStatement' && statement.expression.type === 'AssignmentExpression') {
    const { left, right, operator } = statement.expression
    const owner = left.type === 'Identifier' ? ownerOf(left.name, scope) : undefined
    // What lies at the top of a module is shared by every call.
    if (left.type !== 'Identifier' || !owner?.parent?.parent) return
    const before = owner.names.get(left.name) as Thunk
    const value = operator === '=' ? evaluate(right, scope) : unknown(atOf(right, scope))
    owner.names.set(
      left.name,
      lazy(
        guards.reduce(
          (inner: Thunk, guard) => () => either(guard, inner, before),
          () => value,
        ),
      ),
    )
  }
}

/** Each case with the lines that it runs, to its `break`. The default has no test. */
function casesOf({ discriminant, cases }: SwitchStatement, scope: Scope): { test?: Value; body: Statement[] }[] {
  const subject = evaluate(discriminant, scope)
  return cases.map(({ test }, at) => {
    const lines = cases
      .slice(at)
      .flatMap(({ consequent }) =>
        consequent.flatMap((line) =>
          line.type === 'BlockStatement' && line.body.at(-1)?.type === 'BreakStatement' ? line.body : [line],
        ),
      )
    const end = lines.findIndex(({ type }) => type === 'BreakStatement')
    return {
      test: test ? operate('===', [subject, evaluate(test, scope)], atOf(test, scope)) : undefined,
      body: end < 0 ? lines : lines.slice(0, end),
    }
  })
}

/** What a block returns. `after` gives the result if it does not. */
function runBlock(statements: Statement[], outer: Scope, after: Thunk): Value {
  const scope = declare(statements, outer)
  function from(start: number): Value {
    for (const [at, statement] of statements.entries()) {
      if (at < start) continue
      if (mayReturn(statement))
        return leave(
          statement,
          scope,
          lazy(() => from(at + 1)),
        )
      assign(statement, scope, [])
    }
    return after()
  }
  return from(0)
}

const throws = (statement?: Statement): boolean =>
  statement?.type === 'ThrowStatement' || (statement?.type === 'BlockStatement' && throws(statement.body.at(-1)))

function leave(statement: Statement, scope: Scope, rest: Thunk): Value {
  const branch = (lines: (Statement | null | undefined)[]) => () =>
    runBlock(
      lines.flatMap((line) => line ?? []),
      scope,
      rest,
    )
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
      // A check that throws holds, or there would be no page.
      if (throws(statement.consequent)) return branch([statement.alternate])()
      return either(evaluate(statement.test, scope), branch([statement.consequent]), branch([statement.alternate]))
    case 'SwitchStatement': {
      const cases = casesOf(statement, scope)
      const fallback = branch(cases.find(({ test }) => test === undefined)?.body ?? [])
      return cases.reduceRight(
        (otherwise: Thunk, { test, body }) =>
          test === undefined ? otherwise : () => either(test, branch(body), otherwise),
        fallback,
      )()
    }
    default:
      return unknown(atOf(statement, scope))
  }
}

export function functionOf(node: FunctionNode, outer: Scope, bound?: Value): Fn {
  const { machine } = outer
  let running = 0
  function call(args: Value[], self: Value = bound): Value {
    // A function that calls itself on something unknown would never stop.
    if (machine.depth >= MAX_DEPTH || running >= 4) return unknown(atOf(node, outer))
    const scope = innerScope(
      outer,
      node.type === 'ArrowFunctionExpression' || self === undefined ? [] : [['%this', () => self]],
    )
    for (const [at, param] of node.params.entries()) {
      if (param.type === 'RestElement') bind(param.argument, () => args.slice(at), scope)
      else bind(param, () => args[at], scope)
    }
    machine.depth++
    running++
    try {
      return node.body.type === 'BlockStatement'
        ? runBlock(node.body.body, scope, () => undefined)
        : evaluate(node.body, scope)
    } finally {
      machine.depth--
      running--
    }
  }
  return {
    kind: 'function',
    call,
    node,
    scope: bound === undefined ? outer : innerScope(outer, [['%this', () => bound]]),
  }
}
