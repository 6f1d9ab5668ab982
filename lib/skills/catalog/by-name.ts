// Which skill a name means, and where else a skill of that name may be.

import { basename, dirname, join } from 'node:path'
import { type Context, commandLine } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { expandPath, statOf } from '../../core/files/paths.ts'
import { shortPath } from '../check/findings-text.ts'
import { pinnedFolder } from '../pinned.ts'
import type { Installed } from './installed.ts'

/** Hosts differ on case and punctuation in a command's name. */
const commandName = (name: string) =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]/gu, '_')

/** A name outranks another skill's alias. A name that several skills of the collection have means none of them. */
export function findByName(name: string, installed: Installed[], cwd: string): Installed | undefined {
  const wanted = commandName(name)
  const match =
    installed.find((entry) => entry.name === name) ??
    installed.find((entry) => commandName(entry.name) === wanted) ??
    installed.find(({ skill }) =>
      skill.fields.aliases?.some((alias) => commandName(alias.replace(/^\//, '')) === wanted),
    )
  if (match?.namesakes?.length && commandName(match.name) === wanted) {
    const paths = [match.skill, ...match.namesakes].map(({ dir }) => shortPath(dir, cwd))
    throw new UserError('skill.ambiguous', `${paths.length} different skills have the name "${match.name}"`, {
      hint: `Give the path of one: ${paths.map((path) => (path.includes('/') ? path : `./${path}`)).join(', ')}`,
    })
  }
  // A folder's name is what its author sees, and need not be the one in the file.
  const byFolder = installed.filter(({ inCollection, skill }) => inCollection && basename(skill.dir) === name)
  return match ?? (byFolder.length === 1 ? byFolder[0] : undefined)
}

/** For a command that takes paths: the path, or the folder of the collection's skill that has this name. */
export async function pathOrCollectionSkill(reference: string, ctx: Context): Promise<string> {
  const path = expandPath(reference, ctx.cwd)
  if (/^[.~]|\//.test(reference) || statOf(path) || pinnedFolder(path) !== path) return path
  const { readCollection } = await import('./collected.ts')
  return findByName(reference, await readCollection(0, ctx), ctx.cwd)?.skill.dir ?? path
}

/** A skill that was added in a new place is in the repository, but not yet in the config. */
export async function hintForUnlisted(name: string, ctx: Context): Promise<string | undefined> {
  if (!ctx.configFile && !statOf(join(ctx.root, '.git'))) return undefined
  const surveyed = await (await import('../collection/survey.ts')).surveyRepository(ctx)
  const found = surveyed.find((skill) => skill.name === name)
  if (!found) return undefined
  const place = shortPath(dirname(found.path), ctx.cwd)
  return found.reason
    ? `${place} has one, which is left out since ${found.reason}. Give that path, or add it to skills.collectionDirs.`
    : `${place} has one, which no config names. Give that path, or run: ${commandLine(ctx, 'init')}`
}
