import { own } from '../../../lib/core/mapping.ts'
import { member, merged } from './operations.ts'
import { constantOf } from './symbols.ts'
import { type At, either, is, isScalar, type Obj, object, symbol, truthOf, type Value } from './values.ts'

const MAX_ITEMS = 5000

/** Stands for "no such method", since `undefined` is a result. */
export const NO_METHOD = Symbol('no method')
type Result = Value | typeof NO_METHOD

export const run = (callee: Value, args: Value[]): Value =>
  is('function', callee) ? callee.call(args) : symbol('call', '', callee, args)

const mapOver = (list: Value[], callback: Value) => list.map((item, index) => run(callback, [item, index, list]))

/** With a test that is not known, the result is a symbol that holds the tests, which show what it depends on. */
const tested =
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
  filter: tested((list, truths) => list.filter((_, at) => truths[at])),
  find: tested((list, truths) => list[truths.indexOf(true)]),
  some: tested((_, truths) => truths.includes(true)),
  every: tested((_, truths) => !truths.includes(false)),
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

const TEXT_METHODS = [
  'toLowerCase',
  'toUpperCase',
  'trim',
  'charAt',
  'slice',
  'substring',
  'split',
  'startsWith',
  'endsWith',
  'includes',
  'replace',
  'toString',
]

const entriesOf = (value: Obj) => [...value.props].map(([key, thunk]): [string, Value] => [key, thunk()])
const range = (length: number) => Array.from({ length: Math.min(length, MAX_ITEMS) }, (_, at) => at)

export function callMethod(receiver: Value, name: string, args: Value[], at: At): Result {
  if (is('either', receiver) && own(LIST_METHODS, name)) {
    // In `list ?? []` and `list || []`, the fallback says nothing.
    if (receiver.test === receiver.yes) return callMethod(receiver.yes, name, args, at)
    const branch = (value: Value) => () => {
      const result = callMethod(value, name, args, at)
      return result === NO_METHOD ? undefined : result
    }
    return either(receiver.test, branch(receiver.yes), branch(receiver.no))
  }
  const owner = own(LIST_METHODS, name) ? constantOf(receiver) : receiver
  if (Array.isArray(owner)) {
    const method = own(LIST_METHODS, name)
    return method ? method(owner, args) : NO_METHOD
  }
  if (name === 'map') {
    if (is('symbol', owner))
      return {
        kind: 'repeat',
        list: owner,
        body: run(args[0], [symbol('item', '', owner, [], at), symbol('index', '', owner, [], at)]),
      }
    if (is('repeat', owner))
      return { ...owner, body: run(args[0], [owner.body, symbol('index', '', owner.list, [], at)]) }
    // A template loops over numbers and objects too.
    if (typeof owner === 'number')
      return mapOver(
        range(owner).map((index) => index + 1),
        args[0],
      )
    if (is('object', owner) && !owner.props.has('map'))
      return entriesOf(owner).map(([key, value], index) => run(args[0], [value, key, index]))
  }
  if (is('pattern', owner) && name === 'test' && args[0] === '') return matchesNothing(owner.pattern)
  if (name === 'bind' && is('function', owner))
    return { ...owner, call: (more) => owner.call([...args.slice(1), ...more], args[0] ?? undefined) }
  if (name === 'then' && is('object', owner)) return run(args[0], [owner])
  const isText = typeof owner === 'string' || (typeof owner === 'number' && name === 'toString')
  if (isText && TEXT_METHODS.includes(name) && args.every(isScalar))
    return Reflect.get(String.prototype, name).apply(String(owner), args)
  return NO_METHOD
}

/** Whether a pattern accepts the empty text, which takes no time whatever the pattern. */
export function matchesNothing(pattern: string): boolean {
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
