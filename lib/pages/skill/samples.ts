import { type Context, createContext, Script } from 'node:vm'
import type { FillField as Field } from '../../../hooks/fill.ts'
import { dateFormatOf } from './date-formats.ts'

export type Sample = string | number | boolean | string[]

const TEXTS: Record<string, string[]> = {
  email: ['sample@example.com'],
  url: ['https://example.com'],
  phone: ['5550100123', '+15550100123', '555-010-0123'],
  time: ['10:30'],
  password: ['Sample-pass-123', 'Sample123'],
}
const GUESSES = [
  'Sample',
  'sample',
  'SAMPLE',
  'Sample 1',
  'sample1',
  '12345',
  '1234',
  '123',
  '12',
  '1',
  'AB',
  'ABC',
  'ABC-123',
  'AB1234',
  '1234567890',
  '#336699',
  'sample@example.com',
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

function sampleText({ type, limits = {}, options = [], widget = '' }: Field): string | undefined {
  const { min_length: least = 0, max_length: most = Infinity, pattern, min, max } = limits
  const typed =
    type === 'date' ? [dateFormatOf(widget).sample] : widget.startsWith('color') ? ['#336699'] : TEXTS[type ?? '']
  if ((type === 'date' || type === 'time') && typed?.[0])
    return (
      [min, max].map(String).find((bound, at) => /^\d/.test(bound) && bound > (typed[0] ?? '') === (at === 0)) ??
      typed[0]
    )
  const candidates = [...options.map(({ value }) => value), ...(typed ?? []), ...GUESSES]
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
  const [min, max, step] = [limits.min, limits.max, limits.step].map((bound) =>
    typeof bound === 'number' ? bound : undefined,
  )
  const sample = Math.min(
    min === undefined ? (step ?? 1) * Math.ceil(2 / (step ?? 1)) : min + (step ?? 1),
    max ?? Infinity,
  )
  // In binary, 0.1 + 0.2 is not 0.3.
  return Number.isInteger(sample) ? sample : Number(sample.toPrecision(15))
}

export function isShown({ visible_if = [] }: Field, values: Record<string, Sample | undefined>): boolean {
  return visible_if.every(({ key, op, values: listed }) => {
    const given = [values[key] ?? []]
      .flat()
      .filter((value) => value !== false)
      .map(String)
    return op === 'set' || op === 'unset'
      ? given.length > 0 === (op === 'set')
      : given.some((value) => listed.includes(value)) === (op === 'is')
  })
}

/** Values for those of these fields that then show, with `fixed` as given. */
export function sampleValues(fields: Field[], fixed: Record<string, Sample> = {}): Record<string, Sample> {
  const all = Object.fromEntries(fields.map((field) => [field.key, fixed[field.key] ?? sampleOf(field)]))
  return Object.fromEntries(
    fields.flatMap((field) =>
      all[field.key] !== undefined && isShown(field, all) ? [[field.key, all[field.key] as Sample]] : [],
    ),
  )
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
