import type { Next } from '../../hooks/next-schema.ts'
import type { Context } from '../core/context.ts'
import { buildNext } from '../core/next.ts'

/** What to ask before spending on `totals`; `undefined` if the developer has agreed already. */
export async function consentFor(totals: string, yes: boolean | undefined, ctx: Context): Promise<Next | undefined> {
  if (yes || ctx.config.evals.consent) return undefined
  const reason = 'This calls a model many times, and nothing has run yet.'
  return buildNext(ctx, {
    need: 'confirm',
    reason,
    ask: `May I start ${totals} on your Claude account?`,
    flags: { yes: true },
  })
}
