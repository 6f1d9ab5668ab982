// Our own short calls of git, through zx. They run nothing of a skill's or a scenario's, and pass no hook.

import type { ChildProcess } from 'node:child_process'
import { quote, $ as zx } from 'zx/core'
import type { ExecResult } from '../../../hooks/process.ts'
import { UserError } from '../errors.ts'
import { COMMAND_NOT_FOUND, childEnvironment, findBash } from './environment.ts'
import { endProcessTree, newProcessTag } from './tree.ts'

/** How long to wait for more output once a command has ended. */
const DRAIN_MS = 200

interface ShellOptions {
  /** Gives the result whatever the exit code. Without it, a failure throws with git's own words. */
  nothrow?: boolean
  /** When it fires, the command is ended with all that it started, and throws. */
  signal?: AbortSignal
  env?: Record<string, string>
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

/** A zx `$` for git commands in `dir`. Each value stays one word, and a list gives one word for each item. */
export function shellIn(dir: string, { nothrow, signal, env }: ShellOptions = {}) {
  return async (pieces: TemplateStringsArray, ...values: (string | string[])[]): Promise<ExecResult> => {
    signal?.throwIfAborted()
    const tag = newProcessTag()
    const $ = zx({
      // The shell changes folder, so that a missing one is a failed command. Our own may just have been deleted.
      cwd: '/',
      prefix: `cd -P ${quote(dir)} || exit; `,
      postfix: '',
      env: childEnvironment({ ...env, [tag]: '1' }),
      shell: findBash(),
      quote,
      stdio: ['ignore', 'pipe', 'pipe'],
      // Out of the terminal's reach, so that Ctrl-C cannot stop git halfway through a clean-up.
      detached: true,
      nothrow: true,
      quiet: true,
      verbose: false,
    })
    const running = $(pieces, ...values)
    running.child?.on('exit', () => stopReadingSoon(running.child))
    let ending: Promise<void> | undefined
    const end = () => {
      ending = endProcessTree(tag, running.pid)
    }
    signal?.addEventListener('abort', end)
    const { exitCode, stdout, stderr } = await running
    signal?.removeEventListener('abort', end)
    await ending
    signal?.throwIfAborted()
    if (exitCode === COMMAND_NOT_FOUND && /\bgit: (command )?not found/.test(stderr)) {
      throw new UserError('git.missing', 'git was not found on PATH', { hint: 'Install git.' })
    }
    if (exitCode === 0 || nothrow) return { exitCode: exitCode ?? 1, stdout, stderr }
    throw new UserError('git.failed', `${running.cmd} failed in ${dir}: ${stderr.trim()}`, {
      hint: 'Fix what git reports, then run the command again.',
    })
  }
}

/** The entries that a git command listed with `-z`. */
export const entriesOf = ({ stdout }: ExecResult) => stdout.split('\0').filter(Boolean)
