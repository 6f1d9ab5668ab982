// Finds the installed copies of a skill, and holds an agent's own list of skills to what it should have.

import { readdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { SkillToLoad } from '../../../hooks/agent.ts'
import { ancestors, statOf } from '../../../lib/core/files/paths.ts'
import { TOOL_FOLDERS } from '../../../lib/core/files/walk.ts'
import { itemsOf } from '../../../lib/core/mapping.ts'
import { withUnixLineEnds } from '../../../lib/core/text/text.ts'
import { namesOf, withoutPlugin } from '../../../lib/skills/names.ts'
import { readSkillSource, skillFileAmong } from '../../../lib/skills/skill-file.ts'
import type { Ending } from './endings.ts'

/** Codex looks this far below a folder of skills, and no other agent is known to need more. */
const MAX_DEPTH = 6

/** A skill as an agent lists it. */
export interface Listed {
  name: string
  /** Its SKILL.md, if the list says. */
  file?: string
}

/** The SKILL.md files up to `depth` folders below `dir`. Some agents look inside a skill for more. */
export function findSkillFiles(dir: string, depth = MAX_DEPTH): string[] {
  try {
    const entries = readdirSync(dir, { withFileTypes: true })
    const own = skillFileAmong(entries.map(({ name }) => name))
    const inner = depth === 0 ? [] : entries.filter((entry) => !entry.isFile() && !TOOL_FOLDERS.includes(entry.name))
    return [
      ...(own ? [join(dir, own)] : []),
      ...inner.flatMap(({ name }) => findSkillFiles(join(dir, name), depth - 1)),
    ]
  } catch {
    return []
  }
}

export function hasName(file: string, names: string[], prefix = ''): boolean {
  try {
    return namesOf(file).some((name) => names.includes(name) || names.includes(prefix + name))
  } catch {
    return false
  }
}

/** The SKILL.md files under these folders that have one of these names. */
export const findCopies = (roots: string[], names: string[]) =>
  names.length === 0 ? [] : roots.flatMap((root) => findSkillFiles(root)).filter((file) => hasName(file, names))

export const findCopyDirs = (roots: string[], names: string[]) => findCopies(roots, names).map(dirname)

/** These folders of skills in `cwd` and above it, as far as the root of its repository. */
export function projectRoots(cwd: string, folders: string[]): string[] {
  const dirs = ancestors(cwd)
  const top = dirs.findIndex((dir) => statOf(join(dir, '.git')))
  return dirs.slice(0, top + 1 || 1).flatMap((dir) => folders.map((folder) => join(dir, folder)))
}

function readText(file: string): string | undefined {
  try {
    return withUnixLineEnds(readSkillSource(file).text)
  } catch {
    return undefined
  }
}

/** A workspace may hold the very version under test as one of the project's skills. That is no other copy. */
export function isOffered({ name, file }: Listed, offered: SkillToLoad[]): boolean {
  const namesakes = offered.filter((skill) => hasName(skill.file, [withoutPlugin(name), name]))
  return namesakes.some((skill) => file === undefined || readText(file) === readText(skill.file))
}

/**
 * For an agent that switches off every skill of a name: the user's list of such names, as the run is to have it.
 * The name of a skill that is offered cannot be on it, so the other copies of that one are left out of the mirror.
 */
export function disabledNames(usual: unknown, hidden: string[], offered: SkillToLoad[]): unknown[] {
  const offeredNames: unknown[] = offered.flatMap(({ file }) => namesOf(file))
  return [...itemsOf(usual), ...hidden].filter((name) => !offeredNames.includes(name))
}

/** The error for the first of these skills that the agent must not have. */
export function findLeak(skills: Listed[], hidden: string[], offered: SkillToLoad[]): Ending | undefined {
  const isHidden = ({ name }: Listed) => hidden.includes(name) || hidden.includes(withoutPlugin(name))
  const leak = skills.find((skill) => isHidden(skill) && !isOffered(skill, offered))
  if (!leak) return undefined
  const place = leak.file ? ` at ${leak.file}` : ''
  const remedy = 'Move it away for this run, or remove the setting that adds it'
  return { outcome: 'error', error: `The skill "${leak.name}"${place} could not be hidden from the agent. ${remedy}` }
}

/** For an agent that cannot be told which of two skills of one name to take: the same error, for a project's copy. */
export function findRival(roots: string[], offered: SkillToLoad[]): Ending | undefined {
  const names = offered.map(({ file }) => namesOf(file)[0])
  const copies = findCopies(roots, names).map((file) => ({ name: namesOf(file)[0], file }))
  return findLeak(copies, names, offered)
}
