import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { ancestors } from './paths.ts'

/** A file that ships with this package. The source and the build sit at different depths in it. */
export function shippedPath(...parts: string[]): string {
  const here = dirname(fileURLToPath(import.meta.url))
  return join(ancestors(here).find((dir) => existsSync(join(dir, 'package.json'))) ?? here, ...parts)
}
