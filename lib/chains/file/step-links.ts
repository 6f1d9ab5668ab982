// A step's text is taken out of its file, so an agent cannot tell where the relative links in it start.

import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Chain } from '../../../hooks/chain.ts'
import { findReferences } from '../../skills/markdown/references.ts'

export interface StepLink {
  path: string
  line: number
  /** Where it starts from. */
  folder: string
  isDead: boolean
}

/** The relative links in a step's text. `file` is absent for text that stands in the chain itself. */
export async function findStepLinks(text: string, file: string | undefined, { skillDir }: Chain): Promise<StepLink[]> {
  const ownFolder = file === undefined ? skillDir : dirname(file)
  const links = await findReferences(text, ({ path }) => {
    if (/^(?:[/~]|file:)/.test(path)) return undefined
    // Many authors write every path from the skill's folder.
    const folder = [ownFolder, skillDir].find((base) => existsSync(join(base, path)))
    return { folder: folder ?? ownFolder, isDead: folder === undefined }
  })
  return links.map(({ path, line, verdict }) => ({ path, line, ...verdict }))
}
