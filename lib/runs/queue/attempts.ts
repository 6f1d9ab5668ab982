// The command's record of who has which job. It lets one attempt at a time work on a job, and takes results from no
// other, so a run is never stored or counted twice, however often BullMQ hands the job's ticket out.

import { codeOf, UserError } from '../../core/errors.ts'
import { warnOnce } from '../../core/surroundings.ts'
import type { ContentStore } from '../content.ts'
import type { Job, SentJobType, Supervisor } from '../executor.ts'
import type { Channel } from './channel.ts'
import { checkPaths, checkShape, hashesIn, INVALID, invalid } from './checks.ts'
import type { Connection } from './connection.ts'
import { KEYS } from './keys.ts'
import type { Ending, Letter, Reply, Said } from './message-schema.ts'
import type { Packed } from './parcels.ts'
import { downloadTo, forEachFile } from './transfer.ts'
import type { Uncollected } from './uncollected-schema.ts'

/** A job that takes its worker down would otherwise go round them all, and pay each time. */
const MAX_LOSSES = 3

const EVICTION_HINT = 'Give Redis more memory, and set its maxmemory-policy to noeviction.'

/** What a model call that was cut off has spent. */
const UNKNOWN_SPENDING = { type: 'spent', cost: { cost_usd: 0, cost_known: false }, tokens: 0, isWhole: false } as const

/** A job with tasks to go. Its id is its ticket's. */
export interface OpenJob<OwnJob> {
  id: string
  job: OwnJob
  /** Absent once an attempt has had it, since results may have come. */
  packed?: Packed
  holder?: Attempt<OwnJob>
  /** How many attempts in a row were lost before they finished a task. */
  losses: number
}

export interface Attempt<OwnJob> {
  id: string
  worker: { id: string; name: string }
  /** Absent for an attempt that an earlier command began. */
  open?: OpenJob<OwnJob>
  reply: Reply
  /** How many tasks it has asked to start, and the places in the job of those at work and those done. */
  asked: number
  running: Set<number>
  finished: Set<number>
  /** How many of the command's places for runs it holds. */
  places: number
  missingSince?: number
  /** How often the files of one of its results were not in Redis. */
  missed: number
}

/** What the attempts of one batch of jobs work with. */
export interface Desk<OwnJob extends Job, Result> {
  type: SentJobType<OwnJob, Result>
  supervisor: Supervisor<Result, OwnJob>
  connection: Connection
  channel: Channel
  content: ContentStore
  /** How many more runs the command's --concurrency allows. Other batches share it. */
  places: { free: number }
  pack(job: OwnJob): Promise<Packed>
  send(packed: Packed): Promise<void>
  /** Stores where each attempt stands, for a resume. */
  keep(attempts: Uncollected['attempts']): void
}

