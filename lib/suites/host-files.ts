// The files that an agent loads by itself: those of a plugin, and those of the project that it starts in.

import { dirname, join, resolve } from 'node:path'
import { isInside, realPath, statOf } from '../core/files/paths.ts'
import { unique } from '../core/lists.ts'
import { remember } from '../core/lookups.ts'
import { mappingOf } from '../core/mapping.ts'
import { perCommand } from '../core/surroundings.ts'
import { readTextFile } from '../core/text/decode.ts'
import { PLUGIN_MANIFEST } from '../skills/skill-files.ts'
import { filesAt, findMentions, readText } from './mentions.ts'

const PLUGIN_PARTS = ['.lsp.json', '.mcp.json', 'agents', 'bin', 'commands', 'hooks', 'output-styles', 'settings.json']

const INSTRUCTIONS = [
  'AGENTS.md',
  'CLAUDE.md',
  'GEMINI.md',
  '.claude/CLAUDE.md',
  '.claude/agents',
  '.claude/commands',
  '.claude/rules',
  '.github/copilot-instructions.md',
]

const SETTINGS = [
  '.claude/hooks',
  '.claude/settings.json',
  '.codex/config.toml',
  '.gemini/settings.json',
  '.mcp.json',
  'opencode.json',
]

/** `@docs/rules.md` puts that file into the instructions. */
const IMPORT = /(?<!\S)@(\S{1,300})/g

/** The paths that a manifest gives for its parts, but for its skills: each of those is no part of another. */
function listedParts(plugin: string): string[] {
  try {
    const { skills: _, ...rest } = mappingOf(JSON.parse(readTextFile(join(plugin, PLUGIN_MANIFEST))))
    // Servers and hooks may be written out in the manifest, with their programs' paths in their commands.
    const paths = JSON.stringify(rest).matchAll(/(?:"\.|PLUGIN_ROOT\}?)\/([^\s"\\]{1,300})/g)
    return [...paths].map(([, path = '']) => resolve(plugin, path)).filter((path) => path !== plugin)
  } catch {
    // A plugin needs no manifest, and a broken one is reported when the plugin is loaded.
    return []
  }
}

/** Files and folders, without the manifest. */
export const listPluginParts = (plugin: string) => [
  ...PLUGIN_PARTS.map((part) => join(plugin, part)),
  ...listedParts(plugin),
]

function readProjectParts(repo: string, configFile: string | undefined): string[] {
  const inRepo = (parts: string[]) => parts.map((part) => join(repo, part))
  // Instructions name much of the source, which a run does not load for that. So only their imports count.
  const instructions = new Set(inRepo(INSTRUCTIONS).flatMap(filesAt))
  for (const file of instructions) {
    for (const [, written = ''] of readText(file).matchAll(IMPORT)) {
      const path = resolve(dirname(file), written.replace(/[.,;:)]$/, ''))
      if (isInside(repo, path) && !statOf(path)?.isDirectory()) instructions.add(path)
    }
  }
  const settings = [...inRepo(SETTINGS), ...(configFile ? [configFile] : [])]
  const { files } = findMentions(settings.flatMap(filesAt), [repo], repo)
  const named = [...files].filter((path) => !statOf(path)?.isDirectory())
  const parts = [...inRepo(INSTRUCTIONS), ...instructions, ...settings, ...named]
  return unique([...parts, ...parts.map(realPath)])
}

const projects = perCommand(() => new Map<string, string[]>())

/** The files and folders that every run in the repository depends on, skillwright's config among them. */
export const listProjectParts = (repo: string, configFile: string | undefined) =>
  remember(projects(), repo, () => readProjectParts(repo, configFile))
