import { type Dirent, readdirSync, realpathSync } from 'node:fs'
import { join, relative } from 'node:path'
import { messageOf } from '../../core/errors.ts'
import { ancestors, isInside, realPath, statOf } from '../../core/files/paths.ts'
import type { Fault } from './fault.ts'

const MAX_FILES = 5000

export interface BundledFile {
  /** Relative to the skill's folder. */
  path: string
  readonly size: number
  readonly executable: boolean
}

/** Asks the system only when it is asked, since `validate` needs neither answer. */
class FileInBundle implements BundledFile {
  readonly #dir: string
  readonly path: string

  constructor(dir: string, path: string) {
    this.#dir = dir
    this.path = path
  }
  get size() {
    return statOf(join(this.#dir, this.path))?.size ?? 0
  }
  get executable() {
    return ((statOf(join(this.#dir, this.path))?.mode ?? 0) & 0o100) !== 0
  }
}

export interface Bundle {
  /** Sorted, without the SKILL.md, and with links inside the folder followed. */
  files: BundledFile[]
  /** Every symbolic link that was met. */
  links: string[]
  faults: Fault[]
}

/** Never part of a skill, at any depth. */
const EXCLUDED_NAMES = [
  // Credentials and personal settings
  /^\.env|\.env$|^\.(netrc|pgpass|git-credentials|npmrc|pypirc|ssh|aws)$|^(settings\.local\.json|CLAUDE\.local\.md)$/,
  // What tools keep
  /^(\.git|\.hg|\.svn|\.venv|\.skillwright|node_modules|__pycache__|\.DS_Store|Thumbs\.db)$|\.(pyc|skill)$/,
  // Editors' copies
  /^\..*\.sw[op]$|^#.*#$|~$/,
]

export const isExcluded = (path: string) =>
  /^evals(\/|$)/.test(path) || path.split('/').some((name) => EXCLUDED_NAMES.some((pattern) => pattern.test(name)))

/** Where a link leads, or why it cannot be followed. `trail` holds the real folders on the way to it. */
function follow(link: string, root: string, trail: string[]): string | Fault {
  const fault = (rule: string, what: string, hint: string) => ({ rule, file: link, message: `The link ${what}`, hint })
  const loop = fault('link-loop', 'leads back to itself', 'Remove it.')
  let target: string
  try {
    target = realpathSync.native(link)
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ELOOP'
      ? loop
      : fault('link-broken', 'leads to nothing', 'Fix it, or remove it.')
  }
  const copy = 'Put a copy of what the skill needs in its place.'
  if (!isInside(root, target)) return fault('link-outside', `leaves the skill's folder, for ${target}`, copy)
  if (isExcluded(relative(root, target)))
    return fault('link-outside', `leads to ${relative(root, target)}, which is never packaged`, copy)
  return trail.some((dir) => isInside(target, dir)) ? loop : target
}

/** The entries of folders, by path. */
export type Listings = Map<string, Dirent[]>

/** What a skill's folder holds. */
export function listBundle(dir: string, skillFile: string, known?: Listings): Bundle {
  const bundle: Bundle = { files: [], links: [], faults: [] }
  let seen = 0

  function visit(prefix: string): void {
    let entries: Dirent[] = []
    try {
      const folder = `${dir}/${prefix}`
      entries = known?.get(folder.slice(0, -1)) ?? readdirSync(folder, { withFileTypes: true })
    } catch (error) {
      bundle.faults.push({
        rule: 'file-unreadable',
        file: prefix,
        message: messageOf(error),
        hint: 'Check its permissions.',
      })
    }
    for (const entry of entries) {
      const path = prefix + entry.name
      if ((path === skillFile && entry.isFile()) || isExcluded(path) || ++seen > MAX_FILES) continue
      if (entry.isFile()) bundle.files.push(new FileInBundle(dir, path))
      else if (entry.isDirectory()) visit(`${path}/`)
      else if (entry.isSymbolicLink()) addLink(path, prefix)
    }
  }

  function addLink(path: string, prefix: string): void {
    bundle.links.push(path)
    const trail = ancestors(join(dir, prefix, '.'))
      .filter((folder) => isInside(dir, folder))
      .map(realPath)
    const target = follow(join(dir, path), realPath(dir), trail)
    if (typeof target !== 'string') bundle.faults.push(target)
    else if (statOf(target)?.isDirectory()) visit(`${path}/`)
    else if (statOf(target)?.isFile() && path !== skillFile) bundle.files.push(new FileInBundle(dir, path))
  }

  visit('')
  if (seen > MAX_FILES) {
    const message = `The folder holds more than ${MAX_FILES} files; the rest were not checked`
    bundle.faults.push({ rule: 'too-many-files', message, hint: 'Give the skill a folder of its own.' })
  }
  bundle.files.sort((a, b) => (a.path < b.path ? -1 : 1))
  return bundle
}
