// Generates the skill of one route: gathers the page's sources, the code first, and merges them.

import { existsSync } from 'node:fs'
import type { Page, Route } from '../../../hooks/page-schema.ts'
import type { Context } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { didYouMean } from '../../core/text/suggest.ts'
import { type Analyst, analyse } from '../analysis/analyse.ts'
import { checkEvidence } from '../analysis/evidence.ts'
import type { App } from '../app/app.ts'
import { fitsRoute } from '../app/routes.ts'
import type { PageMeasurer } from '../browser/measure.ts'
import { describeGap, hasForm, readCode, readForm } from '../sources/code.ts'
import { chosenForm, developerSource, withChosenForm } from '../sources/developer.ts'
import { liveSource } from '../sources/live.ts'
import { mergePage, openGaps } from '../sources/merge.ts'
import { skillDirOf } from '../workspace/workspace.ts'
import type { Live } from '../workspace/workspace-schema.ts'
import { type Progress, readEarlier, writeGenerated } from './generated.ts'

/** What the routes of one command share. */
export interface Batch {
  app: App
  analyst: Analyst
  /** What `--route` was, which may be a real path. */
  path?: string
  form?: string
  /** With `--xy` or `--live`. */
  measurer?: PageMeasurer
}

const DROPPED =
  'The form has changed since it was measured, so what the page showed was dropped. --xy measures it again.'

/** The parser's own name for the form that `--form` means. */
async function findFormName(route: Route, { form, app, measurer }: Batch, ctx: Context): Promise<string | undefined> {
  if (form === undefined) return undefined
  const { forms = [], fields, title } = await readForm(route, undefined, app, ctx)
  const names = forms.length > 0 ? forms : [title ?? '']
  const name = names.find((other) => other.toLowerCase() === form.toLowerCase())
  if (name !== undefined || (fields.length === 0 && measurer)) return name ?? form
  const known =
    forms.length > 1 ? `Its forms are ${forms.map((other) => `"${other}"`).join(', ')}.` : 'The parser finds only one.'
  throw new UserError('form.missing', `${route.route} has no form "${form}"`, { hint: didYouMean(form, forms, known) })
}

export async function generateFromCode(route: Route, skill: string, batch: Batch, ctx: Context): Promise<Progress> {
  const { app, analyst } = batch
  const earlier = readEarlier(route, skill, ctx)
  const realPaths = /[:*]/.test(route.route) ? [batch.path, earlier.record?.path] : []
  const path = realPaths.find((real) => real && fitsRoute(real, route.route)) ?? null
  const developer = developerSource(withChosenForm(earlier.answers, await findFormName(route, batch, ctx)))
  const form = chosenForm(developer.reading)
  const code = await readCode(route, form, app, ctx)
  const { reading, slice } = code
  const storedLive = earlier.live?.facts_sha256 === code.fingerprint ? earlier.live : undefined
  // The running page may have a form where the code shows none.
  const asksThePage = (batch.measurer !== undefined && !analyst.isSweep) || storedLive?.form !== undefined
  const insistsOnAnalysis = ['claude', 'file', 'replay'].includes(analyst.analyzer) && !analyst.isSweep
  if (!hasForm(reading) && !insistsOnAnalysis && !asksThePage) return { status: 'no-form', problems: slice.problems }

  const unanalysed = mergePage(route.route, skill, { code, developer })
  const { source: analysis, from, need, failure, usage = null } = await analyse(code, unanalysed, analyst, ctx)
  const keys = reading.fields.map(({ key }) => key)
  const model = analysis && { ...analysis, reading: checkEvidence(analysis.reading, keys, app) }
  const merge = (live?: Live) =>
    mergePage(route.route, skill, { code, model, live: live && liveSource(live), developer })
  const unmeasured = model ? merge() : unanalysed
  const problemsOf = (page: Page) => [
    ...(failure ? [failure] : []),
    ...slice.problems,
    ...(model ? [] : openGaps(page, reading).map(describeGap)),
  ]
  const known = { problems: problemsOf(unmeasured), analysis: from, usage, need }
  const showsNoForm = model?.reading.has_form === false || (!hasForm(reading) && unmeasured.questions.length === 0)
  const isEmpty = unmeasured.fields.length === 0 && showsNoForm
  if (isEmpty && !asksThePage) return { ...known, status: failure ? 'failed' : 'no-form' }
  // A failed analysis is no reason to swap a whole skill for half of one.
  if (failure && existsSync(skillDirOf(skill, ctx))) return { ...known, status: 'failed' }

  const target = { page: unmeasured, path, fingerprint: code.fingerprint, earlier: earlier.live, form, merge }
  const measured = need ? undefined : await batch.measurer?.measure(target)
  const live = measured?.live ?? storedLive
  const page = live ? merge(live) : unmeasured
  const problems = [...problemsOf(page), ...(measured?.problems ?? []), ...(earlier.live && !live ? [DROPPED] : [])]
  const browsed = { need: need ?? measured?.need, blocked_requests: measured?.blocked }
  if (isEmpty && page.fields.length === 0)
    return { ...known, ...browsed, problems, status: measured?.isGone ? 'no-form' : 'failed' }
  page.incomplete ||= need !== undefined || failure !== undefined

  const sources = { code, model, live: live && liveSource(live), developer }
  const written = await writeGenerated({ page, sources, basis: { route, path }, earlier }, ctx)
  if (written.status === 'invalid') return { ...known, status: 'invalid', problems: [...written.problems, ...problems] }
  return {
    ...known,
    ...written,
    ...browsed,
    status: failure ? 'failed' : 'written',
    problems: [...problems, ...written.problems],
  }
}
