// A step's text is taken out of its file, so an agent cannot tell where the relative links in it start.

import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Chain } from '../../../hooks/chain.ts'
import { findLinks } from '../../skills/markdown.ts'

export interface StepLink {
  path: string
  line: number
  /** Where it starts from. */
  folder: string
  isDead: boolean
}

/** The relative links in a step's text. `file` is absent for text that stands in the chain itself. */
export function linksInStep(text: string, file: string | undefined, { skillDir }: Chain): StepLink[] {
  const own = file === undefined ? skillDir : dirname(file)
  // Many authors write every path from the skill's folder.
  const folderOf = (path: string) => [own, skillDir].find((folder) => existsSync(join(folder, path))) ?? null
  const links = findLinks(text, (path) => (/^(?:[/~]|file:)/.test(path) ? undefined : folderOf(path)))
  return links.map(({ path, line, verdict }) => ({ path, line, folder: verdict ?? own, isDead: verdict === null }))
}
