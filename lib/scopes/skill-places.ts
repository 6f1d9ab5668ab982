// A skill may name its own files by their path in the repository. These put the right version there, or none.

import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, symlinkSync, unlinkSync } from 'node:fs'
import { cp, rm, writeFile } from 'node:fs/promises'
import { basename, dirname, join, relative } from 'node:path'
import type { Agent } from '../core/agent/agent.ts'
import { staysInside } from '../core/files/links.ts'
import { ancestors, isInside, realPath, statOf } from '../core/files/paths.ts'
import { unique } from '../core/lists.ts'
import { entriesOf, shellIn } from '../core/process/git.ts'
import { isVersionOf, namesOf } from '../skills/names.ts'
import { isExcluded } from '../skills/read/bundle.ts'
import { ROOT_SKILL_PARTS, SKILL_FILE } from '../skills/skill-file.ts'
import { type SkillFile, writeSkillFiles } from '../skills/skill-files.ts'
import type { Scope } from './scope.ts'
import { workspaceOf } from './worktree.ts'

/** Keeps a git command line well under the system's limit. */
const FILES_A_COMMAND = 200

/** A sandboxed script may have named programs in the workspace's git config, and we are outside the sandbox. */
const NO_PROGRAMS = ['-c', 'core.fsmonitor=false', '-c', 'core.hooksPath=/dev/null']

/** The folders of `repo` that hold the skill: its own, its committed copies, and where it is installed. */
export async function findSkillPlaces(repo: string, skillFile: string, { skillsDir }: Agent): Promise<string[]> {
  const names = namesOf(skillFile)
  const listed = await shellIn(repo, { nothrow: true })`git ls-files -z -- ${':(glob,icase)**/SKILL.md'}`
  const installed = names.map((name) => join(skillsDir, name, SKILL_FILE))
  // In a folder of skills such as .agents/skills, most agents go by the name in the file, whatever its folder is called.
  const mayBeCopy = (file: string) => names.includes(basename(dirname(file))) || /^\.[^/]+\/skills\//.test(file)
  const copies = [...entriesOf(listed), ...installed].filter(
    (file) => mayBeCopy(file) && isVersionOf(names, join(repo, file)),
  )
  const own = relative(repo, realPath(dirname(skillFile)))
  return unique([...(isInside(repo, join(repo, own)) ? [own] : []), ...copies.map(dirname)])
}

/** The paths that a skill takes up at those places. One at the repository's root shares it with all else. */
export const pathsAt = (places: string[]) => places.flatMap((place) => (place === '' ? ROOT_SKILL_PARTS : [place]))

/** A committed link may lead out of the workspace, to the user's own files. It gives way to links to all but `path`. */
function cutLinksTo(worktree: string, path: string): void {
  for (const step of ancestors(path).reverse()) {
    if (!isInside(worktree, step) || staysInside(worktree, step)) continue
    const target = realPath(step)
    unlinkSync(step)
    if (step === path) return
    mkdirSync(step)
    for (const name of readdirSync(target)) symlinkSync(join(target, name), join(step, name))
  }
}

/** Takes files out of a workspace, in a way that `git status` does not show. */
export async function hideFiles({ worktree, record }: Scope, hiddenPaths: string[]): Promise<void> {
  const present = hiddenPaths.map((path) => join(worktree, path)).filter((path) => existsSync(path))
  for (const path of present) if (existsSync(path)) cutLinksTo(worktree, path)
  const real = unique(present.map(realPath))
  const paths = real.filter((path) => existsSync(path) && isInside(realPath(worktree), dirname(path)))
  if (paths.length === 0) return
  if (workspaceOf(record) !== 'private' && existsSync(join(worktree, '.git'))) {
    const $ = shellIn(worktree, { nothrow: true })
    const files = entriesOf(await $`git ${NO_PROGRAMS} --literal-pathspecs ls-files -z -- ${paths}`)
    while (files.length > 0)
      await $`git ${NO_PROGRAMS} update-index --skip-worktree -- ${files.splice(0, FILES_A_COMMAND)}`
  }
  for (const path of paths) await rm(path, { recursive: true, force: true })
}

/** Copies the skill in `source` to a place from which it has been hidden. */
export async function placeSkill({ worktree }: Scope, place: string, source: string): Promise<void> {
  const to = join(worktree, place)
  if (statOf(to) || !staysInside(worktree, to)) return
  await cp(source, realPath(to), { recursive: true })
  // So that `git status` is the same in every arm.
  await writeFile(join(to, '.gitignore'), '*\n')
}

/** Turns the committed version at a place into this one, as uncommitted changes. A partial one deletes nothing. */
export async function overlaySkill(
  { worktree }: Scope,
  place: string,
  files: SkillFile[],
  isPartial: boolean,
): Promise<void> {
  const dir = join(worktree, place)
  const isOurs = (path: string) => staysInside(worktree, join(dir, path))
  const wanted = new Set(files.map(({ path }) => path))
  const tracked = isPartial ? [] : entriesOf(await shellIn(dir, { nothrow: true })`git ${NO_PROGRAMS} ls-files -z`)
  const dropped = tracked.filter((path) => !wanted.has(path) && !isExcluded(path) && isOurs(path))
  // A link that leaves the skill is in no version of it, and stays.
  for (const path of dropped)
    if (lstatSync(join(dir, path), { throwIfNoEntry: false })?.isFile()) await rm(join(dir, path))
  const isThere = ({ path, content }: SkillFile) =>
    statOf(join(dir, path))?.isFile() && content.equals(readFileSync(join(dir, path)))
  writeSkillFiles(
    realPath(dir),
    files.filter((file) => isOurs(file.path) && !isThere(file)),
  )
}
