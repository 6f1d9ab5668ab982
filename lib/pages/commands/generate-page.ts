import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Page, Route } from '../../../hooks/page-schema.ts'
import type { Context, FlagChanges } from '../../core/context.ts'
import { describeError, Interrupt, UserError } from '../../core/errors.ts'
import { withRealPath } from '../../core/files/links.ts'
import { buildNext, type Need } from '../../core/next.ts'
import { secretsOf } from '../../core/secrets/secrets.ts'
import { sha256 } from '../../core/sha256.ts'
import { writeRecord } from '../../core/store/records.ts'
import { type Analyst, analyse } from '../analysis/analyse.ts'
import type { App } from '../app/app.ts'
import { fitsRoute } from '../app/routes.ts'
import type { Survey, Surveyor } from '../browser/measure.ts'
import type { PageResult } from '../output-schema.ts'
import { maskPage } from '../skill/public-page.ts'
import { checksumOfSkill } from '../skill/their-files.ts'
import { isVerified, writeSkill } from '../skill/write.ts'
import { describeGap, factsOf, hasForm, type Parsed, parsePage } from '../sources/code.ts'
import { openQuestions } from '../sources/developer.ts'
import { layoutOf } from '../sources/live.ts'
import { type Additions, mergePage } from '../sources/merge.ts'
import { shelvedAnswers, swapAnswers } from '../workspace/answers.ts'
import {
  chosenForm,
  makeFolder,
  readAnswers,
  readLive,
  readSlice,
  skillDirOf,
  withPage,
} from '../workspace/workspace.ts'
import type { Answer, SliceRecord } from '../workspace/workspace-schema.ts'

/** What the routes of one command share. */
export interface Batch {
  app: App
  analyst: Analyst
  overwrite: boolean
  /** What `--route` was, which may be a real path. */
  path?: string
  /** With `--xy`. */
  surveyor?: Surveyor
  /** The flags with which `then` names one route. */
  flagsFor(route: Route): FlagChanges
}

/** What a skill is made from, in a form that `check` can compare. */
export const basisOf = ({ reading, slice }: Parsed, answers: Answer[]) => ({
  files: slice.files.map(({ file, text }) => ({ file, sha256: sha256(text) })),
  facts_sha256: sha256(factsOf(reading)),
  answers_sha256: sha256(JSON.stringify(answers)),
})

function keep(
  page: Page,
  parsed: Parsed,
  { analysis, live, answers }: Additions,
  { path, checksums }: { path: string | null; checksums: Record<string, string> },
  ctx: Context,
): void {
  const dir = makeFolder(ctx, 'pages', page.skill)
  const slice: SliceRecord = {
    format_version: 1,
    route: parsed.route,
    path,
    ...basisOf(parsed, answers),
    parsed_whole: !analysis && !parsed.reading.unresolved?.length,
    skill_sha256: checksumOfSkill(skillDirOf(page.skill, ctx)) ?? '',
    written_sha256: checksums,
  }
  if (live) writeRecord(join(dir, 'live.json'), live)
  writeRecord(join(dir, 'slice.json'), slice)
  writeRecord(join(dir, 'page.json'), maskPage(page, secretsOf(ctx)))
}

type Progress = Partial<PageResult> & { need?: Need }

/** What a browser showed: now, with `--xy`, or else earlier, if the form has not changed since. */
async function look(
  page: Page,
  parsed: Parsed,
  path: string | null,
  surveyor: Surveyor | undefined,
  ctx: Context,
): Promise<Survey> {
  const facts = sha256(factsOf(parsed.reading))
  const stored = readLive(page.skill, ctx)
  const earlier = stored?.facts_sha256 === facts ? stored : undefined
  const seen = page.fields.length > 0 ? await surveyor?.measure(page, path, facts, stored?.open ?? []) : undefined
  const isOutdated = stored && !earlier && !seen?.live
  const outdated = isOutdated
    ? ['The form has changed since it was measured, so its layout was dropped. --xy measures it again.']
    : []
  return { live: seen?.live ?? earlier, need: seen?.need, problems: [...(seen?.problems ?? []), ...outdated] }
}

