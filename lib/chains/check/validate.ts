import { readdirSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { Context, Outcome } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { expandPath, realPath, statOf } from '../../core/files/paths.ts'
import { unique } from '../../core/lists.ts'
import { createPacer } from '../../core/pace.ts'
import { plural } from '../../core/text/text.ts'
import { countFindings, findingsText } from '../../skills/check/findings-text.ts'
import { chainFilesIn, findSkill, namesIn, skillAround } from '../file/folders.ts'
import { type Library, openLibrary } from '../file/library.ts'
import type { LoadedChain } from '../file/read.ts'
import { checkChain } from './check.ts'

export interface ValidateInput {
  path: string[]
  strict?: boolean
  format?: string
}

const SKIPPED = ['.git', 'node_modules', '.skillwright']

/** Other programs have folders named chains too. A skill's is beside its SKILL.md, or in a folder of skills. */
const isSkill = (dir: string) =>
  /skills$/.test(basename(dirname(dir))) || namesIn(dir).some((name) => /^skill\.md$/i.test(name))

async function chainFilesUnder(top: string, ctx: Context): Promise<string[]> {
  const pace = createPacer(ctx.signal)
  const files: string[] = []
  const folders = new Map([[realPath(top), top]])
  for (const dir of folders.values()) {
    await pace()
    const own = chainFilesIn(dir)
    if (own.length > 0 && (dir === top || isSkill(dir))) files.push(...own)
    try {
      for (const entry of readdirSync(dir, { withFileTypes: true })) {
        const path = join(dir, entry.name)
        const isLinkedSkill = entry.isSymbolicLink() && /skills$/.test(basename(dir)) && statOf(path)?.isDirectory()
        if (SKIPPED.includes(entry.name) || !(entry.isDirectory() || isLinkedSkill)) continue
        if (!folders.has(realPath(path))) folders.set(realPath(path), path)
      }
    } catch {
      ctx.log.warn(`${dir} could not be searched.`)
    }
  }
  return files.sort()
}

async function filesFor(given: string, ctx: Context): Promise<string[]> {
  const path = expandPath(given, ctx.cwd)
  const hint = "Give a chain's file, a skill, or a folder to search."
  if (!statOf(path) && /\/|\.json$/.test(given))
    throw new UserError('chain.missing', `There is nothing at ${path}`, { hint })
  if (statOf(path)?.isFile() && !/^skill\.md$/i.test(basename(path))) return [path]
  const dirs = statOf(path)?.isDirectory()
    ? [basename(path) === 'chains' ? dirname(path) : path]
    : findSkill(given, ctx, ctx.cwd)
  const files = (await Promise.all(dirs.map((dir) => chainFilesUnder(dir, ctx)))).flat()
  if (files.length > 0) return files
  throw new UserError('chain.missing', `There is no chains/*.json under ${dirs.join(' or ')}`, { hint })
}

/** The findings of each chain, and their counts. */
export async function checkChains(chains: LoadedChain[], library: Library, ctx: Context) {
  const pace = createPacer(ctx.signal)
  const results = []
  for (const chain of chains) {
    await pace()
    const findings = await checkChain(chain, library, ctx)
    results.push({ path: chain.path, chain_id: chain.id, skill: basename(chain.skillDir), findings })
  }
  const findings = results.flatMap((result) => result.findings)
  return { fields: { results, ...countFindings(findings) }, findings }
}

/** Checks chains: files, skills, or whole trees of them. */
export async function validateChains({ path, strict, format }: ValidateInput, ctx: Context): Promise<Outcome> {
  const files: string[] = []
  for (const given of path.length > 0 ? path : [skillAround(ctx.cwd) ?? ctx.root])
    files.push(...(await filesFor(given, ctx)))
  const library = openLibrary(ctx)
  const { fields, findings } = await checkChains(unique(files).map(library.at), library, ctx)
  const text = findingsText(findings, plural(fields.results.length, 'chain'), ctx.cwd, format)
  return { fields, text, failed: (strict ? findings.length : fields.errors) > 0 }
}
