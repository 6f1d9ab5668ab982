// The life cycle of everything that spends model calls on a skill: plan, ask for consent, keep the plan in a folder,
// work within the budget, and say how to go on after a limit or an interrupt.

import { type Context, type Outcome, uninterrupted } from '../core/context.ts'
import { describeError, Interrupt, UserError } from '../core/errors.ts'
import { buildNext } from '../core/next.ts'
import { printable } from '../core/text/text.ts'
import { findUncommittedWarnings } from '../scopes/repository.ts'
import { sweepTemporaryScopes } from '../scopes/temporary.ts'
import { accountsText, agentsOf, checkAgents } from './agents.ts'
import { createBudget, needToGoOn } from './budget.ts'
import type { Experiment } from './experiment.ts'
import { conditionsOf, type RunInput } from './plan.ts'
import type { BasePlan } from './plan-schema.ts'
import { openPool } from './pool.ts'
import { type Session, Unfinished } from './session.ts'
import { settingsLines } from './settings-text.ts'
import { isRepository } from './source.ts'
import { givenPathsOf, keepDraft, readResumedPlan, runsDirOf, warnOfDraft, withRunLock, withSession } from './steps.ts'
import { findEarlierRun } from './store.ts'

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
    const need = needToGoOn(session.budget, experiment.countRunsLeft?.(session) ?? 0, ctx)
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
  openWorkers = openPool,
): Promise<Outcome> {
  const { subject } = experiment
  const { name, skill } = subject

  /** `undefined` if the developer has agreed already. */
  async function askForConsent(plan: Plan): Promise<Outcome | undefined> {
    if (input.yes || ctx.config.evals.consent) return undefined
    const { fields, totals, text, emptyStarts } = experiment.describePlan(plan)
    const next = await buildNext(ctx, {
      need: 'confirm',
      reason: 'This calls a model many times, and nothing has run yet.',
      ask: `May I start ${totals} on ${accountsText(Object.values(agentsOf(plan)), ctx, input.queue)}?`,
      flags: { yes: true },
    })
    const lines = [`Skill: ${skill.path}`, ...settingsLines(plan, emptyStarts, ctx), `${text} Nothing has run.`]
    return { fields, next, text: printable(lines.join('\n')) }
  }

  async function runPlan(plan: Plan, dir: string): Promise<Outcome> {
    await sweepTemporaryScopes(ctx)
    const pool = await openWorkers(input, ctx)
    const outcome = await withSession(experiment, { plan, dir, pool, budget: createBudget(input) }, ctx, (session) =>
      measureOrStop(experiment, session, ctx),
    ).finally(() => pool.close())
    return { ...outcome, fields: { ...outcome.fields, run_id: plan.run_id, run_dir: dir } }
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
    const { plan } = draft
    checkAgents(agentsOf(plan), conditionsOf(plan), input, ctx)
    await warnOfDraft(subject, draft, ctx)
    if (plan.source && isRepository(plan.source) && experiment.describePlan(plan).emptyStarts !== 'all')
      for (const note of await findUncommittedWarnings(plan.source.repo, givenPathsOf(subject, draft)))
        ctx.log.warn(note)
    const question = await askForConsent(plan)
    if (question) return question
    const dir = await keepDraft(experiment, draft, ctx)
    return input.detach ? detachRun(plan, dir) : withRunLock(dir, () => runPlan(plan, dir))
  }

  async function resumeRun(dir: string): Promise<Outcome> {
    const plan = await readResumedPlan(experiment, dir, input, ctx)
    const question = input.regrade ? await askForConsent(plan) : undefined
    return question ?? (input.detach ? detachRun(plan, dir) : runPlan(plan, dir))
  }

  if (input.resume || input.regrade) {
    const dir = findEarlierRun(name, runsDirOf(experiment), input.run)
    // The process that does the work takes the lock.
    return input.detach ? resumeRun(dir) : withRunLock(dir, () => resumeRun(dir))
  }
  if (input.run !== undefined) throw new UserError('usage', '--run names an earlier run', { hint: 'Add --resume.' })
  return startRun()
}
