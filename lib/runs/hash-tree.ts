import { createHash } from 'node:crypto'
import { createReadStream } from 'node:fs'
import { statOf } from '../core/files/paths.ts'
import { compareText } from '../core/lists.ts'
import { listTree } from './content.ts'

/** A hash of the names, bytes and executable bits of a file or of a folder's files. What is absent has one too. */
export async function hashTree(root: string, skip: string[] = []): Promise<string> {
  const { files } = await listTree(root, skip)
  const hash = createHash('sha256')
  for (const { path, file } of files.sort((a, b) => compareText(a.path, b.path))) {
    const { size = 0, mode = 0 } = statOf(file) ?? {}
    hash.update(JSON.stringify([path, size, mode & 0o100]))
    for await (const chunk of createReadStream(file)) hash.update(chunk)
  }
  return hash.digest('hex')
}
