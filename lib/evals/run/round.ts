// A worker's side of an eval: each task runs the agent if need be, and then grades the run.

import { appendFile } from 'node:fs/promises'
import type { RunRecord } from '../../../hooks/eval.ts'
import type { Context } from '../../core/context.ts'
import { withScratchDir } from '../../core/files/scratch.ts'
import { writeTree } from '../../runs/content.ts'
import type { JobType } from '../../runs/executor.ts'
import { runStore } from '../store.ts'
import { restoreChanges } from './changes.ts'
import { gradeRun } from './grading.ts'
import type { ActiveRun, Round, RoundResult } from './job.ts'
import { asksForChoice } from './loading.ts'
import { withOldDenials } from './old-denials.ts'
import { copyWorkspace, needsOriginals, remakeOriginals } from './originals.ts'
import { runScenario } from './runner.ts'
import { createSimulatedUser } from './simulated-user.ts'
import { withScenarioWorkspace } from './workspace.ts'

/** Most gradings need no originals, so they are made only when a grader asks. */
function originalsOnDemand(active: ActiveRun, record: RunRecord, scratch: string, ctx: Context) {
  let made: Promise<string> | undefined
  return () => {
    made ??= remakeOriginals(active, record, scratch, ctx)
    return made
  }
}

/** A run's worktree, rebuilt from its saved files. It lasts until `remove` is called. */
function rebuildWorktree(active: ActiveRun, record: RunRecord, ctx: Context) {
  return new Promise<{ path: string; remove(): Promise<void> }>((resolve, reject) => {
    const removed = withScenarioWorkspace(active, ctx, async ({ worktree }) => {
      await restoreChanges(worktree, record)
      await new Promise<void>((release) => {
        function remove(): Promise<void> {
          release()
          return removed
        }
        resolve({ path: worktree, remove })
      })
    }).catch(reject)
  })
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
    const record = store.readRecord()
    const transcript = await withOldDenials(record.transcript, run, store.logFile, ctx.log)
    const evidence = {
      ...record,
      transcript,
      text: run.text,
      logFile: store.logFile,
      usage: run.usage,
      editedInSkill: run.edited_in_skill,
    }
    const originals = originalsOnDemand(active, evidence, scratch, ctx)

    // Most gradings need no worktree, so it is made only when a grader asks.
    let rebuilding: ReturnType<typeof rebuildWorktree> | undefined
    const worktree = async () => {
      if (!run.files_complete)
        throw new Error('the run left secrets, or more than could be saved, so its worktree cannot be rebuilt')
      rebuilding ??= rebuildWorktree(active, evidence, ctx)
      return (await rebuilding).path
    }
    try {
      const wasForced = active.arm !== 'baseline' && run.loading !== 'chosen' && run.loading !== 'not-chosen'
      const history = { rebuilt: true, wasForced, earlier: store.readGrade() }
      await gradeRun(active, { ...evidence, worktree, originals }, history, ctx)
    } finally {
      // The grader that asked has been told if it could not be made.
      const rebuilt = await rebuilding?.catch(() => undefined)
      await rebuilt?.remove()
    }
    return true
  })
}

async function runAndGrade(active: ActiveRun, ctx: Context): Promise<void> {
  if (await gradeStoredRun(active, ctx)) return
  const needsDiff = needsOriginals(active.round)
  await withScratchDir((scratch) =>
    withScenarioWorkspace(active, ctx, async (scope, scoped) => {
      if (needsDiff) await copyWorkspace(scope.worktree, scratch, ctx.signal)
      const evidence = await runScenario(active, scope, scoped)
      if (!evidence) return
      const originals = needsDiff ? async () => scratch : originalsOnDemand(active, evidence, scratch, ctx)
      await gradeRun(active, { ...evidence, originals }, { rebuilt: false }, scoped)
    }),
  )
}

function withChoice(round: Round): Round {
  return asksForChoice(round.scenario) ? { ...round, conditions: { ...round.conditions, load: 'auto' } } : round
}

export const evalRound: JobType<Round, RoundResult> = {
  name: 'eval-round',
  open(given, worker, ctx) {
    const round = withChoice(given)
    const user = createSimulatedUser(round, (answer) => worker.send({ type: 'answer', answer }))
    return (task) => runAndGrade({ ...task, round, worker, user }, ctx)
  },
}
