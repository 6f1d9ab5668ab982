// Looks through a whole repository for its skills, and works out which folders a config should name.

import { existsSync, lstatSync } from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import type { Context } from '../../core/context.ts'
import { ancestors, isInside, realPath, statOf } from '../../core/files/paths.ts'
import { unique, uniqueBy } from '../../core/lists.ts'
import { homeDir, warnOnce } from '../../core/surroundings.ts'
import { sampleOf } from '../../core/text/text.ts'
import { isWrittenByInit } from '../author/init-record.ts'
import { discoverSkills } from '../read/discover.ts'
import { loadSkill } from '../read/load.ts'
import { hostFolderOf, isSkillsFolder, type Repository, readRepository, whyLeftOut } from './left-out.ts'
import { readMarketplacePaths, readPluginPaths } from './manifests.ts'
import { searchCollection } from './search.ts'

/** A SKILL.md in the repository. */
export interface Surveyed {
  path: string
  name: string
  /** Why it is not taken for one of the repository's own skills. */
  reason?: string
}

/** Every SKILL.md under `top`, once. No link is followed out of it, other than one that is itself a skill. */
export async function listSkillFiles(top: string, ctx: Context): Promise<string[]> {
  const real = realPath(top)
  const enters = (dir: string) => isInside(real, realPath(dir)) || existsSync(join(dir, 'SKILL.md'))
  const found = await discoverSkills([top], ctx.signal, { everyNested: true, enters })
  for (const { path, fault } of found) if (fault) warnOnce(`${path} was not searched for skills: ${fault.message}`)
  const files = found.filter(({ path, fault }) => !fault && !isWrittenByInit(path)).map(({ path }) => path)
  const isLink = (path: string) => Number(realPath(path) !== join(real, relative(top, path)))
  return uniqueBy(
    files.sort((a, b) => isLink(a) - isLink(b)),
    realPath,
  )
}

/** The folders on the way to `dir` that a manifest names, so that the names of those above them do not count. */
function findNamedAbove(dir: string, named: string[], repository: Repository): string[] {
  const { root } = repository
  const way = ancestors(dir).filter((folder) => isInside(root, folder))
  const plugins = way.filter((folder) => !whyLeftOut(folder, root, repository))
  return [...named, ...plugins.flatMap(readPluginPaths)].filter((start) => way.includes(start))
}

/** Every skill under the project's root. The home folder is no repository's, and is not searched. */
export async function surveyRepository(ctx: Context): Promise<Surveyed[]> {
  const { root } = ctx
  const isAboveHome = isInside(realPath(root), realPath(homeDir())) && !existsSync(join(root, '.git'))
  if (isAboveHome || realPath(root) === realPath(homeDir())) return []
  const repository = await readRepository(ctx)
  const named = readMarketplacePaths(root)
  // Generated manifests name the usual folder even for a plugin that has no skills.
  const absent = unique([...named, ...readPluginPaths(root)]).filter(
    (path) => !statOf(path) && basename(path) !== 'skills',
  )
  if (absent.length > 0) warnOnce(`A plugin's manifest names skills that are not there: ${sampleOf(absent)}`)
  const skills = (await listSkillFiles(root, ctx)).map((path): Surveyed => {
    const dir = dirname(path)
    const reason = whyLeftOut(dir, root, repository)
    const isNamed = reason && findNamedAbove(dir, named, repository).some((top) => !whyLeftOut(dir, top, repository))
    const name = loadSkill(path).fields.name ?? basename(dir)
    return { path, name, reason: isNamed ? undefined : reason }
  })
  // A host's folder holds the repository's only skills, or else copies that were installed from the others.
  const names = new Set(skills.filter(({ reason }) => !reason).map(({ name }) => name))
  for (const skill of skills) {
    const folder = skill.reason && hostFolderOf(skill.path, root)
    if (!folder) continue
    const isIgnored = [folder, dirname(folder)].some((dir) => repository.ignored.has(dir))
    skill.reason = isIgnored ? 'git ignores it' : whyLeftOut(dirname(skill.path), folder, repository)
    if (lstatSync(skill.path).isSymbolicLink() || names.has(skill.name)) skill.reason ??= "it is a host's copy or link"
    if (!skill.reason) names.add(skill.name)
  }
  return skills
}

/** The folder that holds a skill and will hold its like, as parts of a path from the root. */
function homeOf(path: string, root: string): string[] {
  const above = relative(root, dirname(path)).split('/').slice(0, -1)
  const exact = above.indexOf('skills')
  const at = exact >= 0 ? exact : above.findIndex(isSkillsFolder)
  return at >= 0 ? above.slice(0, at + 1) : above
}

/** Puts `*` for a plugin's name, so that a plugin which is added later is found too. */
function generalize(home: string[], all: string[][]): string[] {
  const plugin = home.at(-2)
  if (home.at(-1) !== 'skills' || plugin === undefined || plugin.startsWith('.')) return home
  const starred = (parts: string[]) => parts.map((part, at) => (at === parts.length - 2 ? '*' : part))
  const isSibling = (other: string[]) =>
    other.at(-2) !== plugin && !other.at(-2)?.startsWith('.') && starred(other).join('/') === starred(home).join('/')
  return home.at(-3) === 'plugins' || all.some(isSibling) ? starred(home) : home
}

/** The folders for `skills.collectionDirs` with which a search finds each of these SKILL.md files. */
export async function chooseCollectionDirs(files: string[], ctx: Context): Promise<string[]> {
  const { root } = ctx
  const homes = uniqueBy(
    files.map((path) => homeOf(path, root)),
    String,
  )
  const isHidden = (parts: string[]) => Number(parts.some((part) => part.startsWith('.')))
  const wide = homes
    .map((home) => generalize(home, homes))
    .sort((a, b) => isHidden(a) - isHidden(b) || a.length - b.length)
    .map((parts) => join(root, ...parts))
  const missing = new Set(files.map(realPath))
  const chosen: string[] = []
  async function addIfNeeded(dir: string): Promise<void> {
    const found = (await searchCollection([dir], ctx)).map(({ path }) => realPath(path))
    if (!found.some((path) => missing.has(path))) return
    chosen.push(dir)
    for (const path of found) missing.delete(path)
  }
  for (const dir of unique(wide)) if (missing.size > 0) await addIfNeeded(dir)
  // A manifest may name a skill in a place that a search does not enter.
  for (const file of files) if (missing.has(realPath(file))) await addIfNeeded(dirname(file))
  return chosen
}