export function createAttempts<OwnJob extends Job, Result>(
  desk: Desk<OwnJob, Result>,
  earlier: Uncollected['attempts'],
) {
  const { type, supervisor, connection, channel, content, places } = desk
  const jobs = new Map<string, OpenJob<OwnJob>>()
  /** Those at work. One that has ended or was given up moves to `past`, where only what it spends still counts. */
  const active = new Map<string, Attempt<OwnJob>>()
  const past = new Map<string, Attempt<OwnJob>>()
  const unable = new Map<string, string>()
  const errors: unknown[] = []

  function begin(id: string, worker: Attempt<OwnJob>['worker'], reply: Reply, open?: OpenJob<OwnJob>): void {
    const attempt = {
      id,
      worker,
      open,
      reply,
      asked: 0,
      running: new Set<number>(),
      finished: new Set<number>(),
      places: 0,
      missed: 0,
    }
    if (open) open.holder = attempt
    active.set(id, attempt)
    channel.reply(id, reply)
  }
  for (const { id, worker, received } of earlier)
    begin(id, { id: '', name: worker }, { received, granted: 0, order: 'finish' })

  const keep = () =>
    desk.keep(
      [...active.values()].map(({ id, worker, reply }) => ({ id, worker: worker.name, received: reply.received })),
    )
  const mayStart = async () => errors.length === 0 && (await supervisor.mayStart())

  /** Brings a job up to date after an attempt. A task that turns out to be done counts as finished. */
  async function refresh(open: OpenJob<OwnJob>): Promise<void> {
    const { tasks } = open.job
    open.job = (await supervisor.refresh?.(open.job)) ?? open.job
    for (const [at, { label }] of tasks.slice(open.job.tasks.length).entries()) {
      await supervisor.receive({ type: 'started', label, at })
      await supervisor.receive({ type: 'finished', label, at })
    }
    if (open.job.tasks.length === 0) jobs.delete(open.id)
  }

  async function take(id: string, { job, worker, name }: Extract<Said, { type: 'take' }>): Promise<void> {
    const refuse = (order: Reply['order']) => channel.reply(id, { received: 1, granted: 0, order })
    const open = jobs.get(job)
    if (!open || !(await mayStart())) return refuse('drop')
    if (open.holder || unable.has(worker)) return refuse('pass')
    open.packed ??= await desk.pack(open.job)
    await desk.send(open.packed)
    begin(id, { id: worker, name }, { received: 1, granted: 0, order: 'work', parcel: open.packed.hash }, open)
    open.packed = undefined
    keep()
  }

  /** Takes the job from an attempt, which has ended or is given up. */
  async function release(attempt: Attempt<OwnJob>): Promise<void> {
    const { open, running, finished } = attempt
    if (!active.delete(attempt.id)) return
    past.set(attempt.id, attempt)
    keep()
    places.free += attempt.places
    if (!open) return
    if (running.size > 0) await supervisor.receive(UNKNOWN_SPENDING)
    for (const at of running)
      await supervisor.receive({ type: 'cut-short', label: open.job.tasks[at]?.label ?? '', at })
    if (finished.size > 0) open.losses = 0
    open.holder = undefined
    open.job = { ...open.job, tasks: open.job.tasks.filter((_, at) => !finished.has(at)) }
    if (open.job.tasks.length === 0) jobs.delete(open.id)
    else await refresh(open)
  }

  function countLoss({ open }: Attempt<OwnJob>, what: string, hint: string): void {
    if (!open || !jobs.has(open.id) || ++open.losses < MAX_LOSSES) return
    const message = `The job for "${open.job.tasks[0]?.label}" ${what} ${MAX_LOSSES} times in a row`
    errors.push(new UserError('queue.lost', message, { hint }))
  }

  async function dismiss(attempt: Attempt<OwnJob>): Promise<void> {
    attempt.reply.order = 'stop'
    channel.reply(attempt.id, attempt.reply)
    await release(attempt)
  }

  async function end(attempt: Attempt<OwnJob>, ending: Ending): Promise<void> {
    const { id, name } = attempt.worker
    await release(attempt)
    if (!attempt.open) return
    if (ending.lacksFiles) countLoss(attempt, 'lost its files in Redis', EVICTION_HINT)
    if (ending.unable) {
      unable.set(id, ending.unable)
      warnOnce(`The worker ${name} gave a job back. ${ending.unable}`)
    }
    if (ending.error) {
      const { code, message, hint } = ending.error
      errors.push(new UserError(code, `On the worker ${name}: ${message}`, { hint }))
    }
  }

  /** Checks a result and fetches its files. Gives their keys, or `undefined` if Redis has lost some. */
  async function storeResult(attempt: Attempt<OwnJob>, number: number, given: unknown) {
    const { shipping } = type
    const what = `A result of the worker ${attempt.worker.name}`
    const result = checkShape<Result>(what, shipping.resultSchema, given)
    const trees = shipping.treesIn(result)
    checkPaths(what, trees, shipping.pathsIn(result))
    if (attempt.open && !shipping.isResultOf(result, attempt.open.job)) throw invalid(what, 'it is not of its job')
    const keyOf = (hash: string) => KEYS.output(attempt.id, number, hash)
    // One copy for each file, since storing the result releases each.
    const hashes = trees.flatMap(({ files }) => files.map(({ hash }) => hash))
    const found = await forEachFile(hashes, (hash) => downloadTo(content, connection, keyOf(hash), hash))
    if (found.includes(false)) {
      if (++attempt.missed > MAX_LOSSES)
        throw new UserError(INVALID, `${what} lost its files in Redis`, { hint: EVICTION_HINT })
      return undefined
    }
    await supervisor.receive({ type: 'result', result })
    return hashesIn(trees).map(keyOf)
  }

  async function follow(attempt: Attempt<OwnJob>, said: Extract<Said, { at: number }>): Promise<void> {
    const { open, running, finished } = attempt
    if (!open) return
    const { at } = said
    const label = open.job.tasks[at]?.label
    const isInTurn = said.type === 'started' ? !running.has(at) && !finished.has(at) : running.has(at)
    if (label === undefined || !isInTurn) throw invalid('A message', 'it is about no task that is due')
    if (said.type === 'started') running.add(at)
    else {
      running.delete(at)
      attempt.places--
      places.free++
    }
    if (said.type === 'finished') finished.add(at)
    await supervisor.receive({ type: said.type, label, at })
  }

  /** Gives the keys that the letter has used up, or `undefined` if it must be sent again. */
  async function act(attempt: Attempt<OwnJob>, { number, said }: Letter): Promise<string[] | undefined> {
    // An earlier command's spending is in its runs' records, and is no part of this one's budget.
    if (said.type === 'spent' && attempt.open) await supervisor.receive(said)
    if (!active.has(attempt.id)) return []
    if (said.type === 'result') return storeResult(attempt, number, said.result)
    if (said.type === 'may-start') attempt.asked++
    else if (said.type === 'warning') warnOnce(`On the worker ${attempt.worker.name}: ${said.text}`)
    else if (said.type === 'ended') await end(attempt, said)
    else if ('at' in said) await follow(attempt, said)
    return []
  }

  async function read(letter: Letter): Promise<string[]> {
    const { attempt: id, number, said } = letter
    const attempt = active.get(id) ?? past.get(id)
    if (!attempt) {
      if (said.type === 'take') await take(id, said)
      else channel.reply(id, { received: number, granted: 0, order: 'stop' })
      return []
    }
    channel.reply(id, attempt.reply)
    // A worker sends its letters again, in order, if Redis may have lost one.
    if (number !== attempt.reply.received + 1) return []
    const usedKeys = await act(attempt, letter).catch(async (error: unknown) => {
      if (codeOf(error) === INVALID) await dismiss(attempt)
      throw error
    })
    if (!usedKeys) return []
    attempt.reply.received = number
    keep()
    return usedKeys
  }

  return {
    jobs,
    active,
    unable,
    errors,
    mayStart,
    read,
    /** Answers the tasks that wait to start, as far as the budget and --concurrency allow. */
    async grant(isInterrupted: boolean): Promise<void> {
      for (const attempt of active.values()) {
        const { reply } = attempt
        const before = { ...reply }
        if (isInterrupted) reply.order = 'stop'
        else if (reply.order === 'work' && !(await mayStart())) reply.order = 'finish'
        while (reply.order === 'work' && reply.granted < attempt.asked && places.free > 0) {
          reply.granted++
          attempt.places++
          places.free--
        }
        if (reply.order !== before.order || reply.granted !== before.granted) channel.reply(attempt.id, reply)
      }
    },
    /** The command leaves these attempts to go on alone, and will not hear what they spend. */
    async leave(): Promise<void> {
      for (const attempt of active.values()) {
        places.free += attempt.places
        if (attempt.running.size > 0) await supervisor.receive(UNKNOWN_SPENDING)
      }
    },
    async giveUp(attempt: Attempt<OwnJob>): Promise<void> {
      warnOnce(`The worker ${attempt.worker.name} has gone. The runs that it had not finished are done again.`)
      await dismiss(attempt)
      countLoss(attempt, 'lost its worker', "See the workers' logs: a run may use up their memory, or end them.")
    },
  }
}
