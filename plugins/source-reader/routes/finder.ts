import type { Route } from '../../../hooks/page-schema.ts'
import type { App } from '../app/app.ts'
import { moduleOf, scopeOf } from '../evaluator/modules.ts'
import { createEvaluation, type Scope, withinLimits } from '../evaluator/scope.ts'
import { scopeWithin } from '../evaluator/statements.ts'
import { member } from '../evaluator/values.ts'
import { walk } from '../parsers/script.ts'
import type { Syntax } from '../parsers/source.ts'

export type Finder = (app: App, earlier: Route[]) => Route[] | Promise<Route[]>

const NOT_THE_APP = /(^|\/)(__tests__|__mocks__|e2e|cypress|testing|schematics)\/|\.(test|spec|stories|d)\.\w+$/

export const joinPaths = (...parts: string[]) => `/${parts.join('/').split('/').filter(Boolean).join('/')}`

/** The routes in their order, but with those that pass the test first. Of two with one address, the first counts. */
export const preferring = <Item>(routes: Item[], isPreferred: (route: Item) => boolean) =>
  routes.toSorted((a, b) => Number(isPreferred(b)) - Number(isPreferred(a)))

/** What a file exports by default, followed within a budget of its own. */
export const defaultExportOf = (file: string, app: App) => member(moduleOf(file, createEvaluation(app)), 'default')

export const isAppFile = (file: string) => !NOT_THE_APP.test(file)

/** Calls `visit` on each node of each script that has `sign` in it, with the means to evaluate what the node holds. */
export function searchScripts(
  app: App,
  sign: RegExp,
  visit: (node: Syntax, scope: () => Scope) => boolean | void,
): void {
  const evaluation = createEvaluation(app, 20_000_000)
  for (const file of app.files) {
    if (!/\.[cm]?[jt]sx?$/.test(file) || !isAppFile(file) || !sign.test(app.read(file) ?? '')) continue
    const scope = scopeOf(file, evaluation)
    if (scope)
      withinLimits(() => walk(scope.source.body, (node, parents) => visit(node, () => scopeWithin(parents, scope))))
    else for (const problem of app.problemsWith(file)) app.reportProblem(problem)
  }
}
