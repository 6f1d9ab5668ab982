import { merged } from '../evaluator/operations.ts'
import { chainOf, propertyOf, settle, symbolsIn, textOf } from '../evaluator/symbols.ts'
import { type At, is, type Obj, type Pattern, truthOf, unknown, type Value } from '../evaluator/values.ts'
import { rulesIn } from './controls.ts'
import { type Draft, doubt, type Limits, learn, limit } from './draft.ts'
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

const isTranslation = (value: Value) => /^\$?t$/.test(chainOf(value).steps.findLast(({ args }) => args)?.name ?? '')

const patternText = ({ pattern, flags }: Pattern) => (flags.includes('i') ? `(?i:${pattern})` : pattern)

export function narrowType(draft: Draft, type: FieldType, at: At): void {
  if (draft.facts.type === undefined || (draft.facts.type === 'text' && ['email', 'url', 'number'].includes(type)))
    learn(draft, 'type', type, at)
}

/** Applies one rule by its name. `minIsLength` is for libraries whose `min` counts a text's characters. */
export function applyRule(draft: Draft, written: string, given: Value, at: At, minIsLength = false): boolean {
  const name = written.toLowerCase()
  // react-hook-form also takes {value, message}.
  const value = is('object', given) ? propertyOf(given, 'value') : given
  if (name === 'required' || name === 'requiredtrue') {
    const truth = truthOf(value)
    // A message makes it true, even one that is translated at run time.
    if (truth || isTranslation(value)) learn(draft, 'required', true, at)
    else if (truth === undefined) doubt(draft, 'required', 'whether it is required depends on something', at)
    return true
  }
  const format = FORMATS[name === 'type' ? String(value) : name]
  if (format && value) narrowType(draft, format, at)
  const isCounted = minIsLength && /^(min|max)$/.test(name) && !['number', 'date'].includes(draft.facts.type ?? '')
  for (const key of LIMITS[isCounted ? `${name}length` : name] ?? []) {
    const settled = settle(value)
    const text = is('pattern', settled) ? patternText(settled) : textOf(settled)
    const isNumber = text !== undefined && text !== '' && Number.isFinite(Number(text)) && key !== 'pattern'
    if (text !== undefined && (isNumber || !key.endsWith('length')))
      limit(draft, key, isNumber ? Number(text) : text, at)
    else if (value !== undefined) doubt(draft, 'limits', `its ${written} is worked out at run time`, at)
  }
  return format !== undefined || name in LIMITS
}

/** A rule that is a function. What it says of the empty text shows whether the field is required. */
function probe(draft: Draft, check: Value, at: At): void {
  const result = is('function', check) ? check.call(['']) : undefined
  const isRefusal = result === false || (typeof result === 'string' && result !== '')
  // In `v => !!v || 'Required'`, any text passes.
  const verdict = is('function', check) ? check.call([unknown()]) : undefined
  const isOnlyThat = ![...symbolsIn(verdict)].some(
    ({ op, name }) => op !== 'unknown' && name !== '!' && name !== 'trim' && op !== 'call',
  )
  if (isRefusal) learn(draft, 'required', true, at)
  else if (truthOf(result) === undefined) doubt(draft, 'required', 'a function says whether it may stay empty', at)
  if (!isRefusal || !isOnlyThat) doubt(draft, 'rules', 'a function checks it', at)
}

/** async-validator's `(rule, value, callback)`, of which only one that gives a promise shows its verdict. */
function probeValidator(draft: Draft, check: Value, at: At): void {
  const verdict = is('function', check) ? chainOf(check.call([unknown(), '', unknown()])).steps.at(-1)?.name : undefined
  if (verdict === 'reject') learn(draft, 'required', true, at)
  else if (verdict !== 'resolve') doubt(draft, 'required', 'a function says whether it may stay empty', at)
  doubt(draft, 'rules', 'a function checks it', at)
}

function applyObject(draft: Draft, rules: Obj, at: At, minIsLength: boolean): void {
  const message = textOf(propertyOf(rules, 'message'))
  for (const [name, thunk] of rules.props) {
    if (name === 'validate')
      for (const check of is('object', thunk()) ? [...(thunk() as Obj).props.values()] : [thunk])
        probe(draft, check(), at)
    else if (name === 'validator') probeValidator(draft, thunk(), at)
    else applyRule(draft, name, thunk(), at, minIsLength)
  }
  if (message && rules.props.has('pattern')) draft.rules.push({ text: message, at })
}

/** Rules in any of the ways that libraries take them: an object, a list, a text, a function or a schema. */
export function applyRules(draft: Draft, given: Value, at: At, minIsLength: boolean): void {
  const rules = settle(given)
  if (Array.isArray(rules)) for (const rule of rules) applyRules(draft, rule, at, minIsLength)
  else if (is('object', rules)) applyObject(draft, rules, rules.at ?? at, minIsLength)
  else if (is('function', rules)) probe(draft, rules, at)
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
    doubt(draft, 'required', 'whether it is required is worked out at run time', at)
    doubt(draft, 'rules', 'its rules are not in the code', at)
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
  for (const holder of [...holders].filter((other) => !other.native && (!other.own || other === node))) {
    const required = holder === node ? undefined : prop(holder, 'required', 'isRequired')
    if (required !== undefined) applyRule(draft, 'required', required, holder.at)
    applyRules(draft, prop(holder, 'rules', 'rule', 'validate'), holder.at, holder.name !== 'controller')
    // TanStack Form has one for each event.
    for (const check of merged([prop(holder, 'validators')]).props.values()) applyRules(draft, check(), holder.at, true)
  }
  for (const form of forms) {
    const all = settle(prop(form, 'rules'))
    const own =
      propertyOf(all, draft.key) ?? draft.key.split('.').reduce((inner: Value, name) => propertyOf(inner, name), all)
    applyRules(draft, is('symbol', all) ? all : own, form.at, true)
  }
}
