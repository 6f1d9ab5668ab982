// A run that measures a skill must reach its own version and no other. It says which in a variable, and our commands
// that the agent calls in the run honour that.

import { basename, join, relative } from 'node:path'
import { ancestors, isInside } from '../core/files/paths.ts'
import { itemsOf, mappingOf } from '../core/mapping.ts'
import { environment } from '../core/surroundings.ts'

export const PIN_VARIABLE = 'SKILLWRIGHT_SKILL'

export interface Pin {
  /** Every name that the skill is known by. */
  names: string[]
  /** The run's own copy. For a baseline, nothing is there. */
  dir: string
}

export function readPin(): Pin | undefined {
  const written = environment()[PIN_VARIABLE]
  if (!written) return undefined
  const { names, dir } = mappingOf(JSON.parse(written))
  return { names: itemsOf(names).map(String), dir: String(dir) }
}

/** A skill's folder, or the run's own copy if it is a version of the pinned skill. */
export function pinnedFolder(dir: string, pin = readPin()): string {
  return pin?.names.includes(basename(dir)) ? pin.dir : dir
}

/** The same for a path in a skill that lies in a folder of skills, such as `~/.claude/skills/NAME/steps/a.md`. */
export function pinnedPath(path: string): string {
  const pin = readPin()
  if (!pin || isInside(pin.dir, path)) return path
  const copy = ancestors(path).find((dir) => pin.names.some((name) => dir.endsWith(`skills/${name}`)))
  return copy ? join(pin.dir, relative(copy, path)) : path
}
