import { join } from 'node:path'
import { mappingOf } from '../../../lib/core/mapping.ts'
import type { Adapter, Room, Setup, User } from '../common/adapter.ts'
import type { Ending } from '../common/endings.ts'
import type { Power } from '../common/grant.ts'
import { readSettings } from '../common/mirror.ts'
import { findRival, projectRoots } from '../common/skill-copies.ts'
import { createReader } from './events.ts'
import { configDirOf, mirrorSettings, sharedRootsOf } from './settings.ts'

const FLAGS: Record<Power, string[]> = {
  read: [],
  edit: ['--allow-tool=write'],
  // It would otherwise refuse a command that names a path outside the workspace, even /dev/null.
  shell: ['--allow-tool=shell', '--allow-all-paths'],
  web: ['--allow-all-urls', '--allow-tool=url'],
}

function permissionArgs({ grant, request, readDirs }: Room): string[] {
  if (grant === 'all') return ['--allow-all']
  const dirs = readDirs.map((dir) => `--add-dir=${dir}`)
  if (request.access === 'full') return [...grant.flatMap((power) => FLAGS[power]), ...dirs]
  // An empty list would mean every tool.
  return [`--available-tools=${request.access === 'none' ? 'none' : 'view,grep,rg,glob'}`, ...dirs]
}

const cacheDirOf = ({ env, home }: User) =>
  env.COPILOT_PKG_CACHE_HOME || join(env.XDG_CACHE_HOME || join(home, '.cache'), 'copilot')

function prepare(room: Room): Setup | Ending {
  const { cwd, model, conversationId, access, systemPrompt } = room.request
  const rival = findRival(projectRoots(cwd, ['.github/skills', '.agents/skills', '.claude/skills']), room.offered)
  if (rival) return rival
  const home = mirrorSettings(room)
  const args = [
    ...['--output-format', 'json', '--no-remote-export'],
    ...permissionArgs(room),
    ...(room.isBare ? ['--disable-builtin-mcps'] : []),
    // A grader takes no orders from the files of the run that it grades.
    ...(access !== 'full' && !systemPrompt ? ['--no-custom-instructions'] : []),
    ...(model ? ['--model', model] : []),
  ]
  return {
    env: {
      COPILOT_HOME: home,
      COPILOT_ALLOW_ALL: undefined,
      // Or it would unpack 235 MB into each run's scratch home.
      ...(room.request.home && { COPILOT_PKG_CACHE_HOME: cacheDirOf(room.user) }),
      ...(room.isBare && { COPILOT_CUSTOM_INSTRUCTIONS_DIRS: undefined }),
    },
    argsFor: (resumed) => [...args, '--session-id', resumed ?? conversationId],
    signInFiles: [],
    createReader: (tally) => createReader(join(home, 'session-state'), room, tally),
  }
}

function checkSignIn(user: User): ReturnType<Adapter['checkSignIn']> {
  const variables = ['COPILOT_PROVIDER_BASE_URL', 'COPILOT_GITHUB_TOKEN', 'GH_TOKEN', 'GITHUB_TOKEN']
  const variable = variables.find((name) => user.env[name])
  if (variable) return { status: 'ok', message: variable }
  const keys = Object.keys(readSettings(join(configDirOf(user), 'config.json')))
  if (keys.some((key) => /logged_?in_?user/i.test(key))) return { status: 'ok', message: 'a GitHub account' }
  return { status: 'warning', message: 'no sign-in was found, though it may use that of `gh`' }
}

export const adapter: Adapter = {
  triedVersion: '1.0.102',
  prepare,
  checkSignIn,
  listSettings: (user) => ['settings.json', 'mcp-config.json'].map((name) => join(configDirOf(user), name)),
  listSetup: (user) => ({
    paths: [
      ...['copilot-instructions.md', 'agents', 'hooks', 'installed-plugins', 'instructions', 'skills'].map((name) =>
        join(configDirOf(user), name),
      ),
      ...sharedRootsOf(user),
    ],
    servers: Object.keys(mappingOf(readSettings(join(configDirOf(user), 'mcp-config.json')).mcpServers)),
  }),
}
