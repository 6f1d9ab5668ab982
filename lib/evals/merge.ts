import { existsSync, readdirSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { Context, Outcome } from '../core/context.ts'
import { UserError } from '../core/errors.ts'
import { expandPath, statOf } from '../core/files/paths.ts'
import { TOOL_FOLDERS } from '../core/files/walk.ts'
import { readRecord } from '../core/store/records.ts'
import { agentsOf } from '../runs/agents.ts'
import { conditionsOf } from '../runs/plan.ts'
import { basePlanFormat } from '../runs/plan-schema.ts'
import { planFileOf } from '../runs/store.ts'
import type { EvalFields } from './output-schema.ts'
import { ownScenarios, readRequire, withoutPaths } from './plan.ts'
import { type Plan, planFormat } from './plan-schema.ts'
import { publish } from './results/publish.ts'
import type { Origin } from './results/read.ts'
import { takeReviews } from './review/take.ts'

const MAX_DEPTH = 5

export interface ReportInput {
  dir: string[]
  out?: string
  threshold?: number
  require?: Plan['require']
  review?: string[]
}

/** The evals in and under `dir`. The runs of `trigger` and `improve` lie beside them, in folders of the same form. */
function findEvalDirs(dir: string, depth = 0): string[] {
  const plan = existsSync(join(dir, 'skills')) ? readRecord(planFileOf(dir), basePlanFormat) : undefined
  if (plan) return 'queries' in plan ? [] : [dir]
  if (depth >= MAX_DEPTH) return []
  const entries = readdirSync(dir, { withFileTypes: true })
  const folders = entries.filter((entry) => entry.isDirectory() && !TOOL_FOLDERS.includes(entry.name))
  return folders.flatMap(({ name }) => findEvalDirs(join(dir, name), depth + 1))
}

function readEvalsUnder(path: string): Origin[] {
  const dirs = statOf(path)?.isDirectory() ? findEvalDirs(basename(path) === 'reports' ? dirname(path) : path) : []
  if (dirs.length > 0) return dirs.map((dir) => ({ dir, plan: readRecord(planFileOf(dir), planFormat) as Plan }))
  throw new UserError('eval.missing', `There is no eval under ${path}`, {
    hint: "Give the folder that eval's --out named, or its run_dir.",
  })
}

/** What shards of one eval have in common. Paths are left out: each machine has its own. */
const IDENTITY: Record<string, (plan: Plan) => unknown> = {
  'the skill': (plan) => plan.skill.hash,
  'the number of shards': (plan) => plan.shard?.count,
  'the scenarios': (plan) => plan.scenarios.map(({ id, task, criteria }) => [id, withoutPaths(task), criteria]),
  'the runs': (plan) => [plan.jobs, plan.baseline_ref],
  'the permissions': (plan) => [plan.permission_mode, plan.allowed_tools],
  'the plugin': (plan) => plan.plugin?.hash,
  // A resumed shard may have had its limits raised.
  'the conditions': (plan) => ({ ...conditionsOf(plan), max_turns: null, max_run_cost_usd: null }),
  'the agents': agentsOf,
  'the commit': (plan) => plan.source?.ref,
}

function checkSameEval(one: Origin, other: Origin): void {
  for (const [what, valueIn] of Object.entries(IDENTITY)) {
    if (JSON.stringify(valueIn(one.plan)) === JSON.stringify(valueIn(other.plan))) continue
    const message = `${one.dir} and ${other.dir} are not parts of one eval: they differ in ${what}`
    throw new UserError('eval.mismatch', message, { hint: 'Run every shard from the same commit with the same flags.' })
  }
}

/** Writes one report for the shards of an eval, or the reports of a whole one again. */
export async function mergeReports(input: ReportInput, ctx: Context): Promise<Outcome<EvalFields>> {
  const found = input.dir
    .flatMap((path) => readEvalsUnder(expandPath(path, ctx.cwd)))
    .sort((a, b) => (a.plan.run_id < b.plan.run_id ? -1 : 1))
  // Of a shard that was run again, the latest counts.
  const latest = new Map(found.map((one) => [`${one.plan.shard?.index}/${one.plan.shard?.count}`, one]))
  const newest = found.at(-1) as Origin
  const shards = [...latest.values()].filter(({ plan }) => (plan.shard === null) === (newest.plan.shard === null))
  for (const shard of shards) checkSameEval(shard, newest)
  const skipped = new Set(found.map(({ dir }) => dir)).size - shards.length
  if (skipped > 0) ctx.log.warn(`Only the latest eval of each shard counts; ${skipped} earlier were left out.`)
  // A gate that any shard asked for holds for them all.
  const require = input.require ?? shards.find((shard) => shard.plan.require)?.plan.require
  const plan = {
    ...newest.plan,
    ...readRequire({ require }, newest.plan.jobs),
    threshold: input.threshold ?? Math.max(...shards.map((shard) => shard.plan.threshold)),
  }
  const parts = plan.scenarios.map((scenario) => ({
    scenario,
    origin: shards.find((shard) => ownScenarios(shard.plan).some(({ id }) => id === scenario.id)),
  }))
  const missing = parts.filter(({ origin }) => !origin).map(({ scenario }) => scenario.id)
  if (missing.length > 0) ctx.log.warn(`The shard with ${missing.join(', ')} is missing.`)
  await takeReviews(input.review ?? [], shards, ctx)
  const home =
    input.out === undefined ? join(ctx.config.evals.dir, basename(plan.skill.name)) : expandPath(input.out, ctx.cwd)
  return publish({ plan, parts }, join(home, 'reports'), ctx)
}
