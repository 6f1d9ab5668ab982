import { codeOf, messageOf, UserError } from '../errors.ts'
import { writeAtomic } from '../files/write.ts'
import { isMapping } from '../mapping.ts'
import { violations } from '../schema/violations.ts'
import { readTextFile } from '../text/decode.ts'
import type { Format } from './format.ts'

export function writeRecord<T extends { format_version: number }>(file: string, record: T): void {
  writeAtomic(file, `${JSON.stringify(record, null, 2)}\n`)
}

export const damaged = (file: string, detail: string) =>
  new UserError('store.damaged', `${file} is damaged: ${detail}`, {
    hint: 'Correct the file, or restore it from a copy. It was left as it is, and so were the files beside it.',
  })

export function checkVersion(file: string, found: unknown, known: number): void {
  if (typeof found !== 'number' || found <= known) return
  throw new UserError('store.newer', `${file} has format version ${found}; this release reads up to ${known}`, {
    hint: 'Upgrade skillwright. The file was left as it is.',
  })
}

/** A record in the shape that this release writes. Fields that it does not know stay, so writing it back keeps them. */
function upgrade(file: string, found: unknown, { version, upgrades }: Format<unknown>): unknown {
  if (!isMapping(found) || typeof found.format_version !== 'number') return found
  checkVersion(file, found.format_version, version)
  let record = found
  for (let from = found.format_version; from < version; from++) {
    const step = upgrades[from - 1]
    if (!step) throw damaged(file, `there is no format version ${from}`)
    record = { ...step(record), format_version: from + 1 }
  }
  return record
}

/** A stored file, upgraded in memory and checked against its format; `undefined` if there is none. */
export function readRecord<Stored>(file: string, format: Format<Stored>): Stored | undefined {
  let found: unknown
  try {
    found = JSON.parse(readTextFile(file))
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined
    if (codeOf(error) === 'file.not-text') throw damaged(file, 'it is not text')
    throw error instanceof SyntaxError ? damaged(file, messageOf(error)) : error
  }
  const record = upgrade(file, found, format)
  const [violation] = violations(format.schema, record)
  if (violation) throw damaged(file, violation.message)
  return record as Stored
}
