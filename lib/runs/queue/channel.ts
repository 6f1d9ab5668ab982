// The command's end of its talk with the workers: it reads their letters in order, each once, and keeps its replies.

import { codeOf } from '../../core/errors.ts'
import { parseOrUndefined } from '../../core/text/json.ts'
import { checkShape, INVALID } from './checks.ts'
import type { Connection } from './connection.ts'
import { KEYS, LISTENING } from './keys.ts'
import { type Letter, letterSchema, type Reply } from './message-schema.ts'

const LETTERS_AT_ONCE = 100

export interface Reader {
  /** Deals with a letter, and gives the keys that it has used up. */
  read(letter: Letter): Promise<string[]>
  refuse(error: unknown): void
}

export function openChannel(id: string, connection: Connection, graceMs: number) {
  const { redis, ask, askAll } = connection
  const [inbox, repliesKey] = [KEYS.inbox(id), KEYS.replies(id)]
  // A read that waits holds up all else on its connection. This one waits for its own to be made.
  const listener = redis.duplicate({ lazyConnect: false, enableOfflineQueue: true }).on('error', () => {})
  const unsent = new Map<string, Reply>()

  async function flush(entry?: string, usedKeys: string[] = []): Promise<void> {
    // In one step, so that a worker which finds its letter gone also finds the reply to it.
    const commands = redis.multi()
    for (const [attempt, reply] of unsent) commands.hset(repliesKey, attempt, JSON.stringify(reply))
    commands.hset(repliesKey, LISTENING, 1).pexpire(repliesKey, graceMs)
    if (entry) commands.xdel(inbox, entry)
    if (usedKeys.length > 0) commands.unlink(usedKeys)
    await askAll(commands)
    unsent.clear()
  }

  return {
    /** It goes out with the next `flush` or letter. */
    reply: (attempt: string, reply: Reply) => void unsent.set(attempt, reply),
    flush: async () => (unsent.size > 0 ? flush() : undefined),
    /** Tells the workers that the command still listens. It may be called at any time. */
    renew: () => askAll(redis.multi().hset(repliesKey, LISTENING, 1).pexpire(repliesKey, graceMs)),
    /** Reads the letters that are there or come within `waitMs`. Says whether it has left none. */
    async readLetters({ read, refuse }: Reader, waitMs: number): Promise<boolean> {
      const found = await ask(listener.xread('COUNT', LETTERS_AT_ONCE, 'BLOCK', waitMs, 'STREAMS', inbox, '0'))
      const entries = found?.[0]?.[1] ?? []
      for (const [entry, [, text = '']] of entries) {
        let usedKeys: string[] = []
        try {
          usedKeys = await read(checkShape('A message', letterSchema, parseOrUndefined(text)))
        } catch (error) {
          if (codeOf(error) !== INVALID) throw error
          refuse(error)
        }
        await flush(entry, usedKeys)
      }
      return entries.length < LETTERS_AT_ONCE
    },
    /** The last replies stay a while, for the workers that have yet to see them. */
    async close(isSettled: boolean): Promise<void> {
      listener.disconnect()
      await flush()
      await askAll(redis.multi([['hdel', repliesKey, LISTENING], ...(isSettled ? [['unlink', inbox]] : [])]))
    },
  }
}

export type Channel = ReturnType<typeof openChannel>
