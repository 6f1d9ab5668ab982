import type { Route } from '../../../hooks/page-schema.ts'
import type { Context, Outcome } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { warnOfLink } from '../../core/files/links.ts'
import { expandPath, statOf } from '../../core/files/paths.ts'
import { createPacer } from '../../core/pace.ts'
import { columns, plural, printable } from '../../core/text/text.ts'
import { shortPath } from '../../skills/check/findings-text.ts'
import { nameFault, nameHint } from '../../skills/spec.ts'
import type { Analyzer } from '../analysis/analyse.ts'
import { type App, openApp } from '../app/app.ts'
import { findRoutes, matchRoute, routeAt, unknownRoute } from '../app/routes.ts'
import type { BrowserInput } from '../browser/ready.ts'
import type { PageResult } from '../output-schema.ts'
import { workspaceOf } from '../workspace/workspace.ts'
import { appCommandLine, skillNames } from './command-lines.ts'
import { type Batch, generatePage } from './generate-page.ts'

export interface GenerateInput extends BrowserInput {
  xy?: boolean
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

function checkInput(
  { route, all, name, entry, analyzer, replayDir, xy, url, open, storageState }: GenerateInput,
  cwd: string,
): void {
  const usage = (message: string, hint: string) => new UserError('usage', message, { hint })
  if ((route === undefined) === (all === undefined))
    throw usage('Give either --route PATH or --all', '`skillgendev routes` lists the routes.')
  if (all && (name ?? entry) !== undefined)
    throw usage('--name and --entry are for one route', 'Use them with --route.')
  if (name !== undefined && nameFault(name)) throw usage(`The name "${name}" ${nameFault(name)}`, nameHint(name))
  if ((analyzer === 'replay') !== (replayDir !== undefined))
    throw usage('--analyzer replay and --replay-dir go together', 'Give both, or neither.')
  if (!xy && (url ?? open ?? storageState) !== undefined)
    throw usage('--url, --open and --storage-state are for measuring', 'Add --xy.')
  if (replayDir && !statOf(expandPath(replayDir, cwd))?.isDirectory())
    throw usage(`There is no folder at ${replayDir}`, 'Check --replay-dir.')
}

function chooseRoutes({ route: path, entry }: GenerateInput, routes: Route[], app: App, ctx: Context): Route[] {
  if (path === undefined && routes.length > 0) return routes
  const route =
    path === undefined
      ? undefined
      : entry === undefined
        ? matchRoute(path, routes)
        : routeAt(path, entry, routes, app, ctx.cwd)
  if (route) return [route]
  throw unknownRoute(path ?? 'at all', routes, ctx.root)
}

function render(results: PageResult[], ctx: Context): string {
  const shown =
    results.length > 1 ? results.filter(({ status, problems }) => status !== 'no-form' || problems.length > 0) : results
  const lines = columns(
    shown.map(({ status, route, skill_folder, fields, measured_fields, incomplete, next }) => [
      status === 'needs' ? `needs ${next?.need}` : status,
      route,
      [
        skill_folder && shortPath(skill_folder, ctx.cwd),
        fields > 0 && plural(fields, 'field'),
        measured_fields > 0 && `${measured_fields} measured`,
        incomplete && 'incomplete',
      ]
        .filter(Boolean)
        .join(', '),
    ]),
  ).split('\n')
  const questions = results.reduce((sum, result) => sum + result.open_questions, 0)
  const others = results.flatMap(({ next }) => next ?? []).length - 1
  return [
    ...shown
      .flatMap(({ problems }, at) => [lines[at], ...problems.map((problem) => `  ${problem}`)])
      .map((line) => printable(line ?? '')),
    shown.length < results.length && `${plural(results.length - shown.length, 'other page')} with no form.`,
    questions > 0 && `${plural(questions, 'open question')}: ${appCommandLine(ctx, 'questions')}`,
    others > 0 && `The first need is below. With --json, each of the other ${others} has its own.`,
  ]
    .filter(Boolean)
    .join('\n')
}

/** Generates the skill of one route, or of every route that has a form. */
export async function generateSkills(input: GenerateInput, ctx: Context): Promise<Outcome> {
  checkInput(input, ctx.cwd)
  warnOfLink(workspaceOf(ctx), ctx)
  const app = openApp(ctx.root)
  const found = await findRoutes(app, ctx)
  for (const problem of new Set(app.problems)) ctx.log.warn(problem)
  const routes = chooseRoutes(input, found, app, ctx)
  const names = skillNames([...found, ...routes], ctx)
  const { analyzer = 'auto', timeout, all = false, overwrite = false } = input
  const batch: Batch = {
    app,
    overwrite,
    path: input.route,
    surveyor: input.xy ? await (await import('../browser/measure.ts')).openSurveyor(input, ctx) : undefined,
    analyst: { analyzer, timeout, isSweep: all, replayDir: input.replayDir && expandPath(input.replayDir, ctx.cwd) },
    flagsFor: ({ route }) => (all ? { all: false, route } : ({} as Record<string, string>)),
  }
  const results: PageResult[] = []
  const queue = routes.entries()
  const pace = createPacer(ctx.signal, 1)
  let done = 0
  async function work(): Promise<void> {
    for (const [at, route] of queue) {
      await pace()
      ctx.log.progress(`${done} of ${routes.length} done; reading ${route.route}`)
      results[at] = await generatePage(route, input.name ?? names.get(route.route) ?? '', batch, ctx)
      done++
    }
  }
  // All end before an interrupt is passed on, so that none leaves an agent or a draft behind.
  const workers = await Promise.allSettled(Array.from({ length: input.concurrency ?? CONCURRENCY }, work))
  await batch.surveyor?.close()
  for (const worker of workers) if (worker.status === 'rejected') throw worker.reason

  const counted = (status: PageResult['status']) => results.filter((result) => result.status === status).length
  const counts = {
    written: counted('written'),
    invalid: counted('invalid'),
    no_form: counted('no-form'),
    failed: counted('failed'),
    exists: counted('exists'),
    needs: counted('needs'),
  }
  return {
    fields: { results, ...counts, open_questions: results.reduce((sum, result) => sum + result.open_questions, 0) },
    text: render(results, ctx),
    failed: counts.invalid + counts.failed > 0,
    next: results.find(({ next }) => next)?.next,
  }
}
