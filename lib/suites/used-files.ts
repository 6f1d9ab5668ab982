// The files that a skill and its scenarios are made of, and those elsewhere in the repository that they name.

import { join } from 'node:path'
import { realPath, statOf } from '../core/files/paths.ts'
import { listFilesSync, TOOL_FOLDERS } from '../core/files/walk.ts'
import { unique } from '../core/lists.ts'
import type { Scenario } from '../evals/plan-schema.ts'
import type { LoadedSkill } from '../skills/read/load.ts'
import { findHomePlugin } from '../skills/skill-files.ts'
import { findMentions } from './mentions.ts'

/** What a host loads of a plugin, beside its skills. */
const PLUGIN_PARTS = [
  '.claude-plugin/plugin.json',
  '.lsp.json',
  '.mcp.json',
  'agents',
  'bin',
  'commands',
  'hooks',
  'output-styles',
  'settings.json',
]

/** What an agent reads by itself when it starts in a repository. */
export const PROJECT_PARTS = [
  'AGENTS.md',
  'CLAUDE.md',
  'GEMINI.md',
  'opencode.json',
  '.claude/CLAUDE.md',
  '.claude/agents',
  '.claude/commands',
  '.claude/rules',
  '.claude/settings.json',
  '.codex/config.toml',
  '.gemini/settings.json',
  '.github/copilot-instructions.md',
  '.mcp.json',
]

export function filesAt(path: string): string[] {
  if (!statOf(path)?.isDirectory()) return [path]
  return listFilesSync(path, { skip: TOOL_FOLDERS, onUnreadable() {} }).map((file) => join(path, file.path))
}

/** `criteria` are the files beside the scenarios' own that belong to them. All paths are real ones. */
export function listUsedFiles(skill: LoadedSkill, scenarios: Scenario[], criteria: string[], repo: string) {
  const dir = realPath(skill.dir)
  const plugin = findHomePlugin(skill)?.root
  const texts = [
    skill.path,
    ...skill.bundle.files.map(({ path }) => join(dir, path)),
    ...scenarios.flatMap(({ source, task }) => [...filesAt(source), ...(task.setup_script ? [task.setup_script] : [])]),
    ...criteria,
  ].map(realPath)
  const pluginParts = plugin ? PLUGIN_PARTS.map((part) => join(plugin, part)) : []
  // The manifest lists the other skills, which are no part of this one.
  const pluginTexts = pluginParts.slice(1).flatMap(filesAt)
  const mentions = findMentions([...texts, ...pluginTexts], unique([dir, repo, plugin ?? repo]), repo)
  return { dir, plugin, texts, pluginParts, mentions }
}
