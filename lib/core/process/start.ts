// Starts every agent, check and set-up script: `ctx.exec` and `ctx.spawn`. Each passes the processPrepare hook.
// This uses Node's `spawn` and not zx, which keeps all of a command's output in memory.

import { type ChildProcess, type StdioOptions, spawn } from 'node:child_process'
import { appendFileSync, closeSync, openSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type {
  ExecOptions,
  ExecResult,
  ProcessExit,
  ProcessOptions,
  RunningProcess,
  SpawnOptions,
} from '../../../hooks/process.ts'
import type { Context } from '../context.ts'
import { codeOf, UserError } from '../errors.ts'
import { statOf } from '../files/paths.ts'
import { withScratchDir } from '../files/scratch.ts'
import { childEnvironment, findBash } from './environment.ts'
import { MAX_LINE_MEGABYTES, prepareLog, splitLines } from './output.ts'
import { endProcessTree, isProcessTag, newProcessTag, sendSignal } from './tree.ts'
import { withWalls } from './walls.ts'
import { prepareWatchdog, watch } from './watchdog.ts'

const STDERR_CHARACTERS = 4000

/** How long to wait for more output once a program is gone: something that it started may hold the pipe open. */
const DRAIN_MS = 500

const INTERRUPT_MS = 700

interface Launch extends ProcessOptions, Pick<SpawnOptions, 'endpoint'> {
  bin: string
  args: string[]
  signal: AbortSignal
  stdio: StdioOptions
}

function waitForExit(child: ChildProcess): Promise<Omit<ProcessExit, 'stderr'>> {
  return new Promise((done) => {
    child.on('error', (error) => {
      const reason = codeOf(error) === 'ENOENT' ? 'not found' : (codeOf(error) ?? error.message)
      done({ status: 1, startError: `${child.spawnfile}: ${reason}` })
    })
    child.on('exit', (code, signal) => {
      const finish = () => {
        clearTimeout(drain)
        done({ status: code ?? signal ?? 1 })
      }
      // The immediate lets output that is already waiting be read first, however late the timer ran.
      const drain = setTimeout(() => setImmediate(finish), DRAIN_MS)
      child.on('close', finish)
    })
  })
}

/** On SIGINT an agent still reports what the run has cost, which it does not on SIGTERM. */
async function interrupt({ pid, stdin, stdout }: ChildProcess): Promise<void> {
  if (pid === undefined || !stdout?.readable) return
  stdin?.end()
  // The program may be behind a wrapper that ends first, so we signal the group and wait for the output to end.
  sendSignal(-pid, 'SIGINT')
  const deadline = Date.now() + INTERRUPT_MS
  while (stdout.readable && Date.now() < deadline) await sleep(10)
}

/** Starts the process as the plugins leave it, under the watchdog. The signal ends it with all that it started. */
async function launch(options: Launch, ctx: Context) {
  const life = new AbortController()
  try {
    const started = await startPrepared(options, life.signal, ctx)
    return { ...started, exit: started.exit.finally(() => life.abort()) }
  } catch (error) {
    life.abort()
    throw error
  }
}

async function startPrepared({ bin, args, signal, stdio, ...options }: Launch, ended: AbortSignal, ctx: Context) {
  const cwd = resolve(ctx.cwd, options.cwd ?? ctx.root)
  const { purpose = 'exec', allowRead = [], allowWrite = [cwd], hide = [] } = options
  const tag = newProcessTag()
  const env = childEnvironment({ ...options.env, [tag]: '1' })
  const tags = Object.fromEntries(Object.entries(env).filter(([name]) => isProcessTag(name)))
  const plain = { purpose, bin, args, cwd, env, allowRead, allowWrite, hide }
  const wanted = withWalls(plain, { endpoint: options.endpoint, ended })
  const request = await ctx.bus.call('processPrepare', wanted, ctx)
  // `spawn` would report this as a missing program.
  if (!statOf(request.cwd)?.isDirectory()) {
    throw new UserError('path.missing', `${request.cwd} is not a folder`, { hint: 'Check the path.' })
  }
  signal.throwIfAborted()
  // In a process group of its own, so that a Ctrl-C reaches it only through us, once, and in order.
  const settings = { cwd: request.cwd, env: { ...request.env, ...tags }, stdio, detached: true }
  prepareWatchdog()
  const child = spawn(request.bin, request.args, settings)
  const exited = waitForExit(child)
  if (child.pid === undefined && request.bin !== bin) {
    const message = `${request.bin}, which a processPrepare plugin named, could not be started`
    const hint = `Install it, or correct the plugin: ${ctx.bus.listeners('processPrepare').join(' or ')}.`
    throw new UserError('plugin.bad-result', message, { hint })
  }
  // By its id too, since a wrapper such as `env -i` drops the tag.
  const release = watch(tag, child.pid)
  let stopping: Promise<void> | undefined
  const stop = () => {
    stopping ??= endProcessTree(tag, child.pid, () => interrupt(child))
  }
  signal.addEventListener('abort', stop)
  const exit = exited.then(async (ending) => {
    signal.removeEventListener('abort', stop)
    // A program that was killed from outside has had no chance to end its children.
    if (typeof ending.status === 'string') stop()
    await stopping
    await release()
    return ending
  })
  return { child, stop, exit }
}

/** Runs a bash command line. Its output goes to files, since a server that it starts would hold a pipe open. */
export function runCommandLine(line: string, options: ExecOptions, ctx: Context): Promise<ExecResult> {
  const { signal } = ctx
  const { timeoutSeconds } = options
  return withScratchDir(async (dir) => {
    const [stdout, stderr] = [join(dir, 'stdout'), join(dir, 'stderr')]
    const files = [openSync(stdout, 'w'), openSync(stderr, 'w')]
    const bash: Launch = { ...options, bin: findBash(), args: ['-c', line], signal, stdio: ['ignore', ...files] }
    const { stop, exit } = await launch(bash, ctx).finally(() => files.forEach(closeSync))
    let timedOut = false
    const giveUp = () => {
      timedOut = true
      stop()
    }
    const timer = timeoutSeconds && setTimeout(giveUp, timeoutSeconds * 1000)
    const { status, startError } = await exit
    clearTimeout(timer)
    signal.throwIfAborted()
    if (startError) throw new Error(startError)
    if (timedOut) {
      const hint = 'Find out why it is so slow.'
      throw new UserError('command.timeout', `it did not finish in ${timeoutSeconds} s`, { hint })
    }
    const exitCode = typeof status === 'number' ? status : 1
    return { exitCode, stdout: readFileSync(stdout, 'utf8'), stderr: readFileSync(stderr, 'utf8') }
  })
}

/** Starts a program to talk to line by line. Its output takes the same memory however long it is. */
export async function spawnProgram(options: SpawnOptions, ctx: Context): Promise<RunningProcess> {
  const { signal = ctx.signal, onLine, logFile } = options
  if (logFile !== undefined) prepareLog(logFile)
  const { child, ...running } = await launch({ ...options, signal, stdio: 'pipe' }, ctx)
  const warnOfLongLine = () =>
    ctx.log.warn(`An event of more than ${MAX_LINE_MEGABYTES} MB is in the raw log, but not in the transcript.`)
  const lines = splitLines(onLine, options.onLongLine ?? warnOfLongLine)
  const failures: unknown[] = []
  let stderr = ''

  function stop(error?: unknown) {
    if (error !== undefined) failures.push(error)
    running.stop()
  }

  // It may exit before it has read its input; its exit says why.
  child.stdin?.on('error', () => {})
  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-STDERR_CHARACTERS)
  })
  child.stdout?.on('data', (chunk: Buffer) => {
    try {
      // Written at once, so that a slow disk holds the program back and nothing queues here.
      if (logFile !== undefined) appendFileSync(logFile, chunk)
      if (failures.length === 0) lines.push(chunk)
    } catch (error) {
      stop(error)
    }
  })

  const exit = running.exit.then((ending) => {
    for (const stream of [child.stdin, child.stdout, child.stderr]) stream?.destroy()
    if (failures.length > 0) throw failures[0]
    lines.end()
    return { ...ending, stderr: stderr.trim() }
  })
  return { write: (text) => void child.stdin?.write(text), endInput: () => void child.stdin?.end(), stop, exit }
}
