// What git says has changed since a ref.

import { join } from 'node:path'
import { UserError } from '../../core/errors.ts'
import { unique } from '../../core/lists.ts'
import { entriesOf, shellIn } from '../../core/process/git.ts'

export interface Changes {
  /** Absolute paths: all that was added, edited or deleted, committed or not. */
  files: string[]
  uncommitted: Set<string>
}

/** The id of a commit. `flag` is the one that named it. */
export async function resolveCommit(repo: string, ref: string, flag: string): Promise<string> {
  // git would take a ref that starts with a dash for an option.
  const revision = `${ref.replace(/^-/, ' ')}^{commit}`
  const { stdout } = await shellIn(repo, { nothrow: true })`git rev-parse --verify --quiet ${revision}`
  if (stdout.trim()) return stdout.trim()
  throw new UserError('eval.bad-ref', `${flag} ${ref}: ${repo} has no such commit`, {
    hint: 'Name a branch, tag or commit. In CI, fetch it first.',
  })
}

/**
 * As in a pull request, what has landed on the ref since this branch left it is no part of the change. A shallow
 * clone may not know where that was, and then every difference counts.
 */
export async function listChanges(repo: string, commit: string): Promise<Changes> {
  const $ = shellIn(repo)
  const fork = (await shellIn(repo, { nothrow: true })`git merge-base ${commit} HEAD`).stdout.trim() || commit
  const diff = ['git', '--no-optional-locks', 'diff', '--name-only', '-z', '--no-renames', '--no-ext-diff']
  const lists = await Promise.all([
    $`${diff} ${fork} HEAD --`,
    $`${diff} HEAD --`,
    $`git ls-files -z --others --exclude-standard`,
  ])
  // A repository within this one is listed as a folder.
  const [committed = [], ...others] = lists.map((list) => entriesOf(list).map((path) => join(repo, path, '.')))
  const uncommitted = others.flat()
  return { files: unique([...committed, ...uncommitted]), uncommitted: new Set(uncommitted) }
}
