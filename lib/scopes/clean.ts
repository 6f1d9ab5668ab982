import type { Context, Outcome } from '../core/context.ts'
import { describeError, UserError } from '../core/errors.ts'
import { expandPath, statOf } from '../core/files/paths.ts'
import { buildNext, type Need } from '../core/next.ts'
import { plural } from '../core/text/text.ts'
import type { CleanFields } from './output-schema.ts'
import { belongsTo, foreignScopeNeed } from './ownership.ts'
import { checkFolder, openRepository } from './repository.ts'
import {
  checkedScopePaths,
  findOwnScope,
  listScopeNames,
  type ScopePaths,
  scopePaths,
  toWorktree,
  withScopeLock,
} from './scope.ts'
import { removeScope } from './teardown.ts'
import { onlyGitProvides, removeLeftovers, usesGit } from './worktree.ts'

export interface CleanInput {
  scope?: string
  dir?: string
  all?: boolean
}

/** The repository in which a scope whose folder was deleted by hand may have left its branch. */
async function findRepo(dir: string | undefined, ctx: Context): Promise<string | undefined> {
  const path = expandPath(dir ?? '.', ctx.cwd)
  checkFolder(path)
  try {
    return (await openRepository(path)).root
  } catch (error) {
    if (dir !== undefined && onlyGitProvides(ctx)) throw error
    return undefined
  }
}

function cleanScope(
  paths: ScopePaths,
  dir: string | undefined,
  ctx: Context,
): Promise<{ removed: boolean; need?: Need }> {
  return withScopeLock(paths, async () => {
    const scope = findOwnScope(paths)
    const repoIsGone = scope !== undefined && !statOf(scope.record.repo)
    const mustSearch = !scope || repoIsGone || dir !== undefined
    const repo = mustSearch ? await findRepo(dir, ctx) : undefined
    if (scope && dir !== undefined) {
      const named = repo ?? expandPath(dir, ctx.cwd)
      if (!(await belongsTo(scope, named))) return { removed: false, need: foreignScopeNeed(scope, named, ctx) }
    }
    if (scope) await removeScope(scope, ctx)
    // Only git leaves a proof of ownership outside the scope's folder.
    const elsewhere = repo !== undefined && repo !== scope?.record.repo
    const swept = elsewhere && (await removeLeftovers(toWorktree(paths, { repo, ref: 'HEAD' }), ctx))
    if (repoIsGone && !swept && usesGit(scope.record.provider, ctx)) {
      ctx.log.warn(
        `${scope.record.repo} is gone. If it has moved, run clean --scope ${paths.name} there to remove the branch.`,
      )
    }
    return { removed: swept || scope !== undefined }
  })
}

async function cleanAll(dir: string | undefined, ctx: Context): Promise<Outcome<CleanFields>> {
  const only = dir === undefined ? undefined : ((await findRepo(dir, ctx)) ?? expandPath(dir, ctx.cwd))
  const fields: CleanFields = { removed: [], problems: [] }
  for (const name of listScopeNames(ctx)) {
    ctx.signal.throwIfAborted()
    const paths = scopePaths(name, ctx)
    try {
      if (only !== undefined && findOwnScope(paths)?.record.repo !== only) continue
      if ((await cleanScope(paths, undefined, ctx)).removed) fields.removed.push(name)
    } catch (error) {
      fields.problems.push({ scope: name, ...describeError(error) })
    }
  }
  const [first] = fields.problems
  if (!first) return { fields }
  const heading = `${plural(fields.problems.length, 'scope')} could not be removed:`
  const message = [heading, ...fields.problems.map((problem) => problem.message)].join('\n  ')
  return { fields, error: { code: 'clean.incomplete', message, hint: first.hint } }
}

/** Removes a scope's processes, worktree, branch and folder, or those of every scope. */
export async function cleanScopes({ scope, dir, all }: CleanInput, ctx: Context): Promise<Outcome<CleanFields>> {
  if ((scope === undefined) === (all === undefined)) {
    throw new UserError('usage', 'clean takes either --scope NAME or --all', {
      hint: `${ctx.script} scopes lists the names.`,
    })
  }
  if (scope === undefined) return cleanAll(dir, ctx)
  const { removed, need } = await cleanScope(checkedScopePaths(scope, ctx), dir, ctx)
  return { fields: { removed: removed ? [scope] : [], problems: [] }, next: need && (await buildNext(ctx, need)) }
}
