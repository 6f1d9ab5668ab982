import type { RouteSearch } from '../../../hooks/page.ts'
import type { Route } from '../../../hooks/page-schema.ts'
import { type App, withParsers } from '../app/app.ts'
import { findRouteConfig, findTanStack } from './by-call.ts'
import { findByFolder } from './by-folder.ts'
import { findByTable } from './by-table.ts'
import { findExpress } from './express.ts'
import { type Finder, isAppFile } from './finder.ts'
import { findUmiTable } from './umi.ts'

/** The page that a framework starts in, which is no page by itself. */
const SHELL = /%sveltekit|<app-root|<div id=["'](root|app|__next|q-app)["'][^<>]*>/

const ANGULAR_BINDING = /\s(\*ng\w+|\[\(?\w+\)?\]|\(\w+\))=|<mat-/

function isHtmlPage(file: string, app: App): boolean {
  if (!/\.html?$/.test(file) || !isAppFile(file)) return false
  if (/(^|\/)(templates|views|partials)\//.test(file) || app.has(file.replace(/html$/, 'ts'))) return false
  const text = app.read(file)
  if (text === undefined) return true
  if (SHELL.test(text) && !/<(form|input)\b/i.test(text)) return false
  return /<(!doctype|html|body)\b/i.test(text) || (/<form\b/i.test(text) && !ANGULAR_BINDING.test(text))
}

const findHtml: Finder = (app, earlier) => {
  const taken = new Set(earlier.map(({ entry }) => entry))
  return app.files
    .filter((file) => isHtmlPage(file, app) && !taken.has(file))
    .map((entry) => ({
      route: `/${entry.replace(/^(public|static|www)\//, '').replace(/(^|\/)index\.html?$/, '$1')}`,
      entry,
      framework: 'html',
    }))
}

const findPython: Finder = async (app) =>
  app.files.some((file) => file.endsWith('.py')) ? (await import('./flask-django.ts')).findPythonRoutes(app) : []

const FINDERS = [
  findRouteConfig,
  findUmiTable,
  findTanStack,
  findByFolder,
  findByTable,
  findExpress,
  findPython,
  findHtml,
]

export async function reportRoutes(search: RouteSearch): Promise<void> {
  const app = await withParsers(search)
  const routes: Route[] = []
  for (const finder of FINDERS) routes.push(...(await finder(app, routes)))
  for (const route of routes) search.report(route)
}
