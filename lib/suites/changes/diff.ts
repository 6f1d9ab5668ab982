// What git says has changed since a ref.

import { join } from 'node:path'
import { unique } from '../../core/lists.ts'
import { entriesOf, shellIn } from '../../core/process/git.ts'

export interface Changes {
  /** Absolute paths: all that was added, edited or deleted, committed or not. */
  files: string[]
  uncommitted: Set<string>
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
