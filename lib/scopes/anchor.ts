// With extensions.worktreeConfig on, git applies a repository's core.worktree and core.bare to all its worktrees.
// A command in ours, the agent's included, would then check out, reset or clean the user's own files.

import { existsSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { UserError } from '../core/errors.ts'
import { realPath, statOf } from '../core/files/paths.ts'
import { shellIn } from '../core/process/git.ts'

/** The git folder of a linked worktree. That of a clone or a submodule has no `commondir`. */
function findLinkedGitDir(path: string): string | undefined {
  const pointer = join(path, '.git')
  const target = statOf(pointer)?.isFile() ? /^gitdir: (.+)/.exec(readFileSync(pointer, 'utf8'))?.[1] : undefined
  return target && existsSync(resolve(path, target, 'commondir')) ? resolve(path, target) : undefined
}

/** Makes git, run in this worktree, work on this worktree and no other, and has git confirm it. */
export async function anchorWorktree(path: string): Promise<void> {
  if (!existsSync(join(path, '.git'))) return
  const real = realPath(path)
  const gitDir = findLinkedGitDir(path)
  const $ = shellIn(path, { nothrow: true })
  // git ignores this file while the extension is off, and it is ready should somebody turn that on.
  const config = gitDir && join(gitDir, 'config.worktree')
  const { stdout, stderr } = config
    ? await $`git config --file ${config} core.worktree ${real} &&
        git config --file ${config} core.bare false &&
        git rev-parse --show-toplevel`
    : await $`git rev-parse --show-toplevel`
  const target = stdout.replace(/\n$/, '')
  if (target === real) return
  // A provider that is not ours may make a worktree that only the git in its container can use.
  if (target === '' && !gitDir) return
  const fault = target === '' ? `fails: ${stderr.trim()}` : `would work on the files of ${target}`
  throw new UserError('worktree.misdirected', `In the worktree ${path}, git ${fault}`, {
    hint: 'Find the setting with `git config --show-origin core.worktree`, and unset it. No agent was started.',
  })
}
