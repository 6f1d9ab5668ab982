import type { Context } from '../../core/context.ts'
import { withinScope } from '../../scopes/setup.ts'
import { withTemporaryScope } from '../../scopes/temporary.ts'
import { jobsOf, ownScenarios } from '../plan.ts'
import type { StoredRun } from '../plan-schema.ts'
import { jobStore } from '../store.ts'
import { gradeRun, isGraded } from './grading.ts'
import { type PoolLimits, type Progress, workOff } from './pool.ts'
import { type Assignment, purposeOf, runJob } from './runner.ts'
import { metered, type Session } from './session.ts'
import { createSimulatedUsers } from './simulated-user.ts'
import { furnish, restoreChanges } from './workspace.ts'

export interface Limits extends PoolLimits {
  /** Grades only: starts no agent run. */
  regrade?: boolean
}

const scopeFor = ({ job, scenario, session }: Assignment) => ({
  source: session.source,
  purpose: purposeOf(job),
  timeoutSeconds: scenario.task.timeout_seconds ?? session.plan.timeout_seconds,
})

/** Grades a run whose worktree is gone. One is rebuilt only if a grader asks for it. */
async function gradeLater(assignment: Assignment, run: StoredRun, ctx: Context): Promise<void> {
  const { job, scenario, session } = assignment
  const store = jobStore(session.dir, job)
  const evidence = { ...store.readRecord(), text: run.text, logFile: store.logFile }
  let release = () => {}
  const released = new Promise<void>((resolve) => {
    release = resolve
  })
  let lifetime: Promise<void> | undefined
  let path: Promise<string> | undefined
  const rebuild = () =>
    new Promise<string>((resolve, reject) => {
      if (!run.files_complete)
        throw new Error('the run left secrets, or more than could be saved, so its worktree cannot be rebuilt')
      lifetime = withTemporaryScope(scopeFor(assignment), ctx, async (scope) => {
        await furnish(scope.worktree, scenario, session, withinScope(scope, ctx))
        restoreChanges(scope.worktree, evidence)
        resolve(scope.worktree)
        await released
      }).catch(reject)
    })
  const worktree = () => {
    path ??= rebuild()
    return path
  }
  try {
    await gradeRun(assignment, evidence, { path: worktree, rebuilt: true }, ctx)
  } finally {
    release()
    await lifetime
  }
}

/** A run that stopped on a question is whole if its user has nothing to add. */
async function settleWaiting(
  { job, scenario, session, users }: Assignment,
  ctx: Context,
): Promise<StoredRun | undefined> {
  const store = jobStore(session.dir, job)
  const run = store.readRun()
  if (run?.status !== 'waiting') return run
  const answer = await users(scenario, { kind: 'turn', text: run.text, options: [] }, [], metered(session, ctx))
  if (answer !== undefined) return undefined
  const finished = { ...run, status: 'finished' as const }
  store.writeRun(finished, store.readRecord().transcript)
  return finished
}

async function carryOut(assignment: Assignment, ctx: Context): Promise<void> {
  const { scenario, session } = assignment
  const earlier = await settleWaiting(assignment, ctx)
  if (earlier?.status === 'finished') return gradeLater(assignment, earlier, ctx)
  return withTemporaryScope(scopeFor(assignment), ctx, async (scope) => {
    const scoped = withinScope(scope, ctx)
    await furnish(scope.worktree, scenario, session, scoped)
    const evidence = await runJob(assignment, scope, scoped)
    if (evidence) await gradeRun(assignment, evidence, { path: async () => scope.worktree, rebuilt: false }, scoped)
  })
}

/** The jobs that still need a run or a grade, by scenario. A run that ended in an error is tried again. */
function findWork(session: Session, regrade = false): Assignment[][] {
  const { plan, dir } = session
  const users = createSimulatedUsers(dir)
  return ownScenarios(plan).map((scenario) =>
    jobsOf(plan, scenario)
      .filter((job) => {
        const store = jobStore(dir, job)
        const status = store.readRun()?.status
        return status === 'finished'
          ? !isGraded(store.readCurrentGrade(plan), scenario)
          : status !== 'contaminated' && !regrade
      })
      .map((job) => ({ job, scenario, session, users })),
  )
}

/** Works through what is left of an eval. Gives how many jobs it finished, and how many it did not. */
export function workThrough(session: Session, limits: Limits, ctx: Context): Promise<Progress> {
  const groups = findWork(session, limits.regrade)
  // A scenario's runs all start at once, unless a number says how many to keep going across them.
  const queues = limits.concurrency ? [groups.flat()] : groups
  return workOff(
    { queues, carryOut: (job) => carryOut(job, ctx), labelOf: ({ scenario }) => scenario.id },
    session,
    limits,
    ctx,
  )
}
