import { existsSync, readdirSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { Context, Outcome } from '../core/context.ts'
import { UserError } from '../core/errors.ts'
import { expandPath, statOf } from '../core/files/paths.ts'
import type { EvalFields } from './output-schema.ts'
import { ownScenarios } from './plan.ts'
import type { Plan } from './plan-schema.ts'
import { publish } from './results/publish.ts'
import { PLAN_FILE, readPlan } from './store.ts'

const MAX_DEPTH = 5

function findRunDirs(dir: string, depth = 0): string[] {
  if (existsSync(join(dir, PLAN_FILE)) && existsSync(join(dir, 'skills'))) return [dir]
  if (depth >= MAX_DEPTH) return []
  const folders = readdirSync(dir, { withFileTypes: true }).filter(
    (entry) => entry.isDirectory() && !['node_modules', '.git'].includes(entry.name),
  )
  return folders.flatMap(({ name }) => findRunDirs(join(dir, name), depth + 1))
}

function evalsUnder(path: string) {
  const dirs = statOf(path)?.isDirectory() ? findRunDirs(basename(path) === 'reports' ? dirname(path) : path) : []
  if (dirs.length > 0) return dirs.map((dir) => ({ dir, plan: readPlan(dir) as Plan }))
  throw new UserError('eval.missing', `There is no eval under ${path}`, {
    hint: "Give the folder that eval's --out named, or its run_dir.",
  })
}

/** What shards of one eval have in common. Paths are left out: each machine has its own. */
const IDENTITY: Record<string, (plan: Plan) => unknown> = {
  'the skill': (plan) => plan.skill.hash,
  'the number of shards': (plan) => plan.shard?.count,
  'the scenarios': (plan) =>
    plan.scenarios.map(({ id, task, criteria }) => [id, task.prompt, task.persona, task.model, criteria]),
  'the runs': (plan) => [plan.jobs, plan.baseline_ref],
  'the permissions': (plan) => [plan.permission_mode, plan.allowed_tools],
  'the commit': (plan) => plan.source?.ref,
}

/** Writes one report for the shards of an eval, or the reports of a whole one again. */
export async function mergeReports(
  input: { dir: string[]; out?: string; threshold?: number },
  ctx: Context,
): Promise<Outcome<EvalFields>> {
  const found = input.dir
    .flatMap((path) => evalsUnder(expandPath(path, ctx.cwd)))
    .sort((a, b) => (a.plan.run_id < b.plan.run_id ? -1 : 1))
  // Of a shard that was run again, the latest counts.
  const latest = new Map(found.map((one) => [`${one.plan.shard?.index}/${one.plan.shard?.count}`, one]))
  const newest = found.at(-1) as (typeof found)[number]
  const shards = [...latest.values()].filter(({ plan }) => (plan.shard === null) === (newest.plan.shard === null))
  for (const { dir, plan } of shards) {
    const differing = Object.entries(IDENTITY).find(
      ([, of]) => JSON.stringify(of(plan)) !== JSON.stringify(of(newest.plan)),
    )
    if (!differing) continue
    throw new UserError(
      'eval.mismatch',
      `${dir} and ${newest.dir} are not parts of one eval: they differ in ${differing[0]}`,
      {
        hint: 'Run every shard from the same commit with the same flags.',
      },
    )
  }
  const skipped = new Set(found.map(({ dir }) => dir)).size - shards.length
  if (skipped > 0) ctx.log.warn(`Only the latest eval of each shard counts; ${skipped} earlier were left out.`)
  const plan = { ...newest.plan, threshold: input.threshold ?? newest.plan.threshold }
  const parts = plan.scenarios.map((scenario) => ({
    scenario,
    origin: shards.find((shard) => ownScenarios(shard.plan).some(({ id }) => id === scenario.id)),
  }))
  const missing = parts.filter(({ origin }) => !origin).map(({ scenario }) => scenario.id)
  if (missing.length > 0) ctx.log.warn(`The shard with ${missing.join(', ')} is missing.`)
  const home =
    input.out === undefined ? join(ctx.config.evals.dir, basename(plan.skill.name)) : expandPath(input.out, ctx.cwd)
  return publish(plan, parts, join(home, 'reports'), ctx)
}
