import { chainOf, initialValue, lastCallOf, propertyAt, propertyOf, symbolsIn, textOf } from '../evaluator/symbols.ts'
import {
  is,
  merged,
  type ObjectValue,
  type Pattern,
  type Position,
  truthOf,
  unknown,
  type Value,
} from '../evaluator/values.ts'
import { rulesIn } from './controls.ts'
import { addLimit, type Draft, type Limits, markUnresolved, setFact } from './draft.ts'
import { isOn, prop } from './props.ts'
import { isSchema } from './schema-shapes.ts'
import { readSchema } from './schemas.ts'
import type { Node } from './tree.ts'
import type { FieldType } from './vocabulary.ts'

/** By the names that attributes, react-hook-form, async-validator, vee-validate and Angular give them. */
const LIMITS: Record<string, (keyof Limits)[]> = {
  min: ['min'],
  max: ['max'],
  step: ['step'],
  minlength: ['min_length'],
  maxlength: ['max_length'],
  len: ['min_length', 'max_length'],
  pattern: ['pattern'],
  regex: ['pattern'],
  accept: ['accept'],
}

const ATTRIBUTES = ['required', 'min', 'max', 'step', 'minlength', 'maxlength', 'pattern', 'accept']
const FORMATS: Record<string, FieldType> = {
  email: 'email',
  url: 'url',
  number: 'number',
  integer: 'number',
  numeric: 'number',
  valueasnumber: 'number',
}

const isTranslation = (value: Value) => /^\$?t$/.test(lastCallOf(value)?.name ?? '')

const patternText = ({ pattern, flags }: Pattern) => (flags.includes('i') ? `(?i:${pattern})` : pattern)

export function narrowType(draft: Draft, type: FieldType, at: Position): void {
  if (draft.facts.type === undefined || (draft.facts.type === 'text' && ['email', 'url', 'number'].includes(type)))
    setFact(draft, 'type', type, at)
}

/** Applies one rule by its name. `minIsLength` is for libraries whose `min` counts a text's characters. */
export function applyRule(draft: Draft, written: string, given: Value, at: Position, minIsLength = false): boolean {
  const name = written.toLowerCase()
  // react-hook-form also takes {value, message}.
  const value = is('object', given) ? propertyOf(given, 'value') : given
  if (name === 'required' || name === 'requiredtrue') {
    const truth = truthOf(value)
    // A message makes it true, even one that is translated at run time.
    if (truth || isTranslation(value)) setFact(draft, 'required', true, at)
    else if (truth === undefined) markUnresolved(draft, 'required', 'whether it is required depends on something', at)
    return true
  }
  const format = FORMATS[name === 'type' ? String(value) : name]
  if (format && value) narrowType(draft, format, at)
  const isCounted = minIsLength && /^(min|max)$/.test(name) && !['number', 'date'].includes(draft.facts.type ?? '')
  for (const key of LIMITS[isCounted ? `${name}length` : name] ?? []) {
    const initial = initialValue(value)
    const text = is('pattern', initial) ? patternText(initial) : textOf(initial)
    const isNumber = text !== undefined && text !== '' && Number.isFinite(Number(text)) && key !== 'pattern'
    if (text !== undefined && (isNumber || !key.endsWith('length')))
      addLimit(draft, key, isNumber ? Number(text) : text, at)
    else if (value !== undefined) markUnresolved(draft, 'limits', `its ${written} is worked out at run time`, at)
  }
  return format !== undefined || name in LIMITS
}

/** A rule that is a function. What it says of the empty text shows whether the field is required. */
function readRuleFunction(draft: Draft, check: Value, at: Position): void {
  const result = is('function', check) ? check.call(['']) : undefined
  const isRefusal = result === false || (typeof result === 'string' && result !== '')
  // In `v => !!v || 'Required'`, any text passes.
  const verdict = is('function', check) ? check.call([unknown()]) : undefined
  const asksMore = [...symbolsIn(verdict)].some(
    ({ op, name }) => op !== 'unknown' && op !== 'call' && name !== '!' && name !== 'trim',
  )
  if (isRefusal) setFact(draft, 'required', true, at)
  else if (truthOf(result) === undefined)
    markUnresolved(draft, 'required', 'a function says whether it may stay empty', at)
  if (!isRefusal || asksMore) markUnresolved(draft, 'rules', 'a function checks it', at)
}

