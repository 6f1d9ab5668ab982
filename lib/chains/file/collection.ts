// Finds the skills under `skills.collectionDirs`. A chain is looked up in the middle of a step, so this is a quick
// walk by folders, and not the search of `catalog`, which asks git and reads every SKILL.md.

import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Config } from '../../../hooks/config.ts'
import { namesIn } from '../../core/files/paths.ts'
import { cached } from '../../core/lookups.ts'

const MAX_DEPTH = 4
const SKIPPED = ['.git', 'node_modules', 'test', 'tests', 'fixtures', 'vendor']

const foldersIn = (dir: string) =>
  namesIn(dir)
    .filter((name) => !SKIPPED.includes(name))
    .sort()
    .map((name) => join(dir, name))

/** A part of the path that is `*` stands for any one folder. */
function expandStars(path: string): string[] {
  const [parent = '', ...rest] = path.split(/\/\*(?=\/|$)/)
  if (rest.length === 0) return [path]
  return foldersIn(parent)
    .filter((dir) => !dir.endsWith('/*'))
    .flatMap((dir) => expandStars(dir + rest.join('/*')))
}

function skillsBelow(dir: string, depth: number): string[] {
  if (existsSync(join(dir, 'SKILL.md'))) return [dir]
  return depth > 0 ? foldersIn(dir).flatMap((inner) => skillsBelow(inner, depth - 1)) : []
}

export const collectedSkills = cached(({ skills: { collectionDirs = [] } }: Config) =>
  collectionDirs.flatMap(expandStars).flatMap((dir) => skillsBelow(dir, MAX_DEPTH)),
)
