// Calls the handlers of users' plugins, which no compiler has checked.

import { AsyncLocalStorage } from 'node:async_hooks'
import { HOOK_KINDS, type HookName } from '../../../hooks/inventory.ts'
import { nextSchema } from '../../../hooks/next-schema.ts'
import { readingSchema } from '../../../hooks/page-schema.ts'
import type { HookContext } from '../../../hooks/plugin.ts'
import { codeOf, hintOf, Interrupt, messageOf, UserError } from '../errors.ts'
import { violations } from '../schema/violations.ts'
import * as schemas from './result-schema.ts'

export type RawHandler = (payload: object, ctx: HookContext) => unknown

/** What each hook's handlers must return, and the fields that they may not change. */
const RESULTS: Partial<Record<HookName, { schema: { $id: string }; fixed?: string[] }>> = {
  worktreeCreate: { schema: schemas.answerSchema },
  worktreeRemove: { schema: schemas.answerSchema },
  promptBuild: { schema: schemas.promptSchema },
  claudePrepare: { schema: schemas.requestSchema },
  claudeInvoke: { schema: schemas.responseSchema },
  processPrepare: { schema: schemas.processSchema, fixed: ['purpose', 'sandbox'] },
  chainContent: { schema: schemas.chainContentSchema },
  chainDone: { schema: schemas.chainRefusalSchema },
  formRead: { schema: readingSchema },
  personaReply: { schema: schemas.personaSchema },
  nextEmit: { schema: nextSchema, fixed: ['need', 'action'] },
}

const GRACE_MS = 4000

/** A handler may well run inside itself a few times, as one does that tries a call again with another model. */
const MAX_NESTING = 10

/** The handlers inside which the running code was called, outermost first. */
const callers = new AsyncLocalStorage<RawHandler[]>()

function loopError(plugin: string, hook: HookName): UserError {
  const call = hook === 'processPrepare' ? 'exec or spawn' : 'runAgent'
  const message = `Plugin "${plugin}" calls itself on ${hook}, and was stopped ${MAX_NESTING} calls deep`
  return new UserError('plugin.loop', message, {
    hint: `Its call of ${call} fires ${hook} again. Give that call a purpose of its own, and have the handler return undefined for it.`,
  })
}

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
  const outer = callers.getStore() ?? []
  if (outer.filter((caller) => caller === handler).length >= MAX_NESTING) throw loopError(plugin, hook)
  const before = { ...payload }
  const signal = hook === 'claudeInvoke' ? (payload as { signal: AbortSignal }).signal : ctx.signal
  const call = async () => callers.run([...outer, handler], handler, payload, ctx)
  const result = await unlessAborted(call(), signal).catch((error: unknown) => {
    if (error instanceof Interrupt || (signal.aborted && error === signal.reason)) throw error
    // It names its plugin already, and would be wrapped once for each level.
    if (codeOf(error) === 'plugin.loop') throw error
    throw new UserError('plugin.failed', `Plugin "${plugin}" failed on ${hook}: ${messageOf(error)}`, {
      hint: hintOf(error, 'Fix the plugin, or take it out of the config.'),
      cause: error,
    })
  })
  // A waterfall handler may have changed its payload in place.
  checkResult(plugin, hook, result === undefined && HOOK_KINDS[hook] === 'waterfall' ? payload : result, before)
  return result
}
