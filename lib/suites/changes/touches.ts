// Decides which of the changed files can change a skill's results.

import { dirname, extname, join } from 'node:path'
import type { Context } from '../../core/context.ts'
import { ancestors, isInside, realPath, statOf } from '../../core/files/paths.ts'
import { listFilesSync, TOOL_FOLDERS } from '../../core/files/walk.ts'
import { unique } from '../../core/lists.ts'
import { indexBy } from '../../core/lookups.ts'
import { type Suite, scenarioFolders } from '../../evals/suite/suite.ts'
import type { Subject } from '../../runs/plan.ts'
import { findHomePlugin } from '../../skills/skill-files.ts'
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
const PROJECT_PARTS = [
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

function filesAt(path: string): string[] {
  if (!statOf(path)?.isDirectory()) return [path]
  return listFilesSync(path, { skip: TOOL_FOLDERS, onUnreadable() {} }).map((file) => join(path, file.path))
}

/** Each changed file under its own path, that path without its extension, as an import names it, and its folders. */
export const indexChanges = (files: string[]) =>
  indexBy(files, (file) => [...ancestors(file), file.slice(0, file.length - extname(file).length)])

export type ChangeIndex = ReturnType<typeof indexChanges>

export interface Touches {
  /** Those that a run gets from the working copy: the skill's, its plugin's and its scenarios'. */
  given: string[]
  /** Those that a run gets from the commit. */
  shared: string[]
}

export function findTouches(
  { name, skill }: Subject,
  { scenarios, hidden }: Suite,
  { repo, index }: { repo: string; index: ChangeIndex },
  ctx: Context,
): Touches {
  const dir = realPath(skill.dir)
  const plugin = findHomePlugin(skill)?.root
  const tasks = scenarios.map(({ task }) => task)
  const texts = [
    ...[skill.path, ...skill.bundle.files.map(({ path }) => join(dir, path))],
    ...scenarios.flatMap(({ source }) => filesAt(source)),
    ...tasks.flatMap(({ setup_script }) => setup_script ?? []),
    ...hidden,
  ].map(realPath)
  const pluginParts = plugin ? PLUGIN_PARTS.map((part) => join(plugin, part)) : []
  const inputs = tasks.flatMap(({ inputs }) => inputs.map(({ from }) => from))
  const own = [dir, ...texts, ...inputs, ...scenarioFolders(name, skill.dir, ctx), ...pluginParts]
  const links = [
    ...skill.bundle.links.map((link) => realPath(join(dir, link))),
    ...[...inputs, ...inputs.flatMap(filesAt)].map(realPath),
  ]
  // The manifest lists the other skills, which are no part of this one.
  const pluginTexts = pluginParts.slice(1).flatMap(filesAt)
  const mentions = findMentions([...texts, ...pluginTexts], unique([dir, repo, plugin ?? repo]), repo)
  const project = [...PROJECT_PARTS.map((part) => join(repo, part)), ...(ctx.configFile ? [ctx.configFile] : [])]

  const changedAt = (paths: string[]) => paths.flatMap((path) => index.get(path) ?? [])
  // A submodule is one changed path, and the skill may lie within it.
  const around = ancestors(dirname(dir)).filter((folder) => index.get(folder)?.includes(folder))
  const given = new Set([...changedAt([...own, ...links]), ...around])
  const named = [...mentions.files].filter((file) => index.get(file)?.includes(file))
  const others = unique([...named, ...changedAt([...mentions.places, ...project, ...project.map(realPath)])]).filter(
    (file) => !given.has(file),
  )
  const isInPlugin = (file: string) => plugin !== undefined && isInside(plugin, file)
  return { given: [...given, ...others.filter(isInPlugin)], shared: others.filter((file) => !isInPlugin(file)) }
}
