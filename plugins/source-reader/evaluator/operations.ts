import {
  type At,
  either,
  is,
  isScalar,
  type Obj,
  object,
  type Scalar,
  symbol,
  type Thunk,
  truthOf,
  unknown,
  type Value,
} from './values.ts'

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

export function operate(operator: string, args: Value[], at?: At): Value {
  const truth = operator === '!' ? truthOf(args[0]) : undefined
  if (truth !== undefined) return !truth
  const compute = OPERATORS[operator]
  if (compute && args.every(isScalar)) {
    const result = compute(...(args as [Operand, Operand]))
    return typeof result === 'string' && result.length > MAX_TEXT ? unknown(at) : result
  }
  const isSure = !args.some((arg) => is('symbol', arg) || is('either', arg))
  if (isSure && operator === 'unarytypeof') return is('function', args[0]) ? 'function' : 'object'
  if (isSure && /^[!=]==?$/.test(operator)) return (args[0] === args[1]) === operator.startsWith('=')
  return symbol('operator', operator, undefined, args, at)
}

const MAX_VIEWS = 20

const isView = (value: Value) => is('tag', value) || is('function', value)

/** `steps[current]`, where each step is markup or holds some, as a choice among them all. */
function viewAt(owner: Value, key: Value, at?: At): Value {
  const size = Array.isArray(owner) ? owner.length : is('object', owner) ? owner.props.size : 0
  if (size === 0 || size > MAX_VIEWS || !is('symbol', key) || key.op !== 'state') return undefined
  const keys: Scalar[] = is('object', owner)
    ? [...owner.props.keys()]
    : Array.from({ length: size }, (_, index) => index)
  const holdsView = (value: Value) =>
    isView(value) || (is('object', value) && [...value.props.values()].some((part) => isView(part())))
  if (!keys.some((name) => holdsView(member(owner, name)))) return undefined
  return keys.reduceRight(
    (rest: Value, name) =>
      either(
        operate('===', [key, name], at),
        () => member(owner, name),
        () => rest,
      ),
    undefined,
  )
}

export function member(owner: Value, key: Value, at?: At): Value {
  if (is('either', owner))
    return either(
      owner.test,
      () => member(owner.yes, key, at),
      () => member(owner.no, key, at),
    )
  if (owner === undefined || owner === null) return undefined
  if (!isScalar(key)) return viewAt(owner, key, at) ?? symbol('get', '', owner, [key], at)
  const name = String(key)
  if (is('object', owner)) {
    const rest = owner.rest.at(-1)
    return owner.props.has(name) ? owner.props.get(name)?.() : rest && member(rest, name, at)
  }
  if (Array.isArray(owner) || typeof owner === 'string') {
    if (name === 'length') return owner.length
    if (/^\d+$/.test(name)) return owner[Number(name)]
  }
  if (is('function', owner) && owner.statics?.props.has(name)) return member(owner.statics, name)
  if (is('symbol', owner) && owner.op === 'state' && name === 'value' && owner.name === 'ref') return owner
  // The values of a zod enum.
  if (name === 'options' && is('symbol', owner) && is('symbol', owner.of) && owner.of.name === 'enum')
    return owner.args[0]
  return symbol('get', name, owner, [], at)
}

/** Spreads `value` into `target`. */
export function spread(target: Obj, value: Value): void {
  if (is('symbol', value)) target.rest.push(value)
  else if (is('object', value)) {
    for (const [key, thunk] of value.props) target.props.set(key, thunk)
    target.rest.push(...value.rest)
  } else if (is('either', value)) {
    const [yes, no] = [value.yes, value.no].map((branch) => merged([branch])) as [Obj, Obj]
    for (const key of new Set([...yes.props.keys(), ...no.props.keys()])) {
      const before: Thunk = target.props.get(key) ?? (() => undefined)
      target.props.set(key, () => either(value.test, yes.props.get(key) ?? before, no.props.get(key) ?? before))
    }
    target.rest.push(...yes.rest, ...no.rest)
  }
}

export function merged(values: Value[]): Obj {
  const result = object()
  for (const value of values) spread(result, value)
  return result
}
