// Files travel between a command and its workers by their content, so that a job or a result names no local path.

import { createHash } from 'node:crypto'
import { constants, createReadStream } from 'node:fs'
import { chmod, copyFile, mkdir, readFile, rm, stat, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { type Problem, UserError } from '../core/errors.ts'
import { isInside, realPath, statOf } from '../core/files/paths.ts'
import { failOnUnreadable, listFiles } from '../core/files/walk.ts'

/** Stored plans and file names hold these hashes, so the formula cannot change. */
export const hashOf = (...parts: (string | Uint8Array)[]) =>
  parts.reduce((hash, part) => hash.update(`${part.length}:`).update(part), createHash('sha256')).digest('hex')

export interface ContentStore {
  /** Takes a copy of a file, and gives its hash. A `secret` one is never written to the store's disk. */
  put(file: string, secret?: boolean): Promise<string>
  /** The same for bytes that are in no file. */
  putBytes(bytes: Buffer): Promise<string>
  isSecret(hash: string): boolean
  sizeOf(hash: string): Promise<number>
  read(hash: string): Promise<Buffer>
  copyTo(hash: string, file: string): Promise<void>
  /** Undoes one `put`. */
  release(hash: string): Promise<void>
}

/** What is under a root, by paths relative to it. A root that is a file has the one path ''. */
interface Contents<File> {
  folders: string[]
  files: ({ path: string } & File)[]
  /** Why some of it is missing. Only work that needs the whole of it fails. */
  fault?: Problem
}

/** A file or a folder on this disk. */
export type Listing = Contents<{ file: string; secret?: boolean }>

/** A file or a folder in a content store. */
export type Tree = Contents<{ hash: string; mode: number }>

export async function hashBytes(chunks: Iterable<Buffer> | AsyncIterable<Buffer>): Promise<string> {
  const hash = createHash('sha256')
  for await (const chunk of chunks) hash.update(chunk)
  return hash.digest('hex')
}

/** A store that keeps its files in `dir`. */
export function createContentStore(dir: string): ContentStore {
  // One copy for each `put`. The first is read, and is the last to be released.
  const copies = new Map<string, (string | Buffer)[]>()
  let count = 0
  function find(hash: string): string | Buffer {
    const copy = copies.get(hash)?.[0]
    if (copy === undefined) throw new Error(`There is no content with the hash ${hash}`)
    return copy
  }
  function keep(hash: string, copy: string | Buffer): string {
    copies.set(hash, [...(copies.get(hash) ?? []), copy])
    return hash
  }
  return {
    async put(file, secret) {
      const copy = secret ? await readFile(file) : join(dir, String(count++))
      if (typeof copy === 'string') await copyFile(file, copy, constants.COPYFILE_FICLONE)
      return keep(await hashBytes(typeof copy === 'string' ? createReadStream(copy) : [copy]), copy)
    },
    async putBytes(bytes) {
      const copy = join(dir, String(count++))
      await writeFile(copy, bytes)
      return keep(await hashBytes([bytes]), copy)
    },
    isSecret: (hash) => copies.get(hash)?.some((copy) => typeof copy !== 'string') === true,
    async sizeOf(hash) {
      const copy = find(hash)
      return typeof copy === 'string' ? (await stat(copy)).size : copy.length
    },
    async read(hash) {
      const copy = find(hash)
      return typeof copy === 'string' ? readFile(copy) : copy
    },
    async copyTo(hash, file) {
      const copy = find(hash)
      await (typeof copy === 'string' ? copyFile(copy, file, constants.COPYFILE_FICLONE) : writeFile(file, copy))
    },
    async release(hash) {
      const copy = copies.get(hash)?.pop()
      if (typeof copy === 'string') await rm(copy)
    },
  }
}

/**
 * Lists a file or a folder, and follows its links. Where there is nothing, the listing is empty.
 * `linkedFrom` are the folders whose links led here.
 */
export async function listTree(root: string, skip: string[] = [], linkedFrom: string[] = []): Promise<Listing> {
  const listing: Listing = { folders: [], files: [] }
  const stats = statOf(root)
  if (stats?.isFile()) listing.files.push({ path: '', file: root })
  if (!stats?.isDirectory()) return listing
  const found = await listFiles(root, {
    skip,
    choose(folder, entries) {
      listing.folders.push(folder)
      return entries
    },
    onUnreadable: failOnUnreadable,
  })
  for (const { path, kind } of found) {
    const file = join(root, path)
    if (kind === 'file') listing.files.push({ path, file })
    if (kind !== 'link') continue
    const target = realPath(file)
    const trail = [...linkedFrom, realPath(dirname(file))]
    // A link that leads back to one of them would be followed for ever.
    if (trail.some((folder) => isInside(target, folder))) continue
    const linked = await listTree(file, skip, trail)
    for (const folder of linked.folders) listing.folders.push(join(path, folder))
    for (const inner of linked.files) listing.files.push({ ...inner, path: join(path, inner.path) })
  }
  return listing
}

export async function putTree(listing: Listing, content: ContentStore): Promise<Tree> {
  const files: Tree['files'] = []
  for (const { path, file, secret } of listing.files)
    files.push({ path, hash: await content.put(file, secret), mode: (await stat(file)).mode & 0o777 })
  return { ...listing, files }
}

/** Writes a tree at `root`, where nothing may be yet. */
export async function writeTree({ folders, files, fault }: Tree, root: string, content: ContentStore): Promise<void> {
  if (fault) throw new UserError(fault.code, fault.message, { hint: fault.hint })
  for (const folder of folders) await mkdir(join(root, folder), { recursive: true })
  for (const { path, hash, mode } of files) {
    const file = join(root, path)
    await mkdir(dirname(file), { recursive: true })
    await content.copyTo(hash, file)
    await chmod(file, mode)
  }
}
