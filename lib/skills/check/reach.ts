// How a host comes to a skill's file. It uses the search of `catalog`, so the two commands agree.

import { basename, dirname, join } from 'node:path'
import type { Context } from '../../core/context.ts'
import { isInside, realPath, statOf } from '../../core/files/paths.ts'
import { perCommand } from '../../core/surroundings.ts'
import { type Candidate, searchOf, searchRoot, whyUnseen } from '../catalog/search.ts'
import type { View } from '../catalog/view.ts'
import type { Root, Where } from '../hosts/host.ts'

export interface Reach extends Omit<Candidate, 'isCommand'> {
  /** It lies in a folder that the host reads when it is started here, or a link there leads to it. */
  installed: boolean
}

const skillRoots = (host: View, where: Where) =>
  host.roots(where).filter(([, , differences]) => !differences?.holdsCommands)

/** The host's folders of skills that hold the file, were the host started in the project that the path shows. */
function rootsElsewhere(path: string, host: View, { config }: Context): Root[] {
  const at = path.search(/\/\.[^/]+\/skills?\//)
  const project = path.slice(0, at)
  return at < 0
    ? []
    : skillRoots(host, { config, root: project, cwd: project }).filter(([, dir]) => isInside(dir, path))
}

/** A link to a SKILL.md alone makes another skill, so only the folder is resolved. */
const identityOf = (path: string) => join(realPath(dirname(path)), basename(path))

const searched = perCommand(() => new Map<string, Map<string, Candidate>>())

async function searchOnce(root: Root, host: View, { signal }: Context): Promise<Map<string, Candidate>> {
  const key = `${host.target} ${root[1]}`
  const known = searched().get(key)
  if (known) return known
  const found = statOf(root[1])?.isDirectory() ? await searchRoot(root, host, signal) : []
  const byIdentity = new Map(found.map((candidate) => [identityOf(candidate.path), candidate]))
  searched().set(key, byIdentity)
  return byIdentity
}

async function findWay(
  path: string,
  roots: Root[],
  host: View,
  ctx: Context,
): Promise<Omit<Reach, 'installed'> | undefined> {
  const identity = identityOf(path)
  const ways: Candidate[] = []
  for (const root of roots.toReversed()) {
    const way = (await searchOnce(root, host, ctx)).get(identity)
    if (way?.unseen.length === 0) return way
    if (way) ways.push(way)
  }
  // The search leaves out some of what the host never opens.
  const root = roots.findLast(([, dir]) => isInside(dir, path))
  if (ways[0] || !root) return ways[0]
  return { path, placeName: basename(dirname(path)), unseen: whyUnseen(path, root[1], searchOf(host, root), host) }
}

/** A skill that is in none of the host's folders is taken as if it were. */
export async function findReach(path: string, host: View, ctx: Context): Promise<Reach> {
  const here = await findWay(path, skillRoots(host, ctx), host, ctx)
  const way = here ?? (await findWay(path, rootsElsewhere(path, host, ctx), host, ctx))
  if (way) return { ...way, installed: here !== undefined }
  const dir = dirname(path)
  const unseen = whyUnseen(path, dirname(dir), { ...host.search, skipsHidden: false, nested: undefined }, host)
  return { path, placeName: basename(dir), unseen, installed: false }
}
