// A step's text is taken out of its file, so an agent cannot tell where the relative links in it start.

import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Chain } from '../../../hooks/chain.ts'
import { findReferences, possibleReferences, type Reference } from '../../skills/markdown/references.ts'

/** A part of a step's text. `path` is absent for text that stands in the chain itself. */
export interface StepPart {
  text: string
  path?: string
}

const isRelative = ({ path }: Reference) => !/^(?:[/~]|file:)/.test(path)

const ownFolder = ({ path }: StepPart, { skillDir }: Chain) => (path === undefined ? skillDir : dirname(path))

/** The folder from which a link leads to something. Many authors write every path from the skill's folder. */
function startOf({ path }: Reference, part: StepPart, chain: Chain): string | undefined {
  return [ownFolder(part, chain), chain.skillDir].find((folder) => existsSync(join(folder, path)))
}

/** The relative links that lead to nothing. */
export function findDeadLinks(part: StepPart, chain: Chain): Promise<{ path: string; line: number }[]> {
  return findReferences(part.text, (link) => (isRelative(link) && !startOf(link, part, chain) ? 'dead' : undefined))
}

/**
 * The folders that the relative links start from. A link to a real file counts even in a code block, which spares
 * nearly every step the time that the parser takes to load.
 */
export async function findLinkFolders(part: StepPart, chain: Chain): Promise<string[]> {
  const starts = possibleReferences(part.text)
    .filter(isRelative)
    .map((link) => startOf(link, part, chain))
  const hasDeadLink = starts.includes(undefined) && (await findDeadLinks(part, chain)).length > 0
  return starts.flatMap((folder) => folder ?? (hasDeadLink ? ownFolder(part, chain) : []))
}
