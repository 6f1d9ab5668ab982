import type { Next } from '../../hooks/next-schema.ts'
import type { Context, FlagChanges } from './context.ts'

export type Need = Pick<Next, 'need' | 'reason'> &
  Partial<Omit<Next, 'then'>> & {
    /** The flags that the answer calls for. */
    flags?: FlagChanges
  }

/** The one way to a `next` object. */
export function buildNext(ctx: Context, { action = 'ask', need, reason, flags, ...rest }: Need): Promise<Next> {
  const { ask = '', run = '', prompt = '', write = '' } = rest
  return ctx.bus.call('nextEmit', { action, need, reason, ask, run, then: ctx.repeat(flags), prompt, write }, ctx)
}

/** Asks before a command replaces what the user has. */
export const askToOverwrite = (ctx: Context, reason: string, ask: string) =>
  buildNext(ctx, { need: 'overwrite', reason, ask, flags: { overwrite: true } })
