import { mkdtempSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { realPath } from './paths.ts'
import { removeTree } from './store.ts'

/** A new private folder, which the system clears in time. Its name may reach a model, so it says nothing. */
export const makeScratchDir = () => realPath(mkdtempSync(join(tmpdir(), 'work-')))

export async function withScratchDir<T>(work: (dir: string) => Promise<T>): Promise<T> {
  const dir = makeScratchDir()
  try {
    return await work(dir)
  } finally {
    removeTree(dir)
  }
}
