// `worker`: takes tickets from BullMQ while it has room for more runs, until it is told to stop.

import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { hostname } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Job } from 'bullmq'
import pLimit from 'p-limit'
import { type Context, type Outcome, uninterrupted } from '../core/context.ts'
import { Interrupt, messageOf } from '../core/errors.ts'
import { violations } from '../core/schema/violations.ts'
import { plural, printable } from '../core/text/text.ts'
import { DEFAULT_CONCURRENCY } from '../runs/local-executor.ts'
import { connect, graceMsOf } from '../runs/queue/connection.ts'
import { KEYS, LISTENING, PREFIX, QUEUE_NAME, VERSION } from '../runs/queue/keys.ts'
import { type Presence, type Ticket, ticketSchema } from '../runs/queue/message-schema.ts'
import { sweepTemporaryScopes } from '../scopes/temporary.ts'
import { type Host, runAttempt } from './attempt.ts'
import { withWorkerFolder } from './folder.ts'
import { type Beat, startHeartbeat } from './heartbeat.ts'
import type { WorkerFields } from './output-schema.ts'
import { createSites } from './sites.ts'

export interface WorkerInput {
  queue: string
  concurrency?: number
  sandbox?: boolean
  name?: string
}

/** How long a usage limit pauses the worker, where the agent does not say when it resets. */
const PAUSE_MS = 5 * 60 * 1000
const CLOCK_ERROR_MS = 60_000

/** How long a ticket that this worker may not have is kept from all workers, so that it does not come straight back. */
const PASS_MS = 500

/** How long it pauses when Redis refuses it a job, as a Redis that is full does. */
const REFUSED_MS = 5000

const LOOK_MS = 250

/** BullMQ's calls wait for as long as Redis is down, which must not hold up a worker that is told to stop. */
const PATIENCE_MS = 1000

interface Held {
  job: string
  token: string
  /** How many of its runs are at work or waiting. */
  runs: number
  ended?: Promise<void>
}

const briefly = (call: Promise<unknown>) =>
  Promise.race([call.catch(() => {}), sleep(PATIENCE_MS, undefined, { ref: false })])

