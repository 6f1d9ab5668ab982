import type { Context, Outcome } from '../core/context.ts'
import { describeError, UserError } from '../core/errors.ts'
import { expandPath, statOf } from '../core/files/paths.ts'
import { buildNext, type Need } from '../core/next.ts'
import { plural } from '../core/text/text.ts'
import type { CleanFields } from './output-schema.ts'
import { belongsTo, foreignScopeNeed } from './ownership.ts'
import { checkFolder, openRepository } from './repository.ts'
import { checkedPlace, findOwnScope, type Place, placeOf, scopeNames, withScopeLock, worktreeAt } from './scope.ts'
import { removeScope } from './teardown.ts'
import { GIT_PROVIDER, onlyGitProvides, removeLeftovers } from './worktree.ts'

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

function cleanScope(place: Place, dir: string | undefined, ctx: Context): Promise<{ removed: boolean; need?: Need }> {
  return withScopeLock(place, async () => {
    const scope = findOwnScope(place)
    const lost = scope !== undefined && !statOf(scope.record.repo)
    const repo = scope && !lost && dir === undefined ? undefined : await findRepo(dir, ctx)
    if (scope && dir !== undefined) {
      const named = repo ?? expandPath(dir, ctx.cwd)
      if (!(await belongsTo(scope, named))) return { removed: false, need: foreignScopeNeed(scope, named, ctx) }
    }
    if (scope) await removeScope(scope, ctx)
    // Only git leaves a proof of ownership outside the scope's folder.
    const elsewhere = repo !== undefined && repo !== scope?.record.repo
    const swept = elsewhere && (await removeLeftovers(worktreeAt(place, { repo, ref: 'HEAD' }), ctx))
    if (lost && !swept && scope.record.provider === GIT_PROVIDER) {
      ctx.log.warn(
        `${scope.record.repo} is gone. If it has moved, run clean --scope ${place.name} there to remove the branch.`,
      )
    }
    return { removed: swept || scope !== undefined }
  })
}

async function cleanAll(dir: string | undefined, ctx: Context): Promise<Outcome<CleanFields>> {
  const only = dir === undefined ? undefined : ((await findRepo(dir, ctx)) ?? expandPath(dir, ctx.cwd))
  const fields: CleanFields = { removed: [], problems: [] }
  for (const name of scopeNames(ctx)) {
    ctx.signal.throwIfAborted()
    const place = placeOf(name, ctx)
    try {
      if (only !== undefined && findOwnScope(place)?.record.repo !== only) continue
      if ((await cleanScope(place, undefined, ctx)).removed) fields.removed.push(name)
    } catch (error) {
      fields.problems.push({ scope: name, ...describeError(error) })
    }
  }
  const [first] = fields.problems
  if (!first) return { fields }
  const message = [
    `${plural(fields.problems.length, 'scope')} could not be removed:`,
    ...fields.problems.map((p) => p.message),
  ]
  return { fields, error: { code: 'clean.incomplete', message: message.join('\n  '), hint: first.hint } }
}

/** Removes a scope's processes, worktree, branch and folder, or those of every scope. */
export async function cleanScopes({ scope, dir, all }: CleanInput, ctx: Context): Promise<Outcome<CleanFields>> {
  if ((scope === undefined) === (all === undefined)) {
    throw new UserError('usage', 'clean takes either --scope NAME or --all', {
      hint: `${ctx.script} scopes lists the names.`,
    })
  }
  if (scope === undefined) return cleanAll(dir, ctx)
  const { removed, need } = await cleanScope(checkedPlace(scope, ctx), dir, ctx)
  return { fields: { removed: removed ? [scope] : [], problems: [] }, next: need && (await buildNext(ctx, need)) }
}
