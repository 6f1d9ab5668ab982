// A collection is the skills that a repository keeps for others to install. They lie where no host looks, in the
// folders that `skills.collectionDirs` names.

import { readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import type { Context } from '../../core/context.ts'
import { expandStars, realPath } from '../../core/files/paths.ts'
import { uniqueBy } from '../../core/lists.ts'
import { warnOnce } from '../../core/surroundings.ts'
import { isWrittenByInit } from '../author/init-record.ts'
import { discoverSkills, type Found } from '../read/discover.ts'
import type { LoadedSkill } from '../read/load.ts'
import { readRepository, whyNotEntered } from './left-out.ts'

/** The skills in these folders, in the folders' order. One that links lead to is given once. */
export async function searchCollection(paths: string[], ctx: Context): Promise<Found[]> {
  if (paths.length === 0) return []
  const repository = await readRepository(ctx)
  const found: Found[] = []
  for (const path of paths) {
    const dirs = expandStars(path, (dir) => basename(dir) !== 'node_modules' && !whyNotEntered(dir, repository))
    if (dirs.length === 0) warnOnce(`skills.collectionDirs names ${path}, which is not a folder.`)
    const enters = (dir: string) => dirs.includes(dir) || !whyNotEntered(dir, repository)
    found.push(...(await discoverSkills(dirs, ctx.signal, { enters })))
  }
  const skills = found.filter(({ path }) => !isWrittenByInit(path))
  const isDirect = ({ path }: Found) => realPath(path) === path
  const direct = new Set(skills.filter(isDirect).map(({ path }) => path))
  return uniqueBy(
    skills.filter((skill) => isDirect(skill) || !direct.has(realPath(skill.path))),
    ({ path }) => realPath(path),
  )
}

export const findCollection = (ctx: Context) => searchCollection(ctx.config.skills.collectionDirs ?? [], ctx)

/** Whether two folders hold the same skill, file for file. A plugin often has a copy of one in `skills/`. */
export function areCopies(a: LoadedSkill, b: LoadedSkill): boolean {
  const listingOf = ({ bundle }: LoadedSkill) =>
    JSON.stringify(bundle.files.map((file) => [file.path, file.executable]))
  if (!a.source || a.text !== b.text || listingOf(a) !== listingOf(b)) return false
  try {
    return a.files.every((file) => readFileSync(join(a.dir, file)).equals(readFileSync(join(b.dir, file))))
  } catch {
    // A file that cannot be read is not known to be the same.
    return false
  }
}
