import type { ExecResult } from '../../../hooks/plugin.ts'
import { UserError } from '../errors.ts'
import { COMMAND_NOT_FOUND, runAll } from './shell.ts'

/** Runs git commands in `dir` until one fails, and gives the result whatever the exit code. */
export async function tryGitAll(dir: string, commands: string[][], signal?: AbortSignal): Promise<ExecResult> {
  const lines = commands.map((args) => ['git', '-C', dir, ...args])
  // Our own working directory may be the worktree that has just been deleted.
  const result = await runAll(lines, { cwd: '/', signal })
  if (result.exitCode === COMMAND_NOT_FOUND && /\bgit: (command )?not found/.test(result.stderr)) {
    throw new UserError('git.missing', 'git was not found on PATH', { hint: 'Install git.' })
  }
  return result
}

export const tryGit = (dir: string, args: string[], signal?: AbortSignal) => tryGitAll(dir, [args], signal)

/** Runs git in `dir` and gives its output, or throws with git's own words. */
export async function git(dir: string, args: string[], signal?: AbortSignal): Promise<string> {
  const { exitCode, stdout, stderr } = await tryGit(dir, args, signal)
  if (exitCode === 0) return stdout
  throw new UserError('git.failed', `git ${args.join(' ')} failed in ${dir}: ${stderr.trim()}`, {
    hint: 'Fix what git reports, then run the command again.',
  })
}

/** The entries that a git command lists with `-z`; none if it fails. */
export const gitEntries = async (dir: string, args: string[]) =>
  (await tryGit(dir, args)).stdout.split('\0').filter(Boolean)
