// The user's own set-up of Claude Code: what it holds, and what a run without it must still have.

import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { ancestors, namesIn, shortPath, statOf } from '../../../lib/core/files/paths.ts'
import { unique } from '../../../lib/core/lists.ts'
import { itemsOf, mappingOf } from '../../../lib/core/mapping.ts'
import { childEnvironment } from '../../../lib/core/process/environment.ts'
import { homeDir } from '../../../lib/core/surroundings.ts'
import { readTextFile } from '../../../lib/core/text/decode.ts'
import { type Fields, parseLine } from '../common/fields.ts'

export type Environment = Record<string, string>

/** The settings by which a user signs in or picks a model. */
const ACCOUNT_SETTINGS = [
  'apiKeyHelper',
  'awsAuthRefresh',
  'awsCredentialExport',
  'gcpAuthRefresh',
  'forceLoginMethod',
  'forceLoginOrgUUID',
  'model',
  'modelOverrides',
]

const INSTRUCTIONS = ['CLAUDE.md', 'CLAUDE.local.md', '.claude/CLAUDE.md', '.claude/rules']

export const configDirOf = (env: Environment) => env.CLAUDE_CONFIG_DIR || join(env.HOME || homeDir(), '.claude')

/** A JSON file of the CLI's. The CLI passes over one that is missing or broken, and so do we. */
export const readCliFile = (file: string): Fields => (statOf(file)?.isFile() ? parseLine(readTextFile(file)) : {})

export const readUserSettings = (env: Environment) => readCliFile(join(configDirOf(env), 'settings.json'))

export const readUserServers = (env: Environment) =>
  mappingOf(readCliFile(join(env.CLAUDE_CONFIG_DIR || env.HOME || homeDir(), '.claude.json')).mcpServers)

/** The variables that the user's settings add, which may hold the API's address and key. */
export const variablesOf = (settings: Fields): Environment =>
  Object.fromEntries(Object.entries(mappingOf(settings.env)).map(([name, value]) => [name, String(value)]))

/** What a clean room keeps of the user's settings: the account, the model, and what they forbid. */
export function keptSettings(settings: Fields): Fields {
  const account = Object.entries(settings).filter(([key]) => ACCOUNT_SETTINGS.includes(key))
  const deny = itemsOf(mappingOf(settings.permissions).deny)
  return { ...Object.fromEntries(account), ...(deny.length > 0 && { permissions: { deny } }) }
}

/** The CLI takes these for the project's. Workspaces lie in the home folder, so the user's own are among them. */
export const instructionsAbove = (cwd: string) =>
  ancestors(dirname(cwd))
    .flatMap((dir) => INSTRUCTIONS.map((name) => join(dir, name)))
    .filter((path) => existsSync(path))

const countIn = (dir: string) => namesIn(dir).filter((name) => !name.startsWith('.')).length

/** Names what of the user's own set-up an agent in `cwd` gets. */
export function listUserSetup(cwd: string, env = childEnvironment()): string[] {
  const dir = configDirOf(env)
  const settings = readUserSettings(env)
  const own = ['CLAUDE.md', 'rules'].map((name) => join(dir, name)).filter((path) => existsSync(path))
  const events = settings.disableAllHooks === true ? [] : Object.keys(mappingOf(settings.hooks))
  const plugins = Object.entries(mappingOf(settings.enabledPlugins)).filter(([, isOn]) => isOn)
  const folders = ['skills', 'agents', 'commands'].map((name) => join(dir, name)).filter((path) => countIn(path) > 0)
  return [
    ...unique([...own, ...instructionsAbove(cwd), ...folders]).map(shortPath),
    ...events.map((event) => `${event} hook`),
    ...Object.keys(readUserServers(env)).map((name) => `MCP server ${name}`),
    ...plugins.map(([id]) => `plugin ${id}`),
  ]
}
