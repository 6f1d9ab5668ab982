import { basename, dirname, join } from 'node:path'
import { isInside, realPath, statOf } from '../../core/files/paths.ts'
import { failOnUnreadable, listFilesSync, type WalkOptions } from '../../core/files/walk.ts'
import { unique, uniqueBy } from '../../core/lists.ts'
import { formatOf, type SuiteFormat, type SuiteOptions } from './formats.ts'
import { isPluginCase } from './plugin-case.ts'
import type { Draft, ReadOptions } from './scenario.ts'
import { hasPlainName, isAnySuite } from './yaml/places.ts'

const MAX_DEPTH = 3

/** Inputs and earlier results, which hold no scenarios. */
const SKIPPED = ['files', 'fixtures', 'mocks', 'results', 'reports', 'runs', 'node_modules']

/** A prompt.md alone may be an input. */
const isWholeCase = (dir: string) =>
  isPluginCase(dir) && ['case.yaml', 'graders'].some((part) => statOf(join(dir, part)))

/** A case may have one of the skipped names too. */
function isSearched(dir: string, name: string): boolean {
  if (name.startsWith('.')) return false
  return !SKIPPED.includes(name) || isWholeCase(join(dir, name))
}

interface Source {
  path: string
  format: SuiteFormat
}

/** The files and folders at or under `path` that some format reads. Links are followed. */
function findSources(path: string, options: ReadOptions, depth = 0): Source[] {
  const sources: Source[] = []
  function claim(kind: SuiteFormat['kind'], place: string): boolean {
    const format = formatOf(kind, place, depth === 0 && place === path)
    if (format) sources.push({ path: place, format })
    return format !== undefined
  }
  if (statOf(path)?.isFile()) claim('file', path)
  if (!statOf(path)?.isDirectory() || depth > MAX_DEPTH) return sources

  const walk: WalkOptions = {
    depth: MAX_DEPTH - depth,
    choose: (dir, entries) =>
      claim('folder', join(path, dir)) ? [] : entries.filter(({ name }) => isSearched(join(path, dir), name)),
    onUnreadable: failOnUnreadable,
  }
  for (const file of listFilesSync(path, walk)) {
    const place = join(path, file.path)
    if (file.kind === 'file') claim('file', place)
    else if (statOf(place)) sources.push(...findSources(place, options, depth + file.path.split('/').length))
    else options.skip(place, 'it is a link that leads to nothing')
  }
  return sources
}

const collator = new Intl.Collator('en', { numeric: true })

/** Folder by folder, with 2 before 10. */
function comparePaths(a: string, b: string): number {
  const [left, right] = [a.split('/'), b.split('/')]
  const at = left.findIndex((name, index) => name !== right[index])
  return collator.compare(left[at] ?? '', right[at] ?? '')
}

const depthOf = ({ path }: Source) => path.split('/').length

/** A folder may hold one suite twice, for two tools or two engines. Its cases would then count double. */
function withoutRepeats(drafts: Draft[], earlier: Draft[], { skip }: ReadOptions): Draft[] {
  const keyOf = ({ source, id, task }: Draft) => JSON.stringify([dirname(source), id, task.prompt?.split(/\s+/)])
  const sources = new Map(earlier.map((draft) => [keyOf(draft), draft.source]))
  const repeats = drafts.filter((draft) => sources.has(keyOf(draft)))
  const [first] = repeats
  if (first) {
    const what =
      repeats.length === drafts.length ? first.source : `${first.source}: ${repeats.map(({ id }) => id).join(', ')}`
    skip(what, `${basename(sources.get(keyOf(first)) ?? '')} has the same cases. --scenarios picks one file`)
  }
  return drafts.filter((draft) => !repeats.includes(draft))
}

/** The drafts at all the paths, in order, and the real paths of the files that hold their criteria and solutions. */
export async function readDrafts(paths: string[], given: ReadOptions): Promise<{ drafts: Draft[]; hidden: string[] }> {
  const [claimed, hidden, withheld] = [new Set<string>(), new Set<string>(), new Set<string>()]
  const options: SuiteOptions = {
    ...given,
    withheld,
    claim: (path) => claimed.add(realPath(path)),
    hide(path, { mayBeInput } = { mayBeInput: false }) {
      hidden.add(realPath(path))
      if (!mayBeInput) withheld.add(realPath(path))
    },
  }
  const found = paths.flatMap((path) => findSources(path, options).sort((a, b) => comparePaths(a.path, b.path)))
  const sources = uniqueBy(found, ({ path }) => path)
  const read = new Map<Source, Draft[]>()
  function belongsToSuite({ path, format }: Source): boolean {
    const place = realPath(path)
    if ([...hidden].some((file) => isInside(file, place) || dirname(file) === place)) return true
    // A suite that copies its own folder does not make a fixture of another suite in that folder.
    const isBesideSuite = [...read.keys()].some((suite) => dirname(suite.path) === dirname(path))
    if (isBesideSuite && (format.namesFiles || isAnySuite(path))) return false
    return [...claimed].some((dir) => isInside(dir, place))
  }
  const suites = sources.filter(({ format }) => format.namesFiles)
  suites.sort((a, b) => depthOf(a) - depthOf(b) || Number(hasPlainName(b.path)) - Number(hasPlainName(a.path)))
  for (const source of unique([...suites, ...sources])) {
    if (belongsToSuite(source)) continue
    const { path, format } = source
    if (format.namesFiles) options.hide(path)
    const drafts = await format.read(path, options)
    read.set(source, format.namesFiles ? withoutRepeats(drafts, [...read.values()].flat(), options) : drafts)
  }
  return { drafts: sources.flatMap((source) => read.get(source) ?? []), hidden: [...hidden] }
}
