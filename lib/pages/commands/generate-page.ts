// Generates the skill of one route: gathers the page's sources, merges them, and writes the skill and its workspace.

import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Page, Route } from '../../../hooks/page-schema.ts'
import type { Context, FlagChanges } from '../../core/context.ts'
import { describeError, Interrupt, UserError } from '../../core/errors.ts'
import { withRealPath } from '../../core/files/links.ts'
import { buildNext, type Need } from '../../core/next.ts'
import { secretsOf } from '../../core/secrets/secrets.ts'
import { type Analyst, analyse } from '../analysis/analyse.ts'
import { checkEvidence } from '../analysis/evidence.ts'
import type { App } from '../app/app.ts'
import { fitsRoute } from '../app/routes.ts'
import { checksumsOf } from '../app/slice.ts'
import type { PageMeasurer } from '../browser/measure.ts'
import type { PageResult } from '../output-schema.ts'
import { maskPage } from '../skill/public-page.ts'
import { readSkillChecksum } from '../skill/user-edits.ts'
import { isVerified, writeSkill } from '../skill/write.ts'
import { type CodeSource, describeGap, hasForm, readCode } from '../sources/code.ts'
import { chosenForm, developerSource, openQuestions } from '../sources/developer.ts'
import { layoutOf, liveSource } from '../sources/live.ts'
import { mergePage, openGaps, type Sources } from '../sources/merge.ts'
import { fieldsByKey, type Source } from '../sources/page.ts'
import { readAnswers, readSetAsideAnswers, swapAnswers } from '../workspace/answers.ts'
import { pageDir, readStored, readToReplace, skillDirOf, withPageLock, writeStored } from '../workspace/workspace.ts'
import { type Live, pageFormat } from '../workspace/workspace-schema.ts'

/** What the routes of one command share. */
export interface Batch {
  app: App
  analyst: Analyst
  overwrite: boolean
  /** What `--route` was, which may be a real path. */
  path?: string
  /** With `--xy`. */
  measurer?: PageMeasurer
}

/** What a skill is made from, in a form that `check` can compare. */
type Progress = Partial<PageResult> & { need?: Need }

/** What a browser showed: now, with `--xy`, or else earlier, if the form has not changed since. */
async function readLive(
  page: Page,
  code: CodeSource,
  path: string | null,
  measurer: PageMeasurer | undefined,
  ctx: Context,
): Promise<{ live?: Source<Live>; need?: Need; problems: string[] }> {
  const stored = readStored('live.json', page.skill, ctx)
  const target = { page, path, fingerprint: code.fingerprint, earlierClicks: stored?.open ?? [] }
  const measured = page.fields.length > 0 ? await measurer?.measure(target) : undefined
  const { live: reading = stored, need, problems = [] } = measured ?? {}
  const live = reading && liveSource(reading)
  if (!live || live.fingerprint === code.fingerprint) return { live, need, problems }
  const dropped = 'The form has changed since it was measured, so its layout was dropped. --xy measures it again.'
  return { need, problems: [...problems, dropped] }
}

interface Generated {
  page: Page
  sources: Sources & { code: CodeSource }
  /** A real path that fits the route. */
  path: string | null
  /** Of the skill's generated files. */
  checksums: Record<string, string>
}

/** Stores the page model and what it was made from. A field keeps what a later release added to it. */
function writeWorkspace({ page, sources, path, checksums }: Generated, before: Page | undefined, ctx: Context): void {
  const { code, model, live, developer } = sources
  const basis = {
    route: code.route,
    path,
    files: checksumsOf(code.slice),
    facts_sha256: code.fingerprint,
    answers_sha256: developer.fingerprint,
    parsed_whole: !model && !code.reading.unresolved?.length,
    skill_sha256: readSkillChecksum(skillDirOf(page.skill, ctx)) ?? '',
    written_sha256: checksums,
  }
  const masked = maskPage(page, secretsOf(ctx))
  const earlier = before && fieldsByKey(before)
  const fields = masked.fields.map((field) => ({ ...earlier?.get(field.key), ...field }))
  if (live) writeStored('live.json', page.skill, live.reading, ctx)
  writeStored('slice.json', page.skill, basis, ctx)
  writeStored('page.json', page.skill, { ...masked, fields }, ctx)
}

