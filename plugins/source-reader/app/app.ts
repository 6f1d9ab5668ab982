// Adds to an app's files what the rest of the source reader needs: each file parsed, and imports resolved.

import { basename, dirname, extname, join, relative } from 'node:path'
import type { AppFiles } from '../../../hooks/page.ts'
import { messageOf } from '../../../lib/core/errors.ts'
import { remember } from '../../../lib/core/lookups.ts'
import { excerpt } from '../../../lib/core/text/text.ts'
import { loadParsers } from '../parsers/parsers.ts'
import type { Source } from '../parsers/source.ts'
import { type Aliases, applyAliases, packageImports, readAliases } from './aliases.ts'

/** Enough for the components that pages share, and few enough that memory stays flat. */
const CACHED_SOURCES = 300

const EXTENSIONS = ['.tsx', '.ts', '.jsx', '.js', '.mjs', '.cjs', '.mts', '.vue', '.svelte', '.astro', '.json']
/** An app written on macOS or Windows may have `Index`. */
const ENDINGS = ['', '/index', '/Index'].flatMap((name) => EXTENSIONS.map((extension) => name + extension))
/** Set by bundlers and frameworks, in code that is not ours to run. */
const USUAL_ALIASES: [RegExp, string[]][] = [
  [/^(@|~|@@|~~|#)\//, ['src', 'app', '.', 'resources/js']],
  [/^\$lib(\/|$)/, ['src/lib']],
  [/^(?=src\/)/, ['.']],
]

export interface App extends AppFiles {
  /** A file, parsed; `undefined` if it cannot be read or parsed, or is in no language that we know. */
  source(file: string): Source | undefined
  /** The file that an import means; `undefined` for a package, or for one that is missing. */
  resolve(specifier: string, from: string): string | undefined
  /** The nearest folder at or above a file that holds one of these names; `.` is the root. */
  folderWith(names: string[], file: string): string | undefined
  /** The folder of the nearest package.json, or else the root. */
  packageDirOf(file: string): string
}

export const isLocal = (specifier: string) =>
  /^[./]/.test(specifier) || USUAL_ALIASES.some(([prefix]) => prefix.test(specifier))

const opened = new WeakMap<AppFiles['files'], Promise<App>>()

/** Every payload of one command has the same list of files, so its hooks share what has been parsed. */
export function withParsers(payload: AppFiles): Promise<App> {
  const app = opened.get(payload.files) ?? createApp(payload)
  opened.set(payload.files, app)
  return app
}

async function createApp({ root, files, read, has, reportProblem, problemsWith }: AppFiles): Promise<App> {
  const parse = await loadParsers(files)
  const sources = new Map<string, Source | undefined>()
  const aliases = new Map<string, Aliases>()

  function parseFile(file: string): Source | undefined {
    const text = read(file)
    try {
      return text === undefined ? undefined : parse(file, text)
    } catch (error) {
      const reason = excerpt(messageOf(error).split('\n')[0] ?? '', 120)
      reportProblem(`${file} does not parse, and was skipped: ${reason}`, file)
      return undefined
    }
  }

  function source(file: string): Source | undefined {
    const found = sources.has(file) ? sources.get(file) : parseFile(file)
    sources.delete(file)
    sources.set(file, found)
    if (sources.size > CACHED_SOURCES) sources.delete(sources.keys().next().value ?? '')
    return found
  }

  function folderWith(names: string[], file: string): string | undefined {
    const dir = dirname(file)
    if (names.some((name) => has(join(dir, name)))) return dir
    return dir === '.' ? undefined : folderWith(names, dir)
  }

  const packageDirOf = (file: string) => folderWith(['package.json'], file) ?? '.'

  function configOf(file: string): string | undefined {
    const names = ['tsconfig.json', 'jsconfig.json', 'tsconfig.base.json']
    const dir = folderWith(names, file)
    return dir && names.map((name) => join(dir, name)).find(has)
  }

  function aliasesFor(file: string): Aliases {
    const config = configOf(file)
    if (config === undefined || read(config) === undefined) return { paths: [] }
    const report = (problem: string) => reportProblem(problem, dirname(config))
    return remember(aliases, config, () => readAliases(join(root, config), root, report))
  }

  /** The file that a path with no extension means. */
  function complete(stem: string): string | undefined {
    // TypeScript's own imports end in .js.
    const bare = /\.[cm]?jsx?$/.test(stem) ? stem.slice(0, -extname(stem).length) : stem
    const endings = [...ENDINGS, `/${basename(stem)}.vue`]
    return [stem, ...endings.map((ending) => join(bare + ending))].find(has)
  }

  function resolve(written: string, from: string): string | undefined {
    const specifier = written.replace(/\?.*/, '')
    if (specifier.startsWith('.')) return complete(join(dirname(from), specifier))
    const config = aliasesFor(from)
    const base = packageDirOf(from)
    const mapped = applyAliases(specifier, config)
    if (specifier.startsWith('#'))
      mapped.push(...applyAliases(specifier, packageImports(read(join(base, 'package.json')), join(root, base))))
    if (config.baseUrl) mapped.push(join(config.baseUrl, specifier))
    const usual = USUAL_ALIASES.flatMap(([prefix, dirs]) =>
      prefix.test(specifier) ? dirs.map((dir) => join(base, dir, specifier.replace(prefix, ''))) : [],
    )
    const absolute = specifier.startsWith('/') ? [base, join(base, 'public')].map((dir) => join(dir, specifier)) : []
    return [...mapped.map((path) => relative(root, path)), ...usual, ...absolute].map(complete).find(Boolean)
  }

  return { root, files, read, has, reportProblem, problemsWith, source, resolve, folderWith, packageDirOf }
}
