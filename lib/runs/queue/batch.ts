// Sees one batch of jobs through the queue: it keeps a ticket there for each job that no worker has, notices workers
// that have gone, and outlasts a restart of Redis. The command's own memory and disk are the record of what is done.

import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Queue } from 'bullmq'
import type { Context } from '../../core/context.ts'
import type { Need } from '../../core/next.ts'
import { warnOnce } from '../../core/surroundings.ts'
import type { Job, Origin } from '../executor.ts'
import { createAttempts, type Desk } from './attempts.ts'
import { openChannel } from './channel.ts'
import { graceMsOf, Outage, unreachable } from './connection.ts'
import { KEYS } from './keys.ts'
import type { Ticket } from './message-schema.ts'
import type { Packed } from './parcels.ts'
import { listWorkers, needForWorkers } from './roster.ts'
import { writeUncollected } from './uncollected.ts'
import type { Uncollected } from './uncollected-schema.ts'

const LISTEN_MS = 100
const REVIEW_MS = 500

/** After Redis has lost its data, the workers need a moment to say again what they are at. */
const SETTLE_MS = 2000

/** How long an interrupted command waits for the workers to end its runs. A second Ctrl-C is heard after 5 s. */
const STOP_MS = 10_000

export interface Batch<OwnJob extends Job, Result> extends Omit<Desk<OwnJob, Result>, 'channel' | 'keep'> {
  queue: Queue<Ticket>
  command: string
  origin: Origin
  jobs: { job: OwnJob; packed: Packed }[]
  /** What an earlier command left with the workers. */
  earlier?: Uncollected
}

/** Gives what is needed if the work cannot go on, and throws the first error of a job. */
export async function runBatch<OwnJob extends Job, Result>(
  batch: Batch<OwnJob, Result>,
  ctx: Context,
): Promise<Need | undefined> {
  const { connection, queue, origin, earlier } = batch
  const { redis, ask, askAll, address } = connection
  const graceMs = graceMsOf(ctx)
  const id = earlier?.channel ?? randomUUID()
  const channel = openChannel(id, connection, graceMs)
  const keep = (attempts: Uncollected['attempts']) =>
    writeUncollected(origin, { format_version: 1, queue: address, channel: id, attempts })
  const attempts = createAttempts({ ...batch, channel, keep }, earlier?.attempts ?? [])
  const { jobs, active, errors } = attempts
  for (const one of batch.jobs) {
    const ticket = randomUUID()
    jobs.set(ticket, { ...one, id: ticket, losses: 0 })
  }
  const reader = { read: attempts.read, refuse: (error: unknown) => errors.push(error) }
  let reviewedAt = 0
  let failedAt = 0
  let idleSince: number | undefined

  const listWaiting = () => [...jobs.values()].filter(({ holder }) => !holder)

  async function addTickets(): Promise<void> {
    const waiting = listWaiting()
    const exist = await askAll(redis.pipeline(waiting.map((open) => ['exists', queue.toKey(open.id)])))
    const tickets = waiting
      .filter((_, at) => !exist[at])
      .map((open) => ({
        name: batch.type.name,
        data: { command: batch.command, channel: id, runs: open.job.tasks.length },
        opts: { jobId: open.id, removeOnComplete: true, removeOnFail: true },
      }))
    if (tickets.length > 0) await ask(queue.addBulk(tickets))
  }

  async function giveUpSilentAttempts(): Promise<void> {
    const known = [...active.values()]
    const exist = await askAll(redis.pipeline(known.map((attempt) => ['exists', KEYS.attempt(attempt.id)])))
    const now = Date.now()
    for (const [at, attempt] of known.entries())
      attempt.missingSince = exist[at] ? undefined : (attempt.missingSince ?? now)
    const silent = known.filter(({ missingSince = now }) => now - missingSince > SETTLE_MS)
    if (silent.length === 0 || now - failedAt < graceMs) return
    // What they said before they went is still good.
    if (!(await channel.readLetters(reader, 1))) return
    for (const attempt of silent) if (active.has(attempt.id)) await attempts.giveUp(attempt)
  }

  async function findLackOfWorkers(): Promise<Need | undefined> {
    const workers = await listWorkers(connection, attempts.unable)
    if (active.size > 0 || workers.some(({ obstacle }) => obstacle === undefined)) {
      idleSince = undefined
      return undefined
    }
    idleSince ??= Date.now()
    const idleMs = Date.now() - idleSince
    // Workers that CI starts at the same time as the command may take a while.
    if (idleMs > graceMs) return needForWorkers(workers, address, ctx)
    if (idleMs > SETTLE_MS)
      warnOnce(`No worker at ${address} can take a job now. Waiting up to ${graceMs / 1000} s for one.`)
    return undefined
  }

  async function review(): Promise<Need | undefined> {
    reviewedAt = Date.now()
    // Redis may have lost them.
    for (const attempt of active.values()) channel.reply(attempt.id, attempt.reply)
    await channel.flush()
    await channel.renew()
    await giveUpSilentAttempts()
    if (jobs.size === 0 || !(await attempts.mayStart())) return undefined
    await addTickets()
    return findLackOfWorkers()
  }

  async function step(): Promise<Need | undefined> {
    const need = Date.now() - reviewedAt > REVIEW_MS ? await review() : undefined
    await channel.readLetters(reader, LISTEN_MS)
    await attempts.grant(ctx.signal.aborted)
    await channel.flush()
    return active.size === 0 ? need : undefined
  }

  async function work(): Promise<Need | undefined> {
    let downSince: number | undefined
    let stopAt = Infinity
    while (active.size > 0 || (jobs.size > 0 && (await attempts.mayStart()))) {
      if (ctx.signal.aborted) stopAt = Math.min(stopAt, Date.now() + STOP_MS)
      if (Date.now() > stopAt) return undefined
      try {
        const need = await step()
        if (need) return need
        downSince = undefined
      } catch (error) {
        if (!(error instanceof Outage)) throw error
        failedAt = Date.now()
        downSince ??= failedAt
        idleSince = undefined
        if (failedAt - downSince > graceMs)
          return unreachable(address, `it has not answered for ${graceMs / 1000} s (${error.message})`)
        warnOnce(`The connection to ${address} was lost. Waiting up to ${graceMs / 1000} s for it.`)
        await sleep(LISTEN_MS)
      }
    }
    return undefined
  }

  // A large upload may take longer than the workers would wait.
  const renewal = setInterval(() => channel.renew().catch(() => {}), graceMs / 4)
  try {
    const need = await work()
    if (errors.length > 0) throw errors[0]
    return need
  } finally {
    clearInterval(renewal)
    await attempts.leave()
    // If Redis is down, the channel expires by itself, and a worker voids each ticket that names it.
    await channel.close(active.size === 0).catch(() => {})
    await Promise.allSettled(listWaiting().map((open) => queue.remove(open.id)))
  }
}
