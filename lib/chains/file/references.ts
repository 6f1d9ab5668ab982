// Finds and reads the files that a chain names, such as @phases/plan.md, within the folders that it may read.

import { existsSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import type { Chain } from '../../../hooks/chain.ts'
import { messageOf } from '../../core/errors.ts'
import { ancestors, isInside, realPath } from '../../core/files/paths.ts'
import { homeDir } from '../../core/surroundings.ts'
import { pinnedPath, readPin } from '../../skills/pinned.ts'
import { ChainFault, type Keys } from './fault.ts'
import { basesOf, namesIn, type Project, skillRoots } from './folders.ts'
import { hintAmong } from './hints.ts'
import { readText } from './read.ts'
import { SKILL_FOLDER } from './skill-folder.ts'

/** A reference as it is written, with where it stands and whose it is, for an error. */
export interface Reference {
  text: string
  keys: Keys
  subject: string
}

/** The places that a reference may mean, best first. */
function candidates(written: string, { skillDir }: Chain, project: Project): string[] {
  const text = written.trim().replaceAll('\\', '/')
  const path = text.replace(/^@/, '')
  const bases = basesOf(project, skillDir)
  if (text.startsWith('memory:')) return [join(bases[0] ?? project.root, 'memory', text.slice('memory:'.length))]
  if (path.startsWith(`${SKILL_FOLDER}/`)) return [join(skillDir, path.slice(SKILL_FOLDER.length))]
  if (text.startsWith('@/')) return [join(skillDir, path)]
  if (path.startsWith('~/')) return [join(homeDir(), path.slice(2))]
  return /^(skills|commands)\//.test(path)
    ? bases.map((base) => join(base, '.claude', path))
    : [resolve(skillDir, path)]
}

function isAllowed(path: string, { skillDir }: Chain, project: Project): boolean {
  const home = realPath(homeDir())
  const bases = basesOf(project, skillDir)
  const roots = skillRoots(project, skillDir)
  // With no project to be found, the working directory stands in for one, and that may be home or above it.
  const projects = bases.filter((base) => !isInside(realPath(base), home))
  // A project's own .claude is not listed: as a link it could open any folder to a repository's chains.
  const outside = roots.filter((dir) => !projects.some((base) => isInside(base, dir)))
  const linkedSkill = ancestors(path).filter((dir) => roots.includes(dirname(dir)) && existsSync(join(dir, 'SKILL.md')))
  const commands = bases.filter((base) => !projects.includes(base)).map((base) => join(base, '.claude/commands'))
  const real = realPath(path)
  const pinned = readPin()?.dir ?? skillDir
  return [
    skillDir,
    pinned,
    ...projects,
    ...outside,
    ...commands,
    ...linkedSkill,
    ...project.config.chains.allowDirs,
  ].some((dir) => isInside(realPath(dir), real))
}

/** The file that a reference names, with its text. */
export function openReference({ text, keys, subject }: Reference, chain: Chain, project: Project) {
  const fault = (kind: string, detail: string, hint: string) =>
    new ChainFault(kind, chain, keys, `${subject} names "${text}", which ${detail}`, hint)
  const places = candidates(text, chain, project).map(pinnedPath)
  const draft = project.draftTexts?.get(places[0] ?? '')
  if (draft !== undefined) return { path: places[0] ?? '', text: draft }
  // macOS writes an accented name in one form, and an editor in the other.
  const forms = places.flatMap((place) => [place, place.normalize('NFC'), place.normalize('NFD')])
  const found = forms.find((place) => existsSync(place))
  const path = found ?? places[0] ?? ''
  if (!isAllowed(path, chain, project)) {
    const hint = 'Move the file into the project or the skill, or add its folder to chains.allowDirs in the config.'
    throw fault('outside', `leads outside the project and the skill folders, to ${realPath(path)}`, hint)
  }
  if (!found) {
    const dir = dirname(path)
    const hint = hintAmong(chain, dir, () => namesIn(dir), basename(path), `Write ${path}, or correct the reference.`)
    throw fault('missing-file', 'does not exist', hint)
  }
  try {
    return { path, text: readText(path) }
  } catch (error) {
    throw fault('bad-file', messageOf(error), `Check ${path}.`)
  }
}
