import { randomUUID } from 'node:crypto'
import type { Context } from '../core/context.ts'
import { messageOf } from '../core/errors.ts'
import { withWatchdog } from '../core/process/watchdog.ts'
import {
  createScopeFolder,
  findScope,
  listScopeNames,
  readStatus,
  type Scope,
  scopePaths,
  withScopeLock,
} from './scope.ts'
import type { ScopeRecord } from './scope-schema.ts'
import { newRecord, type Preparation, prepareWorkspace, type Source } from './setup.ts'
import { removeScope } from './teardown.ts'

/** The branch and the path reach the model, so the name says nothing of what the scope is for. */
const NAME = /^work-[0-9a-f]{8}$/

interface TemporaryScope extends Preparation, Pick<ScopeRecord, 'conditions' | 'empty'> {
  source: Source
  timeoutSeconds: number
}

/** Runs `work` in a scope that is removed afterwards, whatever happens. */
export function withTemporaryScope<T>(
  { source, timeoutSeconds, conditions, empty, ...preparation }: TemporaryScope,
  ctx: Context,
  work: (scope: Scope) => Promise<T>,
): Promise<T> {
  const paths = scopePaths(`work-${randomUUID().slice(0, 8)}`, ctx)
  return withScopeLock(paths, async () => {
    const record = newRecord(source, { load: [], hide: [] }, { timeoutSeconds }, ctx)
    const scope = createScopeFolder(paths, { ...record, conditions, empty, temporary: true })
    try {
      return await withWatchdog(record.process_tag, async () => {
        await prepareWorkspace(scope, preparation, ctx)
        return work(scope)
      })
    } finally {
      await removeScope(scope, ctx).catch((error: unknown) =>
        ctx.log.warn(`${scope.dir} could not be removed: ${messageOf(error)}`),
      )
    }
  })
}

/** Removes the temporary scopes of commands that were killed. */
export async function sweepTemporaryScopes(ctx: Context): Promise<void> {
  for (const name of listScopeNames(ctx).filter((name) => NAME.test(name))) {
    const paths = scopePaths(name, ctx)
    try {
      const scope = findScope(paths)
      if (scope?.record.temporary && readStatus(scope) === 'killed')
        await withScopeLock(paths, () => removeScope(scope, ctx))
    } catch (error) {
      ctx.log.debug(`${paths.dir} was left: ${messageOf(error)}`)
    }
  }
}
