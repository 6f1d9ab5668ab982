import { effectsOf } from '../../lib/pages/code/effects.ts'
import { matchesNothing, run } from '../../lib/pages/code/methods.ts'
import { merged } from '../../lib/pages/code/operations.ts'
import { chainOf, constantOf, packageOf, propertyOf, type Step, settle, textOf } from '../../lib/pages/code/symbols.ts'
import { type At, is, type Obj, objectOf, unknown, type Value } from '../../lib/pages/code/values.ts'
import { type Draft, doubt, learn } from './draft.ts'
import { applyRule, narrowType } from './rules.ts'
import type { FieldType } from './vocabulary.ts'

const libraryOf = (value: Value) =>
  /^(zod|yup|joi|valibot)\b/.exec(packageOf(value).replace(/^astro[:/](schema|zod)/, 'zod'))?.[1]
export const isSchema = (value: Value) =>
  libraryOf(value) !== undefined && chainOf(value).steps.some(({ args }) => args)

const TYPES: Record<string, FieldType> = {
  string: 'text',
  email: 'email',
  url: 'url',
  uri: 'url',
  number: 'number',
  int: 'number',
  date: 'date',
  boolean: 'boolean',
  bool: 'boolean',
  enum: 'enum',
  nativeEnum: 'enum',
  picklist: 'enum',
  array: 'multi-enum',
  file: 'file',
}
const OPTIONAL = ['optional', 'nullish', 'default', 'catch', 'notRequired', 'prefault']
/** These refuse the empty text. */
const FORMATS = [
  'email',
  'url',
  'uuid',
  'nonempty',
  'nonEmpty',
  'datetime',
  'cuid',
  'startsWith',
  'endsWith',
  'includes',
  'ipv4',
  'time',
]
const CUSTOM = ['refine', 'superRefine', 'test', 'check', 'custom']
const CHOICES = ['enum', 'nativeEnum', 'oneOf', 'valid', 'picklist']
const BOUNDS: Record<string, string> = {
  gte: 'min',
  lte: 'max',
  length: 'len',
  matches: 'pattern',
  minValue: 'min',
  maxValue: 'max',
  multipleOf: 'step',
}

/** A schema's calls in order. Those that only wrap another schema, such as valibot's `pipe`, give way to its calls. */
function stepsOf(schema: Value): Step[] {
  return chainOf(schema)
    .steps.filter(({ args }) => args)
    .flatMap((step) => {
      const inner = ['pipe', 'optional', 'nullable', 'nullish', 'preprocess'].includes(step.name)
        ? (step.args ?? []).filter(isSchema)
        : []
      return [...inner.flatMap(stepsOf), step]
    })
}

/** The schemas of an object schema's keys; `undefined` for any other schema. */
export function shapeOf(schema: Value): Obj | undefined {
  let shape: Obj | undefined
  for (const { name, args: [first, second] = [] } of isSchema(schema) ? stepsOf(schema) : []) {
    if (/^(object|strictObject|looseObject|shape|keys|extend|safeExtend)$/.test(name)) shape = merged([shape, first])
    else if (/^(merge|and|concat|intersection)$/.test(name)) shape = merged([shape, shapeOf(first), shapeOf(second)])
    else if (/^(union|discriminatedUnion)$/.test(name)) shape = merged([first, second].flat().map(shapeOf))
    else if (name === 'omit' || name === 'pick')
      for (const key of [...(shape?.props.keys() ?? [])])
        if ((propertyOf(first, key) === true) === (name === 'omit')) shape?.props.delete(key)
  }
  return shape && shape.props.size > 0 ? shape : undefined
}

/** The schema of a field, by a key such as `address.city` or `items[].name`. */
export function schemaAt(schema: Value, key: string): Value {
  return key.split(/\.|(?=\[\])/).reduce((outer: Value, name) => {
    if (name !== '[]' && !/^\d+$/.test(name)) return propertyOf(shapeOf(outer), name)
    return (
      stepsOf(outer)
        .flatMap((step) => (['array', 'of', 'items'].includes(step.name) ? (step.args ?? []) : []))
        .find(isSchema) ?? outer
    )
  }, schema)
}

const messageIn = (args: Value[] = []) =>
  args
    .slice(0, 2)
    .map((arg) => textOf(propertyOf(arg, 'message') ?? propertyOf(arg, 'error') ?? arg))
    .findLast(Boolean)

function readChoices(draft: Draft, { args = [], at }: Step, place: At): void {
  const given = constantOf(args[0])
  const values = is('object', given)
    ? [...given.props.values()].map((thunk) => thunk())
    : Array.isArray(given)
      ? given
      : args
  const texts = values.flatMap((value) => textOf(value) ?? [])
  const other = chainOf(values[0]).steps.find(({ name }) => name === 'ref')?.args?.[0]
  if (values[0] === true) learn(draft, 'required', true, at ?? place)
  else if (typeof other === 'string') draft.rules.push({ text: `It must equal ${other}.`, at: at ?? place })
  else if (!draft.places.options && texts.length > 0 && texts.length === values.length)
    learn(
      draft,
      'options',
      texts.map((value) => ({ value, label: value })),
      at ?? place,
    )
}

