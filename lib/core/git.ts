import type { ExecResult } from '../../hooks/plugin.ts'
import { UserError } from './errors.ts'
import { COMMAND_NOT_FOUND, run } from './shell.ts'

/** Runs git in `dir` and gives its result, whatever the exit code. */
export async function tryGit(dir: string, args: string[], signal?: AbortSignal): Promise<ExecResult> {
  // Our own working directory may be the worktree that has just been deleted.
  const result = await run(['git', '-C', dir, ...args], { cwd: '/', signal })
  if (result.exitCode === COMMAND_NOT_FOUND && /\bgit: .*not found/.test(result.stderr)) {
    throw new UserError('git.missing', 'git was not found on PATH', { hint: 'Install git.' })
  }
  return result
}

export function gitFailure(dir: string, args: string[], result: ExecResult): UserError {
  return new UserError('git.failed', `git ${args.join(' ')} failed in ${dir}: ${result.stderr.trim()}`, {
    hint: 'Mend what git reports, then run the command again.',
  })
}

/** Runs git in `dir` and gives its output, or throws with git's own words. */
export async function git(dir: string, args: string[], signal?: AbortSignal): Promise<string> {
  const result = await tryGit(dir, args, signal)
  if (result.exitCode !== 0) throw gitFailure(dir, args, result)
  return result.stdout
}