async function make(
  route: Route,
  skill: string,
  { app, analyst, surveyor, path: given }: Batch,
  ctx: Context,
): Promise<Progress> {
  // Read first, so that a newer release's workspace is refused before anything of it is replaced.
  const before = readSlice(skill, ctx)
  const path =
    [given, before?.path].find((real) => real && /[:*]/.test(route.route) && fitsRoute(real, route.route)) ?? null
  const formerRoute = before?.route.route ?? route.route
  const isMoved = formerRoute !== route.route
  const answers = isMoved ? shelvedAnswers(skill, route.route, ctx) : readAnswers(skill, ctx)
  const parsed = await parsePage(route, chosenForm(answers), app, ctx)
  const { reading, slice } = parsed
  const isAsked = ['claude', 'file', 'replay'].includes(analyst.analyzer) && !analyst.isSweep
  if (!hasForm(reading) && !isAsked) return { status: 'no-form', problems: slice.problems }

  const { analysis, from, need, failure, usage = null } = await analyse(parsed, skill, analyst, ctx)
  const unseen = mergePage(parsed, skill, { analysis, answers }, app)
  const gaps = analysis ? [] : (reading.unresolved ?? []).map(describeGap)
  const problems = [...(failure ? [failure] : []), ...slice.problems, ...gaps]
  const known = { problems, analysis: from, usage, need }
  const isFormless =
    unseen.fields.length === 0 && (analysis?.has_form === false || (!hasForm(reading) && unseen.questions.length === 0))
  if (isFormless) return { ...known, status: failure ? 'failed' : 'no-form' }
  // A failed analysis is no reason to swap a whole skill for half of one.
  if (failure && existsSync(skillDirOf(skill, ctx))) return { ...known, status: 'failed' }

  const { live, ...survey } = await look(unseen, parsed, path, need ? undefined : surveyor, ctx)
  problems.push(...survey.problems)
  const page = live ? mergePage(parsed, skill, { analysis, live, answers }, app) : unseen
  page.incomplete ||= need !== undefined || failure !== undefined
  const { faults, notes, checksums } = await writeSkill(
    page,
    slice.files.map(({ file }) => file),
    live && layoutOf(page, live),
    ctx,
  )
  if (faults.length > 0) return { ...known, status: 'invalid', problems: [...faults, ...problems] }
  problems.push(...notes)
  if (isMoved) problems.push(...swapAnswers(skill, formerRoute, route.route, ctx))
  keep(page, parsed, { analysis, live, answers }, { path, checksums }, ctx)
  return {
    ...known,
    status: failure ? 'failed' : 'written',
    need: need ?? survey.need,
    fields: page.fields.length,
    incomplete: page.incomplete,
    open_questions: openQuestions(page, answers).length,
    verified: isVerified(skill, ctx),
    measured_fields: live?.sightings.length ?? 0,
  }
}

/** Generates one route's skill. Whatever goes wrong is in the result, so that the other routes go on. */
export async function generatePage(route: Route, skill: string, batch: Batch, ctx: Context): Promise<PageResult> {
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
    progress = isTaken()
      ? exists
      : await withPage(skill, ctx, () => (isTaken() ? exists : make(route, skill, batch, ctx)))
  } catch (error) {
    if (error instanceof Interrupt || ctx.signal.aborted) throw error
    const { message, hint } = describeError(error)
    if (!(error instanceof UserError)) ctx.log.debug(String((error as Error).stack))
    progress = { status: 'failed', problems: [`${message}. ${hint}`] }
  }
  const { need, status = 'failed', ...rest } = progress
  const next =
    need &&
    (await buildNext(ctx, {
      ...need,
      flags: { ...batch.flagsFor(route), ...need.flags, ...(existsSync(dir) && { overwrite: true }) },
    }))
  const blank = {
    problems: [],
    open_questions: 0,
    verified: false,
    measured_fields: 0,
    fields: 0,
    incomplete: false,
    analysis: 'parser' as const,
    usage: null,
  }
  return {
    route: route.route,
    skill,
    status: need && !['exists', 'invalid'].includes(status) ? 'needs' : status,
    skill_folder: existsSync(dir) ? dir : null,
    ...blank,
    ...rest,
    next,
  }
}
