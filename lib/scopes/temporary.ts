import { randomUUID } from 'node:crypto'
import type { Purpose } from '../../hooks/agent.ts'
import type { Context } from '../core/context.ts'
import { messageOf } from '../core/errors.ts'
import { withWatchdog } from '../core/process/watchdog.ts'
import { createScopeFolder, findScope, placeOf, type Scope, scopeNames, statusOf, withScopeLock } from './scope.ts'
import { newRecord, prepareWorktree, type Source } from './setup.ts'
import { removeScope } from './teardown.ts'

/** The branch and the path reach the model, so the name says nothing of what the scope is for. */
const NAME = /^work-[0-9a-f]{8}$/

/** Runs `work` in a scope that is removed afterwards, whatever happens. */
export function withTemporaryScope<T>(
  { source, purpose, timeoutSeconds }: { source: Source; purpose: Purpose; timeoutSeconds: number },
  ctx: Context,
  work: (scope: Scope) => Promise<T>,
): Promise<T> {
  const place = placeOf(`work-${randomUUID().slice(0, 8)}`, ctx)
  return withScopeLock(place, async () => {
    const record = newRecord(source, { load: [], hide: [] }, { timeoutSeconds }, ctx)
    const scope = createScopeFolder(place, { ...record, temporary: true })
    try {
      return await withWatchdog(record.process_tag, async () => {
        await prepareWorktree(scope, purpose, ctx)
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
  for (const place of scopeNames(ctx)
    .filter((name) => NAME.test(name))
    .map((name) => placeOf(name, ctx))) {
    try {
      const scope = findScope(place)
      if (scope?.record.temporary && statusOf(scope) === 'killed')
        await withScopeLock(place, () => removeScope(scope, ctx))
    } catch (error) {
      ctx.log.debug(`${place.dir} was left: ${messageOf(error)}`)
    }
  }
}
