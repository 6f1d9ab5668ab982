import { cpSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { statOf } from '../../../lib/core/files/paths.ts'
import { listFilesSync } from '../../../lib/core/files/walk.ts'
import { mappingOf } from '../../../lib/core/mapping.ts'
import type { Adapter, Room, Setup, User } from '../common/adapter.ts'
import type { Ending } from '../common/endings.ts'
import { textOf } from '../common/fields.ts'
import type { Power } from '../common/grant.ts'
import { writeOwn } from '../common/mirror.ts'
import { findRival, projectRoots } from '../common/skill-copies.ts'
import { createReader } from './events.ts'
import { configDirOf, mirrorSettings, QUOTING_COMMAND, readUserSettings, skillRootsOf } from './settings.ts'
import { watchTelemetry } from './telemetry.ts'

const MAX_STDIN_BYTES = 8 * 2 ** 20

const TOOLS: Record<Power, string[]> = {
  read: ['read_file', 'grep_search', 'glob', 'list_directory'],
  edit: ['write_file', 'replace'],
  shell: ['run_shell_command', 'list_background_processes', 'read_background_output'],
  web: ['web_fetch', 'google_web_search'],
}

/** An agent under test has these whatever it is granted. A subagent's own calls meet the same policy. */
const HARMLESS_TOOLS = ['activate_skill', 'invoke_agent', 'complete_task', 'update_topic', 'write_todos']

/** Its default mode will not do: a model that enters and leaves plan mode gets every tool. So a policy names them. */
function permissionArgs({ grant, request, dir, user }: Room): string[] {
  if (grant === 'all') return ['--approval-mode', 'yolo']
  const isTested = request.access === 'full'
  const allowed = [...grant.flatMap((power) => TOOLS[power]), ...(isTested ? HARMLESS_TOOLS : [])]
  // Low priorities, so that the user's own rules still have their say where they are read.
  const rules = ['[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 1\n']
  if (allowed.length > 0)
    rules.push(
      `[[rule]]\ntoolName = ${JSON.stringify(allowed)}\ndecision = "allow"\npriority = 2\nallowRedirection = true\n`,
    )
  const policy = join(dir, 'policy.toml')
  writeOwn(policy, rules.join('\n'))
  const usersPolicies = isTested ? [join(configDirOf(user), 'policies')].filter(statOf) : []
  return ['--approval-mode', 'default', ...[policy, ...usersPolicies].map((path) => `--policy=${path}`)]
}

/**
 * It hands its model any GEMINI.md near a file that is read, as instructions. A grader must take none from the run that
 * it grades, so it gets a copy of such a folder in which that file has another name. Gives each folder's copy.
 */
function copyWithoutInstructions({ readDirs, dir }: Room): Map<string, string> {
  const copies = new Map<string, string>()
  for (const from of readDirs) {
    const found = listFilesSync(from, { onUnreadable() {} }).filter(({ path }) => /(?:^|\/)gemini\.md$/i.test(path))
    if (found.length === 0) continue
    const to = join(dir, `files-${copies.size}`)
    cpSync(from, to, { recursive: true, verbatimSymlinks: true })
    for (const { path } of found) renameSync(join(to, path), join(to, `${path}.txt`))
    copies.set(from, to)
  }
  return copies
}

function prepare(room: Room): Setup | Ending {
  const { cwd, model, conversationId } = room.request
  const rival = findRival(projectRoots(cwd, ['.agents/skills', '.gemini/skills']), room.offered)
  if (rival) return rival
  const copies = room.request.access === 'full' ? new Map<string, string>() : copyWithoutInstructions(room)
  const home = mirrorSettings({ ...room, readDirs: room.readDirs.map((dir) => copies.get(dir) ?? dir) })
  const telemetry = watchTelemetry(room)
  const promptFile = join(room.dir, 'system.md')
  const args = ['--output-format', 'stream-json', ...permissionArgs(room), ...(model ? ['--model', model] : [])]
  return {
    // It does not start in a folder that is not trusted. This trusts the workspace for one run, and saves nothing.
    env: {
      GEMINI_CLI_HOME: home,
      GEMINI_CLI_TRUST_WORKSPACE: 'true',
      GEMINI_WRITE_SYSTEM_MD: promptFile,
      ...telemetry.env,
    },
    argsFor: (resumed) => [...args, ...(resumed ? ['--resume', resumed] : ['--session-id', conversationId])],
    signInFiles: ['oauth_creds.json', 'gemini-credentials.json'].map((name) => [
      join(configDirOf(room.user), name),
      join(home, '.gemini', name),
    ]),
    quote(given) {
      const message = [...copies].reduce((text, [dir, copy]) => text.replaceAll(dir, copy), given)
      return message.includes('@') ? `/${QUOTING_COMMAND} ${message}` : message
    },
    maxPromptBytes: MAX_STDIN_BYTES,
    createReader: (tally) => createReader(join(home, '.gemini/tmp'), promptFile, telemetry.takeLastReason, tally),
  }
}

function checkSignIn(user: User): ReturnType<Adapter['checkSignIn']> {
  const method = textOf(mappingOf(mappingOf(readUserSettings(user).security).auth).selectedType)
  const variables = ['GEMINI_API_KEY', 'GOOGLE_GENAI_USE_VERTEXAI', 'GOOGLE_GENAI_USE_GCA']
  const variable = variables.find((name) => user.env[name])
  if (method === 'oauth-personal' && statOf(join(configDirOf(user), 'oauth_creds.json')))
    return { status: 'ok', message: 'a Google account' }
  if (variable && method !== 'oauth-personal') return { status: 'ok', message: variable }
  const hasEnvFile = [configDirOf(user), user.home].some((dir) => statOf(join(dir, '.env')))
  if (!method && !hasEnvFile) return { status: 'error', message: 'not signed in' }
  return { status: 'warning', message: 'no credentials were found, though a keychain or an .env file may have them' }
}

export const adapter: Adapter = {
  triedVersion: '0.72.0',
  prepare,
  checkSignIn,
  listSettings: (user) => [join(configDirOf(user), 'settings.json')],
  listSetup: (user) => ({
    paths: [
      ...['GEMINI.md', 'agents', 'extensions', 'policies'].map((name) => join(configDirOf(user), name)),
      ...skillRootsOf(user),
    ],
    servers: Object.keys(mappingOf(readUserSettings(user).mcpServers)),
  }),
}
