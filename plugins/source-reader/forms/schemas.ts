// Reads a field's type, limits and rules from a zod, yup, joi or valibot schema.

import { effectsOf } from '../evaluator/effects.ts'
import { acceptsEmptyText, callValue } from '../evaluator/javascript.ts'
import { chainOf, constantOf, initialValue, propertyOf, type Step, textOf } from '../evaluator/symbols.ts'
import { is, merged, objectOf, type Position, unknown, type Value } from '../evaluator/values.ts'
import { type Draft, markUnresolved, setFact } from './draft.ts'
import { isConform, prop } from './props.ts'
import { applyRule, narrowType } from './rules.ts'
import { libraryOf, stepsOf } from './schema-shapes.ts'
import { findAll } from './tree.ts'
import type { FieldType } from './vocabulary.ts'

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
const FORMATS = 'email url uuid nonempty nonEmpty datetime cuid startsWith endsWith includes ipv4 time'.split(' ')
const CUSTOM = ['refine', 'superRefine', 'test', 'check', 'custom', 'forward', 'partialCheck', 'rawCheck']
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

const messageIn = (args: Value[] = []) =>
  args
    .slice(0, 2)
    .map((arg) => textOf(propertyOf(arg, 'message') ?? propertyOf(arg, 'error') ?? arg))
    .findLast(Boolean)

function readEnum(draft: Draft, step: Step, place: Position): void {
  const { args = [], at = place } = step
  const given = constantOf(args[0])
  let values = Array.isArray(given) ? given : args
  if (is('object', given)) values = [...given.members.values()].map((thunk) => thunk())
  const options = values.flatMap((value) => textOf(value) ?? []).map((value) => ({ value, label: value }))
  const other = chainOf(values[0]).steps.find(({ name }) => name === 'ref')?.args?.[0]
  if (values[0] === true) setFact(draft, 'required', true, at)
  else if (typeof other === 'string') draft.rules.push({ text: `It must equal ${other}.`, at })
  else if (!draft.places.options && options.length > 0 && options.length === values.length)
    setFact(draft, 'options', options, at)
}

/** Whether zod and valibot refuse the field as it starts. They take '' for a text, but never `undefined`. */
function refusesStart(draft: Draft, steps: Step[], start: Value): boolean | undefined {
  const has = (...names: string[]) => steps.some(({ name }) => names.includes(name))
  const alternatives = steps.flatMap(({ name, args = [] }) => (/^(or|union)$/.test(name) ? args.flat() : []))
  const allowsEmpty = alternatives.flatMap(stepsOf).some(({ args }) => args?.[0] === '' || args?.[0] === 0)
  if (has(...OPTIONAL) || allowsEmpty) return false
  const hasMinimum = steps.some(
    ({ name, args }) => /^(min|minLength|length)$/.test(name) && Number(initialValue(args?.[0])) > 0,
  )
  const hasPattern = steps.some(
    ({ name, args: [pattern] = [] }) =>
      name === 'regex' && is('pattern', pattern) && !acceptsEmptyText(pattern.pattern),
  )
  if (has('array')) return hasMinimum || has('nonempty')
  if (has('boolean', 'any', 'unknown')) return false
  if (has('literal')) return true
  if (!has('string') || hasMinimum || hasPattern || has(...FORMATS)) return !has('nullable')
  const [{ node, model, naming, binder }] = draft.controls
  // Conform takes the empty text for no value.
  if (node.props.rest.some(isConform)) return true
  // A browser submits nothing for a select that is left on a disabled prompt.
  const [prompt] = findAll(node, ({ tag }) => tag === 'option')
  if (prompt && prop(prompt, 'disabled') === true && !model) return true
  if (naming?.step.name === 'register' || binder === undefined) return false
  return is('symbol', start) || is('either', start) ? undefined : start === undefined
}

function emptyValueOf({ facts: { type } }: Draft): Value {
  if (type === 'boolean') return false
  return type === 'multi-enum' ? [] : ''
}

