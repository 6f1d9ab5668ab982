import type { Route } from '../../../hooks/page-schema.ts'
import { unique } from '../../../lib/core/lists.ts'
import type { App } from '../app/app.ts'
import { findTemplate } from '../app/templates.ts'
import { effectsOf } from '../evaluator/effects.ts'
import { evaluate } from '../evaluator/evaluate.ts'
import { chainOf, textOf } from '../evaluator/symbols.ts'
import { is, type Value } from '../evaluator/values.ts'
import { lastName } from '../parsers/script.ts'
import { type Finder, joinPaths, searchScripts } from './finder.ts'

/** An app or a router is known by the place where it was made. */
function idOf(router: Value): string {
  const made = chainOf(router).steps.find(({ args }) => args)?.at
  return `${made?.source.file}:${made?.offset}`
}

/** The file that a handler shows, and the handler's own. A handler that shows none is no page. */
function pageOf(handlers: Value[], app: App): { entry: string; handler: string } | undefined {
  for (const { name, values, at } of handlers.flat().flatMap((handler) => effectsOf(handler))) {
    if (!/^(render|sendFile|send)$/.test(name)) continue
    const [given] = values()
    const handler = at.source.file
    const parts = is('symbol', given) ? given.args.flatMap((part) => textOf(part) ?? []) : [textOf(given) ?? '']
    if (name === 'send' && !parts.join().includes('<form')) continue
    const path = parts.join('/').replace(/^([./]*\/)+/, '')
    const entry = name === 'send' ? handler : findTemplate(path, handler, app)
    if (entry && !/(^|\/)(error|40\d|500)\.\w+$/.test(entry)) return { entry, handler }
  }
  return undefined
}

export const findExpress: Finder = (app) => {
  const mounts = new Map<string, { parent: string; path: string }>()
  const pages: (Route & { router: string })[] = []
  if (
    !app.files.some(
      (file) =>
        /(^|\/)(package\.json|(app|server|index)\.[cm]?[jt]s)$/.test(file) &&
        /['"]express['"]/.test(app.read(file) ?? ''),
    )
  )
    return []
  searchScripts(app, /\.(get|all|use)\(/, (node, scopeHere) => {
    const method =
      node.type === 'CallExpression' && node.callee.type === 'MemberExpression' ? lastName(node.callee) : undefined
    if (
      node.type !== 'CallExpression' ||
      node.callee.type !== 'MemberExpression' ||
      !/^(get|all|use)$/.test(method ?? '')
    )
      return
    const scope = scopeHere()
    const router = evaluate(node.callee.object, scope)
    const args = node.arguments.map((arg) => evaluate(arg, scope))
    const paths = [chainOf(router).steps.findLast(({ name }) => name === 'route')?.args?.[0] ?? args[0]]
      .flat()
      .flatMap((path) => textOf(path) ?? [])
    if (method === 'use') {
      for (const child of args.filter(
        (arg) => is('symbol', arg) && idOf(arg) !== idOf(router) && idOf(arg) !== idOf(undefined),
      ))
        if (!mounts.has(idOf(child))) mounts.set(idOf(child), { parent: idOf(router), path: paths[0] ?? '' })
      return
    }
    const page = paths[0]?.startsWith('/') ? pageOf(args, app) : undefined
    if (page)
      pages.push(
        ...paths.map((route) => ({
          route,
          entry: page.entry,
          framework: 'express',
          related: unique([page.handler, scope.source.file]),
          router: idOf(router),
        })),
      )
  })
  function baseOf(router: string, depth = 0): string {
    const mount = depth < 10 ? mounts.get(router) : undefined
    return mount ? joinPaths(baseOf(mount.parent, depth + 1), mount.path) : ''
  }
  return pages.map(({ router, route, ...rest }) => ({ ...rest, route: joinPaths(baseOf(router), route) }))
}
