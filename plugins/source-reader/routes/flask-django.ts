import { basename, dirname } from 'node:path'
import type { Route } from '../../../hooks/page-schema.ts'
import type { App } from '../app/app.ts'
import { findModule } from '../app/imports.ts'
import { findTemplate, mentionsForm } from '../app/templates.ts'
import { joinPaths } from './finder.ts'
import { type Call, callsWithin, type Definition, openPython, type Python, stringIn } from './python.ts'

/** `<int:id>` and `(?P<id>\d+)` as `:id`. A closing slash stays, since these servers mind it. */
function routeOf(...parts: string[]): string {
  const paths = parts.map((part) =>
    part.replace(/\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>/g, ':$1$2').replace(/^\^|\$$/g, ''),
  )
  const route = joinPaths(...paths)
  return paths.join('').endsWith('/') && route !== '/' ? `${route}/` : route
}

/** A view's other templates are for its errors and its thanks. So this is the last one with a form, or else the last. */
function templateIn(code: string, from: string, app: App): string | undefined {
  const names = [...code.matchAll(/['"]([\w./-]+\.(?:html?|jinja2?|j2))['"]/g)].map(([, name = '']) => name)
  const templates = names.toReversed().flatMap((name) => findTemplate(name, from, app) ?? [])
  return templates.find((file) => mentionsForm(file, app)) ?? templates[0]
}

function findFlask(app: App, python: Python, files: string[]): Route[] {
  const mounts = new Map<Definition | undefined, { parent?: Definition; prefix?: string }>()
  const ownerOf = ({ callee }: Call, file: string) => python.find(callee.replace(/\.\w+$/, ''), file)
  for (const file of files.filter((other) => app.read(other)?.includes('register_blueprint'))) {
    for (const call of python.parsed(file).calls.filter(({ callee }) => callee.endsWith('.register_blueprint')))
      mounts.set(python.find(call.args[0] ?? '', file), {
        parent: ownerOf(call, file),
        prefix: stringIn(call.named.url_prefix),
      })
  }
  function prefixOf(blueprint: Definition | undefined, depth = 0): string {
    if (!blueprint || depth > 10) return ''
    const { parent, prefix = stringIn(blueprint.calls[0]?.named.url_prefix) ?? '' } = mounts.get(blueprint) ?? {}
    return `${prefixOf(parent, depth + 1)}/${prefix}`.replace(/\/$/, '')
  }
  return files
    .filter((file) => /^[ \t]*@\w+\.(route|get)\(/m.test(app.read(file) ?? ''))
    .flatMap((file) =>
      python.parsed(file).definitions.flatMap(({ decorators, code }) =>
        decorators.flatMap((call): Route[] => {
          const isGet = /\.(route|get)$/.test(call.callee) && /GET/i.test(call.named.methods ?? 'GET')
          const path = stringIn(call.args[0])
          const entry = templateIn(code, file, app) ?? (code.includes('<form') ? file : undefined)
          if (!isGet || path === undefined || !entry) return []
          return [{ route: routeOf(prefixOf(ownerOf(call, file)), path), entry, framework: 'flask', related: [file] }]
        }),
      ),
    )
}

/** The template that a generic view uses when it names none. */
function defaultTemplate(view: Definition | undefined, written: string): string {
  const model = /\bmodel\s*=\s*(?:\w+\.)*(\w+)/.exec(view?.code ?? '')?.[1]?.toLowerCase()
  if (view && model && /(Create|Update)View/.test(view.code))
    return `'${basename(dirname(view.file))}/${model}_form.html'`
  return /LoginView/.test(view?.code ?? written) ? "'registration/login.html'" : ''
}

const AUTH_PAGES = {
  'login/': 'login',
  'password_change/': 'password_change_form',
  'password_reset/': 'password_reset_form',
}

/** The pages of Django's own accounts app that this app has templates for. */
const authRoutes = (base: string[], file: string, app: App): Route[] =>
  Object.entries(AUTH_PAGES).flatMap(([path, name]) => {
    const entry = findTemplate(`registration/${name}.html`, file, app)
    return entry ? [{ route: routeOf(...base, path), entry, framework: 'django' }] : []
  })

/** A path as it is written, or through the constants that it names. A part that only the settings know is left out. */
function pathIn(code: string, file: string, python: Python): string {
  const constant = (name: string) => stringIn(python.find(name, file)?.code.split('=')[1]?.trim()) ?? ''
  const text = stringIn(code)
  if (text === undefined) return constant(code)
  return /^r?f/i.test(code) ? text.replace(/\{([\w.]+)\}/g, (_, name: string) => constant(name)) : text
}

/** What an `include(…)` names. */
const includedBy = ({ args: [, target = ''] }: Call) => /^include\(\(?\s*['"]?([\w.]+)/.exec(target)?.[1]

/** The list of paths that an `include(…)` names, if it is not a whole module's. */
function includedList(call: Call, file: string, python: Python): Definition | undefined {
  const name = includedBy(call)
  const isVariable = name !== undefined && name !== 'urlpatterns' && !/^include\(\(?\s*['"]/.test(call.args[1] ?? '')
  return isVariable ? python.find(name, file) : undefined
}

/** The calls that add to a list of paths, with `=` or `+=`. */
const callsOfList = ({ file, name }: Definition, python: Python) =>
  python.parsed(file).definitions.flatMap((other) => (other.name === name ? other.calls : []))

/** A module's calls, without those in the lists that it includes under a prefix. */
function outerCalls(file: string, python: Python): Call[] {
  const { calls } = python.parsed(file)
  const lists = calls.flatMap((call) => includedList(call, file, python) ?? [])
  const inner = new Set(lists.flatMap((list) => callsOfList(list, python)))
  return calls.filter((call) => !inner.has(call))
}

/** The template of a view, or of the function whose result it returns. */
function templateOfView(view: Definition | undefined, target: string, file: string, python: Python, app: App) {
  const own = templateIn(`${defaultTemplate(view, target)} ${view?.code} ${target}`, file, app)
  const helper = [...(view?.code ?? '').matchAll(/\breturn ([\w.]+)\(/g)].at(-1)?.[1]
  return own ?? (helper && templateIn(python.find(helper, file)?.code ?? '', file, app))
}

function findDjango(app: App, python: Python, files: string[]): Route[] {
  const included = new Set<string>()

  /** `trail` holds the modules and lists that led here, since they may include each other. */
  function readIncluded(call: Call, file: string, base: string[], trail: string[]): Route[] | undefined {
    const name = includedBy(call)
    if (name === 'django.contrib.auth.urls') return authRoutes(base, file, app)
    const list = includedList(call, file, python)
    const module = list?.file ?? (name && findModule(python.parsed(file).imports.get(name) ?? name, file, app))
    const place = list ? `${list.file}:${list.name}` : module
    if (!module || !place || trail.includes(place)) return undefined
    if (!list || list.name === 'urlpatterns') included.add(module)
    return read(module, list ? callsOfList(list, python) : outerCalls(module, python), base, [...trail, place])
  }

  function read(file: string, calls: Call[], base: string[], trail: string[]): Route[] {
    const paths = calls.filter(({ callee }) => /^(path|re_path|url)$/.test(callee))
    const within = (outer: Call) => callsWithin(paths, outer.from + 1, outer.to)
    const nested = new Set(paths.flatMap(within))
    return paths
      .filter((call) => !nested.has(call))
      .flatMap((call): Route[] => {
        const [path = '', target = ''] = call.args
        const parts = [...base, pathIn(path, file, python)]
        if (target.startsWith('include('))
          return readIncluded(call, file, parts, trail) ?? read(file, within(call), parts, trail)
        const undecorated = target.replace(/^\w+\((?=[\w.]+)/, '')
        const view = python.find(/(?<![\w.])([\w.]+?)(?:\.as_view\(|\)*$)/.exec(undecorated)?.[1] ?? '', file)
        const viewFile = view?.file ?? file
        const entry = templateOfView(view, target, viewFile, python, app)
        return entry ? [{ route: routeOf(...parts), entry, framework: 'django', related: [viewFile] }] : []
      })
  }
  const found = files
    .filter((file) => /^urlpatterns\b/m.test(app.read(file) ?? ''))
    .map((file) => ({ file, routes: read(file, outerCalls(file, python), [], [file]) }))
  return found.filter(({ file }) => !included.has(file)).flatMap(({ routes }) => routes)
}

export function findPythonRoutes(app: App): Route[] {
  const files = app.files.filter((file) => file.endsWith('.py') && !/(^|\/)(tests?\/|test_|migrations\/)/.test(file))
  const python = openPython(app)
  return [...findFlask(app, python, files), ...findDjango(app, python, files)]
}
