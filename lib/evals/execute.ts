import { dirname, join } from 'node:path'
import { type Context, type FlagChanges, type Outcome, uninterrupted } from '../core/context.ts'
import { describeError, Interrupt } from '../core/errors.ts'
import { git } from '../core/git.ts'
import { buildNext, type Need } from '../core/next.ts'
import { withScratchDir } from '../core/scratch.ts'
import { plural } from '../core/text.ts'
import { formatCost } from '../core/usage.ts'
import type { Source } from '../scopes/setup.ts'
import { sweepTemporaryScopes } from '../scopes/temporary.ts'
import { type EvalFields, NOTHING_RUN } from './output-schema.ts'
import { ownScenarios } from './plan.ts'
import type { Plan } from './plan-schema.ts'
import { publish } from './results/publish.ts'
import { type Limits, workThrough } from './run/schedule.ts'
import type { Session } from './run/session.ts'
import { sharedRefs } from './shared-repository.ts'

/** The runs still to come may cost more than those so far. */
const COST_MARGIN = 1.5

async function withSource<T>({ source }: Plan, work: (source: Source) => Promise<T>): Promise<T> {
  if (source) return work(source)
  return withScratchDir(async (repo) => {
    const identity = [
      'user.name=Developer',
      'user.email=developer@example.com',
      'commit.gpgSign=false',
      'core.hooksPath=/dev/null',
    ]
    await git(repo, ['init', '--quiet'])
    await git(repo, [
      ...identity.flatMap((setting) => ['-c', setting]),
      'commit',
      '--quiet',
      '--allow-empty',
      '-m',
      'Start',
    ])
    return await work({ repo, ref: (await git(repo, ['rev-parse', 'HEAD'])).trim() })
  })
}

/** Why the work stopped short, if it did. */
function needAfter(
  { need, costUsd }: Session,
  { done, left }: { done: number; left: number },
  ctx: Context,
): Need | undefined {
  if (left === 0) return undefined
  const rest = `${plural(left, 'run')} to go`
  if (ctx.signal.aborted)
    return { need: 'confirm', reason: `The eval was interrupted with ${rest}.`, ask: 'Shall I resume it?' }
  if (need) return need
  const allowance = Math.ceil((costUsd / Math.max(1, done)) * left * COST_MARGIN * 100) / 100
  return {
    need: 'limit',
    reason: `--max-cost was reached: ${formatCost(costUsd)} is spent, with ${rest}.`,
    ask: `May I spend up to $${allowance.toFixed(2)} more to finish?`,
    flags: { 'max-cost': String(allowance) },
  }
}

/** Does what is left of the eval in `dir`, and reports on all of it. The caller holds its lock. */
export async function execute(plan: Plan, dir: string, limits: Limits, ctx: Context): Promise<Outcome<EvalFields>> {
  await sweepTemporaryScopes(ctx)
  const resume: FlagChanges = { regrade: false, resume: true, run: plan.run_id }
  const need = await withSource(plan, async (source) => {
    const session: Session = { plan, dir, source, refs: await sharedRefs(source), costUsd: 0 }
    return needAfter(session, await workThrough(session, limits, ctx), ctx)
  }).catch((error: unknown) => {
    ctx.log.warn(`Whatever had finished is saved. Once this is mended, go on with: ${ctx.repeat(resume)}`)
    throw error
  })
  const { reason } = ctx.signal
  if (ctx.signal.aborted && !(reason instanceof Interrupt)) throw reason

  const calm = uninterrupted(ctx)
  const next = need && (await buildNext(calm, { ...need, flags: { ...need.flags, ...resume } }))
  const place = { run_id: plan.run_id, run_dir: dir }
  if (reason instanceof Interrupt)
    return { fields: { ...NOTHING_RUN, ...place }, next, error: describeError(reason), exitCode: reason.exitCode }
  // When the CLI could not even start, a report would only bury the need.
  if (need && need.need !== 'limit') return { fields: { ...NOTHING_RUN, ...place }, next }
  const parts = ownScenarios(plan).map((scenario) => ({ scenario, origin: { dir, plan } }))
  const outcome = await publish(plan, parts, join(dirname(dirname(dir)), 'reports'), ctx)
  return { ...outcome, fields: { ...outcome.fields, ...place }, next }
}