async function readAndWrite(route: Route, skill: string, batch: Batch, ctx: Context): Promise<Progress> {
  const { app, analyst } = batch
  // Read first, so that a newer release's workspace is refused before anything of it is replaced.
  const before = readStored('slice.json', skill, ctx)
  const pageBefore = readToReplace(join(pageDir(skill, ctx), 'page.json'), pageFormat)
  const realPaths = /[:*]/.test(route.route) ? [batch.path, before?.path] : []
  const path = realPaths.find((real) => real && fitsRoute(real, route.route)) ?? null
  const formerRoute = before?.route.route ?? route.route
  const isMoved = formerRoute !== route.route

  const developer = developerSource(isMoved ? readSetAsideAnswers(skill, route.route, ctx) : readAnswers(skill, ctx))
  const code = await readCode(route, chosenForm(developer.reading), app, ctx)
  const { reading, slice } = code
  const insistsOnAnalysis = ['claude', 'file', 'replay'].includes(analyst.analyzer) && !analyst.isSweep
  if (!hasForm(reading) && !insistsOnAnalysis) return { status: 'no-form', problems: slice.problems }

  const unanalysed = mergePage(route.route, skill, { code, developer })
  const { source: analysis, from, need, failure, usage = null } = await analyse(code, unanalysed, analyst, ctx)
  const keys = reading.fields.map(({ key }) => key)
  const model = analysis && { ...analysis, reading: checkEvidence(analysis.reading, keys, app) }
  const unmeasured = model ? mergePage(route.route, skill, { code, model, developer }) : unanalysed
  const problemsOf = (page: Page) => [
    ...(failure ? [failure] : []),
    ...slice.problems,
    ...(model ? [] : openGaps(page, reading).map(describeGap)),
  ]
  const known = { problems: problemsOf(unmeasured), analysis: from, usage, need }
  const showsNoForm = model?.reading.has_form === false || (!hasForm(reading) && unmeasured.questions.length === 0)
  if (unmeasured.fields.length === 0 && showsNoForm) return { ...known, status: failure ? 'failed' : 'no-form' }
  // A failed analysis is no reason to swap a whole skill for half of one.
  if (failure && existsSync(skillDirOf(skill, ctx))) return { ...known, status: 'failed' }

  const { live, ...measuring } = await readLive(unmeasured, code, path, need ? undefined : batch.measurer, ctx)

  const sources = { code, model, live, developer }
  const page = live ? mergePage(route.route, skill, sources) : unmeasured
  const problems = [...problemsOf(page), ...measuring.problems]
  page.incomplete ||= need !== undefined || failure !== undefined

  const sourceFiles = slice.files.map(({ file }) => file)
  const { faults, notes, checksums } = await writeSkill(page, sourceFiles, live && layoutOf(page, live.reading), ctx)
  if (faults.length > 0) return { ...known, status: 'invalid', problems: [...faults, ...problems] }
  problems.push(...notes)
  if (isMoved) problems.push(...swapAnswers(skill, formerRoute, route.route, ctx))
  writeWorkspace({ page, sources, path, checksums }, pageBefore, ctx)
  return {
    ...known,
    status: failure ? 'failed' : 'written',
    problems,
    need: need ?? measuring.need,
    fields: page.fields.length,
    incomplete: page.incomplete,
    open_questions: openQuestions(page, developer.reading).length,
    verified: isVerified(skill, ctx),
    measured_fields: live?.reading.sightings.length ?? 0,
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
    // Asked again under the lock, since another command may have written the skill in the meantime.
    const generate = () => (isTaken() ? exists : readAndWrite(route, skill, batch, ctx))
    progress = isTaken() ? exists : await withPageLock(skill, ctx, generate)
  } catch (error) {
    if (error instanceof Interrupt || ctx.signal.aborted) throw error
    const { message, hint } = describeError(error)
    if (!(error instanceof UserError)) ctx.log.debug(String((error as Error).stack))
    progress = { status: 'failed', problems: [`${message}. ${hint}`] }
  }
  const { need, status = 'failed', ...rest } = progress
  const flags: FlagChanges = { ...(batch.analyst.isSweep && { all: false, route: route.route }), ...need?.flags }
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
