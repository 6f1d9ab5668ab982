import { pMapSettled } from 'p-map'
import type { Route } from '../../../hooks/page-schema.ts'
import type { Context, Outcome } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { warnOfLink } from '../../core/files/links.ts'
import { expandPath, statOf } from '../../core/files/paths.ts'
import { buildNext } from '../../core/next.ts'
import { createPacer } from '../../core/pace.ts'
import { columns, plural, printable } from '../../core/text/text.ts'
import { shortPath } from '../../skills/check/findings-text.ts'
import { nameFault, nameHint } from '../../skills/spec.ts'
import type { Analyzer } from '../analysis/analyse.ts'
import { type App, openApp } from '../app/app.ts'
import { findRoutes, matchRoute, nameRoutes, routeAt, unknownRoute } from '../app/routes.ts'
import { type BrowserInput, NEEDS, parseUrl } from '../browser/setup.ts'
import type { PageResult } from '../output-schema.ts'
import { generatedSkills, readStored, workspaceOf } from '../workspace/workspace.ts'
import { appCommandLine, readSkillNames } from './command-lines.ts'
import { type Batch, generateFromCode } from './generate-from-code.ts'
import { generateFromLive, liveRoute } from './generate-live.ts'
import { generatePage } from './generate-page.ts'

export interface GenerateInput extends BrowserInput {
  xy?: boolean
  live?: boolean
  form?: string
  values?: string
  open?: string[]
  route?: string
  all?: boolean
  name?: string
  entry?: string
  analyzer?: Analyzer
  replayDir?: string
  overwrite?: boolean
  concurrency?: number
  timeout?: number
}

const CONCURRENCY = 4

const isFromLiveAlone = ({ live, route, all }: GenerateInput) => live && route === undefined && !all

function checkInput(input: GenerateInput, cwd: string): void {
  const { route, all, name, entry, analyzer, replayDir, xy, live, form, url, open, storageState, allow, values } = input
  const usage = (message: string, hint: string) => new UserError('usage', message, { hint })
  if (isFromLiveAlone(input) && (entry ?? analyzer ?? replayDir) !== undefined)
    throw usage('--entry, --analyzer and --replay-dir are for reading code', 'Add --route, or leave them out.')
  if (!isFromLiveAlone(input) && (route === undefined) === (all === undefined))
    throw usage('Give either --route PATH or --all, or else --live', '`skillgendev routes` lists the routes.')
  if (all && (name ?? entry ?? form ?? values) !== undefined)
    throw usage('--name, --entry, --form and --values are for one route', 'Use them with --route.')
  if (name !== undefined && nameFault(name)) throw usage(`The name "${name}" ${nameFault(name)}`, nameHint(name))
  if ((analyzer === 'replay') !== (replayDir !== undefined))
    throw usage('--analyzer replay and --replay-dir go together', 'Give both, or neither.')
  if (!xy && !live && (url ?? open ?? storageState ?? allow ?? values) !== undefined)
    throw usage('--url, --open, --storage-state, --allow and --values are for the running page', 'Add --xy or --live.')
  if (replayDir && !statOf(expandPath(replayDir, cwd))?.isDirectory())
    throw usage(`There is no folder at ${replayDir}`, 'Check --replay-dir.')
}

function chooseRoutes({ route: path, entry }: GenerateInput, routes: Route[], app: App, ctx: Context): Route[] {
  if (path === undefined) {
    if (routes.length > 0) return routes
    throw unknownRoute('at all', routes, ctx.root)
  }
  const route = entry === undefined ? matchRoute(path, routes) : routeAt(path, entry, routes, app, ctx.cwd)
  if (route) return [route]
  throw unknownRoute(path, routes, ctx.root)
}

function rowOf({ status, route, skill_folder, fields, measured_fields, incomplete, next }: PageResult, cwd: string) {
  const details = [
    skill_folder && shortPath(skill_folder, cwd),
    fields > 0 && plural(fields, 'field'),
    measured_fields > 0 && `${measured_fields} measured`,
    incomplete && 'incomplete',
  ]
  return [status === 'needs' ? `needs ${next?.need}` : status, route, details.filter(Boolean).join(', ')]
}

