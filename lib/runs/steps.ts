// The steps of an experiment's life cycle. One command takes them for one experiment, and a suite for many.

import { mkdirSync } from 'node:fs'
import { basename, join, relative } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Context } from '../core/context.ts'
import { warnOfLink } from '../core/files/links.ts'
import { isInside, realPath } from '../core/files/paths.ts'
import { ignoreFolder } from '../core/files/write.ts'
import { withLock } from '../core/store/lock.ts'
import { readRecord, writeRecord } from '../core/store/records.ts'
import type { Source } from '../scopes/setup.ts'
import { agentsOf, checkAgents } from './agents.ts'
import type { Budget } from './budget.ts'
import { totalCost } from './cost.ts'
import type { JobSettings, Pool } from './executor.ts'
import type { Draft, Experiment } from './experiment.ts'
import { differsFromKept, keepCopies } from './kept-copies.ts'
import { findPackages } from './packages.ts'
import { conditionsOf, type RunInput, readOwnFiles, resumeSettings, type Subject } from './plan.ts'
import type { BasePlan } from './plan-schema.ts'
import type { Session } from './session.ts'
import { grantText } from './settings-text.ts'
import { withSource } from './source.ts'
import { planFileOf } from './store.ts'

export const runsDirOf = ({ subject, folder }: Pick<Experiment<BasePlan>, 'subject' | 'folder'>) =>
  join(subject.resultsDir, folder)

export const withRunLock = <T>(dir: string, work: () => Promise<T>) =>
  withLock(join(dir, 'lock'), { subject: `The run ${basename(dir)}`, waitMs: 0 }, work)

/** Says which of the skill's files the agents will lack, and which secrets the run's folder will hold. */
export async function warnOfDraft({ skill }: Subject, draft: Draft<BasePlan>, ctx: Context): Promise<void> {
  // Reading a plugin has warned of the skill inside it too.
  for (const { file, message } of draft.plan.plugin?.skill_path ? [] : skill.bundle.faults)
    ctx.log.warn(`The runs will not have ${file ?? 'all of the skill'}. ${message}.`)
  // What is measured must be stored as it was written, or the run could not be resumed.
  const { mask } = await ctx.secrets()
  for (const { source: file, content } of [{ source: skill.path, content: skill.text }, ...draft.quoted]) {
    if (isDeepStrictEqual(mask(content), content)) continue
    ctx.log.warn(`${file} holds what looks like a secret. Reports mask it, but the run's own copy does not.`)
  }
}

/** The paths whose files reach the agents whether or not they are committed. */
export const givenPathsOf = ({ skill }: Subject, { plugin, plan, givenPaths = [] }: Draft<BasePlan>) => [
  plugin?.root ?? skill.dir,
  ...plan.rubric_paths,
  ...givenPaths,
]

/** Stores a plan that has been agreed to, with its copies, and gives the run's folder. */
export async function keepDraft<Plan extends BasePlan>(
  experiment: Experiment<Plan>,
  draft: Draft<Plan>,
  ctx: Context,
): Promise<string> {
  const dir = join(runsDirOf(experiment), draft.plan.run_id)
  warnOfLink(runsDirOf(experiment), ctx)
  mkdirSync(dir, { recursive: true })
  ignoreFolder(dir)
  keepCopies(dir, experiment.subject.skill.dir, draft, await ctx.secrets())
  writeRecord(planFileOf(dir), draft.plan)
  return dir
}

/** The plan in `dir` with what this command may change in it. It throws on any other change. */
export async function readResumedPlan<Plan extends BasePlan>(
  experiment: Experiment<Plan>,
  dir: string,
  input: RunInput,
  ctx: Context,
): Promise<Plan> {
  const stored = readRecord(planFileOf(dir), experiment.format) as Plan
  if (await differsFromKept(dir, await readOwnFiles(experiment.subject.skill, stored)))
    ctx.log.warn(`The skill has changed since ${stored.created_at}. This run goes on with its copy from then.`)
  const hasResults = experiment.hasResults(stored, dir)
  const plan = resumeSettings(await experiment.resumePlan(stored, hasResults), input, hasResults, ctx)
  checkAgents(agentsOf(plan), conditionsOf(plan), input, ctx)
  if (hasResults && grantText(plan) !== grantText(stored))
    ctx.log.warn(`The results will mix two sets of permissions. The earlier runs had: ${grantText(stored)}.`)
  return plan
}

function settingsOf(plan: BasePlan, { repo, ref }: Source, { names, resultsDir }: Subject): JobSettings {
  // Stored runs hold the skill and the criteria too, and somebody may have committed them.
  const stored = ['runs', 'reports', 'triggers', 'improve'].map((folder) => join(realPath(resultsDir), folder))
  const committed = [...plan.rubric_paths, ...stored].filter((path) => path !== repo && isInside(repo, path))
  return {
    commit: ref,
    hiddenPaths: [...committed.map((path) => relative(repo, path)), ...(plan.other_skills ?? [])],
    skillNames: names,
    skillPlaces: plan.skill_places ?? [],
    conditions: conditionsOf(plan),
    agents: agentsOf(plan),
    permissionMode: plan.permission_mode,
    allowedTools: plan.allowed_tools,
    timeoutSeconds: plan.timeout_seconds,
  }
}

/** Stores the plan as it now is, and runs `work` with workers from the pool. */
export function withSession<Plan extends BasePlan, T>(
  experiment: Experiment<Plan>,
  { plan, dir, pool, budget }: Pick<Session<Plan>, 'plan' | 'dir'> & { pool: Pool; budget: Budget },
  ctx: Context,
  work: (session: Session<Plan>) => Promise<T>,
): Promise<T> {
  const { subject } = experiment
  writeRecord(planFileOf(dir), plan)
  return withSource(plan.source, (source) => {
    const installed = subject.names.map((name) => join(ctx.config.skills.managedDir, name))
    const privatePaths = [subject.skill.dir, ...installed, subject.resultsDir, ...plan.rubric_paths]
    const localPaths = { ...findPackages(subject.skill.dir, plan), ...experiment.localPaths?.(plan) }
    const executor = pool.open({ repo: source.repo, localPaths, privatePaths, dir })
    const settings = settingsOf(plan, source, subject)
    const session = { plan, dir, repo: source.repo, settings, executor, budget, spent: totalCost([]) }
    return work(session).finally(() => executor.close())
  })
}
