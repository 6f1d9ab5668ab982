import { existsSync, lstatSync } from 'node:fs'
import { join } from 'node:path'
import { tryGit } from '../core/process/git.ts'
import type { FileChange } from './output-schema.ts'

const CHANGES: Record<string, FileChange['change']> = { A: 'added', D: 'deleted' }

function stampOf(file: string): string {
  try {
    const { size, mtimeMs } = lstatSync(file)
    return `${size}:${mtimeMs}`
  } catch {
    return 'absent'
  }
}

/** Stamps the files that differ from `ref` now, so that set-up is not later put down to the agent. */
export async function stampChanges(dir: string, ref: string): Promise<Record<string, string>> {
  const changes = (await changedFiles(dir, ref)) ?? []
  return Object.fromEntries(changes.map(({ path }) => [path, stampOf(join(dir, path))]))
}

/** How a worktree differs from `ref`, committed or not, less ignored files. `null` where git cannot tell. */
export async function changedFiles(
  dir: string,
  ref: string,
  stamps: Record<string, string> = {},
): Promise<FileChange[] | null> {
  if (!existsSync(join(dir, '.git'))) return null
  const [tracked, untracked] = await Promise.all([
    tryGit(dir, ['--no-optional-locks', 'diff', '--name-status', '--no-renames', '-z', ref, '--']),
    tryGit(dir, ['ls-files', '--others', '--exclude-standard', '-z']),
  ])
  if (tracked.exitCode !== 0 || untracked.exitCode !== 0) return null
  const changes = new Map<string, FileChange['change']>()
  const fields = tracked.stdout.split('\0')
  for (let at = 1; at < fields.length; at += 2)
    changes.set(fields[at] ?? '', CHANGES[fields[at - 1] ?? ''] ?? 'modified')
  for (const path of untracked.stdout.split('\0').filter(Boolean))
    changes.set(path, changes.has(path) ? 'modified' : 'added')
  return [...changes]
    .filter(([path]) => stamps[path] !== stampOf(join(dir, path)))
    .map(([path, change]) => ({ path, change }))
    .sort((a, b) => (a.path < b.path ? -1 : 1))
}
