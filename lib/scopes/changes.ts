import { existsSync, lstatSync } from 'node:fs'
import { join } from 'node:path'
import { entriesOf, shellIn } from '../core/process/git.ts'
import type { FileChange } from './output-schema.ts'

const CHANGES: Record<string, FileChange['change']> = { A: 'added', D: 'deleted' }

function readStamp(file: string): string {
  try {
    const { size, mtimeMs } = lstatSync(file)
    return `${size}:${mtimeMs}`
  } catch {
    return 'absent'
  }
}

/** Stamps the files that differ from `ref` now, so that set-up is not later put down to the agent. */
export async function stampChanges(dir: string, ref: string): Promise<Record<string, string>> {
  const changes = (await listChangedFiles(dir, ref)) ?? []
  return Object.fromEntries(changes.map(({ path }) => [path, readStamp(join(dir, path))]))
}

/** How a worktree differs from `ref`, committed or not, less ignored files. `null` where git cannot tell. */
export async function listChangedFiles(
  dir: string,
  ref: string,
  stamps: Record<string, string> = {},
): Promise<FileChange[] | null> {
  if (!existsSync(join(dir, '.git'))) return null
  const $ = shellIn(dir, { nothrow: true })
  const [tracked, untracked] = await Promise.all([
    $`git --no-optional-locks diff --name-status --no-renames -z ${ref} --`,
    $`git ls-files --others --exclude-standard -z`,
  ])
  if (tracked.exitCode !== 0 || untracked.exitCode !== 0) return null
  const changes = new Map<string, FileChange['change']>()
  // A status letter and a path alternate.
  const fields = entriesOf(tracked)
  for (let at = 0; at < fields.length; at += 2) {
    const [letter = '', path = ''] = fields.slice(at, at + 2)
    changes.set(path, CHANGES[letter] ?? 'modified')
  }
  for (const path of entriesOf(untracked)) changes.set(path, changes.has(path) ? 'modified' : 'added')
  return [...changes]
    .filter(([path]) => stamps[path] !== readStamp(join(dir, path)))
    .map(([path, change]) => ({ path, change }))
    .sort((a, b) => (a.path < b.path ? -1 : 1))
}
