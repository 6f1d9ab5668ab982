// The plugin that a case is about.

import { basename, join, resolve } from 'node:path'
import { ancestors, isInside, realPath, statOf } from '../../../core/files/paths.ts'
import { unique } from '../../../core/lists.ts'
import { itemsOf, mappingOf } from '../../../core/mapping.ts'
import { readTestFile } from '../../../runs/test-files.ts'
import { readDocument } from '../../../skills/read/frontmatter.ts'
import { SKILL_FILE } from '../../../skills/skill-file.ts'
import { readJsonFile, textOf } from './files.ts'

const MANIFESTS = ['.claude-plugin/plugin.json', 'plugin.json']

export interface CasePlugin {
  /** The skill's names, alone and after the plugin's. */
  skillNames: string[]
  /** The plugins that the case names besides the skill's own. */
  others: string[]
  /** The MCP servers of them all, each as `plugin:<plugin>:<server>`. */
  servers: string[]
  /** The folder of the whole suite. */
  evalsDir: string
}

const manifestIn = (dir: string) => MANIFESTS.map((name) => join(dir, name)).find(statOf)

/** A manifest may hold its servers, or name files that do. A file may leave out the key `mcpServers`. */
async function listServers(root: string, declared: unknown): Promise<string[]> {
  const names: string[] = []
  for (const source of ['.mcp.json', declared ?? []].flat()) {
    if (typeof source === 'string' && !source.endsWith('.json')) continue
    const config = mappingOf(typeof source === 'string' ? await readJsonFile(resolve(root, source)) : source)
    names.push(...Object.keys(mappingOf(config.mcpServers ?? config)))
  }
  return unique(names)
}

async function readPlugin(root: string) {
  const manifest = mappingOf(await readJsonFile(manifestIn(root) ?? ''))
  const name = textOf(manifest.name) ?? basename(root)
  const servers = (await listServers(root, manifest.mcpServers)).map((server) => `plugin:${name}:${server}`)
  return { root, name, servers, evalsDir: resolve(root, textOf(mappingOf(manifest.experimental).evals) ?? 'evals') }
}

/** The names by which a call to the Skill tool may mean the skill: its folder's and its own. */
function readSkillNames(skillDir: string): string[] {
  const file = join(skillDir, SKILL_FILE)
  const name = statOf(file) ? textOf(readDocument(readTestFile(file)).data.name) : null
  return [basename(skillDir), ...(name ? [name] : [])]
}

/** `named` is the case's `plugins`. Without it, the plugin is the nearest one above the case, or else the skill's. */
export async function findPlugin(caseDir: string, named: unknown, skillDir: string): Promise<CasePlugin> {
  const above = ancestors(caseDir)
  const listed = itemsOf(named).map((path) => resolve(caseDir, String(path)))
  const nearest = [...above, ...ancestors(skillDir)].filter(manifestIn).slice(0, 1)
  const plugins = await Promise.all((listed.length > 0 ? listed : nearest).map(readPlugin))
  const isOurs = (root: string) => isInside(realPath(root), realPath(skillDir))
  const skillNames = readSkillNames(skillDir)
  const guessed = above.find((dir) => basename(dir) === 'evals') ?? above[1] ?? caseDir
  return {
    skillNames: [...skillNames, ...plugins.flatMap(({ name }) => skillNames.map((skill) => `${name}:${skill}`))],
    servers: plugins.flatMap(({ servers }) => servers),
    others: plugins.filter(({ root }) => listed.includes(root) && !isOurs(root)).map(({ name }) => name),
    evalsDir: plugins.map(({ evalsDir }) => evalsDir).find((dir) => isInside(dir, caseDir)) ?? guessed,
  }
}
