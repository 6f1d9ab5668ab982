import { basename, dirname, join } from 'node:path'
import type { Chain } from '../../../hooks/chain.ts'
import type { Context, Outcome } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { expandPath, realPath, statOf } from '../../core/files/paths.ts'
import { listFiles, TOOL_FOLDERS, type WalkOptions } from '../../core/files/walk.ts'
import { unique } from '../../core/lists.ts'
import { createPacer } from '../../core/pace.ts'
import { plural } from '../../core/text/text.ts'
import { countFindings, findingsText } from '../../skills/check/findings-text.ts'
import { skillFileAmong } from '../../skills/skill-file.ts'
import { chainFilesIn, findSkill, namesIn, skillAround } from '../file/folders.ts'
import { type Library, openLibrary } from '../file/library.ts'
import { checkChain } from './check.ts'

export interface ValidateInput {
  path: string[]
  strict?: boolean
  format?: string
}

const SKIPPED = [...TOOL_FOLDERS, '.skillwright']

const holdsSkills = (dir: string) => basename(dir).endsWith('skills')

/** Other programs have folders named chains too. A skill's is beside its SKILL.md, or in a folder of skills. */
const isSkill = (dir: string) => holdsSkills(dirname(dir)) || skillFileAmong(namesIn(dir)) !== undefined

/** The chains in a tree. The only links that are followed are those to a skill, and to its `chains`. */
async function findChainFiles(top: string, ctx: Context): Promise<string[]> {
  const chains: string[] = []
  const trees = [top]
  const searched = new Set<string>()
  for (const tree of trees) {
    const real = realPath(tree)
    if (searched.has(real)) continue
    const choose: WalkOptions['choose'] = (folder, entries) => {
      if (searched.has(join(real, folder))) return []
      searched.add(join(real, folder))
      const dir = join(tree, folder)
      if (entries.some(({ name }) => name === 'chains') && (dir === top || isSkill(dir)))
        chains.push(...chainFilesIn(dir))
      return entries.filter((entry) => entry.isDirectory() || (entry.isSymbolicLink() && holdsSkills(dir)))
    }
    const onUnreadable = (folder: string) => ctx.log.warn(`${join(tree, folder)} could not be searched.`)
    const links = await listFiles(tree, { skip: SKIPPED, choose, onUnreadable }, ctx.signal)
    trees.push(...links.map(({ path }) => join(tree, path)).filter((path) => statOf(path)?.isDirectory()))
  }
  return chains.sort()
}

async function resolveChainFiles(given: string, ctx: Context): Promise<string[]> {
  const path = expandPath(given, ctx.cwd)
  const hint = "Give a chain's file, a skill, or a folder to search."
  if (!statOf(path) && /\/|\.json$/.test(given))
    throw new UserError('chain.missing', `There is nothing at ${path}`, { hint })
  if (statOf(path)?.isFile() && !/^skill\.md$/i.test(basename(path))) return [path]
  const dirs = statOf(path)?.isDirectory()
    ? [basename(path) === 'chains' ? dirname(path) : path]
    : findSkill(given, ctx, ctx.cwd)
  const files = (await Promise.all(dirs.map((dir) => findChainFiles(dir, ctx)))).flat()
  if (files.length > 0) return files
  throw new UserError('chain.missing', `There is no chains/*.json under ${dirs.join(' or ')}`, { hint })
}

/** The findings of each chain, and their counts. */
export async function checkChains(chains: Chain[], library: Library, ctx: Context) {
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
    files.push(...(await resolveChainFiles(given, ctx)))
  const library = openLibrary(ctx)
  const { fields, findings } = await checkChains(unique(files).map(library.at), library, ctx)
  const text = findingsText(findings, plural(fields.results.length, 'chain'), ctx.cwd, format)
  return { fields, text, failed: (strict ? findings.length : fields.errors) > 0 }
}
