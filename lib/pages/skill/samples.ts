import { type Context, createContext, Script } from 'node:vm'
import type { FillField as Field } from '../../../hooks/fill.ts'
import { own } from '../../core/mapping.ts'

export type Sample = string | number | boolean | string[]

/** The `widget` of a box that takes nothing but one of its suggestions, so that no sample can be made up for it. */
export const NEEDS_A_PICK = 'suggestion to pick'

const TEXTS: Record<string, string[]> = {
  email: ['sample@example.com'],
  url: ['https://example.com'],
  phone: ['5550100123', '+15550100123', '555-010-0123'],

  password: ['Sample-pass-123', 'Sample123'],
}
/** Tried in turn until one matches the field's pattern. */
const GUESSES = [
  ...['Sample', 'sample', 'SAMPLE', 'Sample 1', 'sample1', '12345', '1234', '123', '12', '1'],
  ...['AB', 'ABC', 'ABC-123', 'AB1234', '1234567890', '#336699', 'sample@example.com'],
]

const TEST = new Script('new RegExp(source, flags).test(text)')

/** One context serves every test, since making one takes longer than the test does. */
let context: Context | undefined

/** The pattern is the app's, and may take for ever. */
function matches(pattern: string, text: string, isWhole: boolean): boolean {
  const caseless = /^\(\?i:(.*)\)$/s.exec(pattern)?.[1]
  const inner = caseless ?? pattern
  const flags = caseless === undefined ? '' : 'i'
  context ??= createContext()
  Object.assign(context, { source: isWhole ? `^(?:${inner})$` : inner, flags, text })
  try {
    return TEST.runInContext(context, { timeout: 200 })
  } catch {
    return false
  }
}

/** The usual sample, or the bound that it would break. Dates and times in these formats compare as text. */
function withinBounds(sample: string, { min, max }: NonNullable<Field['limits']>): string {
  const [least, most] = [String(min), String(max)]
  if (/^\d/.test(least) && least > sample) return least
  return /^\d/.test(most) && most <= sample ? most : sample
}

function sampleText({ type, limits = {}, options = [], widget = '' }: Field): string | undefined {
  const { min_length: least = 0, max_length: most = Infinity, pattern } = limits
  if (type === 'date') return withinBounds(dateFormatOf(widget).sample, limits)
  if (type === 'time') return withinBounds('10:30', limits)
  const typed = widget.startsWith('color') ? ['#336699'] : (TEXTS[type ?? ''] ?? [])
  const candidates = [...options.map(({ value }) => value), ...typed, ...GUESSES]
  const fitted = candidates.map((text) =>
    (type === 'email' ? text.padStart(least, 's') : text.padEnd(Math.min(least, 5000), text.at(-1))).slice(0, most),
  )
  // An attribute's pattern must match the whole text, and a schema's need not.
  return [true, false]
    .map((isWhole) => fitted.find((text) => pattern === undefined || matches(pattern, text, isWhole)))
    .find(Boolean)
}

/** A valid value that is nobody's data; `undefined` where none can be made up, as for a file. */
export function sampleOf(field: Field): Sample | undefined {
  const { type, options = [], limits = {} } = field
  const [first] = options
  if (type === 'file') return undefined
  if (type === 'boolean') return true
  if (type === 'multi-enum') return first && [first.value]
  if (type === 'enum' || type === 'path') return first?.value
  if (type !== 'number') return sampleText(field)
  const numeric = (bound: unknown) => (typeof bound === 'number' ? bound : undefined)
  const [min, max = Infinity, step = 1] = [limits.min, limits.max, limits.step].map(numeric)
  const sample = Math.min(min === undefined ? step * Math.ceil(2 / step) : min + step, max)
  // In binary, 0.1 + 0.2 is not 0.3.
  return Number.isInteger(sample) ? sample : Number(sample.toPrecision(15))
}

export function isShown({ visible_if = [] }: Field, values: Record<string, Sample | undefined>): boolean {
  return visible_if.every(({ key, op, values: listed }) => {
    const given = [values[key] ?? []].flat().filter((value) => value !== false)
    const [isSet, isListed] = [given.length > 0, given.some((value) => listed.includes(String(value)))]
    return { set: isSet, unset: !isSet, is: isListed, 'is-not': !isListed }[op]
  })
}

/** Sample values for those of these fields that then show. */
export function sampleValues(fields: Field[]): Record<string, Sample> {
  const all = Object.fromEntries(fields.map((field) => [field.key, sampleOf(field)]))
  const shown = fields.filter((field) => all[field.key] !== undefined && isShown(field, all))
  return Object.fromEntries(shown.map(({ key }) => [key, all[key] as Sample]))
}

/** Values as the fill call takes them: `items[].name` goes into a list with one row. */
export function asCall(values: Record<string, Sample>): Record<string, unknown> {
  const call = new Map<string, unknown>()
  const rows = new Map<string, Record<string, Sample>>()
  for (const [key, value] of Object.entries(values)) {
    const [, group, inner] = /^(.*?)\[\]\.?(.*)$/s.exec(key) ?? []
    if (group === undefined) call.set(key, value)
    else if (!inner) call.set(group, [value])
    else {
      const row = rows.get(group) ?? {}
      // A plain assignment would drop a field that is named __proto__.
      Object.defineProperty(row, inner, { value, enumerable: true, configurable: true, writable: true })
      rows.set(group, row)
      call.set(group, [row])
    }
  }
  return Object.fromEntries(call)
}

const DAY = { format: 'YYYY-MM-DD', sample: '2020-01-15' }
const BY_WIDGET = {
  month: { format: 'YYYY-MM', sample: '2020-01' },
  week: { format: 'YYYY-Www, as in 2020-W03', sample: '2020-W03' },
  'datetime-local': { format: 'YYYY-MM-DDTHH:MM', sample: '2020-01-15T10:30' },
}

/** How a date is written for this kind of control. */
export const dateFormatOf = (widget: string) => own(BY_WIDGET, widget) ?? DAY
