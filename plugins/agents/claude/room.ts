// Decides what the CLI has of the user's: their config folder as it is, none of it, or a copy in a scratch home.

import { existsSync, lstatSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { AgentRequest } from '../../../hooks/agent.ts'
import type { HookContext } from '../../../hooks/plugin.ts'
import { writablePath } from '../../../lib/core/files/links.ts'
import { childEnvironment } from '../../../lib/core/process/environment.ts'
import { secretsInEnvironment } from '../../../lib/core/secrets/values.ts'
import type { Fields } from '../common/fields.ts'
import {
  configDirOf,
  type Environment,
  instructionsAbove,
  keptSettings,
  listUserSetup,
  readUserServers,
  readUserSettings,
  variablesOf,
} from './user-setup.ts'

/** A parent Claude Code may have set these, and each would make the run unlike real use. */
const INHERITED_MODES = [
  'CLAUDE_CODE_ENTRYPOINT',
  'CLAUDE_CODE_SIMPLE',
  'CLAUDE_CODE_SAFE_MODE',
  'CLAUDE_CODE_DISABLE_FILE_MENTIONS',
  'CLAUDE_CODE_SKIP_PROMPT_HISTORY',
]

const RUN_VARIABLES = {
  ...Object.fromEntries(INHERITED_MODES.map((name) => [name, undefined])),
  // Auto-memory is shared by a checkout and all its worktrees.
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  // A background command would keep the CLI alive after its answer.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
}

/** The parts of the user's config folder that shape a run. The rest is history and credentials. */
const SETUP = ['CLAUDE.md', 'rules', 'skills', 'agents', 'commands', 'plugins', 'hooks', 'output-styles']

export interface Room {
  /** Changes to the CLI's environment. */
  env: AgentRequest['env']
  /** The environment under which the user's own config is found. */
  userEnv: Environment
  /** The config folder that the CLI uses. */
  configDir: string
  args: string[]
  settings: Fields
  /** The user's files to which a scratch home has links. */
  linked: string[]
  userSetup: string[]
}

const isTaken = (path: string) => lstatSync(path, { throwIfNoEntry: false }) !== undefined

/** Gives a scratch config folder the user's set-up. It only adds, since a set-up script may have been there first. */
async function copySetup(configDir: string, userEnv: Environment, ctx: HookContext): Promise<string[]> {
  const { mask } = await ctx.secrets()
  const { apiKeyHelper: _, env: __, ...settings } = readUserSettings(userEnv)
  const copies = { 'settings.json': settings, '.claude.json': { mcpServers: readUserServers(userEnv) } }
  for (const [name, content] of Object.entries(copies)) {
    const file = join(configDir, name)
    if (!isTaken(file)) writeFileSync(file, JSON.stringify(mask(content)), { flag: 'wx' })
  }
  const present = SETUP.filter((name) => existsSync(join(configDirOf(userEnv), name)))
  for (const name of present)
    if (!isTaken(join(configDir, name))) symlinkSync(join(configDirOf(userEnv), name), join(configDir, name))
  return present.map((name) => join(configDirOf(userEnv), name))
}

export async function prepareRoom(request: AgentRequest, ctx: HookContext): Promise<Room> {
  const { cwd, home, cleanRoom, sandbox } = request
  const userEnv = childEnvironment(request.env)
  const env = { ...RUN_VARIABLES, ...request.env }
  const userSetup = cleanRoom ? [] : listUserSetup(cwd, userEnv)
  const room: Room = { env, userEnv, configDir: configDirOf(userEnv), args: [], settings: {}, linked: [], userSetup }
  if (!cleanRoom && home === undefined) return room

  const userSettings = readUserSettings(userEnv)
  const mayPass = ([name, value]: [string, string]) =>
    !sandbox || ctx.config.sandbox?.allowEnv?.includes(name) || secretsInEnvironment({ [name]: value }).length === 0
  room.env = { ...Object.fromEntries(Object.entries(variablesOf(userSettings)).filter(mayPass)), ...env }
  room.settings = keptSettings(userSettings)
  // The relay signs a sandboxed agent in.
  if (sandbox) delete room.settings.apiKeyHelper
  if (cleanRoom) {
    room.settings.claudeMdExcludes = instructionsAbove(cwd).flatMap((path) => [path, `${path}/**`])
    room.env.ENABLE_CLAUDEAI_MCP_SERVERS = 'false'
  }
  if (home === undefined) return { ...room, args: ['--setting-sources', 'project'] }

  const configDir = writablePath(home, '.claude')
  mkdirSync(configDir, { recursive: true })
  // The user's sign-in stays where it is, so that a renewed token is saved there. Empty means the usual place.
  const signInDir = userEnv.CLAUDE_SECURESTORAGE_CONFIG_DIR ?? userEnv.CLAUDE_CONFIG_DIR
  const usualPlace = process.platform === 'darwin' ? '' : configDirOf(userEnv)
  Object.assign(room.env, {
    HOME: home,
    CLAUDE_CONFIG_DIR: configDir,
    CLAUDE_SECURESTORAGE_CONFIG_DIR: sandbox ? undefined : (signInDir ?? usualPlace),
  })
  return { ...room, configDir, linked: cleanRoom ? [] : await copySetup(configDir, userEnv, ctx) }
}
