import { accessSync, constants, readdirSync, readlinkSync, realpathSync, type Stats, statSync } from 'node:fs'
import { basename, delimiter, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import { environment, homeDir } from '../surroundings.ts'

/** An absolute path from one that a user wrote, with `~` expanded. */
export function expandPath(path: string, base: string): string {
  return path === '~' || path.startsWith('~/') ? join(homeDir(), path.slice(1)) : resolve(base, path)
}

/** A path as a user would write it, with `~` for the home folder. */
export const shortPath = (path: string) =>
  path.startsWith(`${homeDir()}/`) ? `~${path.slice(homeDir().length)}` : path

/** `dir` and every folder above it, nearest first. */
export function ancestors(dir: string): string[] {
  const parent = dirname(dir)
  return parent === dir ? [dir] : [dir, ...ancestors(parent)]
}

const MAX_LINKS = 40

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path)
  } catch {
    return undefined
  }
}

/** Where a write to `path` would land: the path with every link resolved, even one that leads to nothing yet. */
export function realPath(path: string): string {
  let links = 0
  function follow(place: string): string {
    try {
      return realpathSync.native(place)
    } catch {
      if (dirname(place) === place) return place
      const folder = follow(dirname(place))
      const target = linkTarget(place)
      if (target === undefined || ++links > MAX_LINKS) return join(folder, basename(place))
      // Not `resolve`, which would drop a `..` together with a link before it.
      return follow(isAbsolute(target) ? target : `${folder}/${target}`)
    }
  }
  return follow(path)
}

export function isInside(dir: string, path: string): boolean {
  const way = relative(dir, path)
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way)
}

/** What is at `path`, links followed; `undefined` for anything that cannot be reached. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false })
  } catch {
    return undefined
  }
}

/** What a folder holds; nothing if there is no folder. */
export const namesIn = (dir: string) => (statOf(dir)?.isDirectory() ? readdirSync(dir) : [])

/** The folders that a path means. A part of it that is `*` stands for each folder there which `enters` takes. */
export function expandStars(path: string, enters: (dir: string) => boolean): string[] {
  const parts = path.split('/')
  const at = parts.indexOf('*')
  if (at < 0) return statOf(path)?.isDirectory() ? [path] : []
  const parent = parts.slice(0, at).join('/')
  return namesIn(parent)
    .filter((name) => name !== '*' && enters(join(parent, name)))
    .sort()
    .flatMap((name) => expandStars(join(parent, name, ...parts.slice(at + 1)), enters))
}

function isProgram(path: string): boolean {
  if (!statOf(path)?.isFile()) return false
  try {
    accessSync(path, constants.X_OK)
    return true
  } catch {
    return false
  }
}

/** Where a shell would find the program. */
export function findProgram(name: string, searchPath = environment().PATH ?? ''): string | undefined {
  const places = name.includes('/') ? [resolve(name)] : searchPath.split(delimiter).map((dir) => resolve(dir, name))
  return places.find(isProgram)
}
