// Where skills and their chains are looked for.

import { readdirSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { Config } from '../../../hooks/config.ts'
import { UserError } from '../../core/errors.ts'
import { shippedPath } from '../../core/files/package-root.ts'
import { ancestors, expandPath, statOf } from '../../core/files/paths.ts'
import { unique } from '../../core/lists.ts'
import { homeDir } from '../../core/surroundings.ts'
import { didYouMean } from '../../core/text/suggest.ts'
import { pinnedFolder, readPin } from '../../skills/pinned.ts'
import { collectedSkills } from './collection.ts'

/** What decides where chains and their texts are looked for. */
export interface Project {
  root: string
  config: Config
  /** By path, the files that a command is about to write. They stand in for what is on disk. */
  draftTexts?: ReadonlyMap<string, string>
}

/** A folder's entries in order, without hidden ones; none if it cannot be read. */
export function namesIn(dir: string): string[] {
  try {
    return readdirSync(dir)
      .filter((name) => !name.startsWith('.'))
      .sort()
  } catch {
    return []
  }
}

export const chainFilesIn = (skillDir: string) =>
  namesIn(join(skillDir, 'chains'))
    .filter((name) => name.endsWith('.json'))
    .map((name) => join(skillDir, 'chains', name))

/** The folders that hold a `.claude`, for a skill: its own project's first, which may not be the current one. */
export function basesOf({ root }: Project, skillDir?: string): string[] {
  const above = dirname(dirname(skillDir ?? ''))
  const isInProject = basename(above) === '.claude' && dirname(above) !== homeDir()
  return unique([...(isInProject ? [dirname(above)] : []), root, homeDir()])
}

/** The folders of skills, in the order in which they are searched. */
export function skillRoots(project: Project, skillDir?: string): string[] {
  const { projectDir, managedDir, extraDirs } = project.config.skills
  const standard = basesOf(project, skillDir).flatMap((base) => [
    ...['workflow-skills', 'skills'].map((name) => join(base, '.claude', name)),
    ...(base === project.root ? [projectDir] : []),
  ])
  return unique([...standard, managedDir, ...extraDirs.toReversed(), shippedPath('skills')])
}

/** The skills of the project's collection, and then those in these folders. */
export function skillsUnder(roots: string[], { config }: Project): string[] {
  const pin = readPin()
  const installed = roots.flatMap((dir) => namesIn(dir).map((name) => join(dir, name)))
  const found = [...collectedSkills(config), ...installed].map((dir) => pinnedFolder(dir, pin))
  return pin ? unique([pin.dir, ...found]).filter((dir) => dir !== pin.dir || statOf(dir)) : found
}

/** The nearest folder upward that has chains. */
export function skillAround(cwd: string): string | undefined {
  const around = ancestors(cwd).find((dir) => chainFilesIn(dir).length > 0)
  return around && pinnedFolder(around)
}

/** The folders that a skill's name or path means. One name may be in several, with chains in only one. */
export function findSkill(given: string, project: Project, cwd: string): [string, ...string[]] {
  const isPath = given.includes('/') || ['.', '..', '~'].includes(given)
  const path = expandPath(given, cwd).replace(/\/skill\.md$/i, '')
  const around = skillAround(cwd)
  const named = [
    ...(around && basename(around) === given ? [around] : []),
    ...(isPath ? [] : collectedSkills(project.config).filter((dir) => basename(dir) === given)),
    ...skillRoots(project).map((dir) => join(dir, given)),
  ]
  const places = (isPath ? [path] : [...named, path]).map((dir) => pinnedFolder(dir))
  const [first, ...rest] = unique(places).filter((dir) => statOf(dir)?.isDirectory())
  if (first) return [first, ...rest]
  const known = unique(skillsUnder(skillRoots(project), project).map((dir) => basename(dir)))
  throw new UserError('skill.missing', `There is no skill "${given}"`, {
    hint: didYouMean(given, known, "Give a skill's name, or the path of its folder."),
  })
}
