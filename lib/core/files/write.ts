import {
  appendFileSync,
  chmodSync,
  lstatSync,
  promises,
  readdirSync,
  renameSync,
  rmSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'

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

function makeWritable(path: string): void {
  try {
    if (!lstatSync(path).isDirectory()) return
    chmodSync(path, 0o700)
    for (const entry of readdirSync(path)) makeWritable(join(path, entry))
  } catch {
    // It has gone meanwhile, or the removal that follows will say what is wrong.
  }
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

/** Like `removeTree`, for a whole checkout, which would block the event loop for seconds. */
export const removeLargeTree = (path: string) =>
  promises.rm(path, { recursive: true, force: true }).catch(() => removeTree(path))

/** Keeps a folder that we made, and that holds only our working state, out of any repository around it. */
export function ignoreFolder(dir: string): void {
  // Anchored, so that tools which read .gitignore files upward do not apply it inside a worktree.
  writeAtomic(join(dir, '.gitignore'), '/*\n')
}
