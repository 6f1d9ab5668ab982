import { type Dirent, readdirSync, realpathSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { codeOf, messageOf } from '../../core/errors.ts'
import { isInside, realPath, statOf } from '../../core/files/paths.ts'
import { createPacer } from '../../core/pace.ts'
import { declaredName } from '../names.ts'
import { skillFileAmong } from '../skill-file.ts'
import type { Listings } from './bundle.ts'
import type { Fault } from './fault.ts'

const SKIPPED = ['.git', 'node_modules']

export interface Found {
  /** A SKILL.md or, with `fault`, the place that could not be searched. */
  path: string
  fault?: Fault
  /** What each folder that was searched holds, which spares the skill's bundle a second look. */
  listings?: Listings
  /** How many folders below the root its own is. */
  depth: number
  /** The way to it passes a symbolic link. */
  linked: boolean
}

export interface SearchOptions {
  maxDepth?: number
  /** Looks at each folder that is no skill and lies within none. What it gives is added to what is found. */
  inspect?(dir: string, entries: Dirent[]): Pick<Found, 'path' | 'fault'>[]
}

interface Folder extends Omit<Found, 'fault' | 'listings'> {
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

function follow(link: string, from: Folder): string | Fault | undefined {
  const loop = { rule: 'link-loop', message: 'The link leads back to itself, and was not followed', hint: 'Remove it.' }
  try {
    const target = realpathSync.native(link)
    if (!statOf(target)?.isDirectory()) return undefined
    return isInside(target, from.real) ? loop : target
  } catch (error) {
    if (codeOf(error) === 'ELOOP') return loop
    // Elsewhere a dangling link is none of our business.
    const wasSkill = basename(from.path) === 'skills'
    return wasSkill
      ? { rule: 'link-broken', message: 'The link leads to nothing', hint: 'Fix it, or remove it.' }
      : undefined
  }
}

/** Every skill under the roots, hidden folders included. One that is reached by several ways is given once. */
export async function discoverSkills(
  roots: string[],
  signal: AbortSignal,
  { maxDepth = Infinity, inspect }: SearchOptions = {},
): Promise<Found[]> {
  const found: Found[] = []
  const listings: Listings = new Map()
  const visited = new Set<string>()
  const pace = createPacer(signal)
  const folders: Folder[] = roots.map((path) => ({
    path,
    real: realPath(path),
    depth: 0,
    linked: false,
    inSkill: false,
  }))
  // Taken last, so that a skill is named by its real path where the search reaches that too.
  const linkedFolders: Folder[] = []

  function search(folder: Folder, entries: Dirent[]): void {
    const { path, real, depth, linked } = folder
    listings.set(path, entries)
    const own = skillFileAmong(entries.filter((entry) => !entry.isDirectory()).map((entry) => entry.name))
    if (own && (!folder.inSkill || standsAlone(join(path, own))))
      found.push({ path: join(path, own), depth, linked, listings })
    if (depth >= maxDepth) return
    const inSkill = folder.inSkill || own !== undefined
    if (inspect && !inSkill) found.push(...inspect(path, entries).map((other) => ({ ...other, depth, linked })))
    for (const entry of entries) {
      if (entry.isFile() || entry.name === own || SKIPPED.includes(entry.name) || (own && entry.name === 'evals'))
        continue
      const below = { path: join(path, entry.name), depth: depth + 1, linked, inSkill }
      if (entry.isDirectory()) folders.push({ ...below, real: join(real, entry.name) })
      const target = entry.isSymbolicLink() ? follow(below.path, folder) : undefined
      if (typeof target === 'string') linkedFolders.push({ ...below, real: target, linked: true })
      else if (target && !inSkill) found.push({ ...below, fault: target })
    }
  }

  const take = () => folders.pop() ?? linkedFolders.shift()
  for (let folder = take(); folder; folder = take()) {
    await pace()
    if (visited.has(folder.real)) continue
    visited.add(folder.real)
    try {
      search(folder, readdirSync(folder.path, { withFileTypes: true }))
    } catch (error) {
      const fault = { rule: 'file-unreadable', message: messageOf(error), hint: 'Check its permissions.' }
      if (!folder.inSkill) found.push({ ...folder, fault })
    }
  }
  return found.sort((a, b) => (a.path < b.path ? -1 : 1))
}
