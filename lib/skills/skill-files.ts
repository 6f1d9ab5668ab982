// The files that an agent is given of a skill, and of the plugin that it is a part of.

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { basename, dirname, join, relative, resolve } from 'node:path'
import { UserError } from '../core/errors.ts'
import { ancestors, isInside, realPath, statOf } from '../core/files/paths.ts'
import { mappingOf } from '../core/mapping.ts'
import { warnOnce } from '../core/surroundings.ts'
import { readTextFile } from '../core/text/decode.ts'
import { isVersionOf } from './names.ts'
import { type Bundle, listBundle } from './read/bundle.ts'
import type { LoadedSkill } from './read/load.ts'
import { SKILL_FILE } from './skill-file.ts'

export const PLUGIN_MANIFEST = '.claude-plugin/plugin.json'
const MAX_PLUGIN_MEGABYTES = 100

export interface SkillFile {
  path: string
  content: Buffer
  executable: boolean
}

/** As much of a skill as can be read with no YAML parser, which is slow to load. */
export type SkillOnDisk = Pick<LoadedSkill, 'dir' | 'text' | 'bundle'>

/** The plugin that ships a skill. */
export interface HomePlugin {
  root: string
  /** The skill's folder, from the root. */
  skill_path: string
}

/** What `--out` put there holds the criteria, and the skill. */
export const STORED_RESULT = /(^|\/)(runs|reports|triggers|improve)\/\d{4}-\d\d-\d\dT[\d-]{12}Z/

const outside = (dir: string, { files }: Bundle, hidden: string[]) =>
  files.filter(
    ({ path }) => !STORED_RESULT.test(path) && !hidden.some((place) => isInside(place, realPath(join(dir, path)))),
  )

const readFiles = (dir: string, files: Bundle['files']): SkillFile[] =>
  files.map(({ path, executable }) => ({ path, executable, content: readFileSync(join(dir, path)) }))

/** What a package would hold, less anything that holds criteria. */
export const readSkillFiles = (skill: SkillOnDisk, rubricPaths: string[]): SkillFile[] => [
  { path: SKILL_FILE, content: Buffer.from(skill.text), executable: false },
  ...readFiles(skill.dir, outside(skill.dir, skill.bundle, rubricPaths)),
]

export function writeSkillFiles(dir: string, files: SkillFile[]): void {
  for (const { path, content, executable } of files) {
    mkdirSync(dirname(join(dir, path)), { recursive: true })
    writeFileSync(join(dir, path), content, { mode: executable ? 0o755 : 0o644 })
  }
}

/** The folders that a manifest names for skills. If it is broken, the host says so when it loads the plugin. */
function listedFolders(root: string): string[] {
  try {
    const { skills = [] } = mappingOf(JSON.parse(readTextFile(join(root, PLUGIN_MANIFEST))))
    return [skills].flat().map((path) => resolve(root, String(path)))
  } catch {
    return []
  }
}

export function findHomePlugin({ dir: given, text }: SkillOnDisk): HomePlugin | undefined {
  const dir = realPath(given)
  const holdsSkill = (root: string) =>
    root === dir ||
    [join(root, 'skills'), ...listedFolders(root)].some((folder) => [dir, dirname(dir)].includes(folder))
  const declared = ancestors(dir).find((root) => statOf(join(root, PLUGIN_MANIFEST)) && holdsSkill(root))
  // A plugin needs no manifest. Folders such as ~/.claude have a `skills` too, and are none.
  const above = dirname(dirname(dir))
  const looksLikeOne = basename(dirname(dir)) === 'skills' && !basename(above).startsWith('.')
  const root = declared ?? (looksLikeOne && text.includes('CLAUDE_PLUGIN_ROOT') ? above : undefined)
  return root === undefined ? undefined : { root, skill_path: relative(root, dir) }
}

/** The plugin's files without the hidden paths or any version of the skill of these names: what a baseline gets too. */
export function readPluginFiles({ root, skill_path }: HomePlugin, names: string[], hiddenPaths: string[]): SkillFile[] {
  if (skill_path === '') return []
  const bundle = listBundle(root, '')
  for (const { file, message } of bundle.faults)
    warnOnce(`The runs will not have ${file ?? 'all'} of the plugin ${root}. ${message}.`)
  const skillFiles = bundle.files.map(({ path }) => join(root, path)).filter((file) => basename(file) === SKILL_FILE)
  const versions = skillFiles.filter((file) => isVersionOf(names, file)).map(dirname)
  // That folder is the author's own, and holds the CLI's worktrees.
  const files = outside(root, bundle, [join(root, skill_path), join(root, '.claude'), ...versions, ...hiddenPaths])
  if (files.reduce((sum, { size }) => sum + size, 0) <= MAX_PLUGIN_MEGABYTES * 2 ** 20) return readFiles(root, files)
  throw new UserError('skill.too-large', `The plugin ${root} is larger than ${MAX_PLUGIN_MEGABYTES} MB`, {
    hint: 'Give the plugin a folder of its own, or measure the skill without it, by --load attach.',
  })
}
