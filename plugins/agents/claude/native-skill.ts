// Has the CLI load a skill as it loads any plugin's, and finds out whether it did. The CLI says little when it does
// not: an unknown command goes to the model as text, and a failed `!command` ends as a success.

import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { AgentRequest, SkillToLoad } from '../../../hooks/agent.ts'
import { isInside, statOf } from '../../../lib/core/files/paths.ts'
import { isMapping, itemsOf, mappingOf } from '../../../lib/core/mapping.ts'
import { excerpt } from '../../../lib/core/text/text.ts'
import { withoutField } from '../../../lib/skills/check/fix.ts'
import { loadSkill } from '../../../lib/skills/read/load.ts'
import { type Fields, recordsOf, textOf } from '../common/fields.ts'
import { readCliFile } from './user-setup.ts'

export interface NativePlugin {
  name: string
  dir: string
  /** The names under which the CLI may list the skills that the request gives it in this plugin. */
  listings: string[]
  /** The command that invokes the skill of `load`, without its slash. */
  command?: string
  /** That skill runs in a subagent of its own, whose events the CLI holds back until it ends. */
  isForked: boolean
  /** A command of the plugin that has the name of one of those skills. The CLI loads it in the skill's place. */
  namesake?: string
}

/** A name as the CLI spells it in a command. */
const asListed = (name: string) => name.replace(/[^\w-]/g, '-')

/** A skill that only a model may invoke has no command. The model is told the same either way. */
function makeInvocable({ file }: SkillToLoad): void {
  const skill = loadSkill(file)
  if (skill.fields.userInvocable === false) writeFileSync(file, withoutField(skill, 'user-invocable'))
}

/** The names of the plugin's commands. Its manifest may list files and folders of them, or map names to them. */
function listCommands(dir: string, { commands = [] }: Fields): string[] {
  if (isMapping(commands)) return Object.keys(commands)
  const paths = ['commands', commands].flat().map((path) => join(dir, String(path)))
  const files = paths.flatMap((path) => (statOf(path)?.isDirectory() ? readdirSync(path) : basename(path)))
  return files.filter((file) => file.endsWith('.md')).map((file) => basename(file, '.md'))
}

export function preparePlugin({ skills }: AgentRequest): NativePlugin | undefined {
  if (!skills.plugin) return undefined
  const { dir } = skills.plugin
  const manifest = join(dir, '.claude-plugin/plugin.json')
  if (!existsSync(manifest)) {
    mkdirSync(dirname(manifest), { recursive: true })
    writeFileSync(manifest, JSON.stringify({ name: asListed(skills.plugin.name) }))
  }
  const declared = readCliFile(manifest)
  const name = textOf(declared.name) || skills.plugin.name
  const listingOf = (skill: SkillToLoad) =>
    `${name}:${asListed(dirname(skill.file) === dir ? skill.name : basename(dirname(skill.file)))}`
  const own = [...skills.load, ...(skills.install ?? [])].filter(({ file }) => isInside(dir, file))
  const invoked = skills.load.find((skill) => own.includes(skill))
  if (invoked) makeInvocable(invoked)
  return {
    name,
    dir,
    listings: own.flatMap((skill) => [listingOf(skill), `${name}:${skill.name}`]),
    command: invoked && listingOf(invoked),
    isForked: invoked !== undefined && loadSkill(invoked.file).fields.context === 'fork',
    namesake: listCommands(dir, declared).find((command) => own.map(listingOf).includes(`${name}:${command}`)),
  }
}

const errorsIn = (init: Fields) => itemsOf(init.plugin_errors).map((error) => textOf(mappingOf(error).message))

/** Notes on the parts of plugins, such as hooks and servers, that the run must do without. */
export function noteMissingParts(init: Fields, { name, dir }: NativePlugin): string[] {
  const failed = recordsOf(init.mcp_servers).filter(
    (server) => server.status === 'failed' && textOf(server.name).startsWith(`plugin:${name}:`),
  )
  const faults = [...errorsIn(init), ...failed.map((server) => `the MCP server ${server.name} did not start`)]
  // Without the run's own folder, so that the report can count the runs that had the same fault.
  return faults.map((fault) => `lacked a part of a plugin: ${excerpt(fault.replaceAll(dir, name), 200)}`)
}

/** Why the plugin or its skill is not there, if the CLI's first line shows that or it is known already. */
export function findLoadFault(init: Fields, { name, command, namesake }: NativePlugin): string | undefined {
  if (namesake)
    return `The plugin has a command "${namesake}" too, which Claude Code loads in its place. Rename one of them`
  const errors = errorsIn(init)
  const detail = errors.length > 0 ? `: ${errors.join('; ')}` : ''
  if (!itemsOf(init.plugins).some((plugin) => mappingOf(plugin).name === name))
    return `Claude Code did not load the plugin "${name}"${detail}`
  if (command === undefined || itemsOf(init.slash_commands).includes(command)) return undefined
  return `Claude Code has no command /${command}${detail}`
}
