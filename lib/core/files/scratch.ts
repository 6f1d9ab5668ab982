import { mkdtempSync } from 'node:fs'
import { join } from 'node:path'
import { tempDir } from '../surroundings.ts'
import { realPath } from './paths.ts'
import { removeTree } from './write.ts'

/** A new private folder, which the system clears in time. Its name may reach a model, so it says nothing. */
export const makeScratchDir = () => realPath(mkdtempSync(join(tempDir(), 'work-')))

export async function withScratchDir<T>(work: (dir: string) => Promise<T>): Promise<T> {
  const dir = makeScratchDir()
  try {
    return await work(dir)
  } finally {
    removeTree(dir)
  }
}
