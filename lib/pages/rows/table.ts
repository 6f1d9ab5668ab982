// Reads a CSV file as a spreadsheet saves it: a row of column names, perhaps under a title, and the rows below it.

import { parse } from 'csv-parse/sync'
import { messageOf, UserError } from '../../core/errors.ts'

export interface Table {
  header: string[]
  /** `number` is the row's own in the spreadsheet. */
  rows: { number: number; cells: string[] }[]
  /** The rows above the header that hold any text. */
  titles: string[]
}

const DELIMITERS = [',', ';', '\t', '|']
const MAX_TITLE_ROWS = 10

const isBlank = (cells: string[]) => cells.every((cell) => cell.trim() === '')

function parseWith(text: string, delimiter: string, to?: number): string[][] {
  return parse(text, {
    delimiter,
    to,
    relax_column_count: true,
    relax_quotes: true,
    ltrim: true,
    record_delimiter: ['\r\n', '\n', '\r'],
  })
}

/** The delimiter and the header are those under which most cells of one early row are known columns. */
export function readTable(whole: string, file: string, isKnown: (column: string) => boolean): Table {
  // Excel may name the delimiter on a first line, which it does not show as a row.
  const [, named] = /^"?sep=(.)"?\r?\n/i.exec(whole) ?? []
  const text = named ? whole.slice(whole.indexOf('\n') + 1) : whole
  const guesses = (named ? [named] : DELIMITERS).flatMap((delimiter) => {
    try {
      return parseWith(text, delimiter, MAX_TITLE_ROWS + 1).map((cells, at) => ({
        delimiter,
        at,
        known: cells.filter(isKnown).length,
      }))
    } catch {
      // The whole file is parsed below, which says what is wrong with it.
      return []
    }
  })
  const [{ delimiter, at } = { delimiter: ',', at: 0 }] = guesses.toSorted((a, b) => b.known - a.known)
  let records: string[][]
  try {
    records = parseWith(text, delimiter)
  } catch (error) {
    throw new UserError('values.unreadable', `${file} cannot be read as CSV: ${messageOf(error)}`, {
      hint: 'Save it from the spreadsheet again, as "CSV UTF-8".',
    })
  }
  const rows = records.map((cells, index) => ({ number: index + 1, cells })).filter(({ cells }) => !isBlank(cells))
  return {
    header: records[at] ?? [],
    rows: rows.filter(({ number }) => number > at + 1),
    titles: rows.filter(({ number }) => number <= at).map(({ cells }) => cells.filter(Boolean).join(' ')),
  }
}
