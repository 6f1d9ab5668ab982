import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Page, Route } from '../../../hooks/page-schema.ts'
import type { Context, FlagChanges } from '../../core/context.ts'
import { describeError, Interrupt, UserError } from '../../core/errors.ts'
import { buildNext, type Need } from '../../core/next.ts'
import { writeRecord } from '../../core/store.ts'
import { type Analyst, analyse } from '../model/analyse.ts'
import { openQuestions } from '../model/answers.ts'
import { mergePage } from '../model/merge.ts'
import { describeGap, factsOf, hasForm, type Parsed, parsePage } from '../model/reading.ts'
import { chosenForm, makeFolder, readAnswers, readSlice, sha256, skillDirOf, withPage } from '../model/workspace.ts'
import type { Answer, SliceRecord } from '../model/workspace-schema.ts'
import type { PageResult } from '../output-schema.ts'
import { checksumOfSkill, writeSkill } from '../skill/write.ts'
import type { App } from '../source/app.ts'

/** What the routes of one command share. */
export interface Batch {
  app: App
  analyst: Analyst
  overwrite: boolean
  /** The flags with which `then` names one route. */
  flagsFor(route: Route): FlagChanges
}

/** What a skill is made from, in a form that `check` can compare. */
export const basisOf = ({ reading, slice }: Parsed, answers: Answer[]) => ({
  files: slice.files.map(({ file, text }) => ({ file, sha256: sha256(text) })),
  facts_sha256: sha256(factsOf(reading)),
  answers_sha256: sha256(JSON.stringify(answers)),
})

function keep(page: Page, parsed: Parsed, isAnalysed: boolean, answers: Answer[], ctx: Context): void {
  const dir = makeFolder(ctx, 'pages', page.skill)
  const slice: SliceRecord = {
    format_version: 1,
    route: parsed.route,
    ...basisOf(parsed, answers),
    parsed_whole: !isAnalysed && !parsed.reading.unresolved?.length,
    skill_sha256: checksumOfSkill(skillDirOf(page.skill, ctx)) ?? '',
  }
  writeRecord(join(dir, 'slice.json'), slice)
  writeRecord(join(dir, 'page.json'), page)
}

type Progress = Partial<PageResult> & { need?: Need }

async function make(route: Route, skill: string, { app, analyst }: Batch, ctx: Context): Promise<Progress> {
  // A newer release's workspace is refused before anything of it is replaced.
  readSlice(skill, ctx)
  const answers = readAnswers(skill, ctx)
  const parsed = await parsePage(route, chosenForm(answers), app, ctx)
  const { reading, slice } = parsed
  const isAsked = ['claude', 'file', 'replay'].includes(analyst.analyzer) && !analyst.isSweep
  if (!hasForm(reading) && !isAsked) return { status: 'no-form', problems: slice.problems }

  const { analysis, from, need, failure, usage = null } = await analyse(parsed, skill, analyst, ctx)
  const page = mergePage(parsed, skill, analysis, answers, app)
  page.incomplete ||= need !== undefined || failure !== undefined
  const gaps = analysis ? [] : (reading.unresolved ?? []).map(describeGap)
  const problems = [...(failure ? [failure] : []), ...slice.problems, ...gaps]
  const known = { problems, analysis: from, usage, need }
  if (
    page.fields.length === 0 &&
    (analysis ? analysis.has_form === false || (!hasForm(reading) && analysis.fields.length === 0) : !hasForm(reading))
  )
    return { ...known, status: failure ? 'failed' : 'no-form' }
  // A failed analysis is no reason to swap a whole skill for half of one.
  if (failure && existsSync(skillDirOf(skill, ctx))) return { ...known, status: 'failed' }

  const faults = await writeSkill(
    page,
    slice.files.map(({ file }) => file),
    ctx,
  )
  if (faults.length > 0) return { ...known, status: 'invalid', problems: [...faults, ...problems] }
  keep(page, parsed, analysis !== undefined, answers, ctx)
  const facts = {
    fields: page.fields.length,
    incomplete: page.incomplete,
    open_questions: openQuestions(page, answers).length,
  }
  return { ...known, ...facts, status: failure ? 'failed' : 'written' }
}

/** Generates one route's skill. Whatever goes wrong is in the result, so that the other routes go on. */
export async function generatePage(route: Route, skill: string, batch: Batch, ctx: Context): Promise<PageResult> {
  const dir = skillDirOf(skill, ctx)
  const overwrite = {
    need: 'overwrite',
    reason: `There is already a skill at ${dir}.`,
    ask: `May I replace ${dir}? Your own section and files in it are kept.`,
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
