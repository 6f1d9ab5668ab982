// Turns a table or a JSON list into one set of values for each row.

import type { FillField } from '../../../hooks/fill.ts'
import { UserError } from '../../core/errors.ts'
import { isMapping } from '../../core/mapping.ts'
import { didYouMean } from '../../core/text/suggest.ts'
import { excerpt } from '../../core/text/text.ts'
import type { ManyRows } from '../browser/values.ts'
import { BadCell, readCell } from './cells.ts'
import { readTable } from './table.ts'

export interface Row {
  number: number
  values: Record<string, unknown>
  problems: string[]
}

interface Column {
  /** As the fill call takes it, such as `items[0].sku`. */
  name: string
  field?: FillField
}

const MAX_ROWS = 10_000

/** What a spreadsheet's last row may be in place of data: its totals, or the end of a code block that it was pasted from. */
const CLOSING_ROW = /^((grand |sub)?totals?|sum|summe|合计|```):?$/i

const comparable = (text: string) =>
  text
    .normalize('NFC')
    .toLowerCase()
    .replace(/[\s_*:\u200b-]/g, '')

/** The fields that a column may mean: by its key, then by its key in any case, then by its label. */
function columnsFor(heading: string, fields: FillField[]): Column[] {
  const [index = '[]'] = /\[\d+\]/.exec(heading) ?? []
  const key = heading.trim().replace(index, '[]')
  const tests: ((field: FillField) => boolean)[] = [
    (field) => field.key === heading,
    (field) => comparable(field.key) === comparable(heading) || comparable(field.key) === comparable(key),
    ({ label, page_label }) => [label, page_label].some((text) => text && comparable(text) === comparable(heading)),
  ]
  const found = tests.map((test) => fields.filter(test)).find((list) => list.length > 0) ?? []
  return found.map((field) => ({ name: field.key.replace('[]', index === '[]' ? '[0]' : index), field }))
}

function matchColumns(headings: string[], fields: FillField[], source: string): Column[] {
  const refusal = (message: string, hint: string) => new UserError('values.columns', `${source}: ${message}`, { hint })
  const names = fields.flatMap(({ key, label }) => (label ? [key, label] : key))
  const columns = headings.map((heading) => {
    const [column, other] = columnsFor(heading, fields)
    if (other)
      throw refusal(`the column "${heading}" fits both ${column?.name} and ${other.name}`, 'Name it by its key.')
    // Rows and nested objects are given whole, under the name of their group.
    if (column || fields.some(({ key }) => key.startsWith(`${heading}[]`) || key.startsWith(`${heading}.`)))
      return column ?? { name: heading }
    const known = `Name each column by one of these keys, or by its label: ${fields.map(({ key }) => key).join(', ')}.`
    throw refusal(
      `the form has no field for the column "${excerpt(heading, 80)}"`,
      `${didYouMean(heading, names, known)} Remove a column that is not to be sent.`,
    )
  })
  const twice = columns.findIndex(({ name }, at) => columns.findIndex((other) => other.name === name) !== at)
  if (twice >= 0)
    throw refusal(`two columns are for ${columns[twice]?.name}`, `Remove "${headings[twice]}", or the other.`)
  return columns
}

function rowOf(number: number, cells: unknown[], columns: Column[]): Row {
  const entries: [string, unknown][] = []
  const problems: string[] = []
  for (const [at, { name, field }] of columns.entries()) {
    const cell = cells[at]
    try {
      if (cell !== undefined)
        entries.push([name, field && typeof cell === 'string' && cell !== '' ? readCell(cell, field) : cell])
    } catch (error) {
      if (!(error instanceof BadCell)) throw error
      problems.push(`${name}: ${JSON.stringify(excerpt(String(cell), 80))} ${error.message}`)
    }
  }
  return { number, values: Object.fromEntries(entries), problems }
}

function rowsOfList(list: unknown[], fields: FillField[], source: string): Row[] {
  return list.map((item, index) => {
    if (!isMapping(item))
      throw new UserError('values.unreadable', `${source}: item ${index + 1} is not a JSON object`, {
        hint: 'Give a list with one object of values for each row.',
      })
    const row = rowOf(
      index + 1,
      Object.values(item),
      matchColumns(Object.keys(item), fields, `${source}, item ${index + 1}`),
    )
    if (Object.keys(item).length === 0) row.problems.push('It has no values')
    return row
  })
}

function rowsOfTable(text: string, fields: FillField[], source: string, warn: (message: string) => void): Row[] {
  const { header, rows, titles } = readTable(text, source, (heading) => columnsFor(heading, fields).length > 0)
  for (const title of titles)
    warn(`${source}: "${excerpt(title, 80)}" is above the names of the columns, so it is no row`)
  const named = [...header.keys()].filter((at) => header[at]?.trim())
  const columns = matchColumns(
    named.map((at) => header[at] ?? ''),
    fields,
    source,
  )
  return rows.map(({ number, cells }) => {
    // An empty cell leaves its field as the page has it.
    const row = rowOf(
      number,
      named.map((at) => (cells[at]?.trim() ? cells[at] : undefined)),
      columns,
    )
    const stray = cells.find((cell, at) => cell.trim() && !named.includes(at))
    if (stray !== undefined)
      row.problems.push(
        `"${excerpt(stray, 80)}" is in no named column. Name the column, or put quotes round a cell that holds the delimiter`,
      )
    if (named.every((at) => cells[at]?.trim() === header[at]?.trim()))
      row.problems.push('It repeats the names of the columns. Remove it')
    const first = cells.find((cell) => cell.trim())?.trim() ?? ''
    if (number === rows.at(-1)?.number && CLOSING_ROW.test(first))
      row.problems.push(`It starts with "${first}", so it may be no data. Remove it, or if it is data, move it up`)
    return row
  })
}

export function readRows(
  { source, list, table = '' }: ManyRows,
  fields: FillField[],
  warn: (message: string) => void,
): Row[] {
  const rows = list ? rowsOfList(list, fields, source) : rowsOfTable(table, fields, source, warn)
  if (rows.length === 0)
    throw new UserError('values.unreadable', `${source} has no rows`, { hint: 'Give at least one row of values.' })
  if (rows.length > MAX_ROWS)
    throw new UserError('values.too-many', `${source} has ${rows.length} rows`, {
      hint: `Split it into files of up to ${MAX_ROWS}.`,
    })
  return rows
}
