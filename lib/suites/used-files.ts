// The files that a skill and its scenarios are made of, and those elsewhere in the repository that they name.

import { join } from 'node:path'
import { realPath } from '../core/files/paths.ts'
import { unique } from '../core/lists.ts'
import type { Scenario } from '../evals/plan-schema.ts'
import type { LoadedSkill } from '../skills/read/load.ts'
import { findHomePlugin, PLUGIN_MANIFEST } from '../skills/skill-files.ts'
import { listPluginParts } from './host-files.ts'
import { filesAt, findMentions } from './mentions.ts'

export const listScenarioFiles = (scenarios: Scenario[]) =>
  unique(
    scenarios.flatMap(({ source, task }) => [...filesAt(source), ...(task.setup_script ? [task.setup_script] : [])]),
  )

/** `criteria` are the files beside the scenarios' own that belong to them. All paths are real ones. */
export function listUsedFiles(skill: LoadedSkill, scenarios: Scenario[], criteria: string[], repo: string) {
  const dir = realPath(skill.dir)
  const plugin = findHomePlugin(skill)?.root
  const bundled = skill.bundle.files.map(({ path }) => join(dir, path))
  const texts = [skill.path, ...bundled, ...listScenarioFiles(scenarios), ...criteria].map(realPath)
  const parts = plugin ? listPluginParts(plugin) : []
  const mentions = findMentions([...texts, ...parts.flatMap(filesAt)], unique([dir, repo, plugin ?? repo]), repo)
  return { dir, texts, pluginParts: plugin ? [join(plugin, PLUGIN_MANIFEST), ...parts] : [], mentions }
}
