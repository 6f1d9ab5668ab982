import { cached } from '../../../lib/core/lookups.ts'
import { chainOf, packageOf, propertyOf, type Step } from '../evaluator/symbols.ts'
import { is, merged, type ObjectValue, type SymbolValue, symbol, type Value } from '../evaluator/values.ts'

const WRAPPERS = ['pipe', 'concat', 'optional', 'nullable', 'nullish', 'preprocess']

export const libraryOf = (value: Value) =>
  /^(zod|yup|joi|valibot)\b/.exec(packageOf(value).replace(/^astro[:/](schema|zod)/, 'zod'))?.[1]
export const isSchema = (value: Value) =>
  libraryOf(value) !== undefined && chainOf(value).steps.some(({ args }) => args)

/** A schema's calls in order. Those that only wrap another schema, such as valibot's `pipe`, give way to its calls. */
export function stepsOf(schema: Value): Step[] {
  const { steps } = chainOf(schema)
  // `User.shape.email` is one key's schema.
  const cut = steps.findLastIndex(({ name, args }, index) => name === 'shape' && !args && index + 1 < steps.length)
  if (cut < 0) return callsIn(steps)
  const keySchema = propertyOf(shapeFrom(callsIn(steps.slice(0, cut))), steps[cut + 1]?.name ?? '')
  return [...stepsOf(keySchema), ...callsIn(steps.slice(cut + 2))]
}

function callsIn(steps: Step[]): Step[] {
  return steps.flatMap((step) => {
    const inner = WRAPPERS.includes(step.name) ? (step.args ?? []).filter(isSchema) : []
    return step.args ? [...inner.flatMap(stepsOf), step] : []
  })
}

/** An object of schemas, into which `...User.shape` may be spread. */
const withSpread = (given: Value) => merged([...(is('object', given) ? given.rest : [given]).map(shapeOf), given])

const optional = (schema: Value) => symbol('call', '', symbol('get', 'optional', schema))

function shapeFrom(steps: Step[]): ObjectValue | undefined {
  let shape: ObjectValue | undefined
  for (const { name, args: [first, second] = [] } of steps) {
    if (/^(object|strictObject|looseObject|shape|keys|extend|safeExtend)$/.test(name))
      shape = merged([shape, withSpread(first)])
    else if (/^(merge|and|concat|intersection)$/.test(name)) shape = merged([shape, shapeOf(first), shapeOf(second)])
    else if (/^(union|discriminatedUnion)$/.test(name)) shape = merged([first, second].flat().map(shapeOf))
    else if (name === 'partial') {
      for (const [key, keySchema] of shape?.members ?? [])
        if (first === undefined || propertyOf(first, key) === true) shape?.members.set(key, () => optional(keySchema()))
    } else if (name === 'omit' || name === 'pick')
      for (const key of [...(shape?.members.keys() ?? [])])
        if ((propertyOf(first, key) === true) === (name === 'omit')) shape?.members.delete(key)
  }
  return shape && shape.members.size > 0 ? shape : undefined
}

const shapeOfSymbol = cached((schema: SymbolValue) => (isSchema(schema) ? shapeFrom(stepsOf(schema)) : undefined))

/** The schemas of an object schema's keys; `undefined` for any other schema. */
export const shapeOf = (schema: Value): ObjectValue | undefined =>
  is('symbol', schema) ? shapeOfSymbol(schema) : undefined

/** The schema of a field, by a key such as `address.city` or `items[].name`. */
export function schemaAt(schema: Value, key: string): Value {
  return key.split(/\.|(?=\[\])/).reduce((outer: Value, name) => {
    if (name !== '[]' && !/^\d+$/.test(name)) return propertyOf(shapeOf(outer), name)
    const lists = stepsOf(outer).filter((step) => ['array', 'of', 'items'].includes(step.name))
    return lists.flatMap(({ args = [] }) => args).find(isSchema) ?? outer
  }, schema)
}
