import type { ChildProcess } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { $, quote } from 'zx/core'
import type { ExecOptions, ExecResult } from '../../../hooks/plugin.ts'
import { UserError } from '../errors.ts'
import { findProgram, statOf } from '../files/paths.ts'
import { withScratchDir } from '../files/scratch.ts'
import { childEnvironment } from './environment.ts'
import { endProcessTree, newProcessTag } from './tree.ts'
import { withWatchdog } from './watchdog.ts'

export const COMMAND_NOT_FOUND = 127

/** How long to wait for more output once a command has ended. */
const DRAIN_MS = 200

export interface RunOptions extends ExecOptions {
  signal?: AbortSignal
}

function findBash(): string {
  const bash = findProgram('bash') ?? findProgram('/bin/bash')
  if (bash) return bash
  throw new UserError('bash.missing', 'bash was not found on PATH', { hint: 'Install bash.' })
}

/** zx waits until the pipes close, and a process that a git hook leaves behind holds them open. */
function stopReadingSoon(child: ChildProcess | undefined): void {
  const stop = () => {
    child?.stdout?.destroy()
    child?.stderr?.destroy()
  }
  // The immediate lets output that is already waiting be read first, however late the timer ran.
  setTimeout(() => setImmediate(stop), DRAIN_MS).unref()
}

/**
 * Runs short commands in one shell, until one fails. Each word stays one word.
 * When the signal fires, it ends the command and throws.
 */
export async function runAll(
  commands: string[][],
  { cwd, env, signal, timeoutSeconds }: RunOptions = {},
): Promise<ExecResult> {
  signal?.throwIfAborted()
  // zx would report this as a missing bash.
  if (cwd !== undefined && !statOf(cwd)?.isDirectory()) {
    throw new UserError('path.missing', `${cwd} is not a folder`, { hint: 'Check the path.' })
  }
  const tag = newProcessTag()
  const shell = $({
    cwd,
    env: childEnvironment({ ...env, [tag]: '1' }),
    shell: findBash(),
    quote,
    prefix: '',
    postfix: '',
    stdio: ['ignore', 'pipe', 'pipe'],
    // Out of the terminal's reach, so that Ctrl-C cannot stop git halfway through a clean-up.
    detached: true,
    nothrow: true,
    quiet: true,
    verbose: false,
  })
  const pieces = ['', ...commands.slice(1).map(() => ' && '), '']
  const child = shell(Object.assign(pieces, { raw: pieces }), ...commands)
  child.child?.on('exit', () => stopReadingSoon(child.child))
  let ending: Promise<void> | undefined
  const end = () => {
    ending = endProcessTree(tag, child.pid)
  }
  signal?.addEventListener('abort', end)
  const timer = timeoutSeconds && setTimeout(end, timeoutSeconds * 1000)
  const { exitCode, stdout, stderr } = await child
  clearTimeout(timer)
  signal?.removeEventListener('abort', end)
  await ending
  signal?.throwIfAborted()
  if (ending)
    throw new UserError('command.timeout', `it did not finish in ${timeoutSeconds} s`, {
      hint: 'Find out why it is so slow.',
    })
  return { exitCode: exitCode ?? 1, stdout, stderr }
}

export const run = (words: string[], options?: RunOptions) => runAll([words], options)

/** Runs a command line that the user wrote. Its output goes to files: a server that it starts would hold a pipe open. */
export function runCommandLine(line: string, options: RunOptions): Promise<ExecResult> {
  return withScratchDir(async (dir) => {
    const [out, err] = [join(dir, 'stdout'), join(dir, 'stderr')]
    const words = [findBash(), '-c', 'exec "$BASH" -c "$1" >"$2" 2>"$3"', 'bash', line, out, err]
    const tag = newProcessTag()
    const { exitCode } = await withWatchdog(tag, () => run(words, { ...options, env: { ...options.env, [tag]: '1' } }))
    return { exitCode, stdout: readFileSync(out, 'utf8'), stderr: readFileSync(err, 'utf8') }
  })
}
