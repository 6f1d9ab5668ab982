// Where suites are kept: in one folder beside those of the skills, whose evals are stored as any other.

import { mkdirSync } from 'node:fs'
import { basename, join } from 'node:path'
import type { Context } from '../core/context.ts'
import { UserError } from '../core/errors.ts'
import { warnOfLink } from '../core/files/links.ts'
import { namesIn } from '../core/files/paths.ts'
import { ignoreFolder } from '../core/files/write.ts'
import { readRecord, writeRecord } from '../core/store/records.ts'
import { findEarlierRun, planFileOf } from '../runs/store.ts'
import { STORED_RESULT } from '../skills/skill-files.ts'
import { type PlannedSkill, type SuitePlan, suitePlanFormat } from './plan-schema.ts'

/** No valid skill has this name. */
export const SUITES_FOLDER = '_suites'

/** Whether a path is that of something which a suite or an eval has stored. */
export const isResult = (path: string) => STORED_RESULT.test(path) || path.split('/').includes(SUITES_FOLDER)

export const suiteRunsDirOf = (root: string) => join(root, SUITES_FOLDER, 'runs')
export const suiteReportsDirOf = (root: string) => join(root, SUITES_FOLDER, 'reports')
export const keptRunsDirOf = (root: string) => join(root, SUITES_FOLDER, 'reusable')

export const evalDirOf = (root: string, { folder }: PlannedSkill, runId: string) =>
  join(root, basename(folder), 'runs', runId)

/** A suite's plan, and the folder of results that it lies in. */
export interface StoredSuite {
  root: string
  plan: SuitePlan
}

export const suiteDirOf = ({ root, plan }: StoredSuite) => join(suiteRunsDirOf(root), plan.run_id)

export const writeSuite = (suite: StoredSuite) => writeRecord(planFileOf(suiteDirOf(suite)), suite.plan)

export function createSuiteFolder(suite: StoredSuite, ctx: Context): void {
  warnOfLink(suiteRunsDirOf(suite.root), ctx)
  mkdirSync(suiteDirOf(suite), { recursive: true })
  ignoreFolder(join(suite.root, SUITES_FOLDER))
  writeSuite(suite)
}

export const readSuitePlan = (dir: string) => readRecord(planFileOf(dir), suitePlanFormat)

/** The suite with that id or, with none, this project's latest: by default all projects keep theirs in one folder. */
export function findSuite(root: string, wanted: string | undefined, ctx: Context): StoredSuite {
  const runsDir = suiteRunsDirOf(root)
  if (wanted !== undefined) return { root, plan: readSuitePlan(findEarlierRun('suite', runsDir, wanted)) as SuitePlan }
  for (const id of namesIn(runsDir).sort().reverse()) {
    const plan = readSuitePlan(join(runsDir, id))
    if (plan?.project === ctx.root) return { root, plan }
  }
  throw new UserError('eval.missing', `There is no earlier suite of ${ctx.root} in ${runsDir}`, {
    hint: 'Start one first, without the flag that continues one. --run names one of another project.',
  })
}
