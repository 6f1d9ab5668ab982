// Works through a suite's evals with one pool and one budget. A fault in one of them does not stop the others.

import pMap from 'p-map'
import type { Context } from '../core/context.ts'
import { describeError } from '../core/errors.ts'
import { unique } from '../core/lists.ts'
import { readRecord, writeRecord } from '../core/store/records.ts'
import { defineEval } from '../evals/eval.ts'
import { type Plan, planFormat } from '../evals/plan-schema.ts'
import { allowsMore, type Budget } from '../runs/budget.ts'
import type { Pool } from '../runs/executor.ts'
import { openPool } from '../runs/pool.ts'
import { Unfinished } from '../runs/session.ts'
import { withRunLock, withSession } from '../runs/steps.ts'
import { planFileOf } from '../runs/store.ts'
import { sweepTemporaryScopes } from '../scopes/temporary.ts'
import { evalInputOf, type SuiteInput } from './input.ts'
import { findOwnMachine } from './outline.ts'
import type { PlannedEval, PlannedSkill } from './plan-schema.ts'
import { dropOldRuns } from './reuse/kept-runs.ts'
import { withReuse } from './reuse/rounds.ts'
import { evalDirOf, type StoredSuite, writeSuite } from './store.ts'

interface Work {
  suite: StoredSuite
  input: SuiteInput
  budget: Budget
  /** After a resume, the plans of the evals that can go on. */
  resumed?: Map<PlannedEval, Plan>
}

interface EvalToRun {
  skill: PlannedSkill
  planned: PlannedEval
  dir: string
}

/** Throws `Unfinished`. */
async function runEval({ skill, planned, dir }: EvalToRun, work: Work, pool: Pool, ctx: Context): Promise<void> {
  const { suite, input, budget } = work
  const reusing = withReuse({
    root: suite.root,
    // A set-up script runs as it is today, which the hashes of a stale skill do not say.
    inputs: skill.is_stale ? [] : planned.inputs,
    fresh: suite.plan.fresh,
    findOwnMachine: ({ plan }) => findOwnMachine(plan, input, ctx),
    note(text) {
      skill.notes = unique([...skill.notes, text])
    },
  })
  const experiment = await defineEval(evalInputOf(input, skill, planned, ctx), ctx, reusing)
  const plan = readRecord(planFileOf(dir), planFormat) as Plan
  await withSession(experiment, { plan, dir, pool, budget }, ctx, async (session) => {
    try {
      await experiment.measure(session)
    } catch (error) {
      // So that the skill's newest report is not an earlier eval's.
      if (error instanceof Unfinished) await experiment.reportUnfinished(session, { need: 'limit', reason: '' })
      throw error
    }
  })
}

export async function runEvals(work: Work, ctx: Context): Promise<void> {
  const { suite, input, budget, resumed } = work
  const evals = suite.plan.skills.flatMap((skill) =>
    skill.evals.flatMap((planned) => {
      const { run_id, error } = planned
      return run_id === null || error ? [] : [{ skill, planned, dir: evalDirOf(suite.root, skill, run_id) }]
    }),
  )
  writeSuite(suite)
  if (evals.length === 0) return
  // All at once, so that an eval which the budget never reaches has the new gates too.
  for (const { planned, dir } of evals) {
    const plan = resumed?.get(planned)
    if (plan) await withRunLock(dir, async () => writeRecord(planFileOf(dir), plan))
  }
  await sweepTemporaryScopes(ctx)
  dropOldRuns(suite.root, ctx)
  const pool = await openPool(input, ctx)

  async function attempt(one: EvalToRun): Promise<void> {
    if (ctx.signal.aborted || !allowsMore(budget)) return
    try {
      await withRunLock(one.dir, () => runEval(one, work, pool, ctx))
    } catch (error) {
      if (error instanceof Unfinished || ctx.signal.aborted) return
      one.planned.error = describeError(error)
      ctx.log.warn(`${one.skill.place}: ${one.planned.error.message}`)
    }
  }

  try {
    await pMap(evals, attempt, { concurrency: pool.width })
  } finally {
    writeSuite(suite)
    await pool.close()
  }
}
