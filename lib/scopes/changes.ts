import { existsSync, lstatSync } from 'node:fs'
import { join } from 'node:path'
import { withScratchDir } from '../core/files/scratch.ts'
import { entriesOf, shellIn } from '../core/process/git.ts'
import type { FileChange } from './output-schema.ts'
import { historyDirOf, type Scope } from './scope.ts'
import { workspaceOf } from './worktree.ts'

const CHANGES: Record<string, FileChange['change']> = { A: 'added', D: 'deleted' }

function readStamp(file: string): string {
  try {
    const { size, mtimeMs } = lstatSync(file)
    return `${size}:${mtimeMs}`
  } catch {
    return 'absent'
  }
}

/** Stamps the files that differ from the scope's commit now, so that set-up is not later put down to the agent. */
export async function stampChanges(scope: Scope): Promise<Record<string, string>> {
  const changes = (await listChangedFiles(scope)) ?? []
  return Object.fromEntries(changes.map(({ path }) => [path, readStamp(join(scope.worktree, path))]))
}

function askGit({ worktree, record }: Scope, env?: Record<string, string>) {
  const $ = shellIn(worktree, { nothrow: true, env })
  const submodules = env ? ['--ignore-submodules=all'] : []
  return Promise.all([
    $`git --no-optional-locks diff --name-status --no-renames -z ${submodules} ${record.ref} --`,
    $`git ls-files --others --exclude-standard -z`,
  ])
}

/** Through our own copy of the repository: the workspace's config is the agent's, and may name programs for git to run. */
function askOurOwnGit(scope: Scope) {
  return withScratchDir(async (scratch) => {
    const env = {
      GIT_DIR: join(historyDirOf(scope), '.git'),
      GIT_WORK_TREE: scope.worktree,
      GIT_INDEX_FILE: join(scratch, 'index'),
    }
    await shellIn(scope.worktree, { nothrow: true, env })`git read-tree ${scope.record.ref} &&
      git update-index -q --ignore-submodules --refresh`
    return askGit(scope, env)
  })
}

/** How a worktree differs from its commit, committed or not, less ignored files. `null` where git cannot tell. */
export async function listChangedFiles(scope: Scope): Promise<FileChange[] | null> {
  const { worktree: dir, record } = scope
  const stamps = record.prepared_files ?? {}
  const isPrivate = workspaceOf(record) === 'private'
  if (!existsSync(join(dir, '.git')) || (record.conditions?.sandbox && !isPrivate)) return null
  const [tracked, untracked] = await (isPrivate ? askOurOwnGit(scope) : askGit(scope))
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
