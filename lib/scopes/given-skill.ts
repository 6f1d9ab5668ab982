// Gives the agent of `test` the skill that --skill names, in the way that --load says.

import { readFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { SkillToLoad } from '../../hooks/agent.ts'
import { realPath, statOf } from '../core/files/paths.ts'
import { withScratchDir } from '../core/files/scratch.ts'
import { withUnixLineEnds } from '../core/text/text.ts'
import { namesOf } from '../skills/names.ts'
import { listBundle } from '../skills/read/bundle.ts'
import { ROOT_SKILL_PARTS, readSkillSource, SKILL_FILE, skillFileAmong } from '../skills/skill-file.ts'
import {
  findHomePlugin,
  readPluginFiles,
  readSkillFiles,
  type SkillFile,
  writeSkillFiles,
} from '../skills/skill-files.ts'
import { pluginDirOf, type Scope, updateScope } from './scope.ts'
import { findSkillPlaces, hideFiles, pathsAt, placeSkill } from './skill-places.ts'

function holds(dir: string, files: SkillFile[]): boolean {
  return files.every(
    ({ path, content }) => statOf(join(dir, path))?.isFile() && content.equals(readFileSync(join(dir, path))),
  )
}

/** Where the workspace has another version of the skill, or lacks it, this one takes its place. */
async function replaceOtherVersions(
  scope: Scope,
  { file }: SkillToLoad,
  files: SkillFile[],
  places: string[],
): Promise<void> {
  const asSaved = files.map((one) => (one.path === SKILL_FILE ? { ...one, content: readFileSync(file) } : one))
  const atRoot = asSaved.filter(({ path }) => ROOT_SKILL_PARTS.includes(path.split('/')[0] ?? ''))
  const stale = places.filter((place) => !holds(join(scope.worktree, place), place === '' ? atRoot : asSaved))
  if (stale.length === 0) return
  await hideFiles(scope, pathsAt(stale))
  await withScratchDir(async (copy) => {
    writeSkillFiles(copy, files)
    await placeSkill(scope, stale, copy)
  })
}

async function giveSkill(scope: Scope, given: SkillToLoad, places: string[]): Promise<void> {
  const { settings, conditions } = scope.record
  // A draft such as notes/deploy.md shares its folder with other things.
  const hasFolder = skillFileAmong([basename(given.file)]) !== undefined
  const load = conditions?.load ?? 'attach'
  const isAttached = load === 'attach'
  // A sandbox lets nothing of the user's checkout be read, so there even an attached skill is a copy.
  const staysInPlace = isAttached && !conditions?.sandbox
  if (staysInPlace && !hasFolder) return
  const bundle = hasFolder
    ? listBundle(dirname(given.file), basename(given.file))
    : { files: [], links: [], faults: [] }
  const skill = { dir: dirname(given.file), text: withUnixLineEnds(readSkillSource(given.file).text), bundle }
  const files = readSkillFiles(skill, [])
  const names = namesOf(given.file)
  if (hasFolder) await replaceOtherVersions(scope, given, files, places)
  if (staysInPlace) return updateScope(scope, { pinned: { names, dir: realPath(skill.dir) } })

  const home = hasFolder && !isAttached ? findHomePlugin(skill) : undefined
  const plugin = { name: home ? basename(home.root) : given.name, dir: pluginDirOf(scope) }
  const dir = join(plugin.dir, home?.skill_path ?? join('skills', given.name))
  if (home) writeSkillFiles(plugin.dir, readPluginFiles(home, []))
  writeSkillFiles(dir, files)
  const copy = [{ name: given.name, file: join(dir, SKILL_FILE) }]
  const ways = {
    attach: { load: copy },
    native: { load: copy, plugin },
    auto: { load: [], install: copy, ...(home && { plugin }) },
  }
  updateScope(scope, { settings: { ...settings, ...ways[load] }, pinned: { names, dir } })
}

/** Does what needs no workspace yet, and gives the function that does the rest. */
export async function prepareSkill(scope: Scope, given: SkillToLoad): Promise<() => Promise<void>> {
  const places = await findSkillPlaces(scope.record.repo, dirname(given.file), namesOf(given.file))
  return () => giveSkill(scope, given, places)
}
