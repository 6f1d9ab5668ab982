import { HOOK_KINDS, type HookName } from '../../../hooks/inventory.ts'
import { nextSchema } from '../../../hooks/next-schema.ts'
import { readingSchema } from '../../../hooks/page-schema.ts'
import type { HookContext } from '../../../hooks/plugin.ts'
import { Interrupt, messageOf, UserError } from '../errors.ts'
import { violations } from '../schema/violations.ts'
import {
  answerSchema,
  chainContentSchema,
  personaSchema,
  promptSchema,
  requestSchema,
  responseSchema,
} from './result-schema.ts'

export type RawHandler = (payload: object, ctx: HookContext) => unknown

/** What each hook's handlers must return, and the fields that they may not change. */
const RESULTS: Partial<Record<HookName, { schema: { $id: string }; fixed?: string[] }>> = {
  worktreeCreate: { schema: answerSchema },
  worktreeRemove: { schema: answerSchema },
  promptBuild: { schema: promptSchema },
  claudePrepare: { schema: requestSchema },
  claudeInvoke: { schema: responseSchema },
  chainContent: { schema: chainContentSchema },
  formRead: { schema: readingSchema },
  personaReply: { schema: personaSchema },
  nextEmit: { schema: nextSchema, fixed: ['need', 'action'] },
}

const GRACE_MS = 4000

/** Gives a handler a little time to wind up after the signal, so that one which ignores it cannot hang the command. */
function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined
    const giveUp = () => {
      timer = setTimeout(() => reject(signal.reason), GRACE_MS)
    }
    if (signal.aborted) giveUp()
    else signal.addEventListener('abort', giveUp)
    work.then(resolve, reject).finally(() => {
      clearTimeout(timer)
      signal.removeEventListener('abort', giveUp)
    })
  })
}

function checkResult(plugin: string, hook: HookName, result: unknown, before: Record<string, unknown>): void {
  const rule = RESULTS[hook]
  if (!rule || result === undefined) return
  const refuse = (detail: string, hint: string) =>
    new UserError('plugin.bad-result', `Plugin "${plugin}" gave a bad result on ${hook}: ${detail}`, { hint })
  const [violation] = violations(rule.schema, result)
  if (violation)
    throw refuse(violation.message, `${violation.hint} A handler that has nothing to say returns undefined.`)
  const changed = rule.fixed?.find((key) => (result as Record<string, unknown>)[key] !== before[key])
  if (changed) throw refuse(`it changed "${changed}"`, `Leave "${changed}" as it is: callers act on it.`)
}

/** Calls a user's handler, checks what it returns, and names the plugin and the hook in any error. */
export async function callHandler(
  plugin: string,
  hook: HookName,
  handler: RawHandler,
  payload: object,
  ctx: HookContext,
) {
  const before = { ...payload }
  const signal = hook === 'claudeInvoke' ? (payload as { signal: AbortSignal }).signal : ctx.signal
  const call = async () => handler(payload, ctx)
  const result = await unlessAborted(call(), signal).catch((error: unknown) => {
    if (error instanceof Interrupt || (signal.aborted && error === signal.reason)) throw error
    throw new UserError('plugin.failed', `Plugin "${plugin}" failed on ${hook}: ${messageOf(error)}`, {
      hint: error instanceof UserError ? error.hint : 'Fix the plugin, or take it out of the config.',
      cause: error,
    })
  })
  // A waterfall handler may have changed its payload in place.
  checkResult(plugin, hook, result === undefined && HOOK_KINDS[hook] === 'waterfall' ? payload : result, before)
  return result
}
