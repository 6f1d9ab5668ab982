import { dirname, join } from 'node:path'
import { type Context, type FlagChanges, type Outcome, uninterrupted } from '../core/context.ts'
import { describeError, Interrupt } from '../core/errors.ts'
import { withScratchDir } from '../core/files/scratch.ts'
import { buildNext } from '../core/next.ts'
import { git } from '../core/process/git.ts'
import type { Source } from '../scopes/setup.ts'
import { sweepTemporaryScopes } from '../scopes/temporary.ts'
import { type EvalFields, NOTHING_RUN } from './output-schema.ts'
import { ownScenarios } from './plan.ts'
import type { Plan } from './plan-schema.ts'
import { publish } from './results/publish.ts'
import { needAfter } from './run/pool.ts'
import { type Limits, workThrough } from './run/schedule.ts'
import type { Session } from './run/session.ts'
import { sharedRefs } from './shared-repository.ts'

/** Runs `work` on the plan's repository or, where it has none, an empty one. */
export async function withSource<T>(
  { source }: Pick<Plan, 'source'>,
  work: (source: Source) => Promise<T>,
): Promise<T> {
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

/** Does what is left of the eval in `dir`, and reports on all of it. The caller holds its lock. */
export async function execute(plan: Plan, dir: string, limits: Limits, ctx: Context): Promise<Outcome<EvalFields>> {
  await sweepTemporaryScopes(ctx)
  const resume: FlagChanges = { regrade: false, resume: true, run: plan.run_id }
  const need = await withSource(plan, async (source) => {
    const session: Session = { plan, dir, source, refs: await sharedRefs(source), costUsd: 0 }
    return needAfter(session, await workThrough(session, limits, ctx), ctx)
  }).catch((error: unknown) => {
    ctx.log.warn(`Whatever had finished is saved. Once this is fixed, go on with: ${ctx.repeat(resume)}`)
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
