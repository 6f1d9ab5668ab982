import { unique } from '../../core/lists.ts'
import type { App } from './app.ts'
import { importsOf } from './imports.ts'

const MAX_HOPS = 3
const MAX_FILES = 40
/** About 60,000 tokens. */
const MAX_CHARACTERS = 240_000

export interface Slice {
  files: { file: string; text: string }[]
  problems: string[]
}

/** The first import cycle among the slice's files. Python and templates have them as a matter of course. */
function findCycle(edges: Map<string, string[]>): string[] | undefined {
  const finished = new Set<string>()
  function visit(file: string, path: string[]): string[] | undefined {
    if (path.includes(file)) return [...path.slice(path.indexOf(file)), file]
    if (finished.has(file) || !/\.([cm]?[jt]sx?|vue|svelte)$/.test(file)) return undefined
    finished.add(file)
    return edges
      .get(file)
      ?.reduce<string[] | undefined>((cycle, next) => cycle ?? visit(next, [...path, file]), undefined)
  }
  return [...edges.keys()].reduce<string[] | undefined>((cycle, file) => cycle ?? visit(file, []), undefined)
}

/** The files of a page: `roots` first, then what they import, nearest first. */
export function sliceFrom(roots: string[], app: App): Slice {
  const files: Slice['files'] = []
  const hops = new Map(unique(roots).map((file) => [file, 0]))
  const edges = new Map<string, string[]>()
  const problems: string[] = []
  let size = 0
  for (const [file, hop] of hops) {
    if (files.length === MAX_FILES) break
    const text = app.read(file)
    const fits = text !== undefined && size + text.length <= MAX_CHARACTERS
    if (fits) {
      files.push({ file, text })
      size += text.length
      edges.set(file, importsOf(file, app))
      if (hop < MAX_HOPS) for (const next of edges.get(file) ?? []) if (!hops.has(next)) hops.set(next, hop + 1)
    } else if (text !== undefined && hop === 0)
      problems.push(`${file} is too long for the slice, and was left out of it`)
    problems.push(...app.problemsWith(file))
  }
  const cycle = findCycle(edges)
  return {
    files,
    problems: unique([...problems, ...(cycle ? [`An import cycle was stepped over: ${cycle.join(' > ')}`] : [])]),
  }
}
