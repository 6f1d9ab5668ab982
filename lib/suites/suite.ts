// `suite`: many evals under one plan, one consent, one budget and one resume.

import { type Context, type Outcome, uninterrupted } from '../core/context.ts'
import { describeError, Interrupt, UserError } from '../core/errors.ts'
import { buildNext } from '../core/next.ts'
import type { Plan } from '../evals/plan-schema.ts'
import { allowsMore, createBudget, needToGoOn } from '../runs/budget.ts'
import { withRunLock } from '../runs/steps.ts'
import { resultsRootOf, type SuiteInput } from './input.ts'
import { createOutline, type Outline } from './outline.ts'
import { NOTHING_RUN } from './output-schema.ts'
import { planSuite } from './plan.ts'
import type { PlannedEval } from './plan-schema.ts'
import { publishSuite } from './publish.ts'
import { readSuiteResults } from './results.ts'
import { applySuiteFlags, compareWithToday, resumeEvals } from './resume.ts'
import { runEvals } from './run.ts'
import { findSuite, type StoredSuite, suiteDirOf, suiteReportsDirOf } from './store.ts'

const isAgreed = (input: SuiteInput, ctx: Context) => input.yes === true || ctx.config.evals.consent

/** Does the work that is left, reports on all of it, and turns a limit or an interrupt into a `next` that resumes. */
async function workOnSuite(
  suite: StoredSuite,
  input: SuiteInput,
  ctx: Context,
  resumed?: Map<PlannedEval, Plan>,
): Promise<Outcome> {
  const { root, plan } = suite
  const budget = createBudget(input)
  await runEvals({ suite, input, budget, resumed }, ctx)
  const { aborted, reason } = ctx.signal
  if (aborted && !(reason instanceof Interrupt)) throw reason
  const calm = uninterrupted(ctx)
  const toReport = { plan, rootOf: () => root }
  const { results, pending } = readSuiteResults(toReport, await ctx.secrets())
  const published = await publishSuite(results, toReport, suiteReportsDirOf(root), calm)
  const fields = { ...NOTHING_RUN, ...published.fields, run_id: plan.run_id, run_dir: suiteDirOf(suite) }
  const resume = { regrade: false, resume: true, run: plan.run_id }
  if (plan.skills.some(({ evals }) => evals.some(({ run_id, error }) => run_id && error)))
    ctx.log.warn(`Whatever had finished is saved. Once the errors are fixed, go on with: ${ctx.repeat(resume)}`)
  if (!aborted && (pending === 0 || allowsMore(budget))) return { ...published, fields }
  const need = needToGoOn({ ...budget, tasks: { ...budget.tasks, total: budget.tasks.done + pending } }, 0, ctx)
  const next = await buildNext(calm, { ...need, flags: { ...need.flags, ...resume } })
  return { ...published, fields, next, ...(aborted && { error: describeError(reason), exitCode: reason.exitCode }) }
}

/** Has another process resume the stored suite. */
async function detachSuite(suite: StoredSuite, outline: Outline, input: SuiteInput, ctx: Context): Promise<Outcome> {
  const { run_id } = suite.plan
  const flags = { run: run_id, ...(!input.regrade && { resume: true }) }
  const { next, text } = await (await import('../scopes/detach.ts')).detach(run_id, flags, ctx)
  const plan = outline.isEmpty() ? null : outline.describe(suite.plan)
  return { fields: { ...NOTHING_RUN, plan, run_id, run_dir: suiteDirOf(suite) }, next, text }
}

async function startSuite(input: SuiteInput, ctx: Context): Promise<Outcome> {
  if (input.run !== undefined) throw new UserError('usage', '--run names an earlier run', { hint: 'Add --resume.' })
  const { suite, outline } = await planSuite(input, isAgreed(input, ctx), ctx)
  if (!outline.isEmpty() && !isAgreed(input, ctx)) return outline.askForConsent(suite.plan)
  if (!outline.isEmpty() && input.detach) return detachSuite(suite, outline, input, ctx)
  return withRunLock(suiteDirOf(suite), () => workOnSuite(suite, input, ctx))
}

async function resumeSuite(stored: StoredSuite, input: SuiteInput, ctx: Context): Promise<Outcome> {
  const suite = { ...stored, plan: await compareWithToday(applySuiteFlags(stored.plan, input, ctx), input, ctx) }
  const resumed = await resumeEvals(suite, input, ctx)
  const outline = createOutline(suite.root, input, ctx)
  for (const skill of input.regrade ? suite.plan.skills : []) {
    for (const planned of skill.evals.filter((one) => resumed.has(one)))
      await outline.add(skill, planned, resumed.get(planned) as Plan)
  }
  if (!outline.isEmpty() && !isAgreed(input, ctx)) return outline.askForConsent(suite.plan)
  return input.detach ? detachSuite(suite, outline, input, ctx) : workOnSuite(suite, input, ctx, resumed)
}

/** Many skills give the same warning, and a skill's scenarios are read more than once. */
function withoutRepeatedWarnings(ctx: Context): Context {
  const given = new Set<string>()
  function warn(message: string): void {
    if (!given.has(message)) ctx.log.warn(message)
    given.add(message)
  }
  return { ...ctx, log: { ...ctx.log, warn } }
}

export async function runSuite(input: SuiteInput, given: Context): Promise<Outcome> {
  const ctx = withoutRepeatedWarnings(given)
  if (input.checkSuite) return (await import('./check-suites.ts')).checkSuites(input, ctx)
  if (!input.resume && !input.regrade) return startSuite(input, ctx)
  const suite = findSuite(resultsRootOf(input, ctx), input.run, ctx)
  // The process that does the work takes the lock.
  return input.detach
    ? resumeSuite(suite, input, ctx)
    : withRunLock(suiteDirOf(suite), () => resumeSuite(suite, input, ctx))
}
