// Which files in a folder of skills a host opens, and why it passes over the others.

import { existsSync, readdirSync } from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import { messageOf } from '../../core/errors.ts'
import { ancestors, isInside, realPath, statOf } from '../../core/files/paths.ts'
import { listFiles, TOOL_FOLDERS } from '../../core/files/walk.ts'
import { warnOnce } from '../../core/surroundings.ts'
import type { Root, Search } from '../hosts/host.ts'
import { discoverSkills } from '../read/discover.ts'
import { SKILL_FILE } from '../skill-file.ts'
import type { View } from './view.ts'

/** A host that looks less deep than this is searched to here, so that a skill which is too deep for it is reported. */
const SHALLOW_SEARCH = 3

export interface Candidate {
  path: string
  placeName: string
  isCommand: boolean
  /** Why the host never opens it. */
  unseen: string[]
}

export const searchOf = (host: View, [, , differences]: Root): Search => ({ ...host.search, ...differences })

function skipsLinkTo(path: string, root: string, { skipsLinks }: Search): boolean {
  if (skipsLinks === 'to-files') return realPath(path) !== join(realPath(dirname(path)), basename(path))
  if (skipsLinks === 'leading-out') return !isInside(realPath(root), realPath(path))
  return skipsLinks === 'to-folders' && realPath(dirname(path)) !== join(realPath(root), relative(root, dirname(path)))
}

const LINKS = {
  'to-files': 'a link to a file',
  'to-folders': 'a link to a folder',
  'leading-out': 'a link that leads out of the skills folder',
}

/** Why a host never opens the SKILL.md at `path`, which is in its folder of skills `root`. */
export function whyUnseen(path: string, root: string, search: Search, { title, target }: View): string[] {
  const folders = relative(root, path).split('/').slice(0, -1)
  const isSkill = (dir: string) => isInside(root, dir) && existsSync(join(dir, SKILL_FILE))
  const outer = search.nested === 'none' && ancestors(dirname(dirname(path))).find(isSkill)
  return [
    folders.length > search.depth && `it is deeper in the skills folder than ${title} looks`,
    folders.length === 0 && search.skipsTopFile && 'it has no folder of its own',
    folders.length === 1 &&
      folders[0]?.toLowerCase() === search.reservedName &&
      `${title} keeps a folder named ${search.reservedName} for its own use`,
    search.skipsHidden && folders.some((name) => name.startsWith('.')) && `${title} does not look in hidden folders`,
    !search.entersNodeModules && folders.includes('node_modules') && `${title} does not look in node_modules`,
    outer && `${title} looks no further than ${join(outer, SKILL_FILE)}`,
    search.skipsLinks && skipsLinkTo(path, root, search) && `${title} does not follow ${LINKS[search.skipsLinks]}`,
    target && basename(path) !== SKILL_FILE && `${title} looks for ${SKILL_FILE}, not ${basename(path)}`,
  ].filter((reason) => typeof reason === 'string')
}

/** A command in a subfolder is named `folder:file`. A folder that holds a SKILL.md is one command. */
async function findCommands(root: string, { depth }: Search, signal: AbortSignal): Promise<Candidate[]> {
  const onUnreadable = (dir: string, error: unknown) => warnOnce(`${join(root, dir)} was left out: ${messageOf(error)}`)
  const files = (await listFiles(root, { depth, skip: TOOL_FOLDERS, onUnreadable }, signal)).map(({ path }) => path)
  const skillFolders = new Set(files.filter((file) => basename(file) === SKILL_FILE).map(dirname))
  return files
    .filter((file) => (skillFolders.has(dirname(file)) ? basename(file) === SKILL_FILE : file.endsWith('.md')))
    .map((file) => {
      const place = basename(file) === SKILL_FILE ? dirname(file) : file.slice(0, -'.md'.length)
      return { path: join(root, file), placeName: place.replaceAll('/', ':'), isCommand: true, unseen: [] }
    })
}

function listSubfolders(dir: string, { skipsHidden }: Search): string[] {
  try {
    return readdirSync(dir, { withFileTypes: true })
      .filter(({ name }) => !(skipsHidden && name.startsWith('.')))
      .filter(
        (entry) => entry.isDirectory() || (entry.isSymbolicLink() && statOf(join(dir, entry.name))?.isDirectory()),
      )
      .map(({ name }) => join(dir, name))
      .sort()
  } catch {
    // The search for skills reports a folder that cannot be read.
    return []
  }
}

/** The real folders that a host enters before it stops. Absent if it gets through all of them. */
function findFoldersWithinLimit(root: string, search: Search): Set<string> | undefined {
  if (search.maxFolders === undefined) return undefined
  const entered = new Map([[realPath(root), 0]])
  for (const [dir, depth] of entered) {
    if (depth >= search.depth) break
    for (const real of listSubfolders(dir, search).map(realPath)) {
      if (entered.has(real)) continue
      if (entered.size >= search.maxFolders) return new Set(entered.keys())
      entered.set(real, depth + 1)
    }
  }
  return undefined
}

/** The skills in one of a host's folders, in the order of their paths. */
export async function searchRoot(root: Root, host: View, signal: AbortSignal): Promise<Candidate[]> {
  const [, dir] = root
  const search = searchOf(host, root)
  if (search.holdsCommands) return findCommands(dir, search, signal)
  const { maxPerRoot = Infinity, ownFolder } = search
  const found = await discoverSkills([dir], signal, {
    maxDepth: search.depth > SHALLOW_SEARCH ? Infinity : SHALLOW_SEARCH,
    everyNested: search.nested === 'all',
    skip: [...(search.entersNodeModules ? ['.git'] : TOOL_FOLDERS), ...(ownFolder ? [ownFolder] : [])],
  })
  const entered = findFoldersWithinLimit(dir, search)
  return found.map(({ path: first, aliases = [], fault }, index) => {
    if (fault) return { path: first, placeName: basename(first), isCommand: false, unseen: [fault.message] }
    // One way to a skill is enough, and a link may offer it where the skill's own path does not.
    const ways = [first, ...aliases].map((path) => ({ path, unseen: whyUnseen(path, dir, search, host) }))
    const { path, unseen } = ways.reduce((best, way) =>
      best.unseen.length > 0 && way.unseen.length === 0 ? way : best,
    )
    if (unseen.length === 0 && entered && !entered.has(realPath(dirname(path))))
      unseen.push(`${host.title} stops after ${search.maxFolders} folders in ${dir}, before it reaches this one`)
    if (index >= maxPerRoot) unseen.push(`${host.title} reads only ${maxPerRoot} skills in one folder`)
    return { path, placeName: basename(dirname(path)), isCommand: false, unseen }
  })
}
