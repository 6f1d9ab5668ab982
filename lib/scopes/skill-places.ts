// A skill may name its own files by their path in the repository. These put the right version there, or none.

import { existsSync } from 'node:fs'
import { cp, rm, writeFile } from 'node:fs/promises'
import { basename, dirname, join, relative } from 'node:path'
import { staysInside } from '../core/files/links.ts'
import { isInside, realPath, statOf } from '../core/files/paths.ts'
import { unique } from '../core/lists.ts'
import { entriesOf, shellIn } from '../core/process/git.ts'
import { ROOT_SKILL_PARTS } from '../skills/skill-file.ts'
import type { Scope } from './scope.ts'
import { workspaceOf } from './worktree.ts'

/** Keeps a git command line well under the system's limit. */
const FILES_A_COMMAND = 200

/** A sandboxed script may have named programs in the workspace's git config, and we are outside the sandbox. */
const NO_PROGRAMS = ['-c', 'core.fsmonitor=false', '-c', 'core.hooksPath=/dev/null']

/** The skill's own folder, if it is in `repo`, and its committed copies, relative to the repository. */
export async function findSkillPlaces(repo: string, skillDir: string, names: string[]): Promise<string[]> {
  const listed = await shellIn(repo, { nothrow: true })`git ls-files -z -- ${':(glob,icase)**/SKILL.md'}`
  const copies = entriesOf(listed)
    .map(dirname)
    .filter((dir) => names.includes(basename(dir)))
  const own = isInside(repo, realPath(skillDir)) ? [relative(repo, realPath(skillDir))] : []
  return unique([...own, ...copies])
}

/** The paths that a skill takes up at those places. One at the repository's root shares it with all else. */
export const pathsAt = (places: string[]) => places.flatMap((place) => (place === '' ? ROOT_SKILL_PARTS : [place]))

/** Takes files out of a workspace, in a way that `git status` does not show. */
export async function hideFiles({ worktree, record }: Scope, hiddenPaths: string[]): Promise<void> {
  const real = unique(hiddenPaths.map((path) => realPath(join(worktree, path))))
  // A link may lead out of the worktree, to the user's own files.
  const paths = real.filter((path) => existsSync(path) && isInside(realPath(worktree), dirname(path)))
  if (paths.length === 0) return
  const mayBeTracked = workspaceOf(record) !== 'private' || !record.temporary
  if (mayBeTracked && existsSync(join(worktree, '.git'))) {
    const $ = shellIn(worktree, { nothrow: true })
    const files = entriesOf(await $`git ${NO_PROGRAMS} --literal-pathspecs ls-files -z -- ${paths}`)
    while (files.length > 0)
      await $`git ${NO_PROGRAMS} update-index --skip-worktree -- ${files.splice(0, FILES_A_COMMAND)}`
  }
  for (const path of paths) await rm(path, { recursive: true, force: true })
}

/** Copies the skill in `source` to each of its places in the workspace, from which it has been hidden. */
export async function placeSkill({ worktree }: Scope, places: string[], source: string): Promise<void> {
  for (const place of places) {
    for (const part of place === '' ? ROOT_SKILL_PARTS : ['']) {
      const [from, to] = [join(source, part), join(worktree, place, part)]
      if (!statOf(from) || statOf(to) || !staysInside(worktree, to)) continue
      await cp(from, realPath(to), { recursive: true })
      // So that `git status` is the same in every arm.
      if (statOf(to)?.isDirectory()) await writeFile(join(to, '.gitignore'), '*\n')
    }
  }
}
