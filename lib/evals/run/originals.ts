// The files that a run modified or deleted, as they were when the agent started. A diff is made against them.

import { constants } from 'node:fs'
import { cp } from 'node:fs/promises'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { RunRecord } from '../../../hooks/eval.ts'
import type { Context } from '../../core/context.ts'
import { listFiles } from '../../core/files/walk.ts'
import { readVersion } from '../checks/unified-diff.ts'
import { checksIn } from '../suite/checks.ts'
import { UNWATCHED } from './changes.ts'
import type { ActiveRun, Round } from './job.ts'
import { withScenarioWorkspace } from './workspace.ts'

export const needsOriginals = ({ scenario }: Round) =>
  checksIn(scenario).some(({ type, target }) => type === 'diff' || target === 'diff')

async function copyFiles(from: string, to: string, paths: string[], signal: AbortSignal): Promise<void> {
  const options = { verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE }
  for (const path of paths) {
    signal.throwIfAborted()
    // A check that needs a file which is not there says so.
    await cp(join(from, path), join(to, path), options).catch(() => {})
  }
}

/** Before the agent starts, when it is not yet known which files it will change. */
export async function copyWorkspace(worktree: string, to: string, signal: AbortSignal): Promise<void> {
  const files = await listFiles(worktree, { skip: UNWATCHED, onUnreadable: () => {} }, signal)
  const paths = files.map(({ path }) => path)
  await copyFiles(worktree, to, paths, signal)
}

/**
 * Afterwards, from fresh workspaces of the scenario. There are two, because set-up may write a time, a path or a random
 * value, and a file on which they disagree is left out. Gives a folder in `scratch`.
 */
export async function remakeOriginals(active: ActiveRun, { files }: RunRecord, scratch: string, ctx: Context) {
  const paths = files.filter(({ change }) => change !== 'added').map(({ path }) => path)
  const [first, agreed] = [join(scratch, 'first'), join(scratch, 'agreed')]
  await withScenarioWorkspace(active, ctx, ({ worktree }) => copyFiles(worktree, first, paths, ctx.signal))
  await withScenarioWorkspace(active, ctx, ({ worktree }) => {
    const same = paths.filter((path) => isDeepStrictEqual(readVersion(first, path), readVersion(worktree, path)))
    return copyFiles(worktree, agreed, same, ctx.signal)
  })
  return agreed
}
