import type { Route } from '../../../hooks/page-schema.ts'
import type { App } from '../app/app.ts'
import { createMachine, type Machine, withinLimits } from '../evaluator/machine.ts'
import { scopeOf } from '../evaluator/modules.ts'
import { type Scope, scopeWithin } from '../evaluator/scope.ts'
import { walk } from '../parsers/script.ts'
import type { Syntax } from '../parsers/source.ts'

export type Finder = (app: App, earlier: Route[]) => Route[] | Promise<Route[]>

const NOT_THE_APP = /(^|\/)(__tests__|__mocks__|e2e|cypress|testing|schematics)\/|\.(test|spec|stories|d)\.\w+$/

export const joinPaths = (...parts: string[]) => `/${parts.join('/').split('/').filter(Boolean).join('/')}`

export const isAppFile = (file: string) => !NOT_THE_APP.test(file)

/** Calls `visit` on each node of each script that has `sign` in it, with the means to evaluate what the node holds. */
export function searchScripts(
  app: App,
  sign: RegExp,
  visit: (node: Syntax, scope: () => Scope) => boolean | void,
  machine: Machine = createMachine(app, 20_000_000),
): void {
  for (const file of app.files) {
    if (!/\.[cm]?[jt]sx?$/.test(file) || !isAppFile(file) || !sign.test(app.read(file) ?? '')) continue
    const scope = scopeOf(file, machine)
    if (scope)
      withinLimits(() => walk(scope.source.body, (node, parents) => visit(node, () => scopeWithin(parents, scope))))
    else for (const problem of app.problemsWith(file)) app.reportProblem(problem)
  }
}
