import { dirname, join } from 'node:path'
import type { Route } from '../../../hooks/page-schema.ts'
import { groupBy } from '../../../lib/core/lookups.ts'
import { own } from '../../../lib/core/mapping.ts'
import type { App } from '../app/app.ts'
import { evaluate } from '../evaluator/expressions.ts'
import { callValue } from '../evaluator/javascript.ts'
import { withinLimits } from '../evaluator/scope.ts'
import { chainOf, initialValue, propertyOf, textOf } from '../evaluator/symbols.ts'
import { is, member, type ObjectValue, type Value } from '../evaluator/values.ts'
import { lastName } from '../parsers/script.ts'
import type { Syntax } from '../parsers/source.ts'
import { pageOf } from './component.ts'
import { defaultExportOf, type Finder, isAppFile, joinPaths, preferring, searchScripts } from './finder.ts'

// React Router, Vue Router and Angular all have a tree of { path, component, children }, as objects or as JSX.

const FRAMEWORKS: Record<string, string> = {
  createBrowserRouter: 'react-router',
  createHashRouter: 'react-router',
  useRoutes: 'react-router',
  createRouter: 'vue-router',
  VueRouter: 'vue-router',
  Router: 'vue-router',
  forRoot: 'angular',
  provideRouter: 'angular',
  forChild: 'angular',
}

