import { realpathSync } from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import { codeOf, messageOf } from '../../core/errors.ts'
import { ancestors, isInside, realPath, statOf } from '../../core/files/paths.ts'
import { listFiles, TOOL_FOLDERS, type WalkedFile, type WalkOptions } from '../../core/files/walk.ts'
import { countLeading, groupBy } from '../../core/lookups.ts'
import { declaredName } from '../names.ts'
import { skillFileAmong } from '../skill-file.ts'
import type { Fault } from './fault.ts'

export interface Found {
  /** A SKILL.md or, with `fault`, the place that could not be searched. */
  path: string
  fault?: Fault
  /** What its folder holds, if the search saw all of it. That spares the skill's bundle a second walk. */
  files?: WalkedFile[]
  /** How many folders below the root its own is. */
  depth: number
  /** The way to it passes a symbolic link. */
  linked: boolean
  /** The other paths by which the search came to the same file, through links. */
  aliases?: string[]
}

export interface SearchOptions {
  maxDepth?: number
  /** The folders that are not searched. Default: those of tools. */
  skip?: string[]
  /** Whether to search a folder below the roots, or the one that a link there leads to. */
  enters?(dir: string): boolean
  /** A SKILL.md within a skill is found too, even if it is only a template or a sample. */
  everyNested?: boolean
  /** Looks at the files of each folder that is no skill and lies within none. What it gives is found too. */
  inspect?(dir: string, names: string[]): Pick<Found, 'path' | 'fault'>[]
}

interface Folder extends Pick<Found, 'path' | 'depth' | 'linked'> {
  real: string
  /** It lies within another skill, whose own rules report on its links. */
  inSkill: boolean
}

/** A SKILL.md within another skill may be a template or an example, and not a skill in its own right. */
export function standsAlone(file: string): boolean {
  const folder = dirname(file)
  if (basename(dirname(folder)) === 'skills') return true
  try {
    return declaredName(file) === basename(folder)
  } catch {
    return false
  }
}

/** The real folder that a link leads to, or why it cannot be followed. */
function followLink(link: string, from: Folder): string | Fault | undefined {
  const loop = { rule: 'link-loop', message: 'The link leads back to itself, and was not followed', hint: 'Remove it.' }
  try {
    const target = realpathSync.native(link)
    if (!statOf(target)?.isDirectory()) return undefined
    return isInside(target, from.real) ? loop : target
  } catch (error) {
    if (codeOf(error) === 'ELOOP') return loop
    // A dangling link matters only where a skill would be.
    if (basename(from.path) !== 'skills') return undefined
    return { rule: 'link-broken', message: 'The link leads to nothing', hint: 'Fix it, or remove it.' }
  }
}

/** The part of a sorted listing that lies in `dir`, by its paths from there. */
function filesIn(dir: string, files: WalkedFile[]): WalkedFile[] {
  if (dir === '') return files
  const prefix = `${dir}/`
  const start = countLeading(files, ({ path }) => path < prefix)
  const end = countLeading(files, ({ path }) => path < prefix || path.startsWith(prefix))
  return files.slice(start, end).map(({ path, kind }) => ({ path: path.slice(prefix.length), kind }))
}

/** `revisits` are the folders that the search came to a second time, and did not enter. */
function addAliases(skills: Map<string, Found>, revisits: Folder[]): void {
  const byTarget = groupBy(revisits, ({ real }) => real)
  for (const [real, skill] of skills) {
    skill.aliases = ancestors(real)
      .flatMap((dir) => byTarget.get(dir) ?? [])
      .map((way) => join(way.path, relative(way.real, real), basename(skill.path)))
      .filter((path) => path !== skill.path)
      .sort()
  }
}

/** Every skill under the roots, hidden folders included. One that is reached by several ways is given once. */
export async function discoverSkills(
  roots: string[],
  signal: AbortSignal,
  { maxDepth = Infinity, skip = TOOL_FOLDERS, enters, everyNested, inspect }: SearchOptions = {},
): Promise<Found[]> {
  const found: Found[] = []
  const visited = new Set<string>()
  const revisits: Folder[] = []
  const byRealFolder = new Map<string, Found>()
  // Linked folders join the end, so that a skill is named by its real path where the search reaches that too.
  const trees: Folder[] = roots.map((path) => ({ path, real: realPath(path), depth: 0, linked: false, inSkill: false }))

  function addLink(name: string, folder: Folder, inSkill: boolean): void {
    const link = { path: join(folder.path, name), depth: folder.depth + 1, linked: folder.linked }
    const target = followLink(link.path, folder)
    if (typeof target === 'string') trees.push({ ...link, real: target, linked: true, inSkill })
    else if (target && !inSkill) found.push({ ...link, fault: target })
  }

  async function searchTree(top: Folder): Promise<void> {
    const skills = new Map<string, Found>()
    /** The skills' folders and those below them, as paths from the top. */
    const withinSkills = new Set<string>()
    let isComplete = maxDepth === Infinity

    function folderAt(dir: string): Folder {
      if (dir === '') return top
      const inSkill = withinSkills.has(dir.slice(0, Math.max(0, dir.lastIndexOf('/'))))
      const depth = top.depth + dir.split('/').length
      return { path: join(top.path, dir), real: join(top.real, dir), depth, linked: top.linked, inSkill }
    }

    const choose: WalkOptions['choose'] = (dir, entries) => {
      const folder = folderAt(dir)
      const { path, real, depth, linked } = folder
      if (depth > 0 && enters?.(path) === false) {
        isComplete = false
        return []
      }
      const names = entries.filter((entry) => !entry.isDirectory()).map(({ name }) => name)
      const own = skillFileAmong(names)
      // What was only a sample within a skill is a skill itself once a link from outside leads to it.
      if (own && !byRealFolder.has(real) && (!folder.inSkill || everyNested || standsAlone(join(path, own)))) {
        const skill = { path: join(path, own), depth, linked }
        skills.set(dir, skill)
        byRealFolder.set(real, skill)
      }
      if (visited.has(real)) {
        isComplete = false
        revisits.push(folder)
        return []
      }
      visited.add(real)
      if (depth >= maxDepth) return []

      const inSkill = folder.inSkill || own !== undefined
      if (inSkill) withinSkills.add(dir)
      else found.push(...(inspect?.(path, names) ?? []).map((other) => ({ ...other, depth, linked })))
      // A skill's evals may hold samples of skills.
      const kept = own && !everyNested ? entries.filter(({ name }) => name !== 'evals') : entries
      // Those of a nested skill are among the files of the skill around it.
      if (folder.inSkill && kept.length < entries.length) isComplete = false
      for (const entry of kept) if (entry.isSymbolicLink() && entry.name !== own) addLink(entry.name, folder, inSkill)
      return kept
    }

    function onUnreadable(dir: string, error: unknown): void {
      isComplete = false
      const folder = folderAt(dir)
      const fault = { rule: 'file-unreadable', message: messageOf(error), hint: 'Check its permissions.' }
      if (!folder.inSkill && !visited.has(folder.real) && (dir === '' || enters?.(folder.path) !== false))
        found.push({ ...folder, fault })
    }

    const files = await listFiles(top.path, { skip, choose, onUnreadable }, signal)
    for (const [dir, skill] of skills) {
      if (isComplete) skill.files = filesIn(dir, files)
      found.push(skill)
    }
  }

  for (const tree of trees) await searchTree(tree)
  if (revisits.length > 0) addAliases(byRealFolder, revisits)
  return found.sort((a, b) => (a.path < b.path ? -1 : 1))
}
