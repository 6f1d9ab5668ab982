import { readdirSync } from 'node:fs'
import { basename, relative } from 'node:path'
import { type Context, commandLine } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { expandPath, realPath, statOf } from '../../core/files/paths.ts'
import { compareText, uniqueBy } from '../../core/lists.ts'
import { warnUnlessUnicode } from '../../core/text/decode.ts'
import { didYouMean } from '../../core/text/suggest.ts'
import type { Line } from '../hosts/host.ts'
import { pinnedFolder, pinnedPath } from '../pinned.ts'
import { type LoadedSkill, loadSkill } from '../read/load.ts'
import { findSkillFile, SKILL_FILE, skillFileAmong } from '../skill-file.ts'
import { findByName, hintForUnlisted } from './by-name.ts'
import { readCollection } from './collected.ts'
import { ownDefects, readAs, type SkillAsRead } from './read-as.ts'
import { searchRoot } from './search.ts'
import { OWN_VIEW, type View } from './view.ts'

export interface Installed extends SkillAsRead, Pick<Line, 'source' | 'rank' | 'file' | 'isCommand'> {
  /** The skills that it takes the place of, nearest first. */
  shadows: Installed[]
  inCollection?: boolean
  /** The other skills of the collection that have its name, and are not copies of it. */
  namesakes?: LoadedSkill[]
}

/** What two skills share if one takes the other's place. It is absent for a skill that takes no other's. */
function placeOf({ name, skill, fields, defects }: Installed, { namesakes, target }: View): string | undefined {
  // Were a broken skill passed over here, show and run would quietly use another of its name.
  if (defects.length > 0 && target) return undefined
  if (namesakes === 'first-offered' && (fields.disableModelInvocation || fields.paths?.length)) return undefined
  return namesakes === 'all' ? realPath(skill.path) : name
}

/** The skills in a host's folders, by name, with those that they shadow. */
export async function findInstalled(host: View, ctx: Context): Promise<Installed[]> {
  const winners = new Map<string, Installed>()
  const apart: Installed[] = []
  // Started in the home folder, a project's folder is also the user's.
  const roots = uniqueBy(host.roots(ctx), ([, dir]) => realPath(dir))
  for (const [rank, root] of roots.entries()) {
    const [source, dir] = root
    if (!statOf(dir)?.isDirectory()) {
      if (source === 'extra') ctx.log.warn(`skills.extraDirs names ${dir}, which is not a folder.`)
      continue
    }
    const found = await searchRoot(root, host, ctx.signal)
    const { sortKey } = host
    if (sortKey) found.sort((a, b) => compareText(sortKey(b.path), sortKey(a.path)))
    for (const { path, placeName, isCommand, unseen } of found) {
      const read = readAs(host, { skill: loadSkill(path), placeName, isCommand }, unseen)
      const entry: Installed = { ...read, source, rank, file: relative(dir, path), isCommand, shadows: [] }
      const place = unseen.length > 0 ? undefined : placeOf(entry, host)
      const earlier = place === undefined ? undefined : winners.get(place)
      if (place === undefined) apart.push(entry)
      else winners.set(place, { ...entry, shadows: earlier ? [earlier, ...earlier.shadows] : [] })
    }
  }
  const collection = host.target ? [] : await readCollection(roots.length, ctx)
  for (const entry of collection) {
    const hidden = winners.get(entry.name)
    const others = hidden ? [hidden, ...hidden.shadows] : []
    entry.shadows.push(...others.filter(({ skill }) => realPath(skill.path) !== realPath(entry.skill.path)))
    winners.delete(entry.name)
  }
  return [...collection, ...winners.values(), ...apart].sort((a, b) => compareText(a.name, b.name))
}

/**
 * The skill that a name, an alias or a path means. A name outranks another skill's alias, and a folder of that name
 * here, unless `preferFolder`.
 */
export async function resolveSkill(
  reference: string,
  ctx: Context,
  preferFolder = false,
): Promise<{ name: string; skill: LoadedSkill }> {
  const written = expandPath(reference, ctx.cwd)
  const path = pinnedPath(pinnedFolder(written))
  const atPath = () => {
    const file = findSkillFile(path)
    if (!skillFileAmong([basename(file)]))
      throw new UserError('skill.missing', `${file} is not a ${SKILL_FILE}`, { hint: "Give the skill's folder." })
    const skill = loadSkill(file)
    return { name: skill.fields.name ?? basename(skill.dir), skill }
  }
  const name = reference.replace(/^\//, '')
  if (path !== written || /^[.~]|\//.test(name)) return atPath()
  const isHere = statOf(path)?.isDirectory() === true && skillFileAmong(readdirSync(path)) !== undefined
  if (isHere && preferFolder) return atPath()
  const installed = await findInstalled(OWN_VIEW, ctx)
  const match = findByName(name, installed, ctx.cwd)
  if (match && isHere && realPath(match.skill.dir) !== realPath(path))
    ctx.log.warn(`Using the installed ${match.skill.path}. For the folder here, write ./${reference}`)
  if (match) return match
  if (statOf(path)) return atPath()
  const names = installed.flatMap((entry) => [entry.name, ...(entry.skill.fields.aliases ?? [])])
  throw new UserError('skill.missing', `There is no skill "${name}"`, {
    hint:
      (await hintForUnlisted(name, ctx)) ??
      didYouMean(name, names, `${ctx.script} catalog lists them. A path to a skill works too.`),
  })
}

/** Like `resolveSkill`, for a command that acts on the frontmatter and so must have understood all of it. */
export async function resolveReadableSkill(
  reference: string,
  ctx: Context,
  preferFolder = false,
): ReturnType<typeof resolveSkill> {
  const { name, skill } = await resolveSkill(reference, ctx, preferFolder)
  const [defect] = ownDefects(skill)
  const hint = `See what is wrong with: ${commandLine(ctx, 'validate', skill.path)}`
  if (!skill.document.understood) throw new UserError('skill.broken', `${skill.path} is broken: ${defect}`, { hint })
  if (skill.source) warnUnlessUnicode(skill.path, skill.source)
  if (defect) ctx.log.warn(`${skill.path}: ${defect}. ${hint}`)
  return { name, skill }
}
