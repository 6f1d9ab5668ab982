// One attempt at a job: the worker asks the command for it, runs its tasks, and says how it ended.

import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import type { LimitFunction } from 'p-limit'
import { type Context, createContext } from '../core/context.ts'
import { describeError } from '../core/errors.ts'
import { removeLargeTree } from '../core/files/write.ts'
import { type Need, Unmet } from '../core/next.ts'
import { secretsOf } from '../core/secrets/secrets.ts'
import type { RoundResult } from '../evals/run/job.ts'
import { checkAgents } from '../runs/agents.ts'
import { type ContentStore, createContentStore, writeTree } from '../runs/content.ts'
import { Halted, isHalt, type Job, type Message } from '../runs/executor.ts'
import { createRunner } from '../runs/local-executor.ts'
import { hashesIn } from '../runs/queue/checks.ts'
import { type Connection, graceMsOf, Outage } from '../runs/queue/connection.ts'
import type { Ending, Said, Ticket } from '../runs/queue/message-schema.ts'
import { type Line, openLine } from './line.ts'
import { type FetchedParcel, FilesMissing, fetchParcel } from './parcel.ts'
import { addSettingsToKey, requireGraders } from './settings.ts'
import type { Site, Sites } from './sites.ts'

/** How long a worker that is told to stop still tries to reach Redis. */
const FAREWELL_MS = 4000

/** The errors that say more about this machine than about the job. */
const MACHINE_FAULTS = /^(system|agent\.(unknown|unsupported|no-provider)|(git|bash)\.missing|queue\.invalid)$/

/** What the attempts of one worker share. */
export interface Host {
  id: string
  name: string
  connection: Connection
  /** The worker's own folder. */
  dir: string
  limit: LimitFunction
  sites: Sites
  /** Every job is to run in the sandbox. */
  confines: boolean
  isPaused(): boolean
  pause(reason: string, resetsAt?: string): void
}

export interface Attempt {
  id: string
  /** The ticket's id, and what it says. */
  job: string
  ticket: Ticket
  /** Told when a task is over, finished or not. */
  onTaskEnd(isFinished: boolean): void
}

/** What an attempt has once the command has given it the job. */
interface Work extends Pick<Attempt, 'onTaskEnd'> {
  parcel: FetchedParcel
  line: Line
  content: ContentStore
  dir: string
  site: Site
  signal: AbortSignal
}

const confined = (job: Job): Job => ({ ...job, conditions: { ...job.conditions, sandbox: true, workspace: 'private' } })

/** Writes each script with the files beside it, and gives its path by its name. */
async function writeScripts({ parcel, content, dir }: Work): Promise<Record<string, string>> {
  const paths: Record<string, string> = {}
  for (const [at, { name, file, folder }] of parcel.scripts.entries()) {
    await writeTree(folder, join(dir, `script-${at}`), content)
    paths[name] = join(dir, `script-${at}`, file)
  }
  return paths
}

/** Gives what stopped the tasks, if another worker may do better. */
async function runTasks(work: Work, host: Host, workerCtx: Context): Promise<Need | undefined> {
  const { parcel, line, content, site, signal } = work
  const { type } = parcel
  const job = host.confines ? confined(parcel.job) : parcel.job
  const { mask } = secretsOf({ config: site.config, root: workerCtx.root })
  function warn(warning: string): void {
    workerCtx.log.warn(mask(warning))
    line.write({ type: 'warning', text: mask(warning) })
  }
  const parts = { ...workerCtx, config: site.config, signal, log: { ...workerCtx.log, warn } }
  const ctx = createContext(parts, () => workerCtx.launcher)
  checkAgents(job.agents, job.conditions, {}, ctx)
  requireGraders(parcel, ctx)

  const lacking = parcel.plugins.filter((name) => !ctx.bus.plugin(name))
  // A regrade makes no run that could carry the note.
  for (const name of lacking) warn(`The plugin "${name}" of the command's config is not loaded.`)
  const notes = [
    ...parcel.notes,
    ...lacking.map((name) => `lacked your plugin "${name}", which the worker does not load`),
  ]

  let obstacle: Need | undefined
  let asked = 0
  async function mayStart(): Promise<boolean> {
    const { state } = line
    const isRefused = () =>
      state.isUnheard || state.reply.order !== 'work' || signal.aborted || obstacle !== undefined || host.isPaused()
    if (isRefused()) return false
    const turn = ++asked
    line.write({ type: 'may-start' })
    await line.until(() => state.reply.granted >= turn || isRefused())
    return state.reply.granted >= turn && !isRefused()
  }

  async function receive(message: Message<unknown>): Promise<void> {
    if (message.type === 'halted') {
      if (message.need.need === 'limit') host.pause(mask(message.need.reason), message.resetsAt)
      obstacle ??= message.need
    } else if (message.type === 'result') {
      const facts = { worker: host.name, sandbox: job.conditions.sandbox, notes }
      const keyed = addSettingsToKey(message.result as RoundResult, parcel.settings)
      const result = type.shipping.addFacts(keyed, facts)
      await line.send({ type: 'result', result } as Said, hashesIn(type.shipping.treesIn(result)))
    } else if (message.type === 'spent' || message.type === 'started') await line.send(message as Said)
    else {
      // The next task, which may be another eval's, must not start before this one's cost is in the budget.
      await line.deliver(message)
      work.onTaskEnd(message.type === 'finished')
    }
  }

  const localPaths = await writeScripts(work)
  // A sandbox hides the folder of the scopes, and the worker's own is in it.
  const machine = {
    content,
    localPaths,
    privatePaths: [],
    repo: site.repo.value,
    cacheDir: join(site.dir, 'repository'),
  }
  const run = createRunner(machine, host.limit, ctx)
  site.listeners.add(warn)
  await run(type, [job], { mayStart, receive }).finally(() => site.listeners.delete(warn))
  return obstacle
}

