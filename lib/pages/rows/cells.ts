// What a cell of a row means for its field. It stays text, unless the field takes a list.

import type { FillField } from '../../../hooks/fill.ts'

/** A cell that cannot be sent as it is. The message follows its column's name. */
export class BadCell extends Error {}

const TICKS = /^(?:(true|yes|y|on|1|x|✓|✔)|false|no|n|off|0)$/i

/** An option by its exact value or label, or else by the only one that differs in nothing but case. */
function optionFor(text: string, { options = [] }: FillField): string {
  const names = options.flatMap(({ value, label }) => [value, label])
  const alike = options.filter(({ value, label }) =>
    [value, label].some((name) => name.toLowerCase() === text.toLowerCase()),
  )
  return names.includes(text) || alike.length !== 1 ? text : (alike[0]?.value ?? text)
}

function readList(text: string, field: FillField): string[] {
  const isOneOption = field.options?.some(({ value, label }) => value === text || label === text)
  const items = isOneOption ? [text] : text.split(/[;|\n]/.test(text) ? /[;|\n]/ : ',')
  return items.map((item) => optionFor(item.trim(), field)).filter(Boolean)
}

function readTick(text: string): boolean {
  const match = TICKS.exec(text)
  if (match) return match[1] !== undefined
  throw new BadCell('is neither yes nor no. Write yes, no, true or false')
}

/** Only a date that starts with its year can be read in one way. */
function readDate(text: string, { widget = '' }: FillField): string {
  if (widget === 'month' || widget === 'week') return text
  const [, year, month = '', day = '', time] =
    /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ](\d\d?:\d\d(?::\d\d)?))?$/.exec(text) ?? []
  if (year === undefined)
    throw new BadCell('is not a date that can be read in one way only. Format the column as YYYY-MM-DD')
  const date = `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`
  const isBareDay = time === undefined || (/^0?0:00(:00)?$/.test(time) && widget !== 'datetime-local')
  return isBareDay ? date : `${date}T${readTime(time)}`
}

const readTime = (text: string) => text.replace(/^\d:/, '0$&').replace(/(?<=^\d\d:\d\d):00$/, '')

function readNumber(text: string): string {
  if (/^[+-]?(\d+(\.\d+)?|\.\d+)$/.test(text)) return text.replace(/^\+/, '')
  throw new BadCell(
    'is not a plain number. Format the column with a decimal point, and no separators, units or exponent',
  )
}

export function readCell(cell: string, field: FillField): unknown {
  const text = field.type === 'password' ? cell : cell.trim()
  if (field.type === 'boolean') return readTick(text)
  if (field.type === 'multi-enum') return readList(text, field)
  if (field.type === 'enum') return optionFor(text, field)
  if (field.type === 'date') return readDate(text, field)
  if (field.type === 'time') return readTime(text)
  if (field.type === 'number') return readNumber(text)
  if (/^\d[.,]\d+E\+\d\d$/.test(text))
    throw new BadCell(
      'is a long number that the spreadsheet has rounded. Format the column as text, and enter it again',
    )
  if (/^#(N\/A|REF!|VALUE!|DIV\/0!|NAME\?|NUM!)$/.test(text)) throw new BadCell("is a formula's error. Fix the formula")
  // ="007" is how an export keeps a spreadsheet from dropping the zeros.
  return /^="([^"]*)"$/.exec(text)?.[1] ?? text
}
