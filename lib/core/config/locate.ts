import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { ancestors, realPath, statOf } from '../files/paths.ts'
import { homeDir } from '../surroundings.ts'

/** Within one folder, the first of these wins. */
export const CONFIG_FILES = [
  'skill.config.ts',
  'skill.config.js',
  'skill.config.mjs',
  'skill.config.cjs',
  'skill.config.json',
  '.skillrc',
  '.skillrc.json',
  '.skillrc.yaml',
  '.skillrc.yml',
  'package.json',
]

function mayHoldConfig(dir: string, name: string): boolean {
  const file = join(dir, name)
  if (!existsSync(file) || !statOf(file)?.isFile()) return false
  return name !== 'package.json' || /"skill"\s*:\s*\{/.test(readFileSync(file, 'utf8'))
}

/** The file in this folder that would be read as its config. */
export function configIn(dir: string): string | undefined {
  const name = CONFIG_FILES.find((name) => mayHoldConfig(dir, name))
  return name && join(dir, name)
}

/** Each folder's config, nearest first. With none, cosmiconfig need not even load. */
export function* configCandidates(start: string): Generator<string> {
  for (const dir of ancestors(start)) {
    const file = configIn(dir)
    if (file) yield file
  }
}

/** The nearest folder upward, other than home, with a config file, `.git` or `.claude`. */
export function findRoot(start: string, configDir: string | undefined): string {
  const home = realPath(homeDir())
  const marked = (dir: string) => dir === configDir || existsSync(join(dir, '.git')) || existsSync(join(dir, '.claude'))
  return ancestors(start).find((dir) => marked(dir) && realPath(dir) !== home) ?? start
}
