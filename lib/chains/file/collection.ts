// Finds the skills under `skills.collectionDirs`. A chain is looked up in the middle of a step, so this is a quick
// walk by folders, and not the search of `catalog`, which asks git and reads every SKILL.md.

import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import type { Config } from '../../../hooks/config.ts'
import { expandStars, namesIn } from '../../core/files/paths.ts'
import { cached } from '../../core/lookups.ts'

const MAX_DEPTH = 4
const SKIPPED = ['.git', 'node_modules', 'test', 'tests', 'fixtures', 'vendor']

const isSearched = (dir: string) => !SKIPPED.includes(basename(dir))

const foldersIn = (dir: string) =>
  namesIn(dir)
    .sort()
    .map((name) => join(dir, name))
    .filter(isSearched)

function skillsBelow(dir: string, depth: number): string[] {
  if (existsSync(join(dir, 'SKILL.md'))) return [dir]
  return depth > 0 ? foldersIn(dir).flatMap((inner) => skillsBelow(inner, depth - 1)) : []
}

export const collectedSkills = cached(({ skills: { collectionDirs = [] } }: Config) =>
  collectionDirs.flatMap((path) => expandStars(path, isSearched)).flatMap((dir) => skillsBelow(dir, MAX_DEPTH)),
)
