import { relative } from 'node:path'
import { type Route, routeSchema } from '../../../hooks/page-schema.ts'
import type { Context } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { expandPath } from '../../core/files/paths.ts'
import { uniqueBy } from '../../core/lists.ts'
import { violations } from '../../core/schema/violations.ts'
import { sha256 } from '../../core/sha256.ts'
import { closest } from '../../core/text/suggest.ts'
import type { App } from './app.ts'

/** The app's pages by route. Of two with one route, the first that was reported counts. */
export async function findRoutes(app: App, ctx: Context): Promise<Route[]> {
  const routes: Route[] = []
  function report(route: Route): void {
    const [violation] = violations(routeSchema, route)
    if (violation) throw new TypeError(`it reported a bad route: ${violation.message}`)
    if (!app.has(route.entry)) throw new TypeError(`it reported the entry ${route.entry}, which is not one of "files"`)
    routes.push(route)
  }
  await ctx.bus.call('routeFind', { ...app, report }, ctx)
  return uniqueBy(routes, ({ route }) => route).sort((a, b) => (a.route < b.route ? -1 : 1))
}

/** A path with its escapes decoded, or as it is if they are broken. */
export function decoded(text: string): string {
  try {
    return decodeURI(text)
  } catch {
    return text
  }
}

/** A route or an address as its segments, without what does not tell two pages apart. */
const segmentsOf = (path: string) =>
  decoded(path.trim())
    .replace(/^\w+:\/\/[^/]*/, '')
    .replace(/^\/?#!?\//, '/')
    .replace(/\?(?!\/|$).*|#.*/, '')
    .replace(/(^|\/)index\.html?$|\.html?$/, '')
    .split('/')
    .filter(Boolean)

const RANK = { wildcard: '0', parameter: '1', same: '3', end: '9' }

/** How closely a path fits a pattern, as a rank for each segment; `undefined` if it does not. */
function fit(pattern: string[], path: string[]): string | undefined {
  const [wanted, ...patternRest] = pattern
  const [given, ...pathRest] = path
  if (wanted === undefined) return given === undefined ? RANK.end : undefined
  if (wanted === '*') return given === '*' ? RANK.same : RANK.wildcard
  const ifSkipped = wanted.endsWith('?') ? fit(patternRest, path) : undefined
  if (given === undefined) return ifSkipped
  const isSame = wanted.replace(/\?$/, '') === given
  if (!isSame && !wanted.includes(':')) return ifSkipped
  const rank = isSame || /^[:$[<{]/.test(given) ? RANK.same : RANK.parameter
  const rest = fit(patternRest, pathRest)
  return rest ? rank + rest : ifSkipped
}

/** Whether a real path, or an address, is one of a route's. */
export const fitsRoute = (path: string, route: string) =>
  !/\/[:*$[<{]/.test(path.replace(/^\w+:\/\//, '')) && fit(segmentsOf(route), segmentsOf(path)) !== undefined

export function matchRoute(path: string, routes: Route[]): Route | undefined {
  const fits = routes.map((route) => ({ route, rank: fit(segmentsOf(route.route), segmentsOf(path)) ?? '' }))
  // A route that is only `*` is the page for unknown addresses.
  const real = fits.filter(({ rank }) => rank !== '' && rank !== RANK.wildcard)
  return routes.find(({ route }) => route === path) ?? real.sort((a, b) => b.rank.localeCompare(a.rank))[0]?.route
}

export function unknownRoute(path: string, routes: Route[], root: string): UserError {
  const known = routes.map(({ route }) => route)
  const near = closest(path, known, 3)
  const found = near.length > 0 ? `The nearest are ${near.join(', ')}.` : 'No route was found at all: check --root.'
  return new UserError('route.missing', `There is no route ${path} in ${root}`, {
    hint: `${found} For a page that was not found, add --entry FILE.`,
  })
}

/** The route that `--entry` describes. */
export function routeAt(path: string, given: string, routes: Route[], app: App, cwd: string): Route {
  const entry = [app.root, cwd].map((base) => relative(app.root, expandPath(given, base))).find(app.has)
  if (entry === undefined) {
    throw new UserError('route.entry', `${given} is not one of the app's files`, {
      hint: `Give a file under ${app.root} that git does not ignore, and that is no link or .env file.`,
    })
  }
  const known = matchRoute(path, routes)
  if (known?.entry === entry) return known
  return { route: known?.route ?? `/${path.replace(/^\/+/, '')}`, entry, framework: 'given' }
}

function slug(parts: string[]): string {
  const spaced = parts.join(' ').replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')
  const lower = spaced.normalize('NFKC').toLowerCase()
  const words = lower.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
  return words.join('-').slice(-56).replace(/^-/, '') || 'home'
}

/** A skill name for each route. `taken` holds those that earlier runs gave, which stay. */
export function nameRoutes(routes: Route[], taken: Map<string, string>): Map<string, string> {
  const names = new Map(taken)
  const used = new Set(taken.values())
  for (const { route } of routes) {
    if (names.has(route)) continue
    const segments = segmentsOf(route).map((part) => part.replace('*', 'any'))
    const short = slug(segments.filter((part, index) => !part.startsWith(':') || index === segments.length - 1))
    const unique = `${short}-${sha256(route).slice(0, 6)}`
    const name = [short, slug(segments)].find((candidate) => !used.has(candidate)) ?? unique
    names.set(route, name)
    used.add(name)
  }
  return names
}