/** async-validator's `(rule, value, callback)`, of which only one that gives a promise shows its verdict. */
function readValidatorFunction(draft: Draft, check: Value, at: Position): void {
  const verdict = is('function', check) ? chainOf(check.call([unknown(), '', unknown()])).steps.at(-1)?.name : undefined
  if (verdict === 'reject') setFact(draft, 'required', true, at)
  else if (verdict !== 'resolve') markUnresolved(draft, 'required', 'a function says whether it may stay empty', at)
  markUnresolved(draft, 'rules', 'a function checks it', at)
}

function applyObject(draft: Draft, rules: ObjectValue, at: Position, minIsLength: boolean): void {
  const message = textOf(propertyOf(rules, 'message'))
  for (const [name, thunk] of rules.members) {
    const rule = thunk()
    if (name === 'validate') {
      for (const check of is('object', rule) ? rule.members.values() : [thunk]) readRuleFunction(draft, check(), at)
    } else if (name === 'validator') readValidatorFunction(draft, rule, at)
    else applyRule(draft, name, rule, at, minIsLength)
  }
  if (message && rules.members.has('pattern')) draft.rules.push({ text: message, at })
}

/** Rules in any of the ways that libraries take them: an object, a list, a text, a function or a schema. */
export function applyRules(draft: Draft, given: Value, at: Position, minIsLength: boolean): void {
  const rules = initialValue(given)
  if (Array.isArray(rules)) for (const rule of rules) applyRules(draft, rule, at, minIsLength)
  else if (is('object', rules)) applyObject(draft, rules, rules.at ?? at, minIsLength)
  else if (is('function', rules)) readRuleFunction(draft, rules, at)
  else if (typeof rules === 'string') {
    for (const [name = '', value = true] of rules.split('|').map((rule) => rule.split(':')))
      if (!applyRule(draft, name, value, at, true))
        draft.rules.push({ text: `It must pass the rule ${name}${value === true ? '' : ` (${value})`}.`, at })
  } else if (isSchema(rules)) readSchema(draft, rules, undefined)
  else if (chainOf(rules).steps.at(-2)?.name === 'Validators') {
    const { name, args, at: place = at } = chainOf(rules).steps.at(-1) ?? { name: '' }
    if (name === 'compose') applyRules(draft, args?.[0], place, false)
    else applyRule(draft, name, args?.[0] ?? true, place)
  } else if (rules) {
    markUnresolved(draft, 'required', 'whether it is required is worked out at run time', at)
    markUnresolved(draft, 'rules', 'its rules are not in the code', at)
  }
}

/** The rules that stand on the control, on what is around it, and on the form by its key. */
export function readRules(draft: Draft, forms: Node[]): void {
  for (const { node, naming } of draft.controls) {
    const nested = [prop(node, 'inputProps'), propertyOf(prop(node, 'slotProps'), 'htmlInput')]
    for (const name of ATTRIBUTES) {
      const value =
        prop(node, name, ...(name === 'required' ? ['isRequired', 'withAsterisk'] : [])) ??
        nested.map((more) => propertyOf(more, name.replace('length', 'Length'))).find((found) => found !== undefined)
      if (value !== undefined) applyRule(draft, name, name === 'required' && value === '' ? true : value, node.at)
    }
    if (isOn(node, 'email')) narrowType(draft, 'email', node.at)
    if (naming) applyRules(draft, rulesIn(naming), naming.step.at ?? node.at, naming.step.name === 'useField')
  }
  const [{ node, binder }] = draft.controls
  const holders = new Set([node, binder ?? node, ...draft.surroundings])
  for (const holder of [...holders].filter((other) => !other.native && (!other.appComponent || other === node))) {
    const required = holder === node ? undefined : prop(holder, 'required', 'isRequired')
    if (required !== undefined) applyRule(draft, 'required', required, holder.at)
    applyRules(draft, prop(holder, 'rules', 'rule', 'validate'), holder.at, holder.name !== 'controller')
    // TanStack Form has one for each event.
    for (const check of merged([prop(holder, 'validators')]).members.values())
      applyRules(draft, check(), holder.at, true)
  }
  for (const form of forms) {
    const all = initialValue(prop(form, 'rules'))
    const forField = propertyOf(all, draft.key) ?? propertyAt(all, draft.key)
    applyRules(draft, is('symbol', all) ? all : forField, form.at, true)
  }
}
