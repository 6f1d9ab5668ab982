import { type ParserOptions, type ParserPlugin, parse, parseExpression } from '@babel/parser'
import type { Node, Statement } from '@babel/types'
import { opaque, type Syntax } from './source.ts'

const optionsFor = (start: number, plugins: ParserPlugin[]): ParserOptions => ({
  errorRecovery: true,
  allowReturnOutsideFunction: true,
  allowAwaitOutsideFunction: true,
  allowUndeclaredExports: true,
  sourceType: 'module',
  attachComment: false,
  startIndex: start,
  startColumn: 0,
  plugins: ['decorators-legacy', ...plugins],
})

/** `start` is the text's offset in its file. Without `jsx`, JSX is only the second try, since `<T>x` is a cast. */
export function parseScript(text: string, start = 0, jsx = false): Statement[] {
  const attempt = (plugins: ParserPlugin[]) => parse(text, optionsFor(start, plugins)).program.body
  try {
    return attempt(jsx ? ['jsx', 'typescript'] : ['typescript'])
  } catch (error) {
    try {
      return attempt(['jsx', jsx ? 'flow' : 'typescript'])
    } catch {
      throw error
    }
  }
}

/** An expression in a template. One that is not JavaScript is something unknown, and no reason to give up the file. */
export function expressionAt(text: string, start: number): Syntax {
  try {
    return parseExpression(text, optionsFor(start, ['typescript']))
  } catch {
    return opaque(start)
  }
}

/** An event handler, which may be a function or some statements. */
export function handlerAt(text: string, start: number): Syntax {
  return /^[\s\w.$]+$|=>/.test(text) ? expressionAt(text, start) : expressionAt(`()=>{${text}}`, Math.max(0, start - 5))
}

/** Parameters as a template writes them, such as `{ id }, index`. */
export function parametersOf(text: string): Node[] {
  const parsed = expressionAt(`(${text.trim().replace(/^\((.*)\)$/s, '$1')})=>0`, 0)
  return parsed.type === 'ArrowFunctionExpression' ? parsed.params : []
}

/** Calls `visit` on every node, outermost first. Returning `false` skips what a node holds. */
export function walk(
  root: unknown,
  visit: (node: Syntax, parents: Syntax[]) => boolean | void,
  parents: Syntax[] = [],
): void {
  if (typeof root !== 'object' || root === null) return
  const isNode = 'type' in root
  if (isNode && visit(root as Syntax, parents) === false) return
  if (isNode) parents.push(root as Syntax)
  for (const [key, child] of Object.entries(root)) if (key !== 'loc' && key !== 'extra') walk(child, visit, parents)
  if (isNode) parents.pop()
}

/** The last name in `a`, `a.b` or `a.b.value`: what an assignment or a call is known by. */
export function lastName(node: Syntax | null | undefined): string | undefined {
  if (node?.type === 'Identifier') return node.name
  if (node?.type === 'TSNonNullExpression' || node?.type === 'TSAsExpression') return lastName(node.expression)
  if (node?.type !== 'MemberExpression' && node?.type !== 'OptionalMemberExpression') return undefined
  const name = node.computed ? undefined : lastName(node.property)
  return name === undefined || name === 'value' ? lastName(node.object) : name
}
