// A slice is the part of an app that makes up one page: what a model is shown, and what `check` watches.

import type { Context } from '../../core/context.ts'
import { unique } from '../../core/lists.ts'
import { sha256 } from '../../core/sha256.ts'
import type { App } from './app.ts'

const MAX_HOPS = 3
const MAX_FILES = 40
/** About 60,000 tokens. */
const MAX_CHARACTERS = 240_000

export interface Slice {
  files: { file: string; text: string }[]
  problems: string[]
}

export const checksumsOf = ({ files }: Slice) => files.map(({ file, text }) => ({ file, sha256: sha256(text) }))

/** The first import cycle among the slice's scripts. In Python and in templates, cycles are normal. */
function findCycle(imports: Map<string, string[]>): string[] | undefined {
  const visited = new Set<string>()
  function search(files: Iterable<string>, path: string[]): string[] | undefined {
    for (const file of files) {
      if (path.includes(file)) return [...path.slice(path.indexOf(file)), file]
      if (visited.has(file) || !/\.([cm]?[jt]sx?|vue|svelte)$/.test(file)) continue
      visited.add(file)
      const cycle = search(imports.get(file) ?? [], [...path, file])
      if (cycle) return cycle
    }
    return undefined
  }
  return search(imports.keys(), [])
}

async function findImports(file: string, app: App, ctx: Context): Promise<string[]> {
  const found: string[] = []
  await ctx.bus.call('importFind', { ...app, file, report: (imported) => found.push(imported) }, ctx)
  return found
}

/** The files of a page: `roots` first, then what they import, nearest first. */
export async function sliceApp(roots: string[], app: App, ctx: Context): Promise<Slice> {
  const files: Slice['files'] = []
  const hops = new Map(roots.map((file) => [file, 0]))
  const imports = new Map<string, string[]>()
  const problems: string[] = []
  let size = 0
  for (const [file, hop] of hops) {
    if (files.length === MAX_FILES) break
    const text = app.read(file)
    if (text !== undefined && size + text.length <= MAX_CHARACTERS) {
      const imported = await findImports(file, app, ctx)
      files.push({ file, text })
      size += text.length
      imports.set(file, imported)
      for (const next of imported) if (hop < MAX_HOPS && !hops.has(next)) hops.set(next, hop + 1)
    } else if (text !== undefined && hop === 0) {
      problems.push(`${file} is too long for the slice, and was left out of it`)
    }
    problems.push(...app.problemsWith(file))
  }
  const cycle = findCycle(imports)
  if (cycle) problems.push(`An import cycle was skipped: ${cycle.join(' > ')}`)
  return { files, problems: unique(problems) }
}

export function hasChangedFiles(recorded: { file: string; sha256: string }[], app: App): boolean {
  const now = checksumsOf({ files: recorded.map(({ file }) => ({ file, text: app.read(file) ?? '' })), problems: [] })
  return now.some(({ sha256 }, at) => sha256 !== recorded[at]?.sha256)
}
