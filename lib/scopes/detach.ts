// --detach and `wait`. An agent's shell gives up on a long command, so the work goes on in a process of its own, and
// the agent asks after it with commands that are short.

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, existsSync, mkdirSync, openSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Context, commandLine, type FlagChanges, type Outcome } from '../core/context.ts'
import { DETACHED_VARIABLE, detachedFiles } from '../core/detached.ts'
import { UserError } from '../core/errors.ts'
import { statOf } from '../core/files/paths.ts'
import { ignoreFolder, removeTree } from '../core/files/write.ts'
import { buildNext } from '../core/next.ts'
import { processIdentity } from '../core/process/table.ts'
import { sendSignal } from '../core/process/tree.ts'
import { readRecord, writeRecord } from '../core/store/records.ts'
import { didYouMean } from '../core/text/suggest.ts'
import { excerpt, printable } from '../core/text/text.ts'
import { endingFormat, jobFormat } from './detach-schema.ts'

/** Claude Code's shell moves a command to the background after two minutes. */
const WAIT_SECONDS = 90
const POLL_MS = 100
const KEPT_MS = 7 * 24 * 3600 * 1000

const jobsDirOf = (ctx: Context) => join(ctx.config.scopes.dir, '.detached')
const listJobs = (ctx: Context) => (existsSync(jobsDirOf(ctx)) ? readdirSync(jobsDirOf(ctx)).sort() : [])
const readIfThere = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8').trim() : '')

function isAtWork(dir: string): boolean {
  const job = readRecord(detachedFiles(dir).job, jobFormat)
  return job !== undefined && processIdentity(job.pid) === job.identity
}

function removeOldJobs(ctx: Context): void {
  for (const dir of listJobs(ctx).map((id) => join(jobsDirOf(ctx), id))) {
    if (Date.now() - (statOf(dir)?.mtimeMs ?? 0) > KEPT_MS && !isAtWork(dir)) removeTree(dir)
  }
}

/** Starts this command again in the background, with `flags` changed. */
export async function detach(id: string, flags: FlagChanges, ctx: Context): Promise<Outcome<{ run_id: string }>> {
  const dir = join(jobsDirOf(ctx), id)
  const files = detachedFiles(dir)
  const then = commandLine(ctx, 'wait', id, ...(ctx.jsonFlag ? ['--json'] : []))
  if (isAtWork(dir) && !existsSync(files.ending))
    throw new UserError('busy', `${id} is at work already`, { hint: `Wait for it with: ${then}` })
  removeOldJobs(ctx)
  removeTree(dir)
  mkdirSync(dir, { recursive: true, mode: 0o700 })
  ignoreFolder(dir)
  const again = ctx.repeat(flags)
  const log = openSync(files.log, 'w')
  const env = { ...ctx.env, [DETACHED_VARIABLE]: dir }
  // In a session of its own, so that it outlives the caller's shell.
  const child = spawn('/bin/sh', ['-c', `exec ${again}`], {
    cwd: ctx.cwd,
    env,
    detached: true,
    stdio: ['ignore', log, log],
  })
  await once(child, 'spawn').finally(() => closeSync(log))
  child.unref()
  const { pid = 0 } = child
  const identity = processIdentity(pid) ?? null
  writeRecord(files.job, { format_version: 1, pid, identity, started_at: new Date().toISOString(), again })
  const reason = 'The work has started in the background. Run `then`, which waits for it.'
  const next = await buildNext(ctx, { action: 'analyse', need: 'wait', reason, then })
  return { fields: { run_id: id }, text: `Started ${id}.`, next }
}

export interface WaitInput {
  id: string
  seconds?: number
  stop?: boolean
}

/** Gives the result of detached work or, if that takes too long, its progress. */
export async function waitForRun({ id, seconds = WAIT_SECONDS, stop }: WaitInput, ctx: Context): Promise<Outcome> {
  const dir = join(jobsDirOf(ctx), id)
  const files = detachedFiles(dir)
  const job = listJobs(ctx).includes(id) ? readRecord(files.job, jobFormat) : undefined
  if (!job) {
    const hint = didYouMean(id, listJobs(ctx), 'Give the run_id that a command with --detach printed.')
    throw new UserError('wait.missing', `Nothing named ${id} was detached in ${ctx.config.scopes.dir}`, { hint })
  }
  if (stop && isAtWork(dir)) sendSignal(job.pid, 'SIGINT')
  const deadline = Date.now() + seconds * 1000
  while (isAtWork(dir) && !existsSync(files.ending) && Date.now() < deadline) {
    ctx.log.progress(readIfThere(files.progress))
    await sleep(POLL_MS)
    ctx.signal.throwIfAborted()
  }
  // In this order, so that work which ends between the two is not taken for dead.
  const wasAtWork = isAtWork(dir)
  const ending = readRecord(files.ending, endingFormat)
  const log = readIfThere(files.log)
  if (ending) {
    if (log) ctx.log.info(log)
    const { next, error, ...fields } = ending.result as Pick<Outcome, 'next' | 'error'>
    return { fields, next, error, text: ending.text, exitCode: ending.exit_code }
  }
  if (!wasAtWork) {
    const message = `The process of ${id} ended with no result${log && `: ${excerpt(log.slice(-500), 500)}`}`
    throw new UserError('wait.died', message, { hint: `Whatever had finished is saved. Go on with: ${job.again}` })
  }
  const progress = (await ctx.secrets()).mask(readIfThere(files.progress)) || 'starting'
  const elapsed = Math.round((Date.now() - Date.parse(job.started_at)) / 1000)
  const reason = 'The work goes on. Run `then` again.'
  return {
    fields: { run_id: id, progress, seconds: elapsed },
    text: printable(`After ${elapsed} s: ${progress}`),
    next: await buildNext(ctx, { action: 'analyse', need: 'wait', reason, flags: { stop: false } }),
  }
}
