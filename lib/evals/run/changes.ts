// Finds, saves and restores the files that an agent changed in its worktree.

import { existsSync, lstatSync } from 'node:fs'
import { cp, lstat, mkdir, rm } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import type { RunRecord } from '../../../hooks/eval.ts'
import { writablePath } from '../../core/files/links.ts'
import { listFiles, TOOL_FOLDERS } from '../../core/files/walk.ts'
import { unique } from '../../core/lists.ts'
import { createPacer } from '../../core/pace.ts'
import { hasCredentialName } from '../../core/secrets/credential-files.ts'
import { isOnlySettings } from '../../core/secrets/values.ts'
import { readRunFile } from '../transcript.ts'

export const MAX_SAVED_FILES = 500
const MAX_SAVED_BYTES = 50 * 2 ** 20
export const UNWATCHED = [...TOOL_FOLDERS, '__pycache__', '.venv']

/** By path, a text that changes when the file does. */
type Stamps = Map<string, string>

export interface Changes {
  files: RunRecord['files']
  /** Whether every changed file but the credentials was copied. */
  complete: boolean
  /** Listed and not copied, since a grader is sent what is there. */
  credentials: string[]
}

/** Every file's size, time and mode. Not git's view: that misses ignored files, and needs a git worktree. */
export async function stampTree(root: string, signal: AbortSignal): Promise<Stamps> {
  const stamps: Stamps = new Map()
  const pace = createPacer(signal)
  // The agent may have made a folder unreadable, or something of its may still be deleting one.
  for (const { path } of await listFiles(root, { skip: UNWATCHED, onUnreadable: () => {} }, signal)) {
    await pace()
    try {
      const { size, mtimeMs, mode } = lstatSync(join(root, path))
      stamps.set(path, `${size}:${mtimeMs}:${mode}`)
    } catch {
      // As for a folder.
    }
  }
  return stamps
}

/** What decides a chain's gates. A skill with no chains has none. */
async function stampChainFiles(skillDir: string | undefined): Promise<Stamps> {
  const stamps: Stamps = new Map()
  if (!skillDir || !existsSync(join(skillDir, 'chains'))) return stamps
  for (const folder of ['chains', 'scripts']) {
    const found = await stampTree(join(skillDir, folder), new AbortController().signal)
    for (const [path, stamp] of found) stamps.set(`${folder}/${path}`, stamp)
  }
  return stamps
}

/** Watches those files in a run's copy of the skill, which lies outside the workspace. */
export async function watchChainFiles(skillDir: string | undefined): Promise<() => Promise<string[]>> {
  const before = await stampChainFiles(skillDir)
  // Not the mode, since an agent may well make a script executable.
  const contentOf = (stamp = '') => stamp.slice(0, stamp.lastIndexOf(':'))
  return async () => {
    const after = await stampChainFiles(skillDir)
    return [...before.keys()].filter((path) => contentOf(before.get(path)) !== contentOf(after.get(path)))
  }
}

/** Gives the file's size, or `undefined` if it is no plain file that can be read and fits in `room`. */
async function saveFile(from: string, to: string, room: number): Promise<number | undefined> {
  try {
    const stats = await lstat(from)
    if (!stats.isFile() || stats.size > room) return undefined
    await cp(from, to)
    return stats.size
  } catch {
    return undefined
  }
}

const depthOf = (path: string) => path.split('/').length

/** Lists what has changed between two stamps, and copies it to `filesDir`, shallow paths first if there is too much. */
export async function saveChanges(worktree: string, before: Stamps, after: Stamps, filesDir: string): Promise<Changes> {
  const changed = unique([...before.keys(), ...after.keys()])
    .filter((path) => before.get(path) !== after.get(path))
    .sort((a, b) => depthOf(a) - depthOf(b) || (a < b ? -1 : 1))
  const isNewSettings = (path: string) => !before.has(path) && isOnlySettings(readRunFile(worktree, path) ?? '?')
  const changes: Changes = { files: [], complete: true, credentials: [] }
  let room = MAX_SAVED_BYTES
  await mkdir(filesDir, { recursive: true })
  for (const [at, path] of changed.entries()) {
    if (!after.has(path)) {
      changes.files.push({ path, change: 'deleted' })
      continue
    }
    changes.files.push({ path, change: before.has(path) ? 'modified' : 'added' })
    if (hasCredentialName(path) && !isNewSettings(path)) {
      changes.credentials.push(path)
      continue
    }
    const size = at < MAX_SAVED_FILES ? await saveFile(join(worktree, path), join(filesDir, path), room) : undefined
    if (size === undefined) changes.complete = false
    else room -= size
  }
  return changes
}

/** Puts a run's saved files into a fresh worktree. */
export async function restoreChanges(worktree: string, { files, filesDir }: RunRecord): Promise<void> {
  for (const { path, change } of files) {
    const target = join(writablePath(worktree, dirname(path)), basename(path))
    await rm(target, { recursive: true, force: true })
    if (change !== 'deleted') await cp(join(filesDir, path), target)
  }
}
