import { dirname, join } from 'node:path'
import type { Route } from '../../../hooks/page-schema.ts'
import { evaluate } from '../evaluator/expressions.ts'
import { callValue } from '../evaluator/javascript.ts'
import { withinLimits } from '../evaluator/scope.ts'
import { chainOf, propertyOf, textOf } from '../evaluator/symbols.ts'
import { is, type Value } from '../evaluator/values.ts'
import { pageOf } from './component.ts'
import { defaultExportOf, type Finder, joinPaths, preferring, searchScripts } from './finder.ts'

const MAKERS = /^create(Lazy)?(File)?Route$/

function pathOfRoute(route: Value, depth = 0): string {
  const { steps } = chainOf(route)
  const [given] = steps.find(({ name }) => MAKERS.test(name))?.args ?? []
  if (given === undefined || depth > 20) return ''
  const whole = textOf(given)
  if (whole !== undefined) return whole
  const parent = callValue(propertyOf(given, 'getParentRoute'), [])
  return `${pathOfRoute(parent, depth + 1)}/${textOf(propertyOf(given, 'path')) ?? '_'}`
}

/** TanStack Router, by file or in code. */
export const findTanStack: Finder = (app) => {
  const found: (Route & { isIndex: boolean })[] = []
  searchScripts(app, /create(Lazy)?(File)?Route\(/, (node, scope) => {
    if (node.type !== 'CallExpression' || node.arguments[0]?.type !== 'ObjectExpression') return true
    const callee = node.callee.type === 'CallExpression' ? node.callee.callee : node.callee
    if (callee.type !== 'Identifier' || !MAKERS.test(callee.name)) return true
    const route = evaluate(node, scope())
    const path = pathOfRoute(route)
    const page = pageOf(propertyOf(chainOf(route).steps.at(-1)?.args?.[0], 'component'), app)
    const segments = path
      .split('/')
      .filter((part) => !/^_|^\(.*\)$/.test(part))
      .map((part) =>
        part
          .replace(/_$/, '')
          .replace(/^\{-\$(\w+)\}$/, ':$1?')
          .replace(/^\$$/, '*')
          .replace(/^\$/, ':'),
      )
    if (page && !/(^|\/)_[^/]*$/.test(path))
      found.push({ route: joinPaths(...segments), framework: 'tanstack-router', ...page, isIndex: path.endsWith('/') })
    return false
  })
  // An index outranks the layout that has its address.
  return preferring(found, ({ isIndex }) => isIndex).map(({ isIndex: _, ...route }) => route)
}

/** React Router's app/routes.ts: `route(path, file, children)`, `index`, `layout` and `prefix`. */
export const findRouteConfig: Finder = (app) =>
  app.files
    .filter((file) => /(^|\/)app\/routes\.[jt]s$/.test(file) && app.read(file)?.includes('@react-router/dev'))
    .flatMap((file) => {
      function read(value: Value, base: string): Route[] {
        if (Array.isArray(value)) return value.flatMap((item) => read(item, base))
        const { name = '', args = [] } = chainOf(is('repeat', value) ? value.list : value).steps.at(-1) ?? {}
        const route = joinPaths(base, /^(route|prefix)$/.test(name) ? (textOf(args[0]) ?? '') : '')
        const entry = join(dirname(file), textOf(args[name === 'route' ? 1 : 0]) ?? '')
        const routes = read(args.filter(Array.isArray), route)
        if (/^(route|index)$/.test(name) && app.has(entry)) routes.push({ route, entry, framework: 'react-router' })
        return routes
      }
      return withinLimits(() => read(defaultExportOf(file, app), '')) ?? []
    })
