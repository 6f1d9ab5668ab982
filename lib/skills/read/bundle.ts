import { closeSync, type Dirent, openSync, readdirSync, readSync, realpathSync } from 'node:fs'
import { join, relative } from 'node:path'
import { messageOf } from '../../core/errors.ts'
import { isInside, realPath, statOf } from '../../core/paths.ts'
import { decodeText, withUnixLineEnds } from '../../core/text.ts'
import { MAX_SKILL_MEGABYTES } from '../skill-file.ts'
import type { Fault } from './fault.ts'

const MAX_FILES = 5000

export interface BundledFile {
  /** Relative to the skill's folder. */
  path: string
  size: number
  executable: boolean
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
      : fault('link-broken', 'leads to nothing', 'Mend it, or remove it.')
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
  let root: string | undefined
  let seen = 0

  function visit(prefix: string, trail: string[]): void {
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
      root ??= realPath(dir)
      const here = trail.at(-1) ?? root
      let target: string | Fault = `${here}/${entry.name}`
      if (entry.isSymbolicLink()) {
        bundle.links.push(path)
        target = follow(join(dir, path), root, [root, ...trail])
      }
      if (typeof target !== 'string') bundle.faults.push(target)
      else if (path !== skillFile) add(path, target, trail)
    }
  }

  function add(path: string, target: string, trail: string[]): void {
    const stats = statOf(target)
    if (stats?.isDirectory()) visit(`${path}/`, [...trail, target])
    else if (stats?.isFile()) bundle.files.push({ path, size: stats.size, executable: (stats.mode & 0o100) !== 0 })
  }

  visit('', [])
  if (seen > MAX_FILES) {
    const message = `The folder holds more than ${MAX_FILES} files; the rest were not checked`
    bundle.faults.push({ rule: 'too-many-files', message, hint: 'Give the skill a folder of its own.' })
  }
  bundle.files.sort((a, b) => (a.path < b.path ? -1 : 1))
  return bundle
}

/** Serves every read, since thousands of new buffers keep the garbage collector busy. */
let scratch = Buffer.alloc(0)

function readIntoScratch(file: string, size: number): Buffer {
  if (scratch.length < size) scratch = Buffer.allocUnsafe(2 * size)
  const descriptor = openSync(file, 'r')
  try {
    return scratch.subarray(0, readSync(descriptor, scratch, 0, size, 0))
  } finally {
    closeSync(descriptor)
  }
}

/** A bundled file's text; `undefined` if it is binary or over the size limit. */
export function readBundledText(dir: string, { path, size }: BundledFile): string | undefined {
  if (size > MAX_SKILL_MEGABYTES * 2 ** 20) return undefined
  const bytes = readIntoScratch(`${dir}/${path}`, size)
  // Zeros side by side are in no text, not even in UTF-16, and decoding a font or an image is slow.
  if (bytes.subarray(0, 512).includes('\0\0\0')) return undefined
  const { text } = decodeText(bytes)
  return text.includes('\0') ? undefined : withUnixLineEnds(text)
}
