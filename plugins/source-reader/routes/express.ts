import type { Route } from '../../../hooks/page-schema.ts'
import { unique } from '../../../lib/core/lists.ts'
import type { App } from '../app/app.ts'
import { findTemplate, mentionsForm } from '../app/templates.ts'
import { effectsOf } from '../evaluator/effects.ts'
import { evaluate } from '../evaluator/expressions.ts'
import { chainOf, textOf } from '../evaluator/symbols.ts'
import { is, type Value } from '../evaluator/values.ts'
import { lastName } from '../parsers/script.ts'
import { type Finder, joinPaths, searchScripts } from './finder.ts'

/** An app or a router is known by the place where it was made. */
function idOf(router: Value): string {
  const made = chainOf(router).steps.find(({ args }) => args)?.at
  return `${made?.source.file}:${made?.offset}`
}

/** The file that a handler shows, and the handler's own. Of several, it is the first with a form, or else the first. */
function pageShownBy(handlers: Value[], app: App): { entry: string; handler: string } | undefined {
  const pages = []
  for (const { name, values, at } of handlers.flat().flatMap((handler) => effectsOf(handler))) {
    if (!/^(render|sendFile|send)$/.test(name)) continue
    const [given] = values()
    const handler = at.source.file
    const parts = is('symbol', given) ? given.args.flatMap((part) => textOf(part) ?? []) : [textOf(given) ?? '']
    if (name === 'send' && !parts.join().includes('<form')) continue
    const path = parts.join('/').replace(/^([./]*\/)+/, '')
    const entry = name === 'send' ? handler : findTemplate(path, handler, app)
    if (entry && !/(^|\/)(error|40\d|500)\.\w+$/.test(entry)) pages.push({ entry, handler })
  }
  return pages.find(({ entry }) => mentionsForm(entry, app)) ?? pages[0]
}

const usesExpress = (file: string, app: App) =>
  /(^|\/)(package\.json|(app|server|index)\.[cm]?[jt]s)$/.test(file) && /['"]express['"]/.test(app.read(file) ?? '')

export const findExpress: Finder = (app) => {
  if (!app.files.some((file) => usesExpress(file, app))) return []
  const mounts = new Map<string, { parent: string; path: string }>()
  const pages: (Route & { router: string })[] = []
  searchScripts(app, /\.(get|all|use)\(/, (node, scopeHere) => {
    if (node.type !== 'CallExpression' || node.callee.type !== 'MemberExpression') return
    const method = lastName(node.callee) ?? ''
    if (!/^(get|all|use)$/.test(method)) return
    const scope = scopeHere()
    const receiver = evaluate(node.callee.object, scope)
    const router = idOf(receiver)
    const args = node.arguments.map((arg) => evaluate(arg, scope))
    const written = chainOf(receiver).steps.findLast(({ name }) => name === 'route')?.args?.[0] ?? args[0]
    const paths = [written].flat().flatMap((path) => textOf(path) ?? [])
    if (method === 'use') {
      const children = args.map(idOf).filter((child) => child !== router && child !== idOf(undefined))
      for (const child of children) if (!mounts.has(child)) mounts.set(child, { parent: router, path: paths[0] ?? '' })
      return
    }
    const page = paths[0]?.startsWith('/') ? pageShownBy(args, app) : undefined
    if (!page) return
    const related = unique([page.handler, scope.source.file])
    for (const route of paths) pages.push({ route, entry: page.entry, framework: 'express', related, router })
  })
  function baseOf(router: string, depth = 0): string {
    const mount = depth < 10 ? mounts.get(router) : undefined
    return mount ? joinPaths(baseOf(mount.parent, depth + 1), mount.path) : ''
  }
  return pages.map(({ router, route, ...rest }) => ({ ...rest, route: joinPaths(baseOf(router), route) }))
}
