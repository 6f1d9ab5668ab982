// `report` on a suite: writes its reports again, from one folder or from those of its shards.

import { readdirSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { Context, Outcome } from '../core/context.ts'
import { UserError } from '../core/errors.ts'
import { expandPath, statOf } from '../core/files/paths.ts'
import { TOOL_FOLDERS } from '../core/files/walk.ts'
import { compareText, uniqueBy } from '../core/lists.ts'
import { readRecord } from '../core/store/records.ts'
import type { ReportInput } from '../evals/merge.ts'
import { NOTHING_RUN } from '../evals/output-schema.ts'
import { type Plan, planFormat } from '../evals/plan-schema.ts'
import { publish } from '../evals/results/publish.ts'
import { takeReviews } from '../evals/review/take.ts'
import { planFileOf } from '../runs/store.ts'
import { resultsRootOf } from './input.ts'
import type { PlannedSkill, SuitePlan } from './plan-schema.ts'
import { publishSuite } from './publish.ts'
import { readEval, readSuiteResults, type SuiteToReport } from './results.ts'
import {
  evalDirOf,
  readSuitePlan,
  type StoredSuite,
  SUITES_FOLDER,
  suiteReportsDirOf,
  suiteRunsDirOf,
} from './store.ts'

/** As deep as a CI's downloaded artifacts go. */
const MAX_DEPTH = 2

function readSuite(dir: string): StoredSuite[] {
  const plan = readSuitePlan(dir)
  return plan ? [{ root: join(dir, '../../..'), plan }] : []
}

const foldersIn = (dir: string) =>
  (statOf(dir)?.isDirectory() ? readdirSync(dir, { withFileTypes: true }) : [])
    .filter((entry) => entry.isDirectory() && !TOOL_FOLDERS.includes(entry.name))
    .map(({ name }) => join(dir, name))

/** The suites in a folder of results, or under it, or the one whose folder this is. */
function findSuites(path: string, depth = 0): StoredSuite[] {
  const names = [path, dirname(path), dirname(dirname(path))].map((dir) => basename(dir))
  const levels = depth === 0 ? names.indexOf(SUITES_FOLDER) : -1
  if (levels === 2 && names[1] === 'runs') return readSuite(path)
  const root = levels === 0 || levels === 1 ? join(path, '../'.repeat(levels + 1)) : path
  if (statOf(suiteRunsDirOf(root))) return foldersIn(suiteRunsDirOf(root)).flatMap(readSuite)
  return depth < MAX_DEPTH ? foldersIn(path).flatMap((inner) => findSuites(inner, depth + 1)) : []
}

const isToRun = ({ state }: PlannedSkill) => state === 'planned' || state === 'other-shard'

/** What shards of one suite have in common. Paths are left out: each machine has its own. */
const IDENTITY: Record<string, (plan: SuitePlan) => unknown> = {
  'the commit': ({ commit }) => commit,
  'the number of shards': ({ shard }) => shard?.count,
  'the agents or models': ({ columns }) => columns,
  'the flags that choose what runs': ({ changed, baseline_ref, only }) => [changed, baseline_ref, only],
  'the flags that say how evals are run and judged': ({ settings }) => settings,
  'the skills': ({ skills }) => skills.map((skill) => [skill.place, skill.hashes, isToRun(skill)]),
}

function checkSameSuite(one: StoredSuite, other: StoredSuite): void {
  for (const [what, valueIn] of Object.entries(IDENTITY)) {
    if (JSON.stringify(valueIn(one.plan)) === JSON.stringify(valueIn(other.plan))) continue
    const message = `${one.plan.run_id} and ${other.plan.run_id} are not parts of one suite: they differ in ${what}`
    throw new UserError('eval.mismatch', message, {
      hint: "Run every shard from the same commit with the same flags, or name each suite's run_dir.",
    })
  }
}

const notShards = (one: StoredSuite, other: StoredSuite) =>
  new UserError(
    'eval.mismatch',
    `${one.plan.run_id} is a whole suite, so it cannot be joined with ${other.plan.run_id}`,
    {
      hint: 'Report on each by itself.',
    },
  )

function joinShards(found: StoredSuite[], { threshold, require }: ReportInput, ctx: Context): SuiteToReport {
  // By default all projects keep their suites in one folder.
  const own = found.filter(({ plan }) => plan.project === ctx.root)
  const isOneFolder = found.every(({ root }) => root === found[0]?.root)
  const all = (isOneFolder && own.length > 0 ? own : found).sort((a, b) => compareText(b.plan.run_id, a.plan.run_id))
  const newest = all[0] as StoredSuite
  // Within one folder the latest counts. What is in another folder is never passed over.
  const latest = uniqueBy(all, ({ root }) => root)
  const whole = latest.find(({ plan }) => !plan.shard)
  const other = latest.find(({ plan }) => plan.run_id !== whole?.plan.run_id)
  if (whole && other) throw notShards(whole, other)
  const parts = newest.plan.shard ? all.filter(({ plan }) => plan.shard) : [newest]
  const shards = uniqueBy(parts, ({ plan }) => plan.shard?.index)
  for (const shard of shards) checkSameSuite(shard, newest)
  const earlier = new Set(all.map(({ plan }) => plan.run_id)).size - shards.length
  if (earlier > 0) ctx.log.warn(`Only the latest suite of each shard counts; ${earlier} earlier were left out.`)
  const roots = new Map<PlannedSkill, string>()
  const skills = newest.plan.skills.map((skill, at) => {
    const { root, plan } = shards.find((shard) => shard.plan.skills[at]?.state === 'planned') ?? newest
    const planned = plan.skills[at] ?? skill
    roots.set(planned, root)
    return planned
  })
  return {
    plan: { ...newest.plan, skills, strict: shards.some(({ plan }) => plan.strict) },
    rootOf: (skill) => roots.get(skill) ?? newest.root,
    gates: { threshold, require },
    isMerged: true,
  }
}

/** `undefined` if the folders hold no suite. */
export async function reportSuite(input: ReportInput, ctx: Context): Promise<Outcome | undefined> {
  const paths = input.dir.map((path) => expandPath(path, ctx.cwd))
  const found = paths.map((path) => findSuites(path))
  if (found.flat().length === 0) return undefined
  const without = paths.find((_, at) => found[at]?.length === 0)
  if (without) {
    const hint = "Give the folders that the suite's --out named. Report on a single eval by itself."
    throw new UserError('eval.missing', `There is no suite under ${without}`, { hint })
  }
  // Two suites that are named one by one may lie in one folder.
  const named = uniqueBy(
    found.flatMap((suites) => (suites.length === 1 ? suites : [])),
    ({ plan }) => plan.run_id,
  )
  const whole = named.find(({ plan }) => !plan.shard)
  if (whole && named.length > 1) throw notShards(whole, named.find((one) => one !== whole) as StoredSuite)
  const suite = joinShards(found.flat(), input, ctx)
  const root = resultsRootOf(input, ctx)
  const evals = suite.plan.skills.flatMap((skill) =>
    skill.evals.flatMap(({ run_id }) => {
      const dir = run_id && evalDirOf(suite.rootOf(skill), skill, run_id)
      const plan = dir && (readRecord(planFileOf(dir), planFormat) as Plan | undefined)
      // The suite's results name an eval that is gone.
      return dir && plan ? [{ dir, plan, reportsDir: join(root, basename(skill.folder), 'reports') }] : []
    }),
  )
  await takeReviews(input.review ?? [], evals, ctx)
  const { results } = readSuiteResults(suite, await ctx.secrets())
  const readable = new Set(results.skills.flatMap((skill) => skill.evals.map(({ run_id }) => run_id)))
  for (const { dir, plan, reportsDir } of evals)
    if (readable.has(plan.run_id)) await publish(readEval(dir, suite.gates), reportsDir, ctx)
  const published = await publishSuite(results, suite, suiteReportsDirOf(root), ctx)
  return { ...published, fields: { ...NOTHING_RUN, ...published.fields, run_id: results.run_id } }
}
