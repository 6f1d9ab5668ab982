// `eval --until-clear`: a round is one run for each arm and scenario, and the results are looked at after each.

import type { Context } from '../core/context.ts'
import type { Session } from '../runs/session.ts'
import type { runRounds } from './dispatch.ts'
import type { EvalInput } from './plan.ts'
import type { Plan } from './plan-schema.ts'
import { readScenarios, storedEval } from './results/read.ts'
import { runStore } from './store.ts'

export async function runUntilClear(
  runSome: typeof runRounds,
  session: Session<Plan>,
  input: EvalInput,
  ctx: Context,
): Promise<void> {
  const secrets = await ctx.secrets()
  const roundsDue = () => readScenarios(storedEval(session), secrets).rounds?.rounds ?? 0
  // The first pass covers the earlier rounds too, so that a resume tries their errors again, but only once.
  let done = 0
  for (let due = roundsDue(); due > done; due = roundsDue()) {
    await runSome(session, input, ctx, { first: done + 1, last: due })
    if (input.regrade) return
    done = due
  }
}

export const countUnstarted = ({ plan, dir }: Session<Plan>) =>
  plan.jobs.filter(({ id }) => !runStore(dir, id).readRun()).length
