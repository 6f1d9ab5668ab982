// Remembers which rows were submitted to a form, so that none is sent twice. Each has a file, written before its click.

import { readdirSync, rmSync } from 'node:fs'
import { isAbsolute, join } from 'node:path'
import type { FillField } from '../../../hooks/fill.ts'
import type { Context } from '../../core/context.ts'
import { ignoreFolder } from '../../core/files/write.ts'
import { compareText } from '../../core/lists.ts'
import { sha256 } from '../../core/sha256.ts'
import { readRecord, writeRecord } from '../../core/store/records.ts'
import type { Receipt } from '../output-schema.ts'
import { makeFolder } from '../workspace/workspace.ts'
import { sentRowFormat } from '../workspace/workspace-schema.ts'
import type { Row } from './rows.ts'

export type Journal = ReturnType<typeof openJournal>

/** One spelling of a value, of those that the fill call takes to be the same. */
function plainly(value: unknown, field?: FillField): unknown {
  if (Array.isArray(value)) return value.map((item) => plainly(item, field))
  if (typeof value === 'object') return value
  if (field?.type === 'number') return String(Number(value))
  const text = String(value)
  const isValue = field?.options?.some((option) => option.value === text)
  return isValue ? text : (field?.options?.find(({ label }) => label === text)?.value ?? text)
}

/** A checksum for each of a row's values. Passwords have none, since a short one could be guessed from it. */
function cellsOf({ values }: Row, fields: FillField[]): string[] {
  const sums = Object.entries(values).flatMap(([name, value]) => {
    const field = fields.find(({ key }) => key === name)
    if (field?.type === 'password' || value === '' || value === null) return []
    return sha256(JSON.stringify([name, plainly(value, field)])).slice(0, 16)
  })
  return sums.sort(compareText)
}

/** A row is known by its values, so it stays the same row when the file is sorted, renamed or saved another way. */
function nameRows(rows: Row[], fields: FillField[]): Map<Row, string> {
  const counts = new Map<string, number>()
  return new Map(
    rows.map((row) => {
      const sum = sha256(cellsOf(row, fields).join()).slice(0, 24)
      counts.set(sum, (counts.get(sum) ?? 0) + 1)
      return [row, `${sum}-${counts.get(sum)}.json`]
    }),
  )
}

export function openJournal(address: string, source: string, rows: Row[], fields: FillField[], ctx: Context) {
  // Receipts quote the user's data, so they stay out of git.
  ignoreFolder(makeFolder(ctx, 'receipts'))
  const dir = makeFolder(ctx, 'receipts', sha256(address.replace('//localhost', '//127.0.0.1')).slice(0, 16))
  const names = nameRows(rows, fields)
  const fileOf = (row: Row) => join(dir, names.get(row) ?? '')
  const present = new Set(names.values())
  /** The rows that went from this file, may have been stored, and are no longer in it as they were. */
  const vanished = readdirSync(dir)
    .filter((name) => name.endsWith('.json') && !present.has(name))
    .flatMap((name) => readRecord(join(dir, name), sentRowFormat) ?? [])
    .filter((record) => record.source === source && isAbsolute(source) && record.receipt?.outcome !== 'refused')

  /** Whether a row looks like one of those after an edit: with a column more or less, or in its place with most of its values. */
  function wasSentUnedited(row: Row): boolean {
    const own = cellsOf(row, fields)
    return vanished.some(({ cells, row: number }) => {
      const [shared, fewest] = [cells.filter((cell) => own.includes(cell)).length, Math.min(cells.length, own.length)]
      return shared > 0 && (shared === fewest || (number === row.number && shared > fewest / 2))
    })
  }

  return {
    lockFile: join(dir, 'lock'),
    read: (row: Row) => readRecord(fileOf(row), sentRowFormat),
    wasSentUnedited,
    write: (row: Row, receipt: Receipt | null) =>
      writeRecord(fileOf(row), {
        format_version: 1,
        time: new Date().toISOString(),
        source,
        row: row.number,
        cells: cellsOf(row, fields),
        receipt,
      }),
    forget: (row: Row) => rmSync(fileOf(row), { force: true }),
  }
}
