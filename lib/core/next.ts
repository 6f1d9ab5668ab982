import type { Next } from '../../hooks/next-schema.ts'
import type { Context, FlagChanges } from './context.ts'

export type Need = Pick<Next, 'need' | 'reason'> &
  Partial<Next> & {
    /** The flags that the answer calls for. */
    flags?: FlagChanges
  }

/** The one way to a `next` object. */
export function buildNext(ctx: Context, { action = 'ask', need, reason, flags, ...rest }: Need): Promise<Next> {
  const { ask = '', run = '', prompt = '', write = '', then = ctx.repeat(flags) } = rest
  return ctx.bus.call('nextEmit', { action, need, reason, ask, run, then, prompt, write }, ctx)
}

/** Asks before a command replaces what the user has. */
export const askToOverwrite = (ctx: Context, reason: string, ask: string) =>
  buildNext(ctx, { need: 'overwrite', reason, ask, flags: { overwrite: true } })

/** Stops work that is deep in a call, where the developer must supply something. The command turns it into a `next`. */
export class Unmet extends Error {
  readonly need: Need

  constructor(need: Need) {
    super(need.reason)
    this.need = need
  }
}
