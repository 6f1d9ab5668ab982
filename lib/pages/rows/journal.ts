// Remembers which rows were submitted to a form, so that none is sent twice. Each has a file, written before its click.

import { rmSync } from 'node:fs'
import { join } from 'node:path'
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

/** A row is known by its values, so it stays the same row when the file is sorted, renamed or saved another way. */
function nameRows(rows: Row[], fields: FillField[]): Map<Row, string> {
  const fieldAt = (name: string) => fields.find(({ key }) => key === name)
  const isSecret = (name: string) => fieldAt(name)?.type === 'password'
  const counts = new Map<string, number>()
  return new Map(
    rows.map((row) => {
      const entries = Object.entries(row.values).filter(
        ([name, value]) => !isSecret(name) && value !== '' && value !== null,
      )
      const texts = entries.map(([name, value]) => JSON.stringify([name, plainly(value, fieldAt(name))]))
      const sum = sha256(texts.sort(compareText).join()).slice(0, 24)
      counts.set(sum, (counts.get(sum) ?? 0) + 1)
      return [row, `${sum}-${counts.get(sum)}.json`]
    }),
  )
}

export function openJournal(address: string, rows: Row[], fields: FillField[], ctx: Context) {
  // Receipts quote the user's data, so they stay out of git.
  ignoreFolder(makeFolder(ctx, 'receipts'))
  const dir = makeFolder(ctx, 'receipts', sha256(address.replace('//localhost', '//127.0.0.1')).slice(0, 16))
  const names = nameRows(rows, fields)
  const fileOf = (row: Row) => join(dir, names.get(row) ?? '')
  return {
    lockFile: join(dir, 'lock'),
    read: (row: Row) => readRecord(fileOf(row), sentRowFormat),
    write: (row: Row, receipt: Receipt | null) =>
      writeRecord(fileOf(row), { format_version: 1, time: new Date().toISOString(), receipt }),
    forget: (row: Row) => rmSync(fileOf(row), { force: true }),
  }
}
