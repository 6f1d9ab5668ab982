// Turns the tests in a page's code into conditions on its fields.

import { unique } from '../../../lib/core/lists.ts'
import { chainOf, pathOf, propertyOf, symbolsIn } from '../evaluator/symbols.ts'
import { type Either, is, isScalar, truthOf, type Value } from '../evaluator/values.ts'
import type { Draft, Facts } from './draft.ts'
import { nameFrom } from './keys.ts'
import type { Guard } from './tree.ts'
import { READING_CALLS } from './vocabulary.ts'

type Condition = NonNullable<Facts['visible_if']>[number]

/** Gives the key of the field whose value a symbol is. */
export interface FieldFinder {
  (value: Value): string | undefined
  holdsList(key: string): boolean
}

/** Methods that ask about a part of a value. */
const PARTIAL_TESTS = ['includes', 'startsWith', 'endsWith', 'match', 'some', 'every']

export function createFieldFinder(drafts: Draft[]): FieldFinder {
  const byKey = new Map(drafts.map((draft) => [draft.key, draft]))
  const byModel = new Map(
    drafts.flatMap(({ key, controls }) => controls.map(({ model }) => [pathOf(model).join('.'), key])),
  )
  byModel.delete('')
  function find(value: Value): string | undefined {
    const { root, steps } = chainOf(value)
    // A library that calls back with the values, as ProFormDependency does.
    const given = root?.name === 'slot' ? steps.map(({ name }) => name).join('.') : ''
    if (byKey.has(given)) return given
    const bound = steps.at(-1)?.name === 'trim' && is('symbol', value) && is('symbol', value.of) ? value.of.of : value
    const path = pathOf(bound).join('.')
    // Angular's control has its text in `value`.
    const direct = byModel.get(path) ?? byModel.get(path.replace(/\.value$/, ''))
    if (direct || steps.some(({ name }) => /^(errors?|touched|dirty|(in)?valid|pristine|formState)/.test(name)))
      return direct
    const reader = steps.findLast(({ name, args }) => args && READING_CALLS.includes(name))
    const readsValues = reader !== undefined || steps.some(({ name }) => /^(values?|controls)$/.test(name))
    const [argument] = reader?.args ?? []
    const names = steps
      .slice(steps.findLastIndex(({ args }) => args) + 1)
      .map(({ name }) => name)
      .filter((name) => !/^(values?|controls|field)$/.test(name))
    const isWatchedList = Array.isArray(argument) && reader?.name === 'watch'
    const picked = isWatchedList ? argument[Number(names[0])] : (propertyOf(argument, 'name') ?? argument)
    const candidates = [nameFrom(picked)?.replace(/\.\{row\}/g, '[]')]
    if (readsValues) candidates.push(names.join('.'), names.slice(1).join('.'))
    return candidates.find((key) => key !== undefined && byKey.has(key))
  }
  const holdsList = (key: string) => byKey.get(key)?.facts.type === 'multi-enum'
  return Object.assign(find, { holdsList })
}

/** The keys of the fields that a value is made from. */
export const fieldsIn = (value: Value, find: FieldFinder) =>
  unique([...symbolsIn(value)].flatMap((symbol) => find(symbol) ?? []))

function comparison(key: string, values: Value[], holds: boolean): Condition[] | undefined {
  if (!values.every(isScalar)) return undefined
  const [only] = values
  if (values.length === 1 && (typeof only === 'boolean' || (only ?? '') === ''))
    return [{ key, op: (only === true) === holds ? 'set' : 'unset', values: [] }]
  return [{ key, op: holds ? 'is' : 'is-not', values: values.map(String) }]
}

/** `['a', 'b'].includes(field)`, or `field.includes('a')` of a list. A part of a text is no value of its field. */
function membership(whole: Value, part: Value, holds: boolean, find: FieldFinder): Condition[] | undefined {
  const key = find(Array.isArray(whole) ? part : whole)
  if (!key) return undefined
  if (Array.isArray(whole)) return comparison(key, whole, holds)
  return find.holdsList(key) ? comparison(key, [part], holds) : undefined
}

/** `a && b` or `a || b`. */
function combination(test: Either, holds: boolean, find: FieldFinder): Condition[] | undefined {
  const isAnd = truthOf(test.no) === false
  if (!isAnd && test.yes !== test.test) return undefined
  const left = conditionsOf({ test: test.test, holds }, find)
  const right = conditionsOf({ test: isAnd ? test.yes : test.no, holds }, find)
  if (!left || !right) return undefined
  if (isAnd === holds) return [...left, ...right]
  // Either side will do, which conditions can say only of two values of one field.
  const [a, b] = [left[0], right[0]]
  if (left.length + right.length !== 2 || a?.op !== 'is' || b?.op !== 'is' || a.key !== b.key) return undefined
  return [{ ...a, values: [...a.values, ...b.values] }]
}

/** A guard as conditions on fields, all of which must hold; `undefined` if it cannot be put that way. */
export function conditionsOf({ test, holds }: Guard, find: FieldFinder): Condition[] | undefined {
  if (is('symbol', test) && test.op === 'call' && is('symbol', test.of) && PARTIAL_TESTS.includes(test.of.name))
    return test.of.name === 'includes' ? membership(test.of.of, test.args[0], holds, find) : undefined
  const key = find(test)
  if (key) return [{ key, op: holds ? 'set' : 'unset', values: [] }]
  if (is('either', test)) return combination(test, holds, find)
  if (!is('symbol', test)) return undefined
  const [first, second] = test.args
  if (test.name === '!') return conditionsOf({ test: first, holds: !holds }, find)
  if (!/^[!=]==?$/.test(test.name)) return undefined
  const [subject, other] = find(first) ? [find(first), second] : [find(second), first]
  return subject ? comparison(subject, [other], holds === test.name.startsWith('=')) : undefined
}

/** In an else-if, that the field is one value already says that it is not the others. */
export const simplify = (conditions: Condition[]) =>
  conditions.filter(
    ({ key, op }) => op !== 'is-not' || !conditions.some((other) => other.key === key && other.op === 'is'),
  )