async function serve(
  input: WorkerInput,
  { id, dir, connection }: Pick<Host, 'id' | 'dir' | 'connection'>,
  ctx: Context,
): Promise<Outcome<WorkerFields>> {
  const { concurrency = DEFAULT_CONCURRENCY, name = `${hostname()}-${process.pid}` } = input
  const { redis, ask, address } = connection
  const graceMs = graceMsOf(ctx)

  /** By the id of the attempt. */
  const held = new Map<string, Held>()
  let pause: { reason: string; until: number } | undefined
  let finishedRuns = 0
  let isTaking = false
  let wake = () => {}

  function readBeat(): Beat {
    const presence: Presence = { name, version: VERSION, paused: pause?.reason }
    const attempts = [...held.keys()].map((attempt) => [KEYS.attempt(attempt), ''])
    return {
      keys: Object.fromEntries([[KEYS.worker(id), JSON.stringify(presence)], ...attempts]),
      locks: [...held.values()].map(({ job, token }) => ({ job, token })),
    }
  }
  const heartbeat = startHeartbeat(connection, id, graceMs, readBeat)

  const host: Host = {
    id,
    name,
    connection,
    dir,
    limit: pLimit(concurrency),
    sites: createSites(dir, ctx),
    confines: input.sandbox === true || ctx.config.sandbox?.enabled === true,
    isPaused: () => pause !== undefined,
    pause(reason, resetsAt = '') {
      if (pause) return
      const resets = Date.parse(resetsAt)
      // A time that has just passed may be right by the agent's clock. One that is long past says nothing.
      const isKnown = resets > Date.now() - CLOCK_ERROR_MS
      pause = { reason, until: isKnown ? Math.max(resets, Date.now() + 1000) : Date.now() + PAUSE_MS }
      ctx.log.warn(`${reason} This worker takes no job until ${new Date(pause.until).toISOString()}.`)
      heartbeat.update()
    },
  }

  // With no function to call, BullMQ hands out a job only when it is asked for one. So runs can be counted, not jobs.
  const queue = new connection.bullmq.Worker<unknown>(QUEUE_NAME, null, {
    connection: { ...connection.options, retryStrategy: () => LOOK_MS },
    prefix: PREFIX,
    lockDuration: graceMs,
    stalledInterval: 1000,
  })
  queue.on('error', (error) => ctx.log.debug(`BullMQ: ${messageOf(error)}`))

  async function useTicket(job: Job<unknown>, attempt: string, entry: Held): Promise<'pass' | 'done'> {
    if (violations(ticketSchema, job.data).length > 0) {
      ctx.log.warn('The queue held a job that no skillwright command made. It was dropped.')
      return 'done'
    }
    const ticket = job.data as Ticket
    entry.runs = ticket.runs
    if (!(await ask(redis.hexists(KEYS.replies(ticket.channel), LISTENING)))) return 'done'
    if (pause || ctx.signal.aborted) return 'pass'
    function onTaskEnd(isFinished: boolean): void {
      if (isFinished) finishedRuns++
      entry.runs--
      wake()
    }
    return runAttempt({ id: attempt, job: entry.job, ticket, onTaskEnd }, host, ctx)
  }

  async function holdTicket(job: Job<unknown>, attempt: string, entry: Held): Promise<void> {
    const fate = await useTicket(job, attempt, entry).catch((error: unknown) => {
      ctx.log.warn(`A job could not be taken: ${messageOf(error)}`)
      return 'pass'
    })
    const { token } = entry
    // If this fails, the lock is gone or will run out, and BullMQ hands the ticket out again.
    await briefly(
      fate === 'pass' ? job.moveToDelayed(Date.now() + PASS_MS, token) : job.moveToCompleted(null, token, false),
    )
    held.delete(attempt)
    heartbeat.update()
    wake()
  }

  /** Waits a few seconds for a ticket, or for as long as Redis is down. */
  async function takeTicket(): Promise<void> {
    isTaking = true
    const token = randomUUID()
    const job = await queue.getNextJob(token).catch(async (error: unknown) => {
      ctx.log.debug(`BullMQ: ${messageOf(error)}`)
      // A command would wait for ever on a worker that looks ready, and can take nothing.
      if (error instanceof connection.ioredis.ReplyError)
        host.pause(
          `Redis refuses to hand out jobs: ${messageOf(error)}.`,
          new Date(Date.now() + REFUSED_MS).toISOString(),
        )
      await sleep(LOOK_MS)
    })
    if (job?.id) {
      const attempt = randomUUID()
      const entry: Held = { job: job.id, token, runs: 0 }
      held.set(attempt, entry)
      heartbeat.update()
      entry.ended = holdTicket(job, attempt, entry)
    }
    isTaking = false
    wake()
  }

  function hasRoom(): boolean {
    if (pause && Date.now() >= pause.until) {
      pause = undefined
      ctx.log.info('The pause is over.')
      heartbeat.update()
    }
    return !pause && [...held.values()].reduce((sum, { runs }) => sum + runs, 0) < concurrency
  }

  redis.on('ready', () => ctx.log.info(`Connected to ${address} again.`))
  ctx.signal.addEventListener('abort', () => wake())
  await queue.startStalledCheckTimer()
  await Promise.race([heartbeat.started, ctx.signal.aborted || once(ctx.signal, 'abort')])
  const walls = host.confines ? ', each in the sandbox' : ''
  ctx.log.info(`The worker ${name} takes up to ${plural(concurrency, 'run')} at a time from ${address}${walls}.`)
  while (!ctx.signal.aborted) {
    if (hasRoom() && !isTaking) void takeTicket()
    await new Promise<void>((resolve) => {
      wake = resolve
      setTimeout(resolve, LOOK_MS)
    })
  }

  await Promise.all([...held.values()].map(({ ended }) => ended))
  host.sites.close()
  await heartbeat.stop()
  await briefly(redis.multi().del(KEYS.worker(id)).srem(KEYS.workers, id).exec())
  await briefly(queue.close(true))
  if (!(ctx.signal.reason instanceof Interrupt)) throw ctx.signal.reason
  const text = printable(`The worker ${name} has stopped, after ${plural(finishedRuns, 'run')}.`)
  return { fields: { name, runs: finishedRuns }, text }
}

export async function runWorker(input: WorkerInput, ctx: Context): Promise<Outcome<WorkerFields>> {
  const connection = await connect(input.queue, ctx)
  const id = randomUUID()
  try {
    await sweepTemporaryScopes(uninterrupted(ctx))
    return await withWorkerFolder(id, ctx, (dir) => serve(input, { id, dir, connection }, ctx))
  } finally {
    connection.redis.disconnect()
  }
}
