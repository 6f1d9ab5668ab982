// Works out the settings under which the CLI offers no installed copy of a skill.

import { existsSync, readFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { ancestors, findProgram, namesIn } from '../../../lib/core/files/paths.ts'
import { entriesOf, shellIn } from '../../../lib/core/process/git.ts'
import { findSkillFiles, hasName } from '../common/skill-copies.ts'
import { readCliFile } from './user-setup.ts'

export interface Hiding {
  /** For `--settings`. */
  settings: { skillOverrides: Record<string, 'off'>; enabledPlugins: Record<string, false> }
  /** What is hidden beyond the skills that were named. */
  notes: string[]
}

function readInstalledPlugins(configDir: string): [id: string, dirs: string[]][] {
  try {
    const { plugins } = JSON.parse(readFileSync(join(configDir, 'plugins', 'installed_plugins.json'), 'utf8'))
    return Object.entries<{ installPath: string }[]>(plugins).map(([id, installs]) => [
      id,
      [installs].flat().map((one) => one.installPath),
    ])
  } catch {
    return []
  }
}

/** A plugin may also lie among the user's skills. */
function listPluginsAmongSkills(configDir: string): [id: string, dirs: string[]][] {
  const skills = join(configDir, 'skills')
  return namesIn(skills).flatMap((folder) => {
    const { name } = readCliFile(join(skills, folder, '.claude-plugin/plugin.json'))
    return typeof name === 'string' ? [[`${name}@skills-dir`, [join(skills, folder)]]] : []
  })
}

/** The CLI offers the skills of a subfolder once the agent works in it. */
async function listSubfolderSkills(cwd: string): Promise<string[]> {
  if (!existsSync(join(cwd, '.git')) || !findProgram('git')) return []
  const $ = shellIn(cwd, { nothrow: true })
  // A sandboxed script may have named a program as the monitor, which git would run out here.
  const listed = await $`git -c core.fsmonitor=false ls-files -z -- ':(glob)*/**/.claude/skills/*/SKILL.md'`
  return entriesOf(listed).map((file) => join(cwd, file))
}

/** The settings that hide every installed copy of these skills, under whatever folder name it was installed. */
export async function planHiding(names: string[], cwd: string, configDir: string): Promise<Hiding> {
  const roots = new Set([configDir, ...ancestors(cwd).map((dir) => join(dir, '.claude'))])
  const synced = findSkillFiles(join(configDir, 'skills/synced'), 2)
  const installed = [...[...roots].flatMap((root) => findSkillFiles(join(root, 'skills'), 1)), ...synced]
  const copies = [...installed, ...(await listSubfolderSkills(cwd))].filter((file) => hasName(file, names))
  const folders = [...names, ...copies.map((file) => basename(dirname(file)))]
  const hiding: Hiding = {
    settings: { skillOverrides: Object.fromEntries(folders.map((name) => [name, 'off'])), enabledPlugins: {} },
    notes: [],
  }
  // An override does not reach a plugin's skills: the whole plugin has to go.
  for (const [id, dirs] of [...readInstalledPlugins(configDir), ...listPluginsAmongSkills(configDir)]) {
    const files = dirs.flatMap((dir) => findSkillFiles(dir, 3))
    const copy = files.find((file) => hasName(file, names, `${id.split('@')[0]}:`))
    if (!copy) continue
    hiding.settings.enabledPlugins[id] = false
    hiding.notes.push(
      `Hiding "${basename(dirname(copy))}" switches off the whole Claude Code plugin ${id} for this run.`,
    )
  }
  return hiding
}
