import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import type { Worktree } from '../../../hooks/inventory.ts'
import type { HookContext } from '../../../hooks/plugin.ts'
import { codeOf } from '../../../lib/core/errors.ts'
import { realPath, statOf } from '../../../lib/core/files/paths.ts'
import { removeLargeTree } from '../../../lib/core/files/write.ts'
import { shellIn } from '../../../lib/core/process/git.ts'
import { withLock } from '../../../lib/core/store/lock.ts'
import { anchorWorktree } from '../../../lib/scopes/anchor.ts'
import { type BranchState, inspectBranch, markFor, reflogHasOurMark } from '../../../lib/scopes/branch.ts'
import { findCommonDir, openRepository, requireCommit } from '../../../lib/scopes/repository.ts'

/** git's own bookkeeping of worktrees and branches fails now and then when two commands change it at once. */
function withRepositoryLock<T>(commonDir: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  const options = { subject: `The repository at ${commonDir}`, waitMs: 120_000, signal }
  return withLock(join(commonDir, 'skillwright.lock'), options, work)
}

async function unregister({ repo, path, branch }: Worktree, { registered, ours }: BranchState): Promise<void> {
  const $ = shellIn(repo)
  // Not `worktree prune`, which would also drop the user's worktrees on a disk that is not mounted.
  if (registered) await $`git worktree remove --force --force ${realPath(path)}`
  if (ours) await $`git branch --quiet -D ${branch}`
}

/** The usual case, in one shell. It fails where something is not as we left it. */
async function tryUnregisterBoth({ repo, path, branch }: Worktree): Promise<boolean> {
  const $ = shellIn(repo, { nothrow: true })
  const { exitCode } = await $`git worktree remove --force --force ${realPath(path)} && git branch --quiet -D ${branch}`
  return exitCode === 0
}

/** Makes the branch and the worktree's entry. It looks for leftovers and obstacles only if the first try fails. */
async function register(worktree: Worktree, commit: string): Promise<void> {
  const { repo, path, branch } = worktree
  const $ = shellIn(repo)
  // The empty old value makes update-ref fail if the branch exists.
  const add = () => $`git update-ref --create-reflog -m ${markFor(path)} refs/heads/${branch} ${commit} '' &&
    git worktree add --quiet --no-checkout ${path} ${branch}`
  try {
    await add()
  } catch {
    const state = await inspectBranch(worktree)
    if (state.obstacle) throw state.obstacle
    await unregister(worktree, state)
    await add()
  }
}

const CHECKOUT = ['checkout', '--quiet', '--force', '--no-recurse-submodules']

/** Through `exec`, so that whatever the post-checkout hook leaves running belongs to the scope and ends with it. */
async function checkOutWithHooks({ path, timeoutSeconds }: Worktree, ctx: HookContext): Promise<string | undefined> {
  try {
    const { exitCode, stderr } = await ctx.exec(`git ${CHECKOUT.join(' ')}`, {
      purpose: 'checkout',
      cwd: path,
      timeoutSeconds,
    })
    return exitCode === 0 ? undefined : `failed in the new worktree. ${stderr.trim()}`
  } catch (error) {
    if (codeOf(error) !== 'command.timeout') throw error
    return `did not finish in ${timeoutSeconds} s, and was ended.`
  }
}

async function checkOut(worktree: Worktree, ctx: HookContext): Promise<void> {
  await anchorWorktree(worktree.path)
  const fault = await checkOutWithHooks(worktree, ctx)
  if (fault === undefined) return
  const $ = shellIn(worktree.path, { signal: ctx.signal })
  await $`git -c core.hooksPath=/dev/null ${CHECKOUT}`
  ctx.log.warn(`The repository's post-checkout hook ${fault}`)
}

export async function addWorktree(worktree: Worktree, ctx: HookContext): Promise<boolean> {
  if (worktree.kind === 'empty') {
    mkdirSync(worktree.path)
    return true
  }
  const commit = worktree.ref === 'HEAD' ? requireCommit(await openRepository(worktree.repo)) : worktree.ref
  if (worktree.history) {
    await (await import('./private.ts')).addPrivateRepository(worktree, commit, worktree.history, ctx)
    return true
  }
  await withRepositoryLock(await findCommonDir(worktree.repo), () => register(worktree, commit), ctx.signal)
  // The slow part, which needs no lock.
  await checkOut(worktree, ctx)
  return true
}

/** Removes only what is provably ours. Says whether there was anything. */
export async function deleteWorktree(worktree: Worktree, ctx: HookContext): Promise<boolean> {
  // The folder is all that there is of these, and that is deleted for every provider.
  if (worktree.kind) return true
  // The checkout that it was made from may be gone, while the repository that they shared is not.
  const commonDir = await findCommonDir(worktree.repo)
    .catch(() => findCommonDir(worktree.path))
    .catch((error: unknown) => {
      if (codeOf(error) === 'git.missing') throw error
    })
  await removeLargeTree(worktree.path)
  if (!commonDir) return false
  const shared = { ...worktree, repo: statOf(worktree.repo) ? worktree.repo : commonDir }
  return withRepositoryLock(commonDir, async () => {
    if (reflogHasOurMark(shared, commonDir) && (await tryUnregisterBoth(shared))) return true
    const state = await inspectBranch(shared)
    await unregister(shared, state)
    if (state.obstacle && ctx.command === 'clean') ctx.log.warn(`${state.obstacle.message}. It was left as it is.`)
    return state.registered || state.ours
  })
}
