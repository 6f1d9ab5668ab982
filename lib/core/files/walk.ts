// The one walk over a tree. Not tinyglobby's, which leaves out links, folders that it cannot read and names with a
// line break, and does not say so.

import { type Dirent, readdirSync } from 'node:fs'
import { createPacer } from '../pace.ts'

export interface WalkedFile {
  /** Relative to the root, with forward slashes. */
  path: string
  /** A link is listed, and never followed. `other` is a pipe, a socket or a device. */
  kind: 'file' | 'link' | 'other'
}

export interface WalkOptions {
  /** Names to leave out at any depth, each with all that is below it. */
  skip?: string[]
  /** How many folders below the root to look. */
  depth?: number
  /** Picks the entries of a folder to list or to enter. `dir` is relative to the root, which itself is ''. */
  choose?(dir: string, entries: Dirent[]): Dirent[]
  /** Told of each folder that cannot be listed, the root included. The walk goes on. */
  onUnreadable(dir: string, error: unknown): void
}

/** Folders that hold no files of the user's own. */
export const TOOL_FOLDERS = ['.git', 'node_modules']

/** An `onUnreadable` for a walk that must see everything. */
export function failOnUnreadable(_dir: string, error: unknown): never {
  throw error
}

/** Walks one folder at each step, and gives the files in it. */
function* walkFolders(root: string, { skip = [], depth = Infinity, choose, onUnreadable }: WalkOptions) {
  const folders = [{ dir: '', level: 0 }]
  for (const { dir, level } of folders) {
    let entries: Dirent[] = []
    try {
      entries = readdirSync(`${root}/${dir}`, { withFileTypes: true }).filter(({ name }) => !skip.includes(name))
    } catch (error) {
      onUnreadable(dir, error)
    }
    const files: WalkedFile[] = []
    for (const entry of choose?.(dir, entries) ?? entries) {
      const path = dir === '' ? entry.name : `${dir}/${entry.name}`
      if (!entry.isDirectory()) files.push({ path, kind: kindOf(entry) })
      else if (level < depth) folders.push({ dir: path, level: level + 1 })
    }
    yield files
  }
}

function kindOf(entry: Dirent): WalkedFile['kind'] {
  if (entry.isFile()) return 'file'
  return entry.isSymbolicLink() ? 'link' : 'other'
}

const byPath = (a: WalkedFile, b: WalkedFile) => (a.path < b.path ? -1 : 1)

/** Everything under `root` but the folders themselves, sorted by path. */
export function listFilesSync(root: string, options: WalkOptions): WalkedFile[] {
  return [...walkFolders(root, options)].flat().sort(byPath)
}

/** The same for a tree that may be large: timers and an interrupt get their turn. */
export async function listFiles(root: string, options: WalkOptions, signal?: AbortSignal): Promise<WalkedFile[]> {
  signal?.throwIfAborted()
  const pace = createPacer(signal, 20)
  const found: WalkedFile[][] = []
  for (const files of walkFolders(root, options)) {
    found.push(files)
    await pace()
  }
  return found.flat().sort(byPath)
}
