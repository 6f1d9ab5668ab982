// A repository can commit a symbolic link to anywhere. These keep a write inside the folder that it was meant for.

// `promises` loads on first use, where an import of node:fs/promises would slow every step of a chain.
import { lstatSync, mkdirSync, promises, readdirSync, rmSync } from 'node:fs'
import { basename, dirname, join, relative, resolve } from 'node:path'
import type { HookContext, Log } from '../../../hooks/plugin.ts'
import { UserError } from '../errors.ts'
import { ancestors, isInside, realPath } from './paths.ts'

const isLink = (path: string) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true

/** Each step from `folder` down to `path`, without the folder itself. */
const stepsTo = (folder: string, path: string) =>
  ancestors(path)
    .filter((step) => step !== folder && isInside(folder, step))
    .reverse()

export const staysInside = (folder: string, path: string) => isInside(realPath(folder), realPath(path))

/** The real path of `name` in `folder`. It refuses one that a link takes out of the folder. */
export function writablePath(folder: string, name: string): string {
  const path = resolve(folder, name)
  const link = stepsTo(folder, path).find((step) => !staysInside(folder, step))
  if (link === undefined && staysInside(folder, path)) return realPath(path)
  const way = link ? `${link} is a link to ${realPath(link)}` : `${path} lies elsewhere`
  throw new UserError('path.outside', `${way}, outside ${folder}, so nothing was written there`, {
    hint: 'Put a real folder or file in the place of the link.',
  })
}

/** Whether a link takes `path` out of one of the folders that it seems to be in. */
export const leadsOut = (path: string, ...folders: string[]) =>
  folders.some((folder) => isInside(folder, path) && !staysInside(folder, path))

/** For a message about a write that follows links: the path and, if it leads out of a folder, the real one. */
export const withRealPath = (path: string, ...folders: string[]) =>
  leadsOut(path, ...folders) ? `${path} (a link leads from there to ${realPath(path)})` : path

/** Names the real place of a write that a link takes out of the project, or out of `folder`. */
export function warnOfLink(path: string, { root, log }: Pick<HookContext, 'root' | 'log'>, folder = root): void {
  if (leadsOut(path, root, folder)) log.warn(`${path} leads through a link, so the write goes to ${realPath(path)}.`)
}

/**
 * Copies a file or a folder to `name` in a scratch folder, such as a worktree. Links are copied as they are written.
 * A link that would take the copy out of the folder gives way to a real folder, with a warning.
 */
export async function copyInto(folder: string, name: string, source: string, log: Pick<Log, 'warn'>): Promise<void> {
  const path = resolve(folder, name)
  if (!isInside(folder, path)) throw new TypeError(`"${name}" is not a path inside ${folder}`)

  function unlinkIfOutside(step: string): void {
    if (!isLink(step) || staysInside(folder, step)) return
    log.warn(
      `${relative(folder, step)} is a link to ${realPath(step)}. In the run's own copy it is a real folder, which holds only what was copied there.`,
    )
    rmSync(step)
  }

  async function copy(from: string, to: string): Promise<void> {
    const isFolder = lstatSync(from).isDirectory()
    if (isFolder) unlinkIfOutside(to)
    else if (isLink(to)) rmSync(to)
    // Only where both sides have a folder can the walk meet a link.
    if (isFolder && lstatSync(to, { throwIfNoEntry: false })) {
      mkdirSync(realPath(to), { recursive: true })
      for (const entry of readdirSync(from)) await copy(join(from, entry), join(to, entry))
    } else
      await promises.cp(from, join(realPath(dirname(to)), basename(to)), { recursive: true, verbatimSymlinks: true })
  }

  for (const step of stepsTo(folder, dirname(path))) unlinkIfOutside(step)
  await copy(realPath(source), path)
}
