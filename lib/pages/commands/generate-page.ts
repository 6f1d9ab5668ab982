// Generates one page's skill under its lock, and turns whatever happens into a result.

import { existsSync } from 'node:fs'
import type { Route } from '../../../hooks/page-schema.ts'
import type { Context, FlagChanges } from '../../core/context.ts'
import { describeError, Interrupt, UserError } from '../../core/errors.ts'
import { withRealPath } from '../../core/files/links.ts'
import { buildNext } from '../../core/next.ts'
import type { PageResult } from '../output-schema.ts'
import { skillDirOf, withPageLock } from '../workspace/workspace.ts'
import type { Progress } from './generated.ts'

/** `work` reads the page and writes the skill. Whatever goes wrong is in the result, so that the other routes go on. */
export async function generatePage(
  route: Route,
  skill: string,
  batch: { overwrite?: boolean; all?: boolean },
  work: () => Promise<Progress>,
  ctx: Context,
): Promise<PageResult> {
  const dir = skillDirOf(skill, ctx)
  const overwrite = {
    need: 'overwrite',
    reason: `There is already a skill at ${dir}.`,
    ask: `May I replace ${withRealPath(dir, ctx.root)}? Your own section and files in it are kept.`,
  }
  const isTaken = () => existsSync(dir) && !batch.overwrite
  const exists: Progress = { status: 'exists', need: overwrite }
  let progress: Progress
  try {
    // Asked again under the lock, since another command may have written the skill in the meantime.
    const generate = () => (isTaken() ? exists : work())
    progress = isTaken() ? exists : await withPageLock(skill, ctx, generate)
  } catch (error) {
    if (error instanceof Interrupt || ctx.signal.aborted) throw error
    const { message, hint } = describeError(error)
    if (!(error instanceof UserError)) ctx.log.debug(String((error as Error).stack))
    progress = { status: 'failed', problems: [`${message}. ${hint}`] }
  }
  const { need, status = 'failed', ...rest } = progress
  const flags: FlagChanges = { ...(batch.all && { all: false, route: route.route }), ...need?.flags }
  if (existsSync(dir)) flags.overwrite = true
  const next = need && (await buildNext(ctx, { ...need, flags }))
  return {
    route: route.route,
    skill,
    status: need && !['exists', 'invalid'].includes(status) ? 'needs' : status,
    skill_folder: existsSync(dir) ? dir : null,
    problems: [],
    open_questions: 0,
    verified: false,
    measured_fields: 0,
    fields: 0,
    incomplete: false,
    analysis: 'parser',
    usage: null,
    ...rest,
    next,
  }
}