/** Reads one field's schema. `start` is the field's value when the form opens. */
export function readSchema(draft: Draft, schema: Value, start: Value): void {
  const steps = stepsOf(schema)
  const place = steps[0]?.at ?? draft.controls[0].node.at
  const hasChoice = steps.some(({ name, args = [] }) => name === 'concat' && is('either', args[0]))
  if (steps.length === 0 || hasChoice) markUnresolved(draft, 'required', 'its schema is worked out at run time', place)
  const isNumber = steps.some(({ name }) => ['number', 'int', 'date'].includes(name))
  for (const step of steps) {
    const { name, args = [], at = place } = step
    const type = TYPES[name]
    if (type) narrowType(draft, type, at)
    if (CHOICES.includes(name)) readEnum(draft, step, place)
    else if (name === 'array') {
      for (const inner of stepsOf(args[0])) if (CHOICES.includes(inner.name)) readEnum(draft, inner, place)
    } else if (name === 'required' || name === 'isTrue') setFact(draft, 'required', true, at)
    else if (name === 'when') markUnresolved(draft, 'required', 'its rules depend on another field', at)
    else if (CUSTOM.includes(name)) readCustom(draft, step, emptyValueOf(draft), at)
    else if (name === 'positive') draft.rules.push({ text: 'It must be more than 0.', at })
    else if (/^(gt|moreThan)$/.test(name)) draft.rules.push({ text: `It must be more than ${textOf(args[0])}.`, at })
    else if (/^(lt|lessThan)$/.test(name)) draft.rules.push({ text: `It must be less than ${textOf(args[0])}.`, at })
    else if (name === 'nonnegative') applyRule(draft, 'min', 0, at)
    else if (!type && !(name === 'min' && args[0] === 1 && !isNumber))
      applyRule(draft, BOUNDS[name] ?? name, args[0], at, !isNumber)
    const message = /^(regex|matches)$/.test(name) ? messageIn(args.slice(1)) : undefined
    if (message) draft.rules.push({ text: message, at })
  }
  const refuses = /zod|valibot/.test(libraryOf(schema) ?? '') ? refusesStart(draft, steps, start) : false
  if (refuses) setFact(draft, 'required', true, place)
  else if (refuses === undefined)
    markUnresolved(draft, 'required', 'whether it may stay empty depends on how it starts', place)
}

/** A rule that is a function: its message says what it asks, and its result for `empty` whether the field is required. */
function readCustom(draft: Draft, { args = [] }: Step, empty: Value, at: Position): void {
  const check = args.find((arg) => is('function', arg))
  const verdict = check && callValue(check, [empty])
  if (verdict === false) setFact(draft, 'required', true, at)
  const message = messageIn(args.filter((arg) => arg !== check))
  if (message) draft.rules.push({ text: message, at })
  else markUnresolved(draft, 'rules', 'a function checks it', at)
}

/** The rules of a whole object, each given to the field that it names. It gives those that name none. */
export function readRefinements(drafts: Draft[], schema: Value, starts: Value): { text?: string; at?: Position }[] {
  return stepsOf(schema)
    .filter(({ name }) => CUSTOM.includes(name))
    .flatMap((step) => {
      const issues = effectsOf(step.args?.[0], 0)
        .filter(({ name }) => name === 'addIssue')
        .map((effect) => ({ args: effect.values(), at: effect.at, name: '' }))
      return (issues.length > 0 ? issues : [step]).flatMap((rule) => {
        const path = initialValue(propertyOf(rule.args?.at(-1), 'path'))
        const draft = drafts.find(({ key }) => Array.isArray(path) && key === path.join('.'))
        if (!draft || !rule.at) return [{ text: messageIn(rule.args?.slice(-1)), at: rule.at }]
        // What such a rule refuses with the other fields as they start, it may accept with others.
        const others = objectOf(Object.fromEntries(drafts.map(({ key }) => [key, key === draft.key ? '' : unknown()])))
        readCustom(draft, rule, merged([initialValue(starts), others]), rule.at)
        return []
      })
    })
}
