// Reads the files of JSON lines that a CLI keeps of a conversation, as they grow. They hold what its output leaves out.

import { closeSync, openSync, readSync } from 'node:fs'
import { join } from 'node:path'
import { listFilesSync } from '../../../lib/core/files/walk.ts'
import { remember } from '../../../lib/core/lookups.ts'
import { splitLines } from '../../../lib/core/process/output.ts'
import { TOO_LONG } from './endings.ts'
import type { Tally } from './tally.ts'

const CHUNK_BYTES = 2 ** 16

/** Takes the lines of one file. `isOld` says that a line was there before this command's first turn. */
export type LineReader = (line: string, isOld: boolean) => void

/** Gives a function that reads what is new in the files under `dir`. `open` is asked once about each, by its path there. */
export function followFiles(dir: string, tally: Tally, open: (path: string) => LineReader | undefined): () => void {
  const files = new Map<string, { offset: number; lines?: ReturnType<typeof splitLines> }>()
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES)
  let isOld = true

  function start(path: string) {
    const read = open(path)
    const refuse = () => {
      tally.verdict ??= { outcome: 'error', error: TOO_LONG }
    }
    return { offset: 0, lines: read && splitLines((line) => read(line, isOld), refuse) }
  }

  function poll(): void {
    for (const { path, kind } of listFilesSync(dir, { onUnreadable() {} })) {
      const file = remember(files, path, () => start(path))
      if (!file.lines || kind !== 'file') continue
      const fd = openSync(join(dir, path), 'r')
      try {
        for (let size = 1; size > 0; file.offset += size) {
          size = readSync(fd, chunk, 0, CHUNK_BYTES, file.offset)
          file.lines.push(chunk.subarray(0, size))
        }
      } finally {
        closeSync(fd)
      }
    }
  }

  poll()
  isOld = false
  return poll
}
