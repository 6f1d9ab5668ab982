// The files of a run's workspace as they were at its end.

import { basename, dirname } from 'node:path'
import type { Grading } from '../../../hooks/eval.ts'
import { filterByGlob } from '../../core/files/glob.ts'
import { listFiles } from '../../core/files/walk.ts'
import { unique } from '../../core/lists.ts'
import { SKILL_FILE } from '../../skills/skill-file.ts'
import { UNWATCHED } from '../run/changes.ts'
import { readRunFile } from '../transcript.ts'
import type { Refuse } from './define.ts'

export const matching = (paths: string[], glob: string) => filterByGlob(paths, glob.replace(/^\.\//, ''))

/** The same, with what lies in a folder that matches. */
export function matchingOrBelow(paths: string[], glob: string): string[] {
  if (/^\.\/?$/.test(glob)) return paths
  const name = glob.replace(/\/$/, '')
  return unique([...matching(paths, name), ...matching(paths, `${name}/**`)])
}

/** A path outside the workspace matches nothing, so a check that forbids it would always pass. */
export function verifyInside(path: string | undefined, refuse: Refuse): void {
  if (/^(?:~?\/|\.\.(?:\/|$))/.test(path ?? ''))
    throw refuse(`"${path}" is outside the workspace`, 'Start the path at its root, or use a command check.')
}

/** The same goes for a folder in which changes are not looked for. */
export function verifyWatched(path: string | undefined, refuse: Refuse): void {
  const folder = path?.split('/').find((name) => UNWATCHED.includes(name))
  if (folder)
    throw refuse(`changes in ${folder} are not watched`, 'Use file_exists with "created: false", or a command.')
}

export const addedPaths = ({ files }: Grading) =>
  files.filter(({ change }) => change === 'added').map(({ path }) => path)

export const writtenPaths = ({ files }: Grading) =>
  files.filter(({ change }) => change !== 'deleted').map(({ path }) => path)

export const skillNames = ({ skill }: Grading) => skill.names ?? [skill.name]

/** The files that match and that the run left alone. Copies of the skill are left out: only some arms have them. */
export async function findUntouched(run: Grading, glob: string, signal: AbortSignal): Promise<string[]> {
  const skip = UNWATCHED.filter((name) => !glob.split('/').includes(name))
  const listed = await listFiles(await run.worktree(), { skip, onUnreadable: () => {} }, signal)
  const paths = listed.map(({ path }) => path)
  const skillDirs = paths
    .filter((path) => basename(path) === SKILL_FILE && skillNames(run).includes(basename(dirname(path))))
    .map((path) => `${dirname(path)}/`)
  const touched = new Set(run.files.map(({ path }) => path))
  return matching(paths, glob).filter((path) => !touched.has(path) && !skillDirs.some((dir) => path.startsWith(dir)))
}

/** `undefined` if there is no such text file. */
export async function readFinalFile(run: Grading, path: string): Promise<string | undefined> {
  if (run.files.some((file) => file.path === path && file.change === 'deleted')) return undefined
  return readRunFile(run.filesDir, path) ?? readRunFile(await run.worktree(), path)
}
