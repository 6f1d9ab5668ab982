// What an app's code would compute, as far as its text says, and the operations on such values. None of the code is
// run: what a library or the user would supply stays a symbol that remembers how it was made.
import type { Source, Syntax } from '../parsers/source.ts'
import type { Scope } from './scope.ts'

export interface Position {
  source: Source
  offset: number
}

export type Scalar = string | number | boolean | null | undefined
/** A value that is worked out only when it is asked for. */
export type Thunk = () => Value

export interface ObjectValue {
  kind: 'object'
  members: Map<string, Thunk>
  /** What was spread into it and is not known. */
  rest: SymbolValue[]
  at?: Position
  /** A Vue ref or a signal, which a template reads without `.value`. */
  isRef?: boolean
}

export interface FunctionValue {
  kind: 'function'
  call(args: Value[], self?: Value): Value
  /** Its code, and the scope that the code sees. */
  node?: Syntax
  scope?: Scope
  statics?: ObjectValue
  /** For a class: what its decorator was given. */
  meta?: Value
}

export interface SymbolValue {
  kind: 'symbol'
  /** `state` changes as the page is used, and `of` is how it starts. `item` and `index` go through the list `of`. */
  op: 'import' | 'global' | 'state' | 'get' | 'call' | 'operator' | 'item' | 'index' | 'unknown'
  /** The module, the global, the key or the operator. */
  name: string
  of?: Value
  args: Value[]
  at?: Position
  /** The first variable that held it. */
  alias?: string
}

/** `test ? yes : no`, where only the running app knows the test. */
export interface Either {
  kind: 'either'
  test: Value
  yes: Value
  no: Value
}

/** What `.map` gives for a list that is not known. */
export interface Repeat {
  kind: 'repeat'
  list: SymbolValue
  body: Value
}

export interface Tag {
  kind: 'tag'
  name: string
  /** What the name stands for; `undefined` for an HTML element, or a component that is registered elsewhere. */
  component: Value
  props: ObjectValue
  at: Position
}

export interface Pattern {
  kind: 'pattern'
  pattern: string
  flags: string
}

type Structured = ObjectValue | FunctionValue | SymbolValue | Either | Repeat | Tag | Pattern
export type Value = Scalar | Value[] | Structured

export const is = <Kind extends Structured['kind']>(
  kind: Kind,
  value: Value,
): value is Extract<Structured, { kind: Kind }> =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && value.kind === kind

export const isScalar = (value: Value): value is Scalar => typeof value !== 'object' || value === null

/** Whether a value is plain data, which becomes state where the page changes it. */
export const isData = (value: Value) =>
  !is('symbol', value) && !is('function', value) && !(is('object', value) && value.isRef)

export const symbol = (
  op: SymbolValue['op'],
  name = '',
  of?: Value,
  args: Value[] = [],
  at?: Position,
): SymbolValue => ({
  kind: 'symbol',
  op,
  name,
  of,
  args,
  at,
})

export const unknown = (at?: Position) => symbol('unknown', '', undefined, [], at)

/** Works a value out when it is first needed. One that needs itself is unknown. */
export function lazy(compute: Thunk): Thunk {
  let value: Value = unknown()
  let started = false
  return () => {
    if (!started) {
      started = true
      value = compute()
    }
    return value
  }
}

export const object = (
  entries: Iterable<[string, Thunk]> = [],
  rest: SymbolValue[] = [],
  at?: Position,
): ObjectValue => ({
  kind: 'object',
  members: new Map(entries),
  rest,
  at,
})

export const tagAt = (name: string, props: ObjectValue, at: Position, component?: Value): Tag => ({
  kind: 'tag',
  name,
  component,
  props,
  at,
})

export const objectOf = (record: Record<string, Value>) =>
  object(Object.entries(record).map(([key, value]) => [key, () => value]))

/** Whether a value counts as true; `undefined` if only the running app knows. */
export function truthOf(value: Value): boolean | undefined {
  if (isScalar(value)) return Boolean(value)
  if (is('symbol', value)) return undefined
  if (!is('either', value)) return true
  const yes = truthOf(value.yes)
  return yes === truthOf(value.no) ? yes : undefined
}

export function either(test: Value, yes: Thunk, no: Thunk): Value {
  const truth = truthOf(test)
  if (truth !== undefined) return truth ? yes() : no()
  const result: Either = { kind: 'either', test, yes: yes(), no: no() }
  return result.yes === result.no ? result.yes : result
}

/** Does the same to both branches. */
export function mapEither({ test, yes, no }: Either, change: (branch: Value) => Value): Value {
  const [whenTrue, whenFalse] = [() => change(yes), () => change(no)]
  return either(test, whenTrue, whenFalse)
}

