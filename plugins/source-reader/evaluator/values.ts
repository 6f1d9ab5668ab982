import type { Source, Syntax } from '../parsers/source.ts'
import type { Scope } from './scope.ts'

// What the code would compute, as far as its text says. None of it is run: what a library or the user would supply
// stays a symbol that remembers how it was made.

export interface At {
  source: Source
  offset: number
}

export type Scalar = string | number | boolean | null | undefined
export type Thunk = () => Value

export interface Obj {
  kind: 'object'
  props: Map<string, Thunk>
  /** What was spread into it and is not known. */
  rest: Sym[]
  at?: At
  /** A Vue ref or a signal, which a template reads without `.value`. */
  isRef?: boolean
}

export interface Fn {
  kind: 'function'
  call(args: Value[], self?: Value): Value
  /** Its code, and the scope that the code sees. */
  node?: Syntax
  scope?: Scope
  statics?: Obj
  /** For a class: what its decorator was given. */
  meta?: Value
}

export interface Sym {
  kind: 'symbol'
  /** `state` changes as the page is used, and `of` is how it starts. `item` and `index` go through the list `of`. */
  op: 'import' | 'global' | 'state' | 'get' | 'call' | 'operator' | 'item' | 'index' | 'unknown'
  /** The module, the global, the key or the operator. */
  name: string
  of?: Value
  args: Value[]
  at?: At
  /** The first variable that held it. */
  alias?: string
}

export interface Either {
  kind: 'either'
  test: Value
  yes: Value
  no: Value
}

/** What `.map` gives for a list that is not known. */
export interface Repeat {
  kind: 'repeat'
  list: Sym
  body: Value
}

export interface Tag {
  kind: 'tag'
  name: string
  /** What the name stands for; `undefined` for an HTML element, or a component that is registered elsewhere. */
  component: Value
  props: Obj
  at: At
}

export interface Pattern {
  kind: 'pattern'
  pattern: string
  flags: string
}

type Structured = Obj | Fn | Sym | Either | Repeat | Tag | Pattern
export type Value = Scalar | Value[] | Structured

export const is = <Kind extends Structured['kind']>(
  kind: Kind,
  value: Value,
): value is Extract<Structured, { kind: Kind }> =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && value.kind === kind

export const isScalar = (value: Value): value is Scalar => typeof value !== 'object' || value === null

export const symbol = (op: Sym['op'], name = '', of?: Value, args: Value[] = [], at?: At): Sym => ({
  kind: 'symbol',
  op,
  name,
  of,
  args,
  at,
})

export const unknown = (at?: At) => symbol('unknown', '', undefined, [], at)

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

export const object = (entries: Iterable<[string, Thunk]> = [], rest: Sym[] = [], at?: At): Obj => ({
  kind: 'object',
  props: new Map(entries),
  rest,
  at,
})

export const objectOf = (record: Record<string, Value>) =>
  object(Object.entries(record).map(([key, value]) => [key, () => value]))

export const fn = (call: Fn['call']): Fn => ({ kind: 'function', call })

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
