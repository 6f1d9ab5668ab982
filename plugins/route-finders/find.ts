import type { RouteSearch } from '../../hooks/page.ts'
import type { Route } from '../../hooks/page-schema.ts'
import type { App } from '../../lib/pages/source/app.ts'
import { findRouteConfig, findTanStack } from './by-call.ts'
import { findByFolder } from './by-folder.ts'
import { findByTable } from './by-table.ts'
import { findExpress } from './express.ts'
import { type Finder, isAppFile } from './finder.ts'

/** The page that a framework starts in, which is no page by itself. */
const SHELL = /%sveltekit|<app-root|<div id=["'](root|app|__next|q-app)["'][^>]*>/

const findHtml: Finder = (app, earlier) =>
  app.files.flatMap((entry) => {
    if (
      !/\.html?$/.test(entry) ||
      !isAppFile(entry) ||
      /(^|\/)(templates|views|partials)\//.test(entry) ||
      app.has(entry.replace(/html$/, 'ts'))
    )
      return []
    const text = app.read(entry)
    const isPage =
      text === undefined ||
      (/<(!doctype|html|body|form)\b/i.test(text) && !(SHELL.test(text) && !/<(form|input)\b/i.test(text)))
    const route = `/${entry.replace(/^(public|static|www)\//, '').replace(/(^|\/)index\.html?$/, '$1')}`
    return isPage && !earlier.some((other) => other.entry === entry) ? [{ route, entry, framework: 'html' }] : []
  })

const findPython: Finder = async (app) =>
  app.files.some((file) => file.endsWith('.py')) ? (await import('./flask-django.ts')).findPythonRoutes(app) : []

export async function reportRoutes(search: RouteSearch): Promise<void> {
  const routes: Route[] = []
  for (const finder of [findRouteConfig, findTanStack, findByFolder, findByTable, findExpress, findPython, findHtml])
    routes.push(...(await finder(search as RouteSearch & App, routes)))
  for (const route of routes) search.report(route)
}
