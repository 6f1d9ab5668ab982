// Where a job's agent works: a worktree of its own, which lasts for one task.

import { existsSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { AgentOptions, AgentResult, Purpose } from '../../hooks/agent.ts'
import type { Context } from '../core/context.ts'
import { isInside, realPath } from '../core/files/paths.ts'
import { unique } from '../core/lists.ts'
import { entriesOf, shellIn } from '../core/process/git.ts'
import { secretsOf } from '../core/secrets/secrets.ts'
import type { Scope } from '../scopes/scope.ts'
import { withinScope } from '../scopes/setup.ts'
import { withTemporaryScope } from '../scopes/temporary.ts'
import { shieldWorktree } from '../scopes/worktree.ts'
import type { JobSettings, Machine } from './executor.ts'

/** Keeps a git command line well under the system's limit. */
const FILES_A_COMMAND = 200

/** Takes committed files out of a worktree, in a way that `git status` does not show. */
async function hideFiles(worktree: string, hiddenPaths: string[]): Promise<void> {
  const real = unique(hiddenPaths.map((path) => realPath(join(worktree, path))))
  // A link may lead out of the worktree, to the user's own files.
  const paths = real.filter((path) => existsSync(path) && isInside(realPath(worktree), path))
  if (paths.length === 0) return
  if (existsSync(join(worktree, '.git'))) {
    const $ = shellIn(worktree, { nothrow: true })
    const files = entriesOf(await $`git --literal-pathspecs ls-files -z -- ${paths}`)
    while (files.length > 0) await $`git update-index --skip-worktree -- ${files.splice(0, FILES_A_COMMAND)}`
  }
  for (const path of paths) await rm(path, { recursive: true, force: true })
}

/** Runs `work` in a new worktree that lacks the job's hidden files. What its context starts ends with the worktree. */
export function withWorkspace<T>(
  { commit, hiddenPaths, timeoutSeconds, purpose }: JobSettings & { purpose: Purpose },
  { repo }: Machine,
  ctx: Context,
  work: (scope: Scope, ctx: Context) => Promise<T>,
): Promise<T> {
  return withTemporaryScope({ source: { repo, ref: commit }, purpose, timeoutSeconds }, ctx, async (scope) => {
    await hideFiles(scope.worktree, hiddenPaths)
    return work(scope, withinScope(scope, ctx))
  })
}

/** Runs the agent under test in a workspace, with the job's grant. Afterwards the workspace's secrets are known. */
export async function runInWorkspace(
  options: AgentOptions,
  { permissionMode, allowedTools }: JobSettings,
  { worktree, record }: Scope,
  ctx: Context,
): Promise<AgentResult> {
  const secrets = secretsOf(ctx)
  secrets.learn({ env: options.env })
  // Before the run as well as after it, since the agent may move or delete a credential file.
  await secrets.learnFolder(record.repo)
  await secrets.learnFolder(worktree)
  shieldWorktree(worktree, ctx.agent)
  try {
    return await ctx.runAgent({
      ...options,
      cwd: worktree,
      access: 'full',
      permissionMode: permissionMode ?? undefined,
      allowedTools,
      env: { ...options.env, [record.process_tag]: '1' },
    })
  } finally {
    await secrets.learnFolder(worktree)
  }
}
