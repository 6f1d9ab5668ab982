import type { ChainableCommander, Redis } from 'ioredis'
import type { Context } from '../../core/context.ts'
import { messageOf, UserError } from '../../core/errors.ts'
import { type Need, Unmet } from '../../core/next.ts'
import { clientOptionsOf, PASSWORD_VARIABLE } from './address.ts'
import { type Libraries, loadLibraries } from './libraries.ts'

const DEFAULT_GRACE_SECONDS = 30
const RECONNECT_MS = 250
const ANSWER_MS = 20_000

export const graceMsOf = ({ config }: Context) =>
  Math.round((config.queue?.graceSeconds ?? DEFAULT_GRACE_SECONDS) * 1000)

/** Redis cannot be reached for now. What was asked of it may or may not have been done. */
export class Outage extends Error {}

export interface Connection extends Libraries {
  /** Without the password. */
  address: string
  /** For a client that waits out an outage, as BullMQ's workers need. */
  options: ReturnType<typeof clientOptionsOf>
  /** Its commands fail at once during an outage, so that each caller decides how long to wait. */
  redis: Redis
  /** Waits for a command. Throws `Outage`, or an error for the user if Redis refuses the command. */
  ask<T>(command: Promise<T>): Promise<T>
  /** The same for a pipeline or a transaction. */
  askAll(commands: ChainableCommander): Promise<unknown[]>
}

export const unreachable = (address: string, detail: string): Need => ({
  need: 'queue',
  reason: `Redis at ${address} cannot be used: ${detail}.`,
  ask: 'Please start Redis or correct --queue, and tell me when you have.',
})

function needAfter(error: unknown, address: string): Need {
  const said = messageOf(error)
  if (!/NOAUTH|WRONGPASS/.test(said)) return unreachable(address, said)
  return {
    need: 'queue',
    reason: `Redis at ${address} wants a password, and has not been given the right one.`,
    ask: `Please put the password in the variable ${PASSWORD_VARIABLE}, and tell me when you have.`,
  }
}

/** Throws `Unmet` if BullMQ is missing, or if Redis cannot be used now. A connection that is lost later is made again. */
export async function connect(address: string, ctx: Context): Promise<Connection> {
  const libraries = loadLibraries()
  const options = clientOptionsOf(address, ctx.env[PASSWORD_VARIABLE])
  const redis = new libraries.ioredis.Redis({
    ...options,
    lazyConnect: true,
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    retryStrategy: () => RECONNECT_MS,
    commandTimeout: ANSWER_MS,
    socketTimeout: ANSWER_MS,
  })
  // ioredis says why only in this event. It also goes on in database 0 after an error for one that does not exist.
  let fault: unknown
  redis.on('error', (error) => {
    fault ??= error
  })
  const giveUp = () => redis.disconnect()
  ctx.signal.addEventListener('abort', giveUp)
  await redis.connect().catch((error: unknown) => {
    fault ??= error
  })
  ctx.signal.removeEventListener('abort', giveUp)
  if (fault) {
    redis.disconnect()
    ctx.signal.throwIfAborted()
    throw new Unmet(needAfter(fault, address))
  }

  function explain(error: unknown): never {
    const isRefusal = error instanceof libraries.ioredis.ReplyError && !/^(LOADING|BUSY)/.test(messageOf(error))
    if (!isRefusal) throw new Outage(messageOf(error))
    // A transaction that fails names its cause only here.
    const [cause = error] = (error as { previousErrors?: unknown[] }).previousErrors ?? []
    throw new UserError('queue.refused', `Redis at ${address} refused a command: ${messageOf(cause)}`, {
      hint: 'It needs room for the repository and the results, and a user who may write keys and run scripts.',
    })
  }

  async function askAll(commands: ChainableCommander): Promise<unknown[]> {
    const answers = (await commands.exec().catch(explain)) ?? []
    return answers.map(([error, answer]) => (error ? explain(error) : answer))
  }

  return { ...libraries, address, options, redis, ask: (command) => command.catch(explain), askAll }
}
