import { basename, dirname, join, relative } from 'node:path'
import type { Route } from '../../../hooks/page-schema.ts'
import { groupBy, remember } from '../../../lib/core/lookups.ts'
import type { App } from '../app/app.ts'
import { type Finder, isAppFile, joinPaths, preferring } from './finder.ts'

interface Convention {
  framework: string
  /** Within a package. Its first group is the route as folders. */
  file: RegExp
  /** What its package.json or a config's name must have, if the files alone do not give the framework away. */
  sign?: RegExp
  segments?(path: string): string[]
  /** Files beside the page that belong to it. */
  related?: RegExp
}

/** Remix: `a.b_.$id._index`, where a dot is a slash and `_layout` is not in the address. */
const flatSegments = (path: string) =>
  (path.match(/(?:\[[^[\]]*\]|[^./])+/g) ?? [])
    .filter((part) => !part.startsWith('_'))
    .map((part) =>
      part
        .replace(/[_+]$/, '')
        .replace(/^\((\$?)(.*)\)$/, '$1$2?')
        .replace(/^\$$/, '*')
        .replace(/^\$/, ':')
        .replace(/[[\]]/g, ''),
    )

const CONVENTIONS: Convention[] = [
  {
    framework: 'next',
    file: /^(?:src\/)?app\/((?:[^_/][^/]*\/)*)page\.[jt]sx?$/,
    sign: /"next"|next\.config|app\/layout\./,
    related: /^actions?\.[jt]s$/,
  },
  { framework: 'next', file: /^(?:src\/)?pages\/(?!api\/|_)(.+)\.[jt]sx?$/, sign: /"next"|next\.config/ },
  {
    framework: 'nuxt',
    file: /^(?:app\/|src\/)?pages\/(.+)\.vue$/,
    sign: /"nuxt\d?"|nuxt\.config|unplugin-vue-router|vite-plugin-pages|typed-router/,
  },
  {
    framework: 'sveltekit',
    file: /^src\/routes\/(.*?)\+page(?:@[^/+]*)?\.svelte$/,
    related: /^\+page(\.server)?\.[jt]s$/,
  },
  { framework: 'astro', file: /^src\/pages\/(?!(?:.*\/)?_)(.+)\.astro$/ },
  {
    framework: 'umi',
    file: /^src\/pages\/(?!(?:.*\/)?(?:_|(?:components?|models|services|utils?)\/))(.+)\.[jt]sx$/,
    sign: /"(umi|@umijs\/max)"/,
    segments: (path) => bracketSegments(path).map((part) => part.replace(/^\$$/, '*').replace(/^\$/, ':')),
  },
  {
    framework: 'react-router',
    file: /^app\/routes\/(?!(?:.*\/)?(?:\+|_layout\.))(.+?)(?<!\.server|\.client)(?:\/?\bindex)?\.[jt]sx$/,
    sign: /react-router-auto-routes/,
    segments: flatSegments,
  },
  {
    framework: 'remix',
    file: /^app\/routes\/(?!_(?!index)[^./+]*(?:\/route)?\.[jt]sx$)((?:[^/]+\+\/)*[^/]+?)(?<!\.server|\.client)(?:\/route|\/index)?\.[jt]sx$/,
    sign: /@remix-run\/|fs-routes|remix\.config/,
    segments: flatSegments,
  },
]

const bracketSegments = (path: string) =>
  path
    .split('/')
    .filter((part, index, all) => !/^\(.*\)$|^@/.test(part) && !(part === 'index' && index === all.length - 1))
    .map((part) =>
      part
        .replace(/^\[\[?\.\.\..*/, '*')
        .replace(/\[\[(\w+)\b[^[\]]*\]\]/g, ':$1?')
        .replace(/\[(\w+)\b[^[\]]*\]/g, ':$1')
        .replace(/^_(?=\w)/, ':'),
    )

const MARKS = [
  'package.json',
  'next.config.js',
  'next.config.mjs',
  'next.config.ts',
  'nuxt.config.ts',
  'nuxt.config.js',
  'svelte.config.js',
  'astro.config.mjs',
]

/** For a package's folder: its package.json, and the names of its configs. */
function signsIn(app: App): (dir: string) => string {
  const configs = groupBy(
    app.files.filter((file) => /(\.config|app\/layout|typed-router\.d)\.\w+$/.test(file)),
    (file) => app.folderWith(MARKS, file) ?? '.',
  )
  return (dir) => [app.read(join(dir, 'package.json')), ...(configs.get(dir) ?? [])].join('\n')
}

/** The frameworks in which a file's place is its route. */
export const findByFolder: Finder = (app, earlier) => {
  const signs = new Map<string, string>()
  const signsOf = signsIn(app)
  const byFolder = groupBy(app.files, dirname)
  const hasTable = earlier.some(({ framework }) => framework === 'umi')
  const routes = app.files.filter(isAppFile).flatMap((entry): Route[] => {
    if (!/(^|\/)(app|pages|routes)\//.test(entry)) return []
    const dir = app.folderWith(MARKS, entry) ?? '.'
    const dirSigns = remember(signs, dir, () => signsOf(dir))
    const path = relative(dir, entry)
    const convention = CONVENTIONS.find(({ file, sign }) => file.test(path) && (sign?.test(dirSigns) ?? true))
    // Next's (.)photo shows another route's page within this one.
    if (!convention || path.includes('(.')) return []
    const { framework, file, segments = bracketSegments, related } = convention
    if (framework === 'umi' && hasTable) return []
    const beside = (related && byFolder.get(dirname(entry))?.filter((other) => related.test(basename(other)))) ?? []
    return [{ route: joinPaths(...segments(file.exec(path)?.[1] ?? '')), entry, framework, related: beside }]
  })
  // An index outranks the layout that has its address.
  return preferring(routes, ({ entry }) => /index(\/route)?\.\w+$/.test(entry))
}
