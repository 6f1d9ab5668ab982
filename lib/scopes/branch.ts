// Tells the branches that we made from the user's own, which may have the same names.

import { existsSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Worktree } from '../../hooks/inventory.ts'
import { UserError } from '../core/errors.ts'
import { realPath, statOf } from '../core/files/paths.ts'
import { shellIn } from '../core/process/git.ts'

/**
 * The first entry in the reflog of a branch that we made. It outlives a scope folder that is deleted by hand,
 * and dies with the branch, so a later branch of the same name is never taken for ours.
 */
const MARK = 'skillwright: made for '

export const markFor = (path: string) => MARK + encodeURI(realPath(path))

/** The usual case, told without three calls to git: the branch's reflog is a plain file, and has our mark. */
export function reflogHasOurMark({ branch, path }: Worktree, commonDir: string): boolean {
  const reflog = join(commonDir, 'logs/refs/heads', branch)
  return statOf(reflog)?.isFile() === true && readFileSync(reflog, 'utf8').includes(`\t${markFor(path)}\n`)
}

export interface BranchState {
  /** git has the worktree on its list, whether or not the folder is there. */
  registered: boolean
  /** The branch exists and we made it for this worktree. */
  ours: boolean
  /** Why the name cannot be used. */
  obstacle?: UserError
}

/** Says why a branch is in the way. `madeFor` is the worktree that we made it for, if we did. */
function foreignBranchError(repo: string, branch: string, madeFor: string | undefined): UserError {
  const refuse = (detail: string, remedy: string) =>
    new UserError('scope.foreign-branch', `${repo} has a branch ${branch} that ${detail}`, {
      hint: `Choose another scope name, or ${remedy}.`,
    })
  if (madeFor && existsSync(madeFor)) {
    return refuse(`belongs to the scope at ${madeFor}`, 'clean that scope under the config that made it')
  }
  return refuse(`${madeFor ? 'this scope' : 'skill-writer'} did not make`, 'rename that branch with `git branch -m`')
}

/** Who owns a scope's branch name in its repository. */
export async function inspectBranch(worktree: Worktree): Promise<BranchState> {
  const { repo, branch } = worktree
  const ref = `refs/heads/${branch}`
  const $ = shellIn(repo)
  const [list, refs, reflog] = await Promise.all([
    $`git worktree list --porcelain`,
    $`git for-each-ref --format='%(refname)' ${dirname(ref)}`,
    $`git log --walk-reflogs --no-show-signature --format=%gs ${ref} -- || true`,
  ])
  const path = realPath(worktree.path)
  const entry = list.stdout.split('\n\n').find((block) => block.startsWith(`worktree ${path}\n`))
  const registered = entry !== undefined
  // Branch names are paths: skill-writer blocks skill-writer/a, and so does skill-writer/a/b.
  const clash = refs.stdout
    .split('\n')
    .find((other) => other && (`${ref}/`.startsWith(`${other}/`) || other.startsWith(`${ref}/`)))
  if (!clash) return { registered, ours: false }

  const mark = reflog.stdout.split('\n').find((line) => line.startsWith(MARK))
  const madeFor = mark && decodeURI(mark.slice(MARK.length))
  const checkedOutHere = entry?.split('\n').includes(`branch ${ref}`)
  if (clash === ref && (checkedOutHere || madeFor === path)) return { registered, ours: true }
  const obstacle = foreignBranchError(repo, clash.slice('refs/heads/'.length), madeFor)
  return { registered, ours: false, obstacle }
}
