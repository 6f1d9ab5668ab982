// Scopes of all repositories share one folder, so a name alone does not say that a scope is this repository's.

import { type Context, commandLine } from '../core/context.ts'
import { realPath, statOf } from '../core/files/paths.ts'
import type { Need } from '../core/next.ts'
import { inspectBranch } from './branch.ts'
import { findCommonDir } from './repository.ts'
import { type Scope, toWorktree } from './scope.ts'

const findGitFolder = (dir: string) => findCommonDir(dir).then(realPath, () => undefined)

/** Whether the scope was made from `repo`: from this checkout, from another of the same repository, or before a move. */
export async function belongsTo(scope: Scope, repo: string): Promise<boolean> {
  const made = scope.record.repo
  if (realPath(made) === realPath(repo)) return true
  const here = await findGitFolder(repo)
  if (here === undefined) return false
  if (statOf(made)) return here === (await findGitFolder(made))
  return (await inspectBranch(toWorktree(scope, { repo, ref: 'HEAD' }))).ours
}

/** What to ask before a command in `repo` deletes another repository's scope. */
export const foreignScopeNeed = ({ name, record }: Scope, repo: string, ctx: Context): Need => ({
  need: 'scope',
  reason: `Scope "${name}" belongs to ${record.repo}, not to ${repo}, and was left as it is. Another --scope name needs no answer.`,
  ask: `May I delete scope "${name}" of ${record.repo}, with its worktree and the commits on its branch?`,
  run: commandLine(ctx, 'clean', '--scope', name),
})
