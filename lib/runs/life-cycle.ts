// The life cycle of everything that spends model calls on a skill: plan, ask for consent, keep the plan in a folder,
// work within the budget, and say how to go on after a limit or an interrupt.

import { mkdirSync } from 'node:fs'
import { basename, join, relative } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { type Context, type Outcome, uninterrupted } from '../core/context.ts'
import { describeError, Interrupt, UserError } from '../core/errors.ts'
import { warnOfLink } from '../core/files/links.ts'
import { isInside, realPath } from '../core/files/paths.ts'
import { ignoreFolder } from '../core/files/write.ts'
import { buildNext, type Need } from '../core/next.ts'
import type { Format } from '../core/store/format.ts'
import { withLock } from '../core/store/lock.ts'
import { readRecord, writeRecord } from '../core/store/records.ts'
import { printable } from '../core/text/text.ts'
import { findUncommittedWarnings } from '../scopes/repository.ts'
import type { Source } from '../scopes/setup.ts'
import { sweepTemporaryScopes } from '../scopes/temporary.ts'
import { accountsText, agentsOf, checkAgents } from './agents.ts'
import { totalCost } from './cost.ts'
import type { JobSettings } from './executor.ts'
import { type Copies, differsFromKept, keepCopies } from './kept-copies.ts'
import { createLocalExecutor } from './local-executor.ts'
import { findPackages } from './packages.ts'
import { conditionsOf, type RunInput, readOwnFiles, resumeSettings, type Subject } from './plan.ts'
import type { BasePlan } from './plan-schema.ts'
import { needToGoOn, type Session, Unfinished } from './session.ts'
import { grantText, plannedWorkspace, settingsText } from './settings-text.ts'
import { isRepository, withSource } from './source.ts'
import { findEarlierRun, planFileOf } from './store.ts'

/** A plan that has not been agreed to yet. */
export interface Draft<Plan> extends Copies {
  plan: Plan
  /** What the plan holds word for word, each with the file that it is from. */
  quoted: { source: string; content: unknown }[]
  /** Other paths whose files reach the agent, committed or not. */
  givenPaths?: string[]
}

/** What `eval`, `trigger` or `improve` adds to the life cycle. */
export interface Experiment<Plan extends BasePlan> {
  subject: Subject
  /** The folder of its runs, among the skill's results. */
  folder: string
  format: Format<Plan>
  /** A new plan, or how the command ends if there is nothing to plan from. */
  draftPlan(): Promise<Draft<Plan> | Outcome>
  /** A stored plan with what this command may change in it. It throws on any other change. */
  resumePlan(stored: Plan, hasResults: boolean): Promise<Plan>
  /** Whether a run has finished whose result counts. */
  hasResults(plan: Plan, dir: string): boolean
  /** What the developer is asked to agree to. `totals` completes "May I start …". */
  describePlan(plan: Plan): { fields: object; totals: string; text: string; emptyStarts?: 'some' | 'all' }
  localPaths?(plan: Plan): Record<string, string>
  /** Does the work that is left, and reports on all of it. */
  measure(session: Session<Plan>): Promise<Outcome>
  /** The most runs still to go, where `measure` hands its jobs over in stages. */
  countRunsLeft?(session: Session<Plan>): number
  /** What can be said of work that stopped short. */
  reportUnfinished(session: Session<Plan>, need: Need): Promise<Outcome>
}

