// Gives the agent of `test` the skill that --skill names, in the way that --load says.

import { readFileSync, symlinkSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { SkillToLoad } from '../../hooks/agent.ts'
import type { Agent } from '../core/agent/agent.ts'
import { realPath, statOf } from '../core/files/paths.ts'
import { withUnixLineEnds } from '../core/text/text.ts'
import { namesOf } from '../skills/names.ts'
import { isPartial, listBundle } from '../skills/read/bundle.ts'
import { readSkillSource, SKILL_FILE, skillFileAmong } from '../skills/skill-file.ts'
import { findHomePlugin, readPluginFiles, readSkillFiles, writeSkillFiles } from '../skills/skill-files.ts'
import { listIgnored } from './repository.ts'
import { pluginDirOf, type Scope, updateScope } from './scope.ts'
import { findSkillPlaces, overlaySkill } from './skill-places.ts'

function linkPackages(original: string, copy: string): void {
  const [from, to] = [join(original, 'node_modules'), join(copy, 'node_modules')]
  if (statOf(from) && !statOf(to)) symlinkSync(from, to)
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
  const files = readSkillFiles(skill, places.includes('') ? await listIgnored(skill.dir) : [])
  const names = namesOf(given.file)
  const asSaved = [
    { path: basename(given.file), content: readFileSync(given.file), executable: false },
    ...files.slice(1),
  ]
  for (const place of hasFolder ? places : []) await overlaySkill(scope, place, asSaved, isPartial(bundle))
  if (staysInPlace) return updateScope(scope, { pinned: { names, dir: realPath(skill.dir) } })

  const home = hasFolder && !isAttached ? findHomePlugin(skill) : undefined
  const plugin = { name: home ? basename(home.root) : given.name, dir: pluginDirOf(scope) }
  const dir = join(plugin.dir, home?.skill_path ?? join('skills', given.name))
  if (home) writeSkillFiles(plugin.dir, readPluginFiles(home, names, await listIgnored(home.root)))
  writeSkillFiles(dir, files)
  linkPackages(skill.dir, dir)
  if (home) linkPackages(home.root, plugin.dir)
  const copy = [{ name: given.name, file: join(dir, SKILL_FILE) }]
  const ways = {
    attach: { load: copy },
    native: { load: copy, plugin },
    auto: { load: [], install: copy, ...(home && { plugin }) },
  }
  updateScope(scope, { settings: { ...settings, ...ways[load] }, pinned: { names, dir } })
}

/** Does what needs no workspace yet. The function that it gives does the rest, and says if it may have changed files. */
export async function prepareSkill(scope: Scope, given: SkillToLoad, agent: Agent): Promise<() => Promise<boolean>> {
  const places = await findSkillPlaces(scope.record.repo, given.file, agent)
  return () => giveSkill(scope, given, places).then(() => places.length > 0)
}