const SIGN = /create(Browser|Hash)Router|useRoutes|vue-router|RouterModule|provideRouter|<\w*Route\b/
const HASH = /createHashRouter|<HashRouter|HashRouter as|createWebHashHistory\(|useHash: *true|withHashLocation\(/
const PAGE_KEYS = ['element', 'Component', 'component', 'loadComponent', 'lazy', 'render']

/** The routes that an Angular module, or a file of routes, adds. */
function childrenOf(loaded: Value, depth = 0): Value {
  if (is('object', loaded)) return childrenOf(member(loaded, 'default'), depth)
  if (!is('function', loaded)) return loaded
  const imports = [initialValue(propertyOf(loaded.meta, 'imports'))].flat()
  return imports.map((item) => {
    if (is('function', item)) return depth < 2 ? childrenOf(item, depth + 1) : []
    return chainOf(item).steps.find(({ name }) => name === 'forChild')?.args
  })
}

/** Stands for the route that mounts a file's own routes, until that is known. */
const MOUNT = '/%mount'

/** A row's path, which in React Router 5 may go on from `match.path`. */
function pathIn(value: Value): string | undefined {
  if (is('symbol', value) && value.op === 'operator' && value.name === '+') {
    const parts = value.args.map(pathIn)
    return parts.includes(undefined) ? undefined : parts.join('')
  }
  const names = chainOf(value).steps.map(({ name }) => name)
  return /match\.(path|url)$/i.test(names.join('.')) ? MOUNT : textOf(value)
}

function createReader(app: App) {
  const routes: (Route & { declaredIn: string })[] = []
  const seen = new Set<string>()

  function readRow(row: ObjectValue, base: string, framework: string, declaredIn: string): void {
    const get = (key: string) => member(row, key)
    for (const written of [initialValue(get('path')) ?? ''].flat()) {
      const path = pathIn(written)
        ?.replace(/^\*\*$|:\w+\(\.\*\)\*?/, '*')
        .replace(/(:\w+)\([^)]*\)?/g, '$1')
      if (path === undefined) continue
      const route = path.startsWith('/') ? joinPaths(path) : joinPaths(base, path)
      const children = [get('children'), get('loadChildren') && childrenOf(callValue(get('loadChildren'), []))]
      // Children first: of two with one address, the inner is the page and the outer its layout.
      const before = routes.length
      read(children, route, framework, declaredIn)
      const isLayout = path === '' && routes.length > before
      const named = PAGE_KEYS.map(get).find(Boolean) ?? propertyOf(get('components'), 'default')
      const page = pageOf(named ?? (routes.length === before ? get('children') : undefined), app)
      if (page && !isLayout) routes.push({ route, framework, ...page, declaredIn })
    }
  }

  function read(given: Value, base: string, framework: string, declaredIn: string): void {
    const value = initialValue(given)
    if (Array.isArray(value)) for (const item of value) read(item, base, framework, declaredIn)
    else if (is('either', value)) read([value.yes, value.no], base, framework, declaredIn)
    else if (is('tag', value) && /Route$/.test(value.name)) readRow(value.props, base, framework, declaredIn)
    else if (is('tag', value)) read(member(value.props, 'children'), base, framework, declaredIn)
    else if (is('symbol', value) && value.op === 'call') read(value.args, base, framework, declaredIn)
    else if (is('object', value) && !value.members.has('routes')) {
      const place = `${value.at?.source.file}:${value.at?.offset}`
      // A feature's routes are mounted by their parent, unless nothing mounts them.
      if (framework === 'angular' && base === '' && seen.has(place)) return
      seen.add(place)
      readRow(value, base, framework, declaredIn)
    } else if (is('object', value)) read(member(value, 'routes'), base, framework, declaredIn)
  }
  return { routes, read }
}

/** `<Routes>` within a page at `admin/*` go on from there. */
function mountedAt(mount: string | undefined, route: string): string | undefined {
  if (route.startsWith(MOUNT)) return mount && joinPaths(mount, route.slice(MOUNT.length))
  const base = mount?.endsWith('/*') ? mount.slice(0, -1) : ''
  return route.startsWith(base) ? route : joinPaths(base, route)
}

/** The files of routes that a router gathers with `import.meta.glob`. */
function gatheredModules(app: App): { file: string; framework: string }[] {
  const scripts = app.files.filter(
    (file) => /(^|\/)route(r|rs|s)\//.test(file) && /\.[jt]sx?$/.test(file) && isAppFile(file),
  )
  return scripts.flatMap((gatherer) => {
    const globs = [...(app.read(gatherer) ?? '').matchAll(/import\.meta\.glob\w*\(\[?\s*['"](\.[^'"*]*)\*/g)]
    if (globs.length === 0) return []
    const manifest = app.read(join(app.packageDirOf(gatherer), 'package.json'))
    const framework = manifest?.includes('"vue-router"') ? 'vue-router' : 'react-router'
    return globs
      .flatMap(([, dir = '']) => scripts.filter((file) => file.startsWith(join(dirname(gatherer), dir))))
      .map((file) => ({ file, framework }))
  })
}

/** The table of routes that a node declares, if it does, and the name of the function that it is given to. */
function tableAt(node: Syntax): { table?: Syntax | null; framework?: string; callee?: string } {
  if (node.type === 'JSXElement') {
    const { name } = node.openingElement
    const isRoute = name.type === 'JSXIdentifier' && /(Route|^Routes|^Switch)$/.test(name.name)
    return isRoute ? { table: node, framework: 'react-router' } : {}
  }
  if (node.type === 'VariableDeclarator')
    return /^(async|dynamic)Route/.test(lastName(node.id) ?? '') ? { table: node.init, framework: 'vue-router' } : {}
  if (node.type !== 'CallExpression' && node.type !== 'NewExpression') return {}
  const callee = lastName(node.callee) ?? ''
  return { table: node.arguments[0], framework: own(FRAMEWORKS, callee), callee }
}

export const findByTable: Finder = (app) => {
  const { routes, read } = createReader(app)
  const deferred: (() => void)[] = []
  let isHashed = false
  searchScripts(app, SIGN, (node, scopeHere) => {
    const { table, framework, callee = '' } = tableAt(node)
    if (!table || !framework) return true
    const scope = scopeHere()
    const { file, text } = scope.source
    if (framework === 'vue-router' && !text.includes('vue-router')) return true
    // Vue Router 3 uses the hash unless it is told not to.
    const isVueRouter3 = callee.endsWith('Router') && node.type === 'NewExpression'
    isHashed ||= HASH.test(text) || (isVueRouter3 && !/mode: *['"]history/.test(text))
    const readTable = () => read(evaluate(table, scope), '', framework, file)
    if (callee === 'forChild') deferred.push(readTable)
    else readTable()
    return false
  })
  for (const readTable of deferred) readTable()
  for (const { file, framework } of gatheredModules(app))
    withinLimits(() => read(defaultExportOf(file, app), '', framework, file))
  isHashed ||=
    routes.length > 0 &&
    app.files.some((file) => /(^|\/)(main|index|app)\.[jt]sx$/i.test(file) && HASH.test(app.read(file) ?? ''))
  const mountsOf = groupBy(
    routes.filter(({ entry, declaredIn }) => entry !== declaredIn),
    ({ entry }) => entry,
  )
  const mounted = routes.flatMap(({ declaredIn, route, ...rest }) => {
    const mount = mountsOf.get(declaredIn)?.[0]
    const whole = mountedAt(mount?.route, route)
    if (whole === undefined) return []
    return [{ ...rest, route: isHashed ? `/#${whole}` : whole }]
  })
  // A page outranks the one that mounts it at its own address.
  const mounting = new Set([...mountsOf.values()].flat().map(({ declaredIn }) => declaredIn))
  return preferring(mounted, ({ entry }) => !mounting.has(entry))
}
