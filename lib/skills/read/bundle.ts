import { realpathSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { codeOf, messageOf } from '../../core/errors.ts'
import { ancestors, isInside, realPath, statOf } from '../../core/files/paths.ts'
import { listFilesSync, type WalkedFile } from '../../core/files/walk.ts'
import { createInitFileTest } from '../author/init-record.ts'
import type { Fault } from './fault.ts'

const MAX_FILES = 5000

/** It asks the system only when it is asked, since `validate` needs neither the size nor the mode. */
class BundledFile {
  readonly #dir: string
  /** Relative to the skill's folder. */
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
function followLink(link: string, root: string, trail: string[]): string | Fault {
  const fault = (rule: string, what: string, hint: string) => ({ rule, file: link, message: `The link ${what}`, hint })
  const loop = fault('link-loop', 'leads back to itself', 'Remove it.')
  let target: string
  try {
    target = realpathSync.native(link)
  } catch (error) {
    return codeOf(error) === 'ELOOP' ? loop : fault('link-broken', 'leads to nothing', 'Fix it, or remove it.')
  }
  const copy = 'Put a copy of what the skill needs in its place.'
  if (!isInside(root, target)) return fault('link-outside', `leaves the skill's folder, for ${target}`, copy)
  if (isExcluded(relative(root, target)))
    return fault('link-outside', `leads to ${relative(root, target)}, which is never packaged`, copy)
  return trail.some((dir) => isInside(target, dir)) ? loop : target
}

/** What a skill's folder holds. `known` is a listing of it that a search has made already. */
export function listBundle(dir: string, skillFile: string, known?: WalkedFile[]): Bundle {
  const bundle: Bundle = { files: [], links: [], faults: [] }
  const isOfInit = createInitFileTest(dir)
  let seen = 0

  function walk(prefix: string): WalkedFile[] {
    return listFilesSync(join(dir, prefix), {
      choose(folder, entries) {
        const room = Math.max(0, MAX_FILES - seen)
        const wanted = entries.filter(({ name }) => !isExcluded(join(prefix, folder, name)))
        seen += wanted.filter(({ name }) => join(prefix, folder, name) !== skillFile).length
        return seen > MAX_FILES ? wanted.slice(0, room) : wanted
      },
      onUnreadable(folder, error) {
        const file = folder === '' ? prefix : `${prefix}${folder}/`
        bundle.faults.push({ rule: 'file-unreadable', file, message: messageOf(error), hint: 'Check its permissions.' })
      },
    })
  }

  function addFiles(prefix: string, files = walk(prefix)): void {
    for (const { path: name, kind } of files) {
      const path = prefix + name
      if (isOfInit(path)) continue
      if (kind === 'file' && path !== skillFile) bundle.files.push(new BundledFile(dir, path))
      else if (kind === 'link') addLink(path)
    }
  }

  function addLink(path: string): void {
    bundle.links.push(path)
    const trail = ancestors(dirname(join(dir, path)))
      .filter((folder) => isInside(dir, folder))
      .map(realPath)
    const target = followLink(join(dir, path), realPath(dir), trail)
    if (typeof target !== 'string') bundle.faults.push(target)
    else if (statOf(target)?.isDirectory()) addFiles(`${path}/`)
    else if (statOf(target)?.isFile() && path !== skillFile) bundle.files.push(new BundledFile(dir, path))
  }

  const listed = known?.filter(({ path }) => !isExcluded(path))
  addFiles('', listed && listed.length <= MAX_FILES ? listed : undefined)
  if (seen > MAX_FILES) {
    const message = `The folder holds more than ${MAX_FILES} files; the rest were not checked`
    bundle.faults.push({ rule: 'too-many-files', message, hint: 'Give the skill a folder of its own.' })
  }
  bundle.files.sort((a, b) => (a.path < b.path ? -1 : 1))
  return bundle
}

/** Whether some of the folder's files could not be listed. */
export const isPartial = ({ faults }: Bundle) => faults.some(({ rule }) => !rule.startsWith('link-'))
