import { spawn } from 'node:child_process'
import { appendFileSync, closeSync, fstatSync, openSync, readSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { codeOf } from '../../../lib/core/errors.ts'
import { endProcessTree } from '../../../lib/core/process/tree.ts'
import type { Environment } from './command-line.ts'
import { splitLines } from './line-splitter.ts'

export interface CliOptions {
  bin: string
  args: string[]
  cwd: string
  env: Environment
  logFile?: string
  /** Marks the CLI and all that it starts. */
  tag: string
  /** Gets each line of output; `undefined` for one that is too long to read. */
  onLine(line: string | undefined): void
}

export interface CliExit {
  /** The exit code, or the name of the signal that ended it. */
  status: number | string
  /** The end of what it wrote to stderr. */
  stderr: string
  /** The system's error code, if it could not be started. */
  startError?: string
}

export interface CliProcess {
  send(message: object): void
  endInput(): void
  /** Ends the CLI and all that it started. With `error`, `exit` then rejects with it. */
  stop(error?: unknown): void
  exit: Promise<CliExit>
}

const STDERR_CHARACTERS = 4000

/** How long to wait for more output once the CLI is gone: something that it started may hold the pipe open. */
const DRAIN_MS = 500

const INTERRUPT_MS = 700

function openLog(file: string): number {
  const fd = openSync(file, 'a+')
  const { size } = fstatSync(fd)
  const last = Buffer.alloc(1)
  // Half a line from a killed run would swallow this run's first event.
  if (size > 0 && readSync(fd, last, 0, 1, size - 1) === 1 && last.toString() !== '\n') appendFileSync(fd, '\n')
  return fd
}

/** Starts the CLI with `spawn`, since zx keeps all of a command's output in memory. */
export function startCli({ bin, args, cwd, env, logFile, tag, onLine }: CliOptions): CliProcess {
  const log = logFile === undefined ? undefined : openLog(logFile)
  // Detached, so that a Ctrl-C reaches it only through us, once, and in order.
  const child = spawn(bin, args, { cwd, env: { ...env, [tag]: '1' }, detached: true })
  const lines = splitLines(onLine)
  const failures: unknown[] = []
  let stderr = ''
  let stopping: Promise<void> | undefined

  const isRunning = () => child.pid !== undefined && child.exitCode === null && child.signalCode === null

  function stop(error?: unknown) {
    if (error !== undefined) failures.push(error)
    stopping ??= interrupt().then(() => endProcessTree(tag, isRunning() ? child.pid : undefined))
  }

  /** On SIGINT the CLI still reports what the run has cost, which it does not on SIGTERM. */
  async function interrupt(): Promise<void> {
    if (!isRunning()) return
    child.stdin?.end()
    child.kill('SIGINT')
    for (const start = Date.now(); isRunning() && Date.now() - start < INTERRUPT_MS; ) await sleep(10)
  }

  // It may exit before it has read its input; its exit says why.
  child.stdin?.on('error', () => {})
  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-STDERR_CHARACTERS)
  })
  child.stdout?.on('data', (chunk: Buffer) => {
    try {
      // Written at once, so that a slow disk holds the CLI back and nothing queues here.
      if (log !== undefined) appendFileSync(log, chunk)
      if (failures.length === 0) lines.push(chunk)
    } catch (error) {
      stop(error)
    }
  })

  async function finish(): Promise<CliExit> {
    let drain: NodeJS.Timeout | undefined
    const ended = await new Promise<Omit<CliExit, 'stderr'>>((resolve) => {
      child.on('error', (error) => resolve({ status: 1, startError: codeOf(error) ?? error.message }))
      child.on('exit', (code, signal) => {
        const done = () => resolve({ status: code ?? signal ?? 1 })
        child.on('close', done)
        // The immediate lets output that is already waiting be read first, however late the timer ran.
        drain = setTimeout(() => setImmediate(done), DRAIN_MS)
      })
    })
    clearTimeout(drain)
    // A CLI that was killed from outside has had no chance to end its children.
    if (typeof ended.status === 'string') stop()
    await stopping
    for (const stream of [child.stdin, child.stdout, child.stderr]) stream?.destroy()
    if (log !== undefined) closeSync(log)
    if (failures.length > 0) throw failures[0]
    lines.end()
    return { ...ended, stderr: stderr.trim() }
  }

  return {
    send: (message) => void child.stdin?.write(`${JSON.stringify(message)}\n`),
    endInput: () => void child.stdin?.end(),
    stop,
    exit: finish(),
  }
}
