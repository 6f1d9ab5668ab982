// What an eval has cost in all. A run that is tried again, or graded again, loses its own record of that.

import { join } from 'node:path'
import type { Context } from '../core/context.ts'
import { readRecord, writeRecord } from '../core/store/records.ts'
import { type Cost, totalCost } from '../runs/cost.ts'
import type { Session } from '../runs/session.ts'
import { type Plan, spentFormat } from './plan-schema.ts'
import { runStore } from './store.ts'

const fileOf = (dir: string) => join(dir, 'spent.json')

function readRunCosts(dir: string, id: string): Cost[] {
  const store = runStore(dir, id)
  const [run, grade] = [store.readRun(), store.readGrade()]
  // A reused run was paid for by the eval that made it.
  const ofRun =
    run && !run.reused ? [run.usage, { cost_usd: run.persona_cost_usd, cost_known: run.persona_cost_known }] : []
  return grade ? [...ofRun, grade] : ofRun
}

export function readSpent({ plan, dir }: { plan: Plan; dir: string }): Required<Cost> {
  // An eval that an earlier release stored has no total, and that of a killed one lacks its last runs.
  const ofRuns = totalCost(plan.jobs.flatMap(({ id }) => readRunCosts(dir, id)))
  const total = readRecord(fileOf(dir), spentFormat) ?? ofRuns
  return { cost_usd: Math.max(total.cost_usd, ofRuns.cost_usd), cost_known: total.cost_known && ofRuns.cost_known }
}

/** Adds what `work` spends to the eval's total, however it ends. */
export async function withSpendingKept(session: Session<Plan>, ctx: Context, work: () => Promise<void>): Promise<void> {
  const earlier = readSpent(session)
  function save(isWhole: boolean): void {
    const { cost_usd, cost_known } = totalCost([earlier, session.spent])
    writeRecord(fileOf(session.dir), { format_version: 1, cost_usd, cost_known: cost_known && isWhole })
  }
  // Calls that a kill or an interrupt cuts off never say what they cost.
  save(false)
  await work().finally(() => save(!ctx.signal.aborted))
}