/** A need's question is for a developer at this machine, and the command's may be at another. */
function remedyFor({ need, run, ask = '' }: Need): string {
  if (need === 'permissions')
    return 'Run the worker as another user than root, or give the command --permission-mode and --allowed-tools.'
  return run ? `On its machine, \`${run}\` installs it.` : ask
}

function endingAfter(error: unknown): Ending {
  if (error instanceof FilesMissing) return { type: 'ended', lacksFiles: true }
  if (error instanceof Outage || isHalt(error)) return { type: 'ended' }
  if (error instanceof Unmet) return { type: 'ended', unable: `${error.need.reason} ${remedyFor(error.need)}`.trim() }
  const problem = describeError(error)
  const { code, message, hint } = problem
  return MACHINE_FAULTS.test(code)
    ? { type: 'ended', unable: `${message}. ${hint}` }
    : { type: 'ended', error: problem }
}

/** Says whether the ticket is to go back to the queue. If it is not and the job is unfinished, the command adds another. */
export async function runAttempt(attempt: Attempt, host: Host, ctx: Context): Promise<'pass' | 'done'> {
  const { id, ticket, onTaskEnd } = attempt
  const { connection } = host
  const dir = join(host.dir, id)
  mkdirSync(join(dir, 'content'), { recursive: true })
  const content = createContentStore(join(dir, 'content'))
  const line = openLine({
    connection,
    channel: ticket.channel,
    attempt: id,
    content,
    graceMs: graceMsOf(ctx),
    log: ctx.log,
  })
  const { state } = line
  const stopping = new AbortController()
  const stop = () => stopping.abort(new Halted('The job was stopped'))
  function leave(): void {
    stop()
    setTimeout(line.close, FAREWELL_MS).unref()
  }
  ctx.signal.addEventListener('abort', leave)
  void line.until(() => state.reply.order === 'stop').then(stop)
  let { mask } = secretsOf(ctx)

  async function doJob(hash: string): Promise<Ending> {
    const parcel = await fetchParcel(connection, ticket.command, hash, content)
    const { value: site, release } = await host.sites.lease(ticket, parcel, parcel.fetchFile)
    mask = secretsOf({ config: site.config, root: ctx.root }).mask
    ctx.log.info(`Took ${parcel.job.tasks.length} of the runs of "${mask(parcel.job.tasks[0]?.label)}".`)
    let isSpoilt = true
    try {
      const work = { parcel, line, content, dir, site, signal: stopping.signal, onTaskEnd }
      const need = await site.enter(() => runTasks(work, host, ctx))
      // What was being made for all the site's jobs may have been cut off.
      isSpoilt = stopping.signal.aborted
      return need && need.need !== 'limit' ? endingAfter(new Unmet(need)) : { type: 'ended' }
    } finally {
      release(isSpoilt)
    }
  }

  try {
    await line.deliver({ type: 'take', job: attempt.job, worker: host.id, name: host.name })
    const { order, parcel } = state.reply
    if (order === 'pass') return 'pass'
    if (order === 'drop') return 'done'
    const isGiven = parcel !== undefined && order === 'work' && !stopping.signal.aborted
    const ending = mask(isGiven ? await doJob(parcel).catch(endingAfter) : ({ type: 'ended' } as Ending))
    const fault = ending.unable ?? ending.error?.message
    if (fault) ctx.log.warn(`A job was given back. ${fault}`)
    await line.deliver(ending)
    return 'done'
  } finally {
    ctx.signal.removeEventListener('abort', leave)
    line.close()
    await removeLargeTree(dir)
  }
}