/** Whether zod and valibot refuse the field as it starts. They take '' for a text, but never `undefined`. */
function refusesStart(draft: Draft, steps: Step[], start: Value): boolean | undefined {
  const has = (...names: string[]) => steps.some(({ name }) => names.includes(name))
  const allowsEmpty = steps.some(
    ({ name, args = [] }) =>
      /^(or|union)$/.test(name) &&
      args
        .flat()
        .flatMap(stepsOf)
        .some((step) => step.args?.[0] === '' || step.args?.[0] === 0),
  )
  if (has(...OPTIONAL) || allowsEmpty) return false
  const hasMinimum = steps.some(
    ({ name, args }) => /^(min|minLength|length)$/.test(name) && Number(settle(args?.[0])) > 0,
  )
  const hasPattern = steps.some(
    ({ name, args: [pattern] = [] }) => name === 'regex' && is('pattern', pattern) && !matchesNothing(pattern.pattern),
  )
  if (has('array')) return hasMinimum || has('nonempty')
  if (has('boolean', 'any', 'unknown')) return false
  if (has('literal')) return true
  if (!has('string') || hasMinimum || hasPattern || has(...FORMATS)) return !has('nullable')
  const isRegistered = draft.controls[0].naming?.step.name === 'register' || draft.controls[0].binder === undefined
  return isRegistered ? false : is('symbol', start) || is('either', start) ? undefined : start === undefined
}

/** Reads one field's schema. `start` is the field's value when the form opens. */
export function readSchema(draft: Draft, schema: Value, start: Value): void {
  const steps = stepsOf(schema)
  const place = steps[0]?.at ?? draft.controls[0].node.at
  const isNumber = steps.some(({ name }) => ['number', 'int', 'date'].includes(name))
  for (const step of steps) {
    const { name, args = [], at = place } = step
    const type = TYPES[name]
    if (type) narrowType(draft, type, at)
    if (CHOICES.includes(name)) readChoices(draft, step, place)
    else if (name === 'array')
      for (const inner of stepsOf(args[0]).filter((other) => CHOICES.includes(other.name)))
        readChoices(draft, inner, place)
    else if (name === 'required' || name === 'isTrue') learn(draft, 'required', true, at)
    else if (name === 'when') doubt(draft, 'required', 'its rules depend on another field', at)
    else if (CUSTOM.includes(name))
      readCustom(draft, step, draft.facts.type === 'boolean' ? false : draft.facts.type === 'multi-enum' ? [] : '', at)
    else if (['gt', 'lt', 'moreThan', 'lessThan', 'positive'].includes(name))
      draft.rules.push({
        text: `It must be ${/^l/.test(name) ? 'less' : 'more'} than ${name === 'positive' ? 0 : textOf(args[0])}.`,
        at,
      })
    else if (name === 'nonnegative') applyRule(draft, 'min', 0, at)
    else if (!type && !(name === 'min' && args[0] === 1 && !isNumber))
      applyRule(draft, BOUNDS[name] ?? name, args[0], at, !isNumber)
    const message = /^(regex|matches)$/.test(name) ? messageIn(args.slice(1)) : undefined
    if (message) draft.rules.push({ text: message, at })
  }
  const refuses = /zod|valibot/.test(libraryOf(schema) ?? '') ? refusesStart(draft, steps, start) : false
  if (refuses) learn(draft, 'required', true, place)
  else if (refuses === undefined) doubt(draft, 'required', 'whether it may stay empty depends on how it starts', place)
}

/** A rule that is a function: its message says what it asks, and what it makes of `empty` whether that will do. */
export function readCustom(draft: Draft, { args = [] }: Step, empty: Value, at: At): void {
  const check = args.find((arg) => is('function', arg))
  const verdict = check && run(check, [empty])
  if (verdict === false) learn(draft, 'required', true, at)
  const message = messageIn(args.filter((arg) => arg !== check))
  if (message) draft.rules.push({ text: message, at })
  else doubt(draft, 'rules', 'a function checks it', at)
}

/** The rules of a whole object, each given to the field that it names. It gives those that name none. */
export function readRefinements(drafts: Draft[], schema: Value, starts: Value): { text?: string; at?: At }[] {
  return stepsOf(schema)
    .filter(({ name }) => CUSTOM.includes(name))
    .flatMap((step) => {
      const issues = effectsOf(step.args?.[0], 0)
        .filter(({ name }) => name === 'addIssue')
        .map((effect) => ({ args: effect.values(), at: effect.at, name: '' }))
      return (issues.length > 0 ? issues : [step]).flatMap((rule) => {
        const path = settle(propertyOf(rule.args?.at(-1), 'path'))
        const draft = drafts.find(({ key }) => Array.isArray(path) && key === path.join('.'))
        if (!draft || !rule.at) return [{ text: messageIn(rule.args?.slice(-1)), at: rule.at }]
        // What such a rule refuses with the other fields as they start, it may accept with others.
        const others = objectOf(Object.fromEntries(drafts.map(({ key }) => [key, key === draft.key ? '' : unknown()])))
        readCustom(draft, rule, merged([settle(starts), others]), rule.at)
        return []
      })
    })
}
