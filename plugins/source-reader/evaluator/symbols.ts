import { changesIn } from './changes.ts'
import { member, operate } from './operations.ts'
import { type At, is, isScalar, type Sym, truthOf, type Value } from './values.ts'

/** One link of `z.string().min(1)`. `args` is set if it was called. */
export interface Step {
  name: string
  args?: Value[]
  at?: At
}

/** A symbol as the names and calls that made it, from its root on. */
export function chainOf(value: Value): { root?: Sym; steps: Step[] } {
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

/** The package that a symbol comes from. */
export function packageOf(value: Value): string {
  const { root } = chainOf(value)
  return root?.op === 'import' ? root.name : ''
}

/** A value as it is when the page opens, as far as that is known. */
export function settle(value: Value): Value {
  if (is('either', value)) {
    const truth = truthOf(settle(value.test))
    return truth === undefined ? value : settle(truth ? value.yes : value.no)
  }
  if (!is('symbol', value)) return value
  if (value.op === 'state') return settle(value.of)
  if (value.op === 'get' && value.name !== '') {
    const owner = settle(value.of)
    return is('symbol', owner) && owner === value.of ? value : settle(member(owner, value.name, value.at))
  }
  const args = value.op === 'operator' ? value.args.map(settle) : []
  return args.length > 0 && args.every(isScalar) ? operate(value.name, args, value.at) : value
}

/** The names by which the code reaches a symbol, such as `form`, `items`, `[]`, `name`. */
export function pathOf(value: Value): string[] {
  if (!is('symbol', value)) return []
  const { op, name, of, alias, args } = value
  if (op === 'item') return [...pathOf(of), '[]']
  if (op === 'get')
    return [...pathOf(of), name || (args.some((key) => is('symbol', key) && key.op === 'index') ? '[]' : '?')]
  if (alias) return [alias]
  return op === 'call' ? pathOf(of) : op === 'global' ? [name] : []
}

const isChanged = (list: Sym) => {
  const { root } = chainOf(list)
  return (
    root?.name === 'hook' ||
    (root?.at !== undefined && changesIn(root.at.source).members.has(pathOf(list).at(-1) ?? ''))
  )
}

/** The list or object that a symbol stands for, if the page never changes it. */
export function constantOf(value: Value): Value {
  if (!is('symbol', value) || chainOf(value).root?.op !== 'state' || isChanged(value)) return value
  const initial = settle(value)
  return (Array.isArray(initial) && initial.length > 0) || is('object', initial) ? initial : value
}

/** Every symbol within a value, itself included. It does not look into functions or markup. */
export function* symbolsIn(value: Value, seen = new Set<Value>()): Generator<Sym> {
  if (isScalar(value) || seen.has(value) || seen.size > 2000) return
  seen.add(value)
  let inner: Value[] = []
  if (Array.isArray(value)) inner = value
  else if (value.kind === 'either') inner = [value.test, value.yes, value.no]
  else if (value.kind === 'repeat') inner = [value.list]
  else if (value.kind === 'object') inner = [...value.rest, ...[...value.props.values()].map((thunk) => thunk())]
  else if (value.kind === 'symbol') {
    yield value
    inner = [value.of, ...value.args]
  }
  for (const part of inner) yield* symbolsIn(part, seen)
}

/** A text or number that is known, as text. */
export function textOf(value: Value): string | undefined {
  const settled = settle(value)
  return typeof settled === 'string' || typeof settled === 'number' ? String(settled) : undefined
}

/** An object's own property, as it starts. */
export function propertyOf(value: Value, key: string): Value {
  const settled = settle(value)
  return is('object', settled) ? settled.props.get(key)?.() : undefined
}
