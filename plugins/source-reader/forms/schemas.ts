import { effectsOf } from '../evaluator/effects.ts'
import { matchesNothing, run } from '../evaluator/methods.ts'
import { merged } from '../evaluator/operations.ts'
import { chainOf, constantOf, propertyOf, type Step, settle, textOf } from '../evaluator/symbols.ts'
import { type At, is, objectOf, unknown, type Value } from '../evaluator/values.ts'
import { type Draft, doubt, learn } from './draft.ts'
import { prop } from './props.ts'
import { applyRule, narrowType } from './rules.ts'
import { libraryOf, stepsOf } from './schema-shapes.ts'
import { isConform } from './spreads.ts'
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
  // Conform takes the empty text for no value.
  if (draft.controls[0].node.props.rest.some(isConform)) return true
  // A browser submits nothing for a select that is left on a disabled prompt.
  const [prompt] = findAll(draft.controls[0].node, ({ tag }) => tag === 'option')
  if (prompt && prop(prompt, 'disabled') === true && !draft.controls[0].model) return true
  const isRegistered = draft.controls[0].naming?.step.name === 'register' || draft.controls[0].binder === undefined
  return isRegistered ? false : is('symbol', start) || is('either', start) ? undefined : start === undefined
}

/** Reads one field's schema. `start` is the field's value when the form opens. */
export function readSchema(draft: Draft, schema: Value, start: Value): void {
  const steps = stepsOf(schema)
  const place = steps[0]?.at ?? draft.controls[0].node.at
  const hasChoice = steps.some(({ name, args = [] }) => name === 'concat' && is('either', args[0]))
  if (steps.length === 0 || hasChoice) doubt(draft, 'required', 'its schema is worked out at run time', place)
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
function readCustom(draft: Draft, { args = [] }: Step, empty: Value, at: At): void {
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
