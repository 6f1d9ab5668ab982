import { readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs'
import { hostname } from 'node:os'
import { codeOf, UserError } from '../errors.ts'
import { processIdentity } from '../process/table.ts'

interface Holder {
  pid?: number
  host?: string
  identity?: string
}

type Release = () => void

const HEARTBEAT_MS = 400
const SILENCE_MS = 1600

/** The state of a lock file; `undefined` if it is gone. */
function inspect(file: string): { holder: Holder; alive: boolean } | undefined {
  let holder: Holder = {}
  try {
    const silent = Date.now() - statSync(file).mtimeMs > SILENCE_MS
    const content = readFileSync(file, 'utf8')
    if (content.endsWith('}\n')) holder = JSON.parse(content)
    // A holder on another machine, or one that has not written its name yet, is known only by its heartbeat.
    const local = holder.pid !== undefined && holder.host === hostname()
    return { holder, alive: local ? processIdentity(holder.pid ?? 0) === holder.identity : !silent }
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined
    throw error
  }
}

export const isLocked = (file: string) => inspect(file)?.alive === true

function hold(file: string): Release {
  const heartbeat = setInterval(() => {
    try {
      utimesSync(file, new Date(), new Date())
    } catch {
      clearInterval(heartbeat)
    }
  }, HEARTBEAT_MS)
  heartbeat.unref()
  return () => {
    clearInterval(heartbeat)
    rmSync(file, { force: true })
  }
}

function tryLock(file: string): Release | undefined {
  const me = { format_version: 1, pid: process.pid, host: hostname(), identity: processIdentity(process.pid) }
  try {
    writeFileSync(file, `${JSON.stringify(me)}\n`, { flag: 'wx' })
    return hold(file)
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error
  }
  if (inspect(file)?.alive !== false) return undefined
  // Without this second lock, two waiters could both see a dead holder, and one would delete the other's new lock.
  const releaseTakeover = tryLock(`${file}.takeover`)
  if (!releaseTakeover) return undefined
  if (isAbandoned(file)) rmSync(file, { force: true })
  releaseTakeover()
  return tryLock(file)
}

/** Looks twice: a holder that let go and exited during the first look is not a dead one. */
function isAbandoned(file: string): boolean {
  const first = inspect(file)
  const second = inspect(file)
  return first?.alive === false && second?.alive === false && first.holder.pid === second.holder.pid
}

export interface LockOptions {
  /** What the lock guards, for the error. */
  subject: string
  /** How long to wait for a live holder. */
  waitMs: number
  signal?: AbortSignal
}

/** Runs `work` while no other process holds `file`. A dead holder's lock is taken over. */
export async function withLock<T>(file: string, options: LockOptions, work: () => T | Promise<T>): Promise<T> {
  const start = Date.now()
  let release = tryLock(file)
  while (!release) {
    options.signal?.throwIfAborted()
    const state = inspect(file)
    // Only time can tell whether a holder that is known by its heartbeat is alive.
    const patience = state?.holder.host === hostname() ? options.waitMs : Math.max(options.waitMs, SILENCE_MS + 200)
    if (state?.alive && Date.now() - start >= patience) {
      const { pid, host } = state.holder
      throw new UserError('busy', `${options.subject} is in use by another command (process ${pid} on ${host})`, {
        hint: 'Wait for that command to end, or stop it, then run this one again.',
      })
    }
    await new Promise((resolve) => setTimeout(resolve, 5 + Math.random() * Math.min(100, (Date.now() - start) / 10)))
    release = tryLock(file)
  }
  try {
    return await work()
  } finally {
    release()
  }
}
