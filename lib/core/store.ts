import {
  appendFileSync,
  chmodSync,
  lstatSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { codeOf, messageOf, UserError } from './errors.ts'
import { violations } from './schema.ts'
import { decodeText } from './text.ts'

/** The schema of a stored file, which says which version this release writes. */
export interface StoredFormat {
  $id: string
  properties: { format_version: { const: number } }
}

export interface WriteOptions {
  /** Default: that of the file which is replaced. */
  mode?: number
  /** Gets the path of the finished draft. If it throws, the old file stays. */
  check?(draft: string): void
}

/** A reader never sees half a file, even if the writer is killed. A link at `file` is replaced, and not followed. */
export function writeAtomic(
  file: string,
  content: string | Uint8Array | Iterable<string>,
  { mode = modeOf(file), check }: WriteOptions = {},
): void {
  const draft = `${file}.${process.pid}.tmp`
  try {
    const whole = typeof content === 'string' || content instanceof Uint8Array
    // A draft that a killed command left, or a link of that name, is not written through.
    if (lstatSync(draft, { throwIfNoEntry: false })) unlinkSync(draft)
    writeFileSync(draft, whole ? content : '', { mode, flag: 'wx' })
    if (!whole) for (const piece of content) appendFileSync(draft, piece)
    // writeFile applies the umask, so set the mode again.
    if (mode !== undefined) chmodSync(draft, mode)
    check?.(draft)
    renameSync(draft, file)
  } catch (error) {
    rmSync(draft, { force: true })
    throw error
  }
}

function modeOf(file: string): number | undefined {
  const stats = lstatSync(file, { throwIfNoEntry: false })
  return stats?.isFile() ? stats.mode & 0o777 : undefined
}

/** Writes a file, unless something is at that path already. */
export function writeIfAbsent(file: string, content: string): void {
  if (!lstatSync(file, { throwIfNoEntry: false })) writeAtomic(file, content)
}

export function writeRecord<T extends { format_version: number }>(file: string, record: T): void {
  writeAtomic(file, `${JSON.stringify(record, null, 2)}\n`)
}

export const damaged = (file: string, detail: string) =>
  new UserError('store.damaged', `${file} is damaged: ${detail}`, {
    hint: 'Mend the file, or delete its folder by hand if you do not need it.',
  })

export function checkVersion(file: string, found: unknown, known: number): void {
  if (typeof found !== 'number' || found <= known) return
  throw new UserError('store.newer', `${file} has format version ${found}; this release reads up to ${known}`, {
    hint: 'Upgrade skillwright. The file was left as it is.',
  })
}

/** A stored file, checked against its format; `undefined` if there is none. */
export function readRecord<T>(file: string, format: StoredFormat): T | undefined {
  let record: { format_version?: unknown } | null
  try {
    record = JSON.parse(decodeText(readFileSync(file)).text)
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined
    throw error instanceof SyntaxError ? damaged(file, messageOf(error)) : error
  }
  checkVersion(file, record?.format_version, format.properties.format_version.const)
  const [violation] = violations(format, record)
  if (violation) throw damaged(file, violation.message)
  return record as T
}

function makeWritable(path: string): void {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) return
  chmodSync(path, 0o700)
  for (const entry of readdirSync(path)) makeWritable(join(path, entry))
}

/** Deletes a tree of ours without following links, read-only folders included (Go's module cache makes those). */
export function removeTree(path: string): void {
  const options = { recursive: true, force: true, maxRetries: 2 }
  try {
    rmSync(path, options)
  } catch {
    makeWritable(path)
    rmSync(path, options)
  }
}

/** Keeps a folder that we made, and that holds only our working state, out of any repository around it. */
export function ignoreFolder(dir: string): void {
  // Anchored, so that tools which read .gitignore files upward do not apply it inside a worktree.
  writeAtomic(join(dir, '.gitignore'), '/*\n')
}
