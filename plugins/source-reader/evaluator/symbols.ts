// Questions about a symbol: how it was made, how it starts, and whether the page ever changes it.

import { cached } from '../../../lib/core/lookups.ts'
import { lastName, walk } from '../parsers/script.ts'
import type { Source, Syntax } from '../parsers/source.ts'
import { applyOperator, is, isScalar, member, type Position, type SymbolValue, truthOf, type Value } from './values.ts'

/** One link of `z.string().min(1)`. `args` is set if it was called. */
export interface Step {
  name: string
  args?: Value[]
  at?: Position
}

/** A symbol as the names and calls that made it, from its root on. */
export function chainOf(value: Value): { root?: SymbolValue; steps: Step[] } {
  if (!is('symbol', value)) return { steps: [] }
  if (value.op !== 'get' && value.op !== 'call')
    return { root: value, steps: value.op === 'global' ? [{ name: value.name, at: value.at }] : [] }
  const { root, steps } = chainOf(value.of)
  const last = steps.at(-1)
  if (value.op === 'get') return { root, steps: [...steps, { name: value.name, at: value.at }] }
  const called = { args: value.args, at: value.at }
  return {
    root,
    steps: last && !last.args ? steps.with(-1, { ...last, ...called }) : [...steps, { name: '', ...called }],
  }
}

export const lastCallOf = (value: Value) => chainOf(value).steps.findLast(({ args }) => args)

/** The package that a symbol comes from. */
export function packageOf(value: Value): string {
  const { root } = chainOf(value)
  return root?.op === 'import' ? root.name : ''
}

/** A value as it is when the page opens, as far as that is known. */
export function initialValue(value: Value): Value {
  if (is('either', value)) {
    const truth = truthOf(initialValue(value.test))
    if (truth === undefined) return value
    return initialValue(truth ? value.yes : value.no)
  }
  if (!is('symbol', value)) return value
  if (value.op === 'state') return initialValue(value.of)
  if (value.op === 'get' && value.name !== '') {
    const owner = initialValue(value.of)
    return owner === value.of ? value : initialValue(member(owner, value.name, value.at))
  }
  const args = value.op === 'operator' ? value.args.map(initialValue) : []
  return args.length > 0 && args.every(isScalar) ? applyOperator(value.name, args, value.at) : value
}

/** The names by which the code reaches a symbol, such as `form`, `items`, `[]`, `name`. */
export function pathOf(value: Value): string[] {
  if (!is('symbol', value)) return []
  const { op, name, of, alias, args } = value
  if (op === 'item') return [...pathOf(of), '[]']
  const isIndexed = args.some((key) => is('symbol', key) && key.op === 'index')
  if (op === 'get') return [...pathOf(of), name || (isIndexed ? '[]' : '?')]
  if (alias) return [alias]
  if (op === 'call') return pathOf(of)
  return op === 'global' ? [name] : []
}

function isChanged(list: SymbolValue): boolean {
  const { root } = chainOf(list)
  if (root?.name === 'hook') return true
  return root?.at !== undefined && changesIn(root.at.source).members.has(pathOf(list).at(-1) ?? '')
}

/** The list or object that a symbol stands for, if the page never changes it. */
export function constantOf(value: Value): Value {
  if (!is('symbol', value) || chainOf(value).root?.op !== 'state' || isChanged(value)) return value
  const initial = initialValue(value)
  return (Array.isArray(initial) && initial.length > 0) || is('object', initial) ? initial : value
}

/** Every symbol within a value, itself included. It does not look into functions or markup. */
export function* symbolsIn(value: Value, seen = new Set<Value>()): Generator<SymbolValue> {
  if (isScalar(value) || seen.has(value) || seen.size > 2000) return
  seen.add(value)
  let inner: Value[] = []
  if (Array.isArray(value)) inner = value
  else if (value.kind === 'either') inner = [value.test, value.yes, value.no]
  else if (value.kind === 'repeat') inner = [value.list]
  else if (value.kind === 'object') inner = [...value.rest, ...[...value.members.values()].map((thunk) => thunk())]
  else if (value.kind === 'symbol') {
    yield value
    inner = [value.of, ...value.args]
  }
  for (const part of inner) yield* symbolsIn(part, seen)
}

/** A text or number that is known, as text. */
export function textOf(value: Value): string | undefined {
  const initial = initialValue(value)
  return typeof initial === 'string' || typeof initial === 'number' ? String(initial) : undefined
}

/** An object's own property, as it starts. */
export function propertyOf(value: Value, key: string): Value {
  const initial = initialValue(value)
  return is('object', initial) ? initial.members.get(key)?.() : undefined
}

/** The property at a path such as `address.city`. */
export const propertyAt = (value: Value, path: string): Value => path.split('.').reduce(propertyOf, value)

interface Changes {
  /** The variables that are given another value, grown or bound to a control. */
  variables: Set<string>
  /** The same for properties, by their last name. */
  members: Set<string>
}

const GROWING = ['push', 'unshift', 'splice', 'set', 'update']

/** What a file changes as it runs, and so is not the constant that it looks like where it is declared. */
export const changesIn = cached((source: Source): Changes => {
  const changes: Changes = { variables: new Set(), members: new Set() }
  const rootOf = (node: Syntax): Syntax => (node.type === 'MemberExpression' ? rootOf(node.object) : node)
  function note(target: Syntax, isDeep = false): void {
    const [name = '', root = ''] = [lastName(target), lastName(rootOf(target))]
    changes.members.add(name)
    if (name === root || isDeep) changes.variables.add(root)
  }
  walk([source.body, source.template], (node) => {
    if (node.type === 'AssignmentExpression') note(node.left)
    else if (node.type === 'UpdateExpression') note(node.argument)
    else if (node.type === 'Markup') {
      for (const { name, value } of node.attributes) if (name === '$model') note(value, true)
    } else if (node.type === 'CallExpression' && node.callee.type === 'MemberExpression') {
      if (GROWING.includes(lastName(node.callee) ?? '')) note(node.callee.object, true)
    }
  })
  return changes
})
