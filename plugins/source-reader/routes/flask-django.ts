import { basename, dirname } from 'node:path'
import type { Route } from '../../../hooks/page-schema.ts'
import type { App } from '../app/app.ts'
import { findModule } from '../app/imports.ts'
import { findTemplate } from '../app/templates.ts'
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

/** The template that a view names last, since the earlier ones are for its errors. */
function templateIn(code: string, from: string, app: App): string | undefined {
  const names = [...code.matchAll(/['"]([\w./-]+\.(?:html?|jinja2?|j2))['"]/g)].map(([, name = '']) => name)
  return names
    .toReversed()
    .map((name) => findTemplate(name, from, app))
    .find(Boolean)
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

function findDjango(app: App, python: Python, files: string[]): Route[] {
  const included = new Set<string>()
  function read(file: string, calls: Call[], base: string[], trail: string[]): Route[] {
    const paths = calls.filter(({ callee }) => /^(path|re_path|url)$/.test(callee))
    const within = (outer: Call) => callsWithin(paths, outer.from + 1, outer.to)
    const nested = new Set(paths.flatMap(within))
    return paths
      .filter((call) => !nested.has(call))
      .flatMap((call): Route[] => {
        const [path = '', target = ''] = call.args
        const parts = [...base, stringIn(path) ?? '']
        if (target.startsWith('include(')) {
          const name = /^include\(\(?\s*['"]?([\w.]+)/.exec(target)?.[1] ?? ''
          if (name === 'django.contrib.auth.urls') return authRoutes(parts, file, app)
          const module = name && findModule(python.parsed(file).imports.get(name) ?? name, file, app)
          if (!module || trail.includes(module)) return read(file, within(call), parts, trail)
          included.add(module)
          return read(module, python.parsed(module).calls, parts, [...trail, module])
        }
        const undecorated = target.replace(/^\w+\((?=[\w.]+)/, '')
        const view = python.find(/(?<![\w.])([\w.]+?)(?:\.as_view\(|\)*$)/.exec(undecorated)?.[1] ?? '', file)
        const viewFile = view?.file ?? file
        const entry = templateIn(`${defaultTemplate(view, target)} ${view?.code} ${target}`, viewFile, app)
        return entry ? [{ route: routeOf(...parts), entry, framework: 'django', related: [viewFile] }] : []
      })
  }
  const found = files
    .filter((file) => /^urlpatterns\b/m.test(app.read(file) ?? ''))
    .map((file) => ({ file, routes: read(file, python.parsed(file).calls, [], [file]) }))
  return found.filter(({ file }) => !included.has(file)).flatMap(({ routes }) => routes)
}

export function findPythonRoutes(app: App): Route[] {
  const files = app.files.filter((file) => file.endsWith('.py') && !/(^|\/)(tests?\/|test_|migrations\/)/.test(file))
  const python = openPython(app)
  return [...findFlask(app, python, files), ...findDjango(app, python, files)]
}
