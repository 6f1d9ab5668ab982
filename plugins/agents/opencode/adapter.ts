import { readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { statOf } from '../../../lib/core/files/paths.ts'
import { unique } from '../../../lib/core/lists.ts'
import { mappingOf } from '../../../lib/core/mapping.ts'
import type { Adapter, Room, Setup, User } from '../common/adapter.ts'
import type { Ending } from '../common/endings.ts'
import { linkSkills, readSettings } from '../common/mirror.ts'
import { findRival, projectRoots } from '../common/skill-copies.ts'
import { createReader } from './events.ts'
import { GRANTED_AGENT, runConfig } from './run-config.ts'
import { configDirOf, dataDirOf, mirrorSettings, readConfigs, sharedRootsOf } from './settings.ts'
import { installAndCheck } from './skills.ts'

/** It saves an id in the repository's git folder, which a worktree shares with the user, and files beside its settings. */
function litterIn(cwd: string): string[] {
  const dotGit = join(cwd, '.git')
  const pointer = statOf(dotGit)?.isFile() ? /^gitdir: (.+)/.exec(readFileSync(dotGit, 'utf8'))?.[1] : undefined
  const gitDir = pointer ? resolve(cwd, pointer, '../..') : dotGit
  const beside = statOf(join(cwd, '.opencode'))
    ? ['.gitignore', 'package.json', 'package-lock.json', 'node_modules']
    : []
  return [join(gitDir, 'opencode'), ...beside.map((name) => join(cwd, '.opencode', name))]
}

async function prepare(room: Room): Promise<Setup | Ending> {
  const { request, user, hidden, offered, isBare, grant } = room
  const { cwd, model } = request
  // Among copies of one name, the winner is chosen by chance.
  const rival = findRival(
    projectRoots(cwd, ['.agents/skills', '.claude/skills', '.opencode/skills', '.opencode/skill']),
    offered,
  )
  if (rival) return rival
  const mirrors = mirrorSettings(room)
  const env = {
    ...(request.home && { HOME: request.home }),
    ...mirrors,
    ...(isBare && { OPENCODE_CONFIG: undefined, OPENCODE_CONFIG_DIR: undefined, OPENCODE_PERMISSION: undefined }),
    // It goes by this, and not by its real working folder.
    PWD: cwd,
  }
  const litter = litterIn(cwd)
  const runEnv = { ...env, OPENCODE_CONFIG_CONTENT: runConfig(room) }
  // A title of our own saves a call of the model.
  const args = [
    'run',
    '--format',
    'json',
    '--title',
    'Task',
    ...(grant === 'all' ? ['--auto'] : ['--agent', GRANTED_AGENT]),
    ...(model ? ['--model', model] : []),
  ]
  return {
    env: runEnv,
    argsFor: (resumed) => (resumed ? [...args, '--session', resumed] : args),
    signInFiles: [[join(dataDirOf(user), 'auth.json'), join(mirrors.XDG_DATA_HOME, 'opencode/auth.json')]],
    litter,
    async createReader(tally) {
      // The list costs a start of the CLI, so it is asked for only where something depends on it.
      const install = () => linkSkills(join(mirrors.XDG_CONFIG_HOME, 'opencode/skills'), room.installed)
      if (hidden.length > 0 && !request.resume) await installAndCheck(install, room, runEnv, tally)
      else install()
      return createReader(join(mirrors.XDG_DATA_HOME, 'opencode/log'), room, runEnv, tally)
    },
  }
}

function checkSignIn(user: User): ReturnType<Adapter['checkSignIn']> {
  const configured = readConfigs(user).flatMap(({ provider }) => Object.keys(mappingOf(provider)))
  const providers = [...Object.keys(readSettings(join(dataDirOf(user), 'auth.json'))), ...configured]
  if (providers.length > 0) return { status: 'ok', message: unique(providers).join(', ') }
  return { status: 'warning', message: "no provider is set up, though a provider's key in the environment may do" }
}

export const adapter: Adapter = {
  triedVersion: '1.19.5',
  prepare,
  checkSignIn,
  listSettings: (user) =>
    ['config.json', 'opencode.json', 'opencode.jsonc'].map((name) => join(configDirOf(user), name)),
  listSetup: (user) => ({
    paths: [
      ...['AGENTS.md', 'agents', 'plugins', 'skills', 'tools'].map((name) => join(configDirOf(user), name)),
      join(user.home, '.claude/CLAUDE.md'),
      ...sharedRootsOf(user),
    ],
    servers: readConfigs(user).flatMap(({ mcp }) => Object.keys(mappingOf(mcp))),
  }),
}
