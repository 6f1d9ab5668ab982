// Finds what only a look at the whole tree shows: skills that no host will find, and skills that share a name.

import { existsSync, readFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { Context } from '../../core/context.ts'
import { ancestors, statOf } from '../../core/files/paths.ts'
import { groupBy } from '../../core/lookups.ts'
import { viewOf } from '../catalog/view.ts'
import { HOSTS_WITH_CATALOG } from '../loading-hosts.ts'
import type { Fault } from '../read/fault.ts'
import { loadSkill } from '../read/load.ts'
import { SKILL_FILE } from '../skill-file.ts'
import { findReach } from './reach.ts'

/** SKILLS.md, SKILL.md.txt as Notepad saves it, notes.skill.md and the like. */
const NEAR_MISS = /^(?:skills?|skil|skillmd)(?:\.(?:md|txt|markdown|mdx)){0,2} ?$|\.skill\.md$/i

/** Written as a skill is. A page of a manual has a title, and no name. */
function isMeantAsSkill(path: string, needsName: boolean): boolean {
  const { frontmatter, document } = loadSkill(path)
  const has = (key: 'name' | 'description') => key in frontmatter || document.entries.some((entry) => entry.key === key)
  return has('description') && (!needsName || has('name'))
}

/** The files that are meant as skills, in a folder that has no SKILL.md and lies within no skill. */
export function findMisnamed(dir: string, names: string[]): { path: string; fault: Fault }[] {
  const isSkillsFolder = basename(dir) === 'skills'
  const isSkillFolder = basename(dirname(dir)) === 'skills'
  // A manual may have a page for each skill, with that skill's name and description.
  const isManual = /\/(?:docs?|content|pages|site|website|wiki)\/(?:[^/]{1,50}\/)?skills(?:\/[^/]{1,100})?$/.test(dir)
  return names.flatMap((name) => {
    const isNearMiss = NEAR_MISS.test(name)
    const isMainFile = isSkillFolder && ['readme.md', 'index.md', `${basename(dir)}.md`].includes(name.toLowerCase())
    const isSuspect = isNearMiss || (!isManual && (isMainFile || (isSkillsFolder && name.endsWith('.md'))))
    if (!isSuspect) return []
    const path = join(dir, name)
    const needsName = !isNearMiss || !(isSkillFolder || name.startsWith('SKIL'))
    if (!isMeantAsSkill(path, needsName)) return []
    const hint = isSkillsFolder
      ? `Move it to ${join(basename(name, '.md'), SKILL_FILE)}.`
      : `Rename it to ${SKILL_FILE}, in a folder with the skill's name.`
    const message = `No host loads this file, since a skill is a folder with a ${SKILL_FILE}`
    return [{ path, fault: { rule: 'misplaced', message, hint } }]
  })
}

/** A manifest may name a folder of skills of its own. */
function namesSkillsFolder(manifest: string): boolean {
  return statOf(manifest)?.isFile() === true && readFileSync(manifest).includes('"skills"')
}

/** The folders of skills that any host reads directly within a hidden folder, such as a project's .gemini. */
function skillFoldersIn(hidden: string, { config }: Context): string[] {
  const where = { config, root: dirname(hidden), cwd: dirname(hidden) }
  return HOSTS_WITH_CATALOG.flatMap((host) => viewOf(host).roots(where))
    .filter(
      ([source, dir, differences]) => source !== 'extra' && dirname(dir) === hidden && !differences?.holdsCommands,
    )
    .map(([, dir]) => dir)
}

function faultsOfPath(path: string, ctx: Context): Fault[] {
  const dir = dirname(path)
  const match = /\/(\.[^/]{1,30})(?:\/skill\/[^/]+|\/[^/]+)?$/.exec(dir)
  const host = match?.[1] ?? ''
  const folders = match ? skillFoldersIn(`${dir.slice(0, match.index)}/${host}`, ctx) : []
  if (folders.length > 0 && !folders.includes(dirname(dir))) {
    const hint = `Move it to ${host}/skills/NAME/${SKILL_FILE}.`
    const message = folders.includes(dir)
      ? 'The skill has no folder of its own, so a host may miss it, or every skill beside it'
      : 'No host looks for a skill here'
    return [{ rule: 'misplaced', message, hint }]
  }
  const plugin = /^(.*)\/\.claude-plugin\/skills\/[^/]+$/.exec(dir)?.[1]
  if (plugin !== undefined && !namesSkillsFolder(join(plugin, '.claude-plugin/plugin.json'))) {
    const hint = 'Move the skills folder up, beside .claude-plugin.'
    return [{ rule: 'misplaced', message: 'No host looks for skills inside .claude-plugin', hint }]
  }
  // A plugin may lie in the folder of skills, with a skills folder of its own.
  if (!/\/\.claude\/skills\/(?!synced\/)[^/]+\/[^/]+/.test(dir) || basename(dirname(dir)) === 'skills') return []
  const message = 'Claude Code looks only one folder deep in .claude/skills, so it will not load this skill'
  return [{ rule: 'too-deep', message, hint: 'Move its folder directly into .claude/skills.' }]
}

/** Why a host will not find the SKILL.md at this path. Any place will do if a link leads the host to it. */
export async function findPlaceFaults(path: string, ctx: Context): Promise<Fault[]> {
  const faults = faultsOfPath(path, ctx)
  if (faults.length === 0) return faults
  for (const host of faults[0]?.rule === 'too-deep' ? (['claude-code'] as const) : HOSTS_WITH_CATALOG) {
    const reach = await findReach(path, viewOf(host), ctx)
    if (reach.path !== path && reach.unseen.length === 0) return []
  }
  return faults
}

const ROOT_MARKS = ['.claude-plugin/plugin.json', '.codex-plugin/plugin.json', '.git']

/** The plugin, repository or host's own folder within which a skill's name must be unique. Empty for any other place. */
function namespaceOf(path: string): string {
  const isNamespace = (dir: string) =>
    /\/\.[^/]+\/skills$|\/plugins\/[^/]+\/skills$/.test(dir) || ROOT_MARKS.some((file) => existsSync(join(dir, file)))
  return ancestors(dirname(path)).find(isNamespace) ?? ''
}

/** The groups of two or more items that share a key. */
const sharing = <T>(items: T[], keyOf: (item: T) => string): T[][] =>
  [...groupBy(items, keyOf).values()].filter((group) => group.length > 1)

/** The groups of skills that have one name, and that one host would meet together. */
export function findNamesakes<T extends { path: string; name: string | null }>(skills: T[]): T[][] {
  const named = skills.filter(({ name }) => name !== null)
  return sharing(named, ({ name }) => String(name).normalize('NFKC')).flatMap((group) =>
    sharing(group, ({ path }) => namespaceOf(path)),
  )
}
