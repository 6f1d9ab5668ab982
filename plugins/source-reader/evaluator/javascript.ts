// The parts of JavaScript's standard library that the evaluator can work out.

import { own } from '../../../lib/core/mapping.ts'
import { constantOf } from './symbols.ts'
import {
  is,
  isScalar,
  mapEither,
  member,
  merged,
  type ObjectValue,
  object,
  type Position,
  symbol,
  truthOf,
  type Value,
} from './values.ts'

const MAX_ITEMS = 5000

/** Stands for "no such method", since `undefined` is a result. */
export const NO_METHOD = Symbol('no method')
type Result = Value | typeof NO_METHOD

/** Calls one of the app's functions. The call of anything else is a symbol. */
export const callValue = (callee: Value, args: Value[]): Value =>
  is('function', callee) ? callee.call(args) : symbol('call', '', callee, args)

const mapOver = (list: Value[], callback: Value) => list.map((item, index) => callValue(callback, [item, index, list]))

/** With a test that is not known, the result is a symbol that holds the tests, which show what it depends on. */
const byTest =
  (pick: (list: Value[], truths: boolean[]) => Value) =>
  (list: Value[], [callback]: Value[]) => {
    const tests = mapOver(list, callback)
    const truths = tests.map(truthOf)
    return truths.includes(undefined) ? symbol('unknown', '', list, tests.slice(0, 3)) : pick(list, truths as boolean[])
  }

const LIST_METHODS: Record<string, (list: Value[], args: Value[]) => Result> = {
  map: (list, [callback]) => mapOver(list, callback),
  flatMap: (list, [callback]) => mapOver(list, callback).flat(),
  flat: (list) => list.flat(),
  filter: byTest((list, truths) => list.filter((_, index) => truths[index])),
  find: byTest((list, truths) => list[truths.indexOf(true)]),
  some: byTest((_, truths) => truths.includes(true)),
  every: byTest((_, truths) => !truths.includes(false)),
  concat: (list, args) => [...list, ...args.flat()].slice(0, MAX_ITEMS),
  slice: (list, args) => (args.every(isScalar) ? list.slice(...(args as number[])) : NO_METHOD),
  includes: (list, [item]) => (isScalar(item) && list.every(isScalar) ? list.includes(item) : NO_METHOD),
  join: (list, [glue = ',']) =>
    isScalar(glue) && list.every(isScalar) ? list.join(String(glue)).slice(0, 10_000) : NO_METHOD,
  keys: (list) => [...list.keys()],
  fill: (list, [item]) => list.map(() => item),
  reverse: (list) => list.toReversed(),
  // The order of options does not matter enough to follow a comparison.
  sort: (list) => list,
  toSorted: (list) => list,
}

const TEXT_METHOD =
  /^(to(Lower|Upper)Case|trim|charAt|slice|substring|split|(starts|ends)With|includes|replace|toString)$/

const entriesOf = (value: ObjectValue) => [...value.members].map(([key, thunk]): [string, Value] => [key, thunk()])
const range = (length: number) => Array.from({ length: Math.min(length, MAX_ITEMS) }, (_, index) => index)

/** `.map` of something that is not a known list. A template loops over numbers and objects too. */
function mapOther(owner: Value, callback: Value, at: Position): Result {
  if (is('symbol', owner)) {
    const body = callValue(callback, [symbol('item', '', owner, [], at), symbol('index', '', owner, [], at)])
    return { kind: 'repeat', list: owner, body }
  }
  if (is('repeat', owner))
    return { ...owner, body: callValue(callback, [owner.body, symbol('index', '', owner.list, [], at)]) }
  if (typeof owner === 'number') return range(owner).map((index) => callValue(callback, [index + 1, index]))
  if (is('object', owner) && !owner.members.has('map'))
    return entriesOf(owner).map(([key, value], index) => callValue(callback, [value, key, index]))
  return NO_METHOD
}

export function callMethod(receiver: Value, name: string, args: Value[], at: Position): Result {
  const listMethod = own(LIST_METHODS, name)
  if (listMethod && is('either', receiver)) {
    // In `list ?? []` and `list || []`, the fallback says nothing.
    if (receiver.test === receiver.yes) return callMethod(receiver.yes, name, args, at)
    return mapEither(receiver, (branch) => {
      const result = callMethod(branch, name, args, at)
      return result === NO_METHOD ? undefined : result
    })
  }
  const owner = listMethod ? constantOf(receiver) : receiver
  if (Array.isArray(owner)) return listMethod ? listMethod(owner, args) : NO_METHOD
  if (name === 'map') return mapOther(owner, args[0], at)
  if (name === 'test' && is('pattern', owner) && args[0] === '') return acceptsEmptyText(owner.pattern)
  if (name === 'bind' && is('function', owner))
    return { ...owner, call: (more) => owner.call([...args.slice(1), ...more], args[0] ?? undefined) }
  if (name === 'then' && is('object', owner)) return callValue(args[0], [owner])
  const isText = typeof owner === 'string' || (typeof owner === 'number' && name === 'toString')
  if (isText && TEXT_METHOD.test(name) && args.every(isScalar))
    return Reflect.get(String.prototype, name).apply(String(owner), args)
  return NO_METHOD
}

/** Whether a pattern accepts the empty text, which takes no time whatever the pattern. */
export function acceptsEmptyText(pattern: string): boolean {
  try {
    return new RegExp(pattern).test('')
  } catch {
    return false
  }
}

const ofObject =
  (pick: (entries: [string, Value][]) => Value) =>
  ([value]: Value[]) => {
    const known = constantOf(value)
    return is('object', known) && known.rest.length === 0 ? pick(entriesOf(known)) : NO_METHOD
  }

/** JavaScript's own functions, by their written names. */
export const GLOBALS: Record<string, (args: Value[]) => Result> = {
  'Object.keys': ofObject((entries) => entries.map(([key]) => key)),
  'Object.values': ofObject((entries) => entries.map(([, value]) => value)),
  'Object.entries': ofObject((entries) => entries),
  'Object.freeze': ([value]) => value,
  'Object.assign': ([first, ...rest]) =>
    is('function', first) ? { ...first, statics: merged(rest) } : merged([first, ...rest]),
  'Object.fromEntries': ([list]) =>
    Array.isArray(list) ? object(list.map((pair) => [String(member(pair, 0)), () => member(pair, 1)])) : NO_METHOD,
  'Array.isArray': ([value]) => (is('symbol', value) || is('either', value) ? NO_METHOD : Array.isArray(value)),
  'Array.from': ([from, callback]) => {
    const length = member(from, 'length')
    if (typeof length !== 'number') return NO_METHOD
    const list = Array.isArray(from) ? from : range(length).map(() => undefined)
    return callback ? mapOver(list, callback) : list
  },
  Array: ([length]) => (typeof length === 'number' ? range(length).map(() => undefined) : NO_METHOD),
  String: ([value]) => (isScalar(value) ? String(value) : value),
  Number: ([value]) => (isScalar(value) ? Number(value) : value),
  Boolean: ([value]) => truthOf(value) ?? value,
  RegExp: ([pattern, flags = '']) =>
    typeof pattern === 'string' ? { kind: 'pattern', pattern, flags: String(flags) } : NO_METHOD,
}
