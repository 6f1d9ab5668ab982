// The worker's end of one attempt's talk with a command. It keeps each letter until the command has confirmed it, and
// sends it again if Redis loses it.

import type { Log } from '../../hooks/plugin.ts'
import { describeError } from '../core/errors.ts'
import { violations } from '../core/schema/violations.ts'
import { parseOrUndefined } from '../core/text/json.ts'
import type { ContentStore } from '../runs/content.ts'
import { type Connection, Outage } from '../runs/queue/connection.ts'
import { KEYS, LISTENING, RESULTS_KEPT_MS } from '../runs/queue/keys.ts'
import { type Letter, type Reply, replySchema, type Said } from '../runs/queue/message-schema.ts'
import { forEachFile, upload } from '../runs/queue/transfer.ts'

/** Redis is asked often just after a letter whose reply is waited for, and then ever less often. */
const POLL_MS = { first: 4, last: 250 }
const ANSWERED: Said['type'][] = ['take', 'may-start', 'finished', 'cut-short', 'ended']

interface Ends {
  connection: Connection
  channel: string
  attempt: string
  content: ContentStore
  graceMs: number
  log: Log
}

export function openLine({ connection, channel, attempt, content, graceMs, log }: Ends) {
  const { redis, askAll } = connection
  const inbox = KEYS.inbox(channel)
  const letters: { said: Said; hashes: string[] }[] = []
  const waiting = new Set<() => void>()
  const state = {
    reply: { received: 0, granted: 0, order: 'work' } as Reply,
    /** How many letters Redis has been given. */
    posted: 0,
    /** Nobody listens now. A resumed command may, later. */
    isUnheard: false,
    isClosed: false,
  }
  let lastEntry = '0-1'
  let pollMs = POLL_MS.first
  let wake = () => {}

  function close(): void {
    state.isClosed = true
    wake()
    for (const check of waiting) check()
  }

  async function readReply(): Promise<void> {
    // In this order, since the command deletes a letter as it replies.
    const commands = redis
      .pipeline()
      .xrange(inbox, lastEntry, lastEntry)
      .hmget(KEYS.replies(channel), LISTENING, attempt)
    const [kept, [listening, text]] = (await askAll(commands)) as [unknown[], (string | null)[]]
    const reply = parseOrUndefined(text ?? '') as Reply
    // A Redis that starts from a snapshot has older replies.
    if (violations(replySchema, reply).length === 0 && reply.received >= state.reply.received) state.reply = reply
    state.isUnheard = !listening
    if (kept.length === 0) state.posted = Math.min(state.posted, state.reply.received)
  }

  async function post(): Promise<void> {
    for (const { said, hashes } of letters.slice(state.posted)) {
      const letter: Letter = { attempt, number: state.posted + 1, said }
      await forEachFile(hashes, async (hash) =>
        upload(connection, KEYS.output(attempt, letter.number, hash), await content.read(hash), RESULTS_KEPT_MS),
      )
      const commands = redis.multi().xadd(inbox, '*', 'letter', JSON.stringify(letter)).pexpire(inbox, RESULTS_KEPT_MS)
      const [entry] = await askAll(commands.set(KEYS.attempt(attempt), '', 'PX', graceMs))
      lastEntry = String(entry)
      state.posted++
    }
  }

  /** Redis refuses a letter, most likely for lack of room. The command is told so, if there is room for that. */
  async function giveUp(error: unknown): Promise<void> {
    const keys = letters[state.posted]?.hashes.map((hash) => KEYS.output(attempt, state.posted + 1, hash)) ?? []
    const problem = describeError(error)
    log.warn(`A job was given up. ${problem.message}`)
    const last: Letter = { attempt, number: state.posted + 1, said: { type: 'ended', error: problem } }
    const commands = redis.pipeline(keys.map((key) => ['unlink', key]))
    commands.xadd(inbox, '*', 'letter', JSON.stringify(last)).pexpire(inbox, RESULTS_KEPT_MS)
    await askAll(commands).catch(() => {})
    close()
  }

  async function keepUp(): Promise<void> {
    while (!state.isClosed) {
      const written = letters.length
      try {
        await readReply()
        await post()
        for (const check of waiting) check()
      } catch (error) {
        if (!(error instanceof Outage || state.isClosed)) await giveUp(error)
        pollMs = POLL_MS.last
      }
      if (letters.length > written) continue
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, pollMs)
        wake = () => {
          clearTimeout(timer)
          resolve()
        }
      })
      pollMs = Math.min(pollMs * 2, POLL_MS.last)
    }
  }
  void keepUp()

  /** Resolves when the condition holds after a look at Redis, or when the line is closed. */
  function until(condition: () => boolean): Promise<void> {
    return new Promise((resolve) => {
      const check = () => {
        if (!state.isClosed && !condition()) return
        waiting.delete(check)
        resolve()
      }
      if (state.isClosed) resolve()
      else waiting.add(check)
    })
  }

  /** Gives the letter's number. `hashes` are those of the files that it names. */
  function write(said: Said, hashes: string[] = []): number {
    if (ANSWERED.includes(said.type)) pollMs = POLL_MS.first
    wake()
    return letters.push({ said, hashes })
  }

  return {
    state: state as Readonly<typeof state>,
    until,
    write,
    /** Resolves once the letter is in Redis. */
    send(said: Said, hashes?: string[]): Promise<void> {
      const number = write(said, hashes)
      return until(() => state.posted >= number)
    },
    /** Resolves once the command has dealt with the letter or, if it is not there, once Redis keeps it for later. */
    deliver(said: Said): Promise<void> {
      const number = write(said)
      return until(() => state.reply.received >= number || (state.isUnheard && state.posted >= number))
    },
    close,
  }
}

export type Line = ReturnType<typeof openLine>
