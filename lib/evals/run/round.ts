// A worker's side of an eval: each task runs the agent if need be, and then grades the run.

import { appendFile } from 'node:fs/promises'
import type { Context } from '../../core/context.ts'
import { withScratchDir } from '../../core/files/scratch.ts'
import { writeTree } from '../../runs/content.ts'
import type { JobType } from '../../runs/executor.ts'
import { runStore } from '../store.ts'
import { restoreChanges } from './changes.ts'
import { gradeRun } from './grading.ts'
import type { ActiveRun, Round, RoundResult } from './job.ts'
import { runScenario } from './runner.ts'
import { createSimulatedUser } from './simulated-user.ts'
import { withScenarioWorkspace } from './workspace.ts'

/** Runs `work` with a function that gives a worktree. It is made on the first call, and lasts until `work` ends. */
async function withLazyWorktree(
  withWorktree: (use: (path: string) => Promise<void>) => Promise<void>,
  work: (worktree: () => Promise<string>) => Promise<void>,
): Promise<void> {
  let release = () => {}
  let removed: Promise<void> | undefined
  let path: Promise<string> | undefined
  const make = () =>
    new Promise<string>((resolve, reject) => {
      removed = withWorktree((made) => {
        resolve(made)
        return released
      }).catch(reject)
    })
  const released = new Promise<void>((resolve) => {
    release = resolve
  })
  try {
    await work(() => (path ??= make()))
  } finally {
    release()
    await removed
  }
}

/** Grades the run that an earlier command stored. Gives `false` if there is none that is whole. */
async function gradeStoredRun(active: ActiveRun, ctx: Context): Promise<boolean> {
  const { id, stored, worker, user } = active
  if (!stored) return false
  return withScratchDir(async (scratch) => {
    const store = runStore(scratch, id)
    await writeTree(stored, store.dir, worker.content)
    const run = store.readRun()
    if (!run) return false
    if (run.status === 'waiting') {
      // A run that stopped on a question is whole if its user has nothing to add.
      const answer = await user({ kind: 'turn', text: run.text, options: [] }, [], worker.metered(ctx))
      if (answer !== undefined) return false
      await worker.send({ type: 'run', id, run: { ...run, status: 'finished' } })
    }
    // Graders are promised a log, if only an empty one.
    await appendFile(store.logFile, '')
    const evidence = { ...store.readRecord(), text: run.text, logFile: store.logFile }

    async function withRebuiltWorktree(use: (path: string) => Promise<void>): Promise<void> {
      if (!run?.files_complete)
        throw new Error('the run left secrets, or more than could be saved, so its worktree cannot be rebuilt')
      return withScenarioWorkspace(active, ctx, async ({ worktree }) => {
        await restoreChanges(worktree, evidence)
        await use(worktree)
      })
    }
    await withLazyWorktree(withRebuiltWorktree, (worktree) =>
      gradeRun(active, { ...evidence, worktree }, { rebuilt: true, earlier: store.readGrade() }, ctx),
    )
    return true
  })
}

async function runAndGrade(active: ActiveRun, ctx: Context): Promise<void> {
  if (await gradeStoredRun(active, ctx)) return
  await withScenarioWorkspace(active, ctx, async (scope, scoped) => {
    const evidence = await runScenario(active, scope, scoped)
    if (evidence) await gradeRun(active, evidence, { rebuilt: false }, scoped)
  })
}

export const evalRound: JobType<Round, RoundResult> = {
  name: 'eval-round',
  open(round, worker, ctx) {
    const user = createSimulatedUser(round, (answer) => worker.send({ type: 'answer', answer }))
    return (task) => runAndGrade({ ...task, round, worker, user }, ctx)
  },
}