function render(results: PageResult[], questions: number, ctx: Context): string {
  const shown = results.filter(({ status, problems }) => results.length === 1 || status !== 'no-form' || problems[0])
  const rows = columns(shown.map((result) => rowOf(result, ctx.cwd))).split('\n')
  const lines = shown
    .flatMap(({ problems, manual = [] }, index) => [
      rows[index] ?? '',
      ...[...manual.map((line) => `Manual: ${line}`), ...problems].map((line) => `  ${line}`),
    ])
    .map((line) => printable(line))
  const needs = results.filter(({ next }) => next).length
  if (shown.length < results.length) lines.push(`${plural(results.length - shown.length, 'other page')} with no form.`)
  if (questions > 0) lines.push(`${plural(questions, 'open question')}: ${appCommandLine(ctx, 'questions')}`)
  if (needs > 1) lines.push(`The first need is below. With --json, each of the other ${needs - 1} has its own.`)
  return lines.join('\n')
}

const openMeasurer = async (input: GenerateInput, ctx: Context) =>
  (await import('../browser/measure.ts')).openMeasurer(input, ctx)

async function generateAtAddress(url: URL, input: GenerateInput, ctx: Context): Promise<PageResult> {
  const route = liveRoute(url)
  const taken = generatedSkills(ctx).map((skill): [string, string] => [
    readStored('slice.json', skill, ctx)?.route.route ?? skill,
    skill,
  ])
  const skill = input.name ?? nameRoutes([route], new Map(taken)).get(route.route) ?? ''
  const measurer = await openMeasurer(input, ctx)
  const work = () => generateFromLive(url, skill, input.form, measurer, ctx)
  return generatePage(route, skill, input, work, ctx).finally(measurer.close)
}

async function generateRoutes(input: GenerateInput, ctx: Context): Promise<PageResult[]> {
  const app = await openApp(ctx)
  const found = await findRoutes(app, ctx)
  for (const problem of new Set(app.problems)) ctx.log.warn(problem)
  const routes = chooseRoutes(input, found, app, ctx)
  const names = readSkillNames([...found, ...routes], ctx)
  const { analyzer = 'auto', timeout, all = false } = input
  const batch: Batch = {
    app,
    form: input.form,
    path: input.route,
    measurer: input.xy || input.live ? await openMeasurer({ ...input, xy: true }, ctx) : undefined,
    analyst: { analyzer, timeout, isSweep: all, replayDir: input.replayDir && expandPath(input.replayDir, ctx.cwd) },
  }
  const pace = createPacer(ctx.signal, 1)
  let done = 0
  async function generate(route: Route): Promise<PageResult> {
    await pace()
    ctx.log.progress(`${done} of ${routes.length} done; reading ${route.route}`)
    const skill = input.name ?? names.get(route.route) ?? ''
    const result = await generatePage(route, skill, input, () => generateFromCode(route, skill, batch, ctx), ctx)
    done++
    return result
  }
  // All end before an interrupt is passed on, so that none leaves an agent or a draft behind.
  const settled = await pMapSettled(routes, generate, { concurrency: input.concurrency ?? CONCURRENCY })
  await batch.measurer?.close()
  return settled.map((outcome) => {
    if (outcome.status === 'rejected') throw outcome.reason
    return outcome.value
  })
}

/** Generates the skill of one page, or of every route that has a form. */
export async function generateSkills(input: GenerateInput, ctx: Context): Promise<Outcome> {
  checkInput(input, ctx.cwd)
  warnOfLink(workspaceOf(ctx), ctx)
  const address = input.url ?? ctx.config.pages.url
  let results: PageResult[] = []
  if (!isFromLiveAlone(input)) results = await generateRoutes(input, ctx)
  else if (address !== undefined) results = [await generateAtAddress(parseUrl(address), input, ctx)]

  const counted = (status: PageResult['status']) => results.filter((result) => result.status === status).length
  const counts = {
    written: counted('written'),
    invalid: counted('invalid'),
    no_form: counted('no-form'),
    failed: counted('failed'),
    exists: counted('exists'),
    needs: counted('needs'),
    open_questions: results.reduce((sum, result) => sum + result.open_questions, 0),
  }
  return {
    fields: { results, ...counts },
    text: render(results, counts.open_questions, ctx),
    failed: counts.invalid + counts.failed > 0,
    next:
      results.length > 0
        ? results.find(({ next }) => next)?.next
        : await buildNext(ctx, NEEDS.url(undefined, 'What is the whole address of the page with the form?')),
  }
}
