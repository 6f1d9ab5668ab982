import { basename, dirname, extname, join, relative } from 'node:path'
import type { AppFiles } from '../../../hooks/page.ts'
import { messageOf } from '../../core/errors.ts'
import { statOf } from '../../core/files/paths.ts'
import { readTextFile } from '../../core/text/decode.ts'
import { excerpt, withUnixLineEnds } from '../../core/text/text.ts'
import { loadParsers } from '../syntax/parsers.ts'
import type { Source } from '../syntax/source.ts'
import { type Aliases, applyAliases, packageImports, readAliases } from './aliases.ts'
import { listAppFiles } from './files.ts'

const MAX_KILOBYTES = 500
const MAX_LINE = 20_000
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
  has(file: string): boolean
  /** A file, parsed; `undefined` if it cannot be read or parsed, or is in no language that we know. */
  source(file: string): Source | undefined
  /** The file that an import means; `undefined` for a package, or for one that is missing. */
  resolve(specifier: string, from: string): string | undefined
  /** The nearest folder at or above a file that holds one of these names; `.` is the root. */
  folderWith(names: string[], file: string): string | undefined
  /** What has been found wrong with a file so far, its tsconfig included. */
  problemsWith(file: string): string[]
  /** Folders that could not be read. */
  problems: string[]
}

export const isLocal = (specifier: string) =>
  /^[./]/.test(specifier) || USUAL_ALIASES.some(([prefix]) => prefix.test(specifier))

export async function openApp(root: string): Promise<App> {
  const problems: string[] = []
  const files = listAppFiles(root, problems)
  const known = new Set(files)
  const parse = await loadParsers(files)
  const faults = new Map<string, string[]>()
  const sources = new Map<string, Source | undefined>()
  const aliases = new Map<string, Aliases>()
  const blame = (file: string, problem: string) =>
    void faults.set(file, [...new Set([...(faults.get(file) ?? []), problem])])

  function read(file: string): string | undefined {
    if (!known.has(file)) return undefined
    try {
      if ((statOf(join(root, file))?.size ?? 0) > MAX_KILOBYTES * 1024)
        return blame(file, `${file} is larger than ${MAX_KILOBYTES} KB, and was stepped over`)
      const text = withUnixLineEnds(readTextFile(join(root, file)))
      if (text.includes('\0')) return undefined
      const isMinified =
        text.length > MAX_LINE && /\.[cm]?js$/.test(file) && text.split('\n').some((line) => line.length > MAX_LINE)
      return isMinified ? blame(file, `${file} looks generated, and was stepped over`) : text
    } catch (error) {
      return blame(file, `${file} could not be read (${messageOf(error).split(',')[0]})`)
    }
  }

  function parseFile(file: string): Source | undefined {
    const text = read(file)
    try {
      return text === undefined ? undefined : parse(file, text)
    } catch (error) {
      return blame(
        file,
        `${file} does not parse, and was stepped over: ${excerpt(messageOf(error).split('\n')[0] ?? '', 120)}`,
      )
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
    if (names.some((name) => known.has(join(dir, name)))) return dir
    return dir === '.' ? undefined : folderWith(names, dir)
  }

  function configOf(file: string): string | undefined {
    const names = ['tsconfig.json', 'jsconfig.json', 'tsconfig.base.json']
    const dir = folderWith(names, file)
    return dir && names.map((name) => join(dir, name)).find((config) => known.has(config))
  }

  function aliasesFor(file: string): Aliases {
    const config = configOf(file)
    if (config === undefined || read(config) === undefined) return { paths: [] }
    const found = aliases.get(config) ?? readAliases(join(root, config), root, (problem) => blame(config, problem))
    aliases.set(config, found)
    return found
  }

  function complete(stem: string): string | undefined {
    // TypeScript's own imports end in .js.
    const bare = /\.[cm]?jsx?$/.test(stem) ? stem.slice(0, -extname(stem).length) : stem
    const endings = [...ENDINGS, `/${basename(stem)}.vue`]
    return [stem, ...endings.map((ending) => join(bare + ending))].find((file) => known.has(file))
  }

  function resolve(written: string, from: string): string | undefined {
    const specifier = written.replace(/\?.*/, '')
    if (specifier.startsWith('.')) return complete(join(dirname(from), specifier))
    const config = aliasesFor(from)
    const base = folderWith(['package.json'], from) ?? '.'
    const own = specifier.startsWith('#')
      ? packageImports(read(join(base, 'package.json')), join(root, base))
      : undefined
    const mapped = [
      ...applyAliases(specifier, config),
      ...(own ? applyAliases(specifier, own) : []),
      ...(config.baseUrl ? [join(config.baseUrl, specifier)] : []),
    ]
    const usual = USUAL_ALIASES.flatMap(([prefix, dirs]) =>
      prefix.test(specifier) ? dirs.map((dir) => join(base, dir, specifier.replace(prefix, ''))) : [],
    )
    const absolute = specifier.startsWith('/') ? [base, join(base, 'public')].map((dir) => join(dir, specifier)) : []
    return [...mapped.map((path) => relative(root, path)), ...usual, ...absolute].map(complete).find(Boolean)
  }

  const problemsWith = (file: string) => [file, configOf(file) ?? ''].flatMap((name) => faults.get(name) ?? [])
  return { root, files, read, has: (file) => known.has(file), source, resolve, folderWith, problemsWith, problems }
}
