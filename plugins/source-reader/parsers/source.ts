import type { Expression, Node, Statement } from '@babel/types'

/**
 * Every template language is brought to JavaScript expressions and this one node: a condition becomes `? :`, and a
 * loop becomes `.map`. So one evaluator reads them all.
 */
export interface Markup {
  type: 'Markup'
  /** `#include` is another template, `#gap` a form's markup that code makes, and `#markup` any. Each has a `name`. */
  tag: string
  /** With no name, it is a spread. `$model` is a two-way binding, and `slot:x` a function that gives a slot. */
  attributes: { name?: string; value: Syntax }[]
  children: Syntax[]
  start: number
}

export type Syntax = Node | Markup

export interface Source {
  file: string
  text: string
  flavor: 'script' | 'vue' | 'svelte' | 'astro' | 'angular' | 'html'
  body: Statement[]
  template?: Syntax
  /** Parses an Angular template, which only its component knows to be one. `start` is its offset in its file. */
  parseAngular?(text: string, start: number): Syntax
}

/** What a parser makes of a file's text. */
export type Parsed = Omit<Source, 'file' | 'text'>

/** Babel's types know nothing of Markup, which may stand wherever an expression does. */
const asExpression = (node: Syntax) => node as Expression

export const literal = (value: string): Syntax => ({ type: 'StringLiteral', value })
export const TRUE: Syntax = { type: 'BooleanLiteral', value: true }
export const identifier = (name: string) => ({ type: 'Identifier', name }) as const

/** Something that only the running app knows. */
export const opaque = (start: number): Syntax => ({ type: 'Super', start })

export const fragment = (children: Syntax[]): Syntax => ({
  type: 'ArrayExpression',
  elements: children.map(asExpression),
})

export const element = (tag: string, attributes: Markup['attributes'], children: Syntax[], start: number): Markup => ({
  type: 'Markup',
  tag,
  attributes,
  children,
  start,
})

export const special = (tag: '#include' | '#gap' | '#markup', name: string, start: number) =>
  element(tag, [{ name: 'name', value: literal(name) }], [], start)

export const when = (test: Syntax, yes: Syntax, no: Syntax = fragment([])): Syntax => ({
  type: 'ConditionalExpression',
  test: asExpression(test),
  consequent: asExpression(yes),
  alternate: asExpression(no),
})

export const arrow = (params: Node[], body: Syntax): Syntax =>
  ({ type: 'ArrowFunctionExpression', params, body, expression: true, async: false }) as Syntax

export const apply = (callee: Syntax, args: Syntax[]): Syntax => ({
  type: 'CallExpression',
  callee: asExpression(callee),
  arguments: args.map(asExpression),
  start: callee.start,
})

/** `list.map((…params) => body)` */
export function each(list: Syntax, params: Node[], body: Syntax): Syntax {
  const [object, property] = [asExpression(list), identifier('map')]
  const map: Syntax = { type: 'MemberExpression', object, property, computed: false, start: list.start }
  return apply(map, [arrow(params, body)])
}

/** `body`, in which `params` stand for `value`. */
export const withValue = (params: Node[], value: Syntax, body: Syntax) => apply(arrow(params, body), [value])

const plus = (left: Syntax, right: Syntax): Syntax => ({
  type: 'BinaryExpression',
  operator: '+',
  left: asExpression(left),
  right: asExpression(right),
  start: right.start,
})

/** Text with expressions in it. */
export const joined = (parts: Syntax[]) => (parts.length === 1 && parts[0] ? parts[0] : parts.reduce(plus, literal('')))

export const camelCase = (name: string) =>
  /^(data|aria)-/.test(name) ? name : name.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase())

/** `click` and `value-change` as `onClick` and `onValueChange`. */
export const handlerName = (event: string) => camelCase(`on-${event.replace(/[.|].*/, '')}`)

export interface Branch {
  kind?: 'if' | 'else'
  test?: Syntax
  body: Syntax
}

/** Joins `if` and the `else` siblings after it into one condition. `branchOf` says which a sibling is. */
export function foldBranches<T>(nodes: T[], branchOf: (node: T) => Branch | undefined): Syntax[] {
  const result: Syntax[] = []
  let otherwise: Syntax | undefined
  for (const node of nodes.toReversed()) {
    const branch = branchOf(node)
    if (!branch) continue
    const whole = branch.test ? when(branch.test, branch.body, otherwise) : branch.body
    if (branch.kind !== 'else') result.push(whole)
    otherwise = branch.kind === 'else' ? whole : undefined
  }
  return result.reverse()
}
