import type { Context } from '../core/context.ts'
import { endProcessTree } from '../core/process/tree.ts'
import { removeScopeFolder, type Scope, toWorktree } from './scope.ts'
import { removeWorktree } from './worktree.ts'

/** Ends whatever the scope's agent left running, then removes the worktree and the branch. The history stays. */
export async function removeWorkspace(scope: Scope, ctx: Context): Promise<void> {
  await endProcessTree(scope.record.process_tag)
  await removeWorktree(toWorktree(scope, scope.record), scope.record, ctx)
}

/** The context whose plugins made the scope. A config that has broken since need not block a built-in provider. */
async function openMakerContext({ record }: Scope, ctx: Context): Promise<Context> {
  const providerIsHere = record.provider === undefined || ctx.bus.plugin(record.provider) !== undefined
  if (record.config_file === undefined && providerIsHere) return ctx
  return ctx.underConfig(record.config_file, record.repo).catch((error: unknown) => {
    if (providerIsHere) return ctx
    throw error
  })
}

export async function removeScope(scope: Scope, ctx: Context): Promise<void> {
  await removeWorkspace(scope, await openMakerContext(scope, ctx))
  removeScopeFolder(scope)
}