/** Sets a property, or a variable, that is worked out when it is first read. */
export const setLazily = (table: Map<string, Thunk>, key: string, compute: Thunk) => table.set(key, lazy(compute))

const MAX_TEXT = 10_000

type Operand = number
const OPERATORS: Record<string, (a: Operand, b: Operand) => Scalar> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
  '===': (a, b) => a === b,
  '!==': (a, b) => a !== b,
  '==': (a, b) => String(a ?? null) === String(b ?? null),
  '!=': (a, b) => String(a ?? null) !== String(b ?? null),
  'unary-': (a) => -a,
  'unary+': (a) => +a,
  unarytypeof: (a) => typeof a,
  unaryvoid: () => undefined,
}

export function applyOperator(operator: string, args: Value[], at?: Position): Value {
  const truth = operator === '!' ? truthOf(args[0]) : undefined
  if (truth !== undefined) return !truth
  const compute = OPERATORS[operator]
  if (compute && args.every(isScalar)) {
    const result = compute(...(args as [Operand, Operand]))
    return typeof result === 'string' && result.length > MAX_TEXT ? unknown(at) : result
  }
  const isKnown = !args.some((arg) => is('symbol', arg) || is('either', arg))
  if (isKnown && operator === 'unarytypeof') return is('function', args[0]) ? 'function' : 'object'
  if (isKnown && /^[!=]==?$/.test(operator)) return (args[0] === args[1]) === operator.startsWith('=')
  return symbol('operator', operator, undefined, args, at)
}

const MAX_VIEWS = 20

const isView = (value: Value) => is('tag', value) || is('function', value)

/** `steps[current]`, where each step is markup or holds some, as a choice among them all. */
function viewAt(owner: Value, key: Value, at?: Position): Value {
  if (!is('symbol', key) || key.op !== 'state') return undefined
  let keys: Scalar[] = []
  if (Array.isArray(owner)) keys = [...owner.keys()]
  else if (is('object', owner)) keys = [...owner.members.keys()]
  const holdsView = (value: Value) =>
    isView(value) || (is('object', value) && [...value.members.values()].some((part) => isView(part())))
  if (keys.length > MAX_VIEWS || !keys.some((name) => holdsView(member(owner, name)))) return undefined
  let choice: Thunk = () => undefined
  for (const name of keys.toReversed()) {
    const otherwise = choice
    choice = () => either(applyOperator('===', [key, name], at), () => member(owner, name), otherwise)
  }
  return choice()
}

/** `owner[key]` */
export function member(owner: Value, key: Value, at?: Position): Value {
  if (is('either', owner)) return mapEither(owner, (branch) => member(branch, key, at))
  if (owner === undefined || owner === null) return undefined
  if (!isScalar(key)) return viewAt(owner, key, at) ?? symbol('get', '', owner, [key], at)
  const name = String(key)
  if (is('object', owner)) {
    const rest = owner.rest.at(-1)
    return owner.members.has(name) ? owner.members.get(name)?.() : rest && member(rest, name, at)
  }
  if (Array.isArray(owner) || typeof owner === 'string') {
    if (name === 'length') return owner.length
    if (/^\d+$/.test(name)) return owner[Number(name)]
  }
  if (is('function', owner) && owner.statics?.members.has(name)) return member(owner.statics, name)
  if (is('symbol', owner) && owner.op === 'state' && name === 'value' && owner.name === 'ref') return owner
  // The values of a zod enum.
  if (name === 'options' && is('symbol', owner) && is('symbol', owner.of) && owner.of.name === 'enum')
    return owner.args[0]
  return symbol('get', name, owner, [], at)
}

/** Spreads `value` into `target`. */
export function spread(target: ObjectValue, value: Value): void {
  if (is('symbol', value)) target.rest.push(value)
  else if (is('object', value)) {
    for (const [key, thunk] of value.members) target.members.set(key, thunk)
    target.rest.push(...value.rest)
  } else if (is('either', value)) {
    const [yes, no] = [value.yes, value.no].map((branch) => merged([branch])) as [ObjectValue, ObjectValue]
    for (const key of new Set([...yes.members.keys(), ...no.members.keys()])) {
      const before: Thunk = target.members.get(key) ?? (() => undefined)
      target.members.set(key, () => either(value.test, yes.members.get(key) ?? before, no.members.get(key) ?? before))
    }
    target.rest.push(...yes.rest, ...no.rest)
  }
}

/** `{ ...a, ...b }` */
export function merged(values: Value[]): ObjectValue {
  const result = object()
  for (const value of values) spread(result, value)
  return result
}

/** The first result that is neither `undefined` nor `null`. It looks no further than that. */
export function firstDefined<Item, Result>(items: Item[], look: (item: Item) => Result): Result | undefined {
  for (const item of items) {
    const result = look(item)
    if (result !== undefined && result !== null) return result
  }
  return undefined
}
