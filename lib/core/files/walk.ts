// Lists a tree with tinyglobby. By itself it drops links, unreadable folders and a few legal names without a word,
// so it is given a `readdir` that keeps them.

import { type Dirent, readdirSync } from 'node:fs'
import { type GlobOptions, glob, globSync } from 'tinyglobby'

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

/** tinyglobby takes a backslash for a separator, and its `**` matches no line break. */
const escapeName = (name: string) => name.replace(/[%\\\n\r\u2028\u2029]/g, encodeURIComponent)
const unescapeName = (name: string) => (name.includes('%') ? decodeURIComponent(name) : name)

/** What tinyglobby takes for the root, so that the real one may have any name. */
const ROOT = '/root/'

function prepareWalk(root: string, { skip = [], depth, choose, onUnreadable }: WalkOptions) {
  const kinds = new Map<string, WalkedFile['kind']>()
  const failures: unknown[] = []

  function readEntries(dir: string): Dirent[] {
    try {
      return readdirSync(`${root}/${dir}`, { withFileTypes: true }).filter(({ name }) => !skip.includes(name))
    } catch (error) {
      onUnreadable(dir, error)
      return []
    }
  }

  function readFolder(path: string) {
    const prefix = unescapeName(path.slice(ROOT.length))
    const dir = prefix.slice(0, -1)
    try {
      const entries = failures.length > 0 ? [] : readEntries(dir)
      return (choose?.(dir, entries) ?? entries).map((entry) => {
        const isFolder = entry.isDirectory()
        if (!isFolder && !entry.isFile()) kinds.set(prefix + entry.name, entry.isSymbolicLink() ? 'link' : 'other')
        const name = escapeName(entry.name)
        return { name, isFile: () => !isFolder, isDirectory: () => isFolder, isSymbolicLink: () => false }
      })
    } catch (error) {
      // tinyglobby would swallow what a caller's function throws.
      failures.push(error)
      return []
    }
  }

  function finish(paths: string[]): WalkedFile[] {
    if (failures.length > 0) throw failures[0]
    return paths
      .map(unescapeName)
      .sort()
      .map((path) => ({ path, kind: kinds.get(path) ?? 'file' }))
  }

  const fs = {
    readdirSync: readFolder,
    readdir: (path: string, _: unknown, done: (error: null, entries: unknown) => void) =>
      setImmediate(() => done(null, readFolder(path))),
  }
  const options = { cwd: ROOT, dot: true, deep: depth, followSymbolicLinks: false, fs } as unknown as GlobOptions
  return { options, finish }
}

/** Everything under `root` but the folders themselves, sorted by path. */
export function listFilesSync(root: string, walk: WalkOptions): WalkedFile[] {
  const { options, finish } = prepareWalk(root, walk)
  return finish(globSync('**', options))
}

/** The same for a tree that may be large: timers and an interrupt get their turn. */
export async function listFiles(root: string, walk: WalkOptions, signal?: AbortSignal): Promise<WalkedFile[]> {
  const { options, finish } = prepareWalk(root, walk)
  const paths = await glob('**', { ...options, signal })
  signal?.throwIfAborted()
  return finish(paths)
}