/** Says what the agents will lack, and which secrets the run's folder will hold. */
async function warnOfDraft(
  { skill }: Subject,
  draft: Draft<BasePlan>,
  usesRepository: boolean,
  ctx: Context,
): Promise<void> {
  const { source, rubric_paths } = draft.plan
  // Reading a plugin has warned of the skill inside it too.
  for (const { file, message } of draft.plan.plugin?.skill_path ? [] : skill.bundle.faults)
    ctx.log.warn(`The runs will not have ${file ?? 'all of the skill'}. ${message}.`)
  if (source && isRepository(source) && usesRepository) {
    const given = [draft.plugin?.root ?? skill.dir, ...rubric_paths, ...(draft.givenPaths ?? [])]
    for (const note of await findUncommittedWarnings(source.repo, given)) ctx.log.warn(note)
  }
  // What is measured must be stored as it was written, or the run could not be resumed.
  const { mask } = await ctx.secrets()
  for (const { source: file, content } of [{ source: skill.path, content: skill.text }, ...draft.quoted]) {
    if (isDeepStrictEqual(mask(content), content)) continue
    ctx.log.warn(`${file} holds what looks like a secret. Reports mask it, but the run's own copy does not.`)
  }
}

function settingsOf(plan: BasePlan, { repo, ref }: Source, { names, resultsDir }: Subject): JobSettings {
  // Stored runs hold the skill and the criteria too, and somebody may have committed them.
  const stored = ['runs', 'reports', 'triggers', 'improve'].map((folder) => join(realPath(resultsDir), folder))
  const committed = [...plan.rubric_paths, ...stored].filter((path) => path !== repo && isInside(repo, path))
  return {
    commit: ref,
    hiddenPaths: committed.map((path) => relative(repo, path)),
    skillNames: names,
    skillPlaces: plan.skill_places ?? [],
    conditions: conditionsOf(plan),
    agents: agentsOf(plan),
    permissionMode: plan.permission_mode,
    allowedTools: plan.allowed_tools,
    timeoutSeconds: plan.timeout_seconds,
  }
}

/** Measures, and turns a limit or an interrupt into a `next` that resumes. */
async function measureOrStop<Plan extends BasePlan>(
  experiment: Experiment<Plan>,
  session: Session<Plan>,
  ctx: Context,
): Promise<Outcome> {
  const resume = { regrade: false, resume: true, run: session.plan.run_id }
  try {
    return await experiment.measure(session)
  } catch (error) {
    const { aborted, reason } = ctx.signal
    const isStop = aborted ? reason instanceof Interrupt : error instanceof Unfinished
    if (!isStop) {
      ctx.log.warn(`Whatever had finished is saved. Once this is fixed, go on with: ${ctx.repeat(resume)}`)
      throw aborted ? reason : error
    }
    const need = needToGoOn(session, experiment.countRunsLeft?.(session) ?? 0, ctx)
    const next = await buildNext(uninterrupted(ctx), { ...need, flags: { ...need.flags, ...resume } })
    const outcome = { ...(await experiment.reportUnfinished(session, need)), next }
    return aborted ? { ...outcome, error: describeError(reason), exitCode: reason.exitCode } : outcome
  }
}

