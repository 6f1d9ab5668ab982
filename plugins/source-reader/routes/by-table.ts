import { dirname, join } from 'node:path'
import type { Route } from '../../../hooks/page-schema.ts'
import { groupBy } from '../../../lib/core/lookups.ts'
import type { App } from '../app/app.ts'
import { evaluate } from '../evaluator/evaluate.ts'
import { createMachine, withinLimits } from '../evaluator/machine.ts'
import { run } from '../evaluator/methods.ts'
import { moduleOf } from '../evaluator/modules.ts'
import { member } from '../evaluator/operations.ts'
import { chainOf, propertyOf, settle, textOf } from '../evaluator/symbols.ts'
import { is, type Obj, type Value } from '../evaluator/values.ts'
import { lastName } from '../parsers/script.ts'
import { pageOf } from './component.ts'
import { type Finder, isAppFile, joinPaths, searchScripts } from './finder.ts'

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
  const imports = [settle(propertyOf(loaded.meta, 'imports'))].flat()
  return imports.map((item) =>
    is('function', item)
      ? depth < 2
        ? childrenOf(item, depth + 1)
        : []
      : chainOf(item).steps.find(({ name }) => name === 'forChild')?.args,
  )
}

/** Stands for the route that mounts a file's own routes, until that is known. */
const MOUNT = '/%mount'

/** A row's path, which in React Router 5 may go on from `match.path`. */
function pathIn(value: Value): string | undefined {
  if (is('symbol', value) && value.op === 'operator' && value.name === '+') {
    const parts = value.args.map(pathIn)
    return parts.includes(undefined) ? undefined : parts.join('')
  }
  return /match\.(path|url)$/i.test(
    chainOf(value)
      .steps.map(({ name }) => name)
      .join('.'),
  )
    ? MOUNT
    : textOf(value)
}

function createReader(app: App) {
  const routes: (Route & { declaredIn: string })[] = []
  const seen = new Set<string>()

  function readRow(row: Obj, base: string, framework: string, declaredIn: string): void {
    const get = (key: string) => member(row, key)
    for (const written of [settle(get('path')) ?? ''].flat()) {
      const path = pathIn(written)
        ?.replace(/^\*\*$|:\w+\(\.\*\)\*?/, '*')
        .replace(/(:\w+)\([^)]*\)?/g, '$1')
      if (path === undefined) continue
      const route = path.startsWith('/') ? joinPaths(path) : joinPaths(base, path)
      const children = [get('children'), get('loadChildren') && childrenOf(run(get('loadChildren'), []))]
      // Children first: of two with one address, the inner is the page and the outer its layout.
      const before = routes.length
      read(children, route, framework, declaredIn)
      const isLayout = path === '' && routes.length > before
      const page = pageOf(
        PAGE_KEYS.map(get).find(Boolean) ??
          propertyOf(get('components'), 'default') ??
          (routes.length === before ? get('children') : undefined),
        app,
      )
      if (page && !isLayout) routes.push({ route, framework, ...page, declaredIn })
    }
  }

  function read(given: Value, base: string, framework: string, declaredIn: string): void {
    const value = settle(given)
    if (Array.isArray(value)) for (const item of value) read(item, base, framework, declaredIn)
    else if (is('either', value)) read([value.yes, value.no], base, framework, declaredIn)
    else if (is('tag', value) && /Route$/.test(value.name)) readRow(value.props, base, framework, declaredIn)
    else if (is('tag', value)) read(member(value.props, 'children'), base, framework, declaredIn)
    else if (is('symbol', value) && value.op === 'call') read(value.args, base, framework, declaredIn)
    else if (is('object', value) && !value.props.has('routes')) {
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
    const manifest = app.read(join(app.folderWith(['package.json'], gatherer) ?? '.', 'package.json'))
    const framework = manifest?.includes('"vue-router"') ? 'vue-router' : 'react-router'
    return globs
      .flatMap(([, dir = '']) => scripts.filter((file) => file.startsWith(join(dirname(gatherer), dir))))
      .map((file) => ({ file, framework }))
  })
}

export const findByTable: Finder = (app) => {
  const { routes, read } = createReader(app)
  const last: (() => void)[] = []
  let isHashed = false
  searchScripts(app, SIGN, (node, scopeHere) => {
    const name = node.type === 'CallExpression' || node.type === 'NewExpression' ? (lastName(node.callee) ?? '') : ''
    const isJsx =
      node.type === 'JSXElement' &&
      node.openingElement.name.type === 'JSXIdentifier' &&
      /(Route|^Routes|^Switch)$/.test(node.openingElement.name.name)
    const isListed = node.type === 'VariableDeclarator' && /^(async|dynamic)Route/.test(lastName(node.id) ?? '')
    if (!isJsx && !isListed && !Object.hasOwn(FRAMEWORKS, name)) return true
    const scope = scopeHere()
    const { file, text } = scope.source
    const framework = FRAMEWORKS[name] ?? (isJsx ? 'react-router' : 'vue-router')
    const table = isJsx ? node : isListed ? node.init : 'arguments' in node ? node.arguments[0] : undefined
    if (!table || (framework === 'vue-router' && !text.includes('vue-router'))) return true
    isHashed ||=
      HASH.test(text) || (name.endsWith('Router') && node.type === 'NewExpression' && !/mode: *['"]history/.test(text))
    const work = () => read(evaluate(table, scope), '', framework, file)
    if (name === 'forChild') last.push(work)
    else work()
    return false
  })
  for (const work of last) work()
  for (const { file, framework } of gatheredModules(app))
    withinLimits(() => read(member(moduleOf(file, createMachine(app)), 'default'), '', framework, file))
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
    return whole === undefined ? [] : [{ ...rest, route: `${isHashed ? '/#' : ''}${whole}` }]
  })
  // A page outranks the one that mounts it at its own address.
  const mounting = new Set([...mountsOf.values()].flat().map(({ declaredIn }) => declaredIn))
  const mounts = ({ entry }: Route) => Number(mounting.has(entry))
  return mounted.sort((a, b) => mounts(a) - mounts(b))
}
