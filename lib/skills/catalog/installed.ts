import { readdirSync } from 'node:fs'
import { basename, dirname } from 'node:path'
import { type Context, commandLine } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { expandPath, realPath, statOf } from '../../core/files/paths.ts'
import { compareText, uniqueBy } from '../../core/lists.ts'
import { warnUnlessUnicode } from '../../core/text/decode.ts'
import { didYouMean } from '../../core/text/suggest.ts'
import { breaksLoading } from '../hosts/index.ts'
import type { Source } from '../output-schema.ts'
import { pinnedFolder, pinnedPath } from '../pinned.ts'
import { discoverSkills, type Found } from '../read/discover.ts'
import type { Fault } from '../read/fault.ts'
import { type LoadedSkill, loadSkill } from '../read/load.ts'
import { findSkillFile, SKILL_FILE, skillFileAmong } from '../skill-file.ts'
import { OWN_VIEW, type View } from './view.ts'

/** Deeper than any host looks, so that a skill which is too deep for one is reported. */
const SEARCH_DEPTH = 3

export interface Installed {
  name: string
  source: Source
  skill: LoadedSkill
  /** Why the host cannot load it. */
  defects: string[]
  /** The skills of the same name that it takes the place of, nearest first. */
  shadows: Installed[]
}

/** Why a host never reads a file that is in one of its folders. */
function whyUnseen({ depth, linked, path }: Found, index: number, host: View): string[] {
  const { title, maxPerRoot = Infinity, maxFileBytes = Infinity } = host
  const misnamed = host.target !== undefined && basename(path) !== SKILL_FILE
  return [
    depth > host.depth && `it is deeper in the skills folder than ${title} looks`,
    linked && host.skipsLinks && `${title} does not follow symbolic links`,
    index >= maxPerRoot && `${title} reads only ${maxPerRoot} skills in one folder`,
    (statOf(path)?.size ?? 0) > maxFileBytes && `${title} skips a file of more than ${maxFileBytes / 1024} KiB`,
    misnamed && `${title} looks for ${SKILL_FILE}, not ${basename(path)}`,
  ].filter((reason) => typeof reason === 'string')
}

function describeFault({ rule, message, line, hint = '' }: Fault): string {
  if (rule === 'unreadable') return `${message}. ${hint.replace(/\.$/, '')}`
  return line ? `line ${line}: ${message}` : message
}

function defectsOf(skill: LoadedSkill, host: View): string[] {
  const forgiven = (fault: Fault) => host.forgivesUnquoted && fault.rule === 'yaml-invalid' && fault.edit
  const faults = skill.faults.filter((fault) => !forgiven(fault) && breaksLoading(fault.rule, host.target))
  if (faults.length > 0) return faults.map(describeFault)
  return host.needs.filter((field) => !skill.fields[field]).map((field) => `it has no ${field}`)
}

/** The skills in a host's folders, by name, with those that they shadow. */
export async function findInstalled(host: View, ctx: Context): Promise<Installed[]> {
  const winners = new Map<string, Installed>()
  const unloaded: Installed[] = []
  // Started in the home folder, a project's folder is also the user's.
  const roots = uniqueBy(host.roots(ctx), ([, dir]) => realPath(dir))
  for (const [source, dir] of roots) {
    if (!statOf(dir)?.isDirectory()) {
      if (source === 'extra') ctx.log.warn(`skills.extraDirs names ${dir}, which is not a folder.`)
      continue
    }
    for (const [index, found] of (await discoverSkills([dir], ctx.signal, { maxDepth: SEARCH_DEPTH })).entries()) {
      const skill = loadSkill(found.path)
      const folder = basename(found.fault ? found.path : dirname(found.path))
      const name = (!host.namesByFolder && skill.fields.name) || folder
      const unseen = found.fault ? [found.fault.message] : whyUnseen(found, index, host)
      const defects = unseen.length > 0 ? unseen : defectsOf(skill, host)
      const earlier = winners.get(name)
      const entry: Installed = { name, source, skill, defects, shadows: [] }
      if (unseen.length > 0 || (defects.length > 0 && !host.brokenShadows)) unloaded.push(entry)
      else winners.set(name, { ...entry, shadows: earlier ? [earlier, ...earlier.shadows] : [] })
    }
  }
  return [...winners.values(), ...unloaded].sort((a, b) => compareText(a.name, b.name))
}

/** Hosts differ on case and punctuation in a command's name. */
const commandName = (name: string) =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]/gu, '_')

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
  const wanted = commandName(name)
  const match =
    installed.find((entry) => entry.name === name) ??
    installed.find((entry) => commandName(entry.name) === wanted) ??
    installed.find(({ skill }) =>
      skill.fields.aliases?.some((alias) => commandName(alias.replace(/^\//, '')) === wanted),
    )
  if (match && isHere && realPath(match.skill.dir) !== realPath(path))
    ctx.log.warn(`Using the installed ${match.skill.path}. For the folder here, write ./${reference}`)
  if (match) return match
  if (statOf(path)) return atPath()
  const names = installed.flatMap((entry) => [entry.name, ...(entry.skill.fields.aliases ?? [])])
  throw new UserError('skill.missing', `There is no skill "${name}"`, {
    hint: didYouMean(name, names, `${ctx.script} catalog lists them. A path to a skill works too.`),
  })
}

/** Like `resolveSkill`, for a command that acts on the frontmatter and so must have understood all of it. */
export async function resolveReadableSkill(
  reference: string,
  ctx: Context,
  preferFolder = false,
): ReturnType<typeof resolveSkill> {
  const { name, skill } = await resolveSkill(reference, ctx, preferFolder)
  const [defect] = defectsOf(skill, OWN_VIEW)
  const hint = `See what is wrong with: ${commandLine(ctx, 'validate', skill.path)}`
  if (!skill.document.understood) throw new UserError('skill.broken', `${skill.path} is broken: ${defect}`, { hint })
  if (skill.source) warnUnlessUnicode(skill.path, skill.source)
  if (defect) ctx.log.warn(`${skill.path}: ${defect}. ${hint}`)
  return { name, skill }
}