/** Starts or resumes an experiment. */
export async function runExperiment<Plan extends BasePlan>(
  experiment: Experiment<Plan>,
  input: RunInput,
  ctx: Context,
  createExecutor = createLocalExecutor,
): Promise<Outcome> {
  const { name, skill, resultsDir } = experiment.subject
  const runsDir = join(resultsDir, experiment.folder)
  const withRunLock = (dir: string, work: () => Promise<Outcome>) =>
    withLock(join(dir, 'lock'), { subject: `The run ${basename(dir)}`, waitMs: 0 }, work)

  /** `undefined` if the developer has agreed already. */
  async function askForConsent(plan: Plan): Promise<Outcome | undefined> {
    if (input.yes || ctx.config.evals.consent) return undefined
    const { fields, totals, text, emptyStarts } = experiment.describePlan(plan)
    const workspaces = [
      ...(emptyStarts === 'all' ? [] : [plannedWorkspace(plan, ctx)]),
      ...(emptyStarts ? ['empty'] : []),
    ]
    const next = await buildNext(ctx, {
      need: 'confirm',
      reason: 'This calls a model many times, and nothing has run yet.',
      ask: `May I start ${totals} on ${accountsText(agentsOf(plan), ctx)}?`,
      flags: { yes: true },
    })
    return { fields, next, text: printable(`${settingsText(skill.path, plan, workspaces)}\n${text} Nothing has run.`) }
  }

  async function runPlan(plan: Plan, dir: string): Promise<Outcome> {
    writeRecord(planFileOf(dir), plan)
    await sweepTemporaryScopes(ctx)
    return withSource(plan.source, async (source) => {
      const { repo } = source
      const { concurrency, maxCost, maxTokens } = input
      const installed = experiment.subject.names.map((one) => join(ctx.config.skills.managedDir, one))
      const privatePaths = [skill.dir, ...installed, resultsDir, ...plan.rubric_paths]
      const localPaths = { ...findPackages(skill.dir, plan), ...experiment.localPaths?.(plan) }
      const executor = createExecutor({ repo, concurrency, localPaths, privatePaths }, ctx)
      const budget = { maxCost, maxTokens, spent: totalCost([]), tokens: 0, tasks: { total: 0, done: 0 } }
      const session = { plan, dir, repo, executor, settings: settingsOf(plan, source, experiment.subject), ...budget }
      const outcome = await measureOrStop(experiment, session, ctx).finally(() => executor.close())
      return { ...outcome, fields: { ...outcome.fields, run_id: plan.run_id, run_dir: dir } }
    })
  }

  /** Has another process resume the stored plan. */
  async function detachRun(plan: Plan, dir: string): Promise<Outcome> {
    const flags = { run: plan.run_id, ...(!input.regrade && { resume: true }) }
    const { next, text } = await (await import('../scopes/detach.ts')).detach(plan.run_id, flags, ctx)
    return { fields: { ...experiment.describePlan(plan).fields, run_id: plan.run_id, run_dir: dir }, next, text }
  }

  async function startRun(): Promise<Outcome> {
    const draft = await experiment.draftPlan()
    if (!('plan' in draft)) return draft
    checkAgents(agentsOf(draft.plan), conditionsOf(draft.plan), input, ctx)
    await warnOfDraft(experiment.subject, draft, experiment.describePlan(draft.plan).emptyStarts !== 'all', ctx)
    const question = await askForConsent(draft.plan)
    if (question) return question
    const dir = join(runsDir, draft.plan.run_id)
    warnOfLink(runsDir, ctx)
    mkdirSync(dir, { recursive: true })
    ignoreFolder(dir)
    keepCopies(dir, skill.dir, draft, await ctx.secrets())
    if (!input.detach) return withRunLock(dir, () => runPlan(draft.plan, dir))
    writeRecord(planFileOf(dir), draft.plan)
    return detachRun(draft.plan, dir)
  }

  async function resumeRun(dir: string): Promise<Outcome> {
    const stored = readRecord(planFileOf(dir), experiment.format) as Plan
    if (await differsFromKept(dir, await readOwnFiles(skill, stored)))
      ctx.log.warn(`The skill has changed since ${stored.created_at}. This run goes on with its copy from then.`)
    const hasResults = experiment.hasResults(stored, dir)
    const plan = resumeSettings(await experiment.resumePlan(stored, hasResults), input, hasResults, ctx)
    checkAgents(agentsOf(plan), conditionsOf(plan), input, ctx)
    if (hasResults && grantText(plan) !== grantText(stored))
      ctx.log.warn(`The results will mix two sets of permissions. The earlier runs had: ${grantText(stored)}.`)
    const question = input.regrade ? await askForConsent(plan) : undefined
    return question ?? (input.detach ? detachRun(plan, dir) : runPlan(plan, dir))
  }

  if (input.resume || input.regrade) {
    const dir = findEarlierRun(name, runsDir, input.run)
    // The process that does the work takes the lock.
    return input.detach ? resumeRun(dir) : withRunLock(dir, () => resumeRun(dir))
  }
  if (input.run !== undefined) throw new UserError('usage', '--run names an earlier run', { hint: 'Add --resume.' })
  return startRun()
}
