import { readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { statOf } from '../../../lib/core/files/paths.ts'
import { itemsOf, mappingOf } from '../../../lib/core/mapping.ts'
import type { Adapter, Room, Setup, User } from '../common/adapter.ts'
import type { Ending } from '../common/endings.ts'
import { type Fields, parseLine } from '../common/fields.ts'
import { grants, type Power } from '../common/grant.ts'
import { readSettings, writeOwn } from '../common/mirror.ts'
import { findRival, isOffered, projectRoots } from '../common/skill-copies.ts'
import { createReader } from './events.ts'
import { configDirOf, dataDirOf, mirrorSettings, readConfigs, sharedRootsOf } from './settings.ts'
import { checkSkills } from './skills.ts'

const PERMISSIONS: [Power, string[]][] = [
  ['edit', ['edit']],
  ['shell', ['bash']],
  ['web', ['webfetch', 'websearch']],
]

/** Nothing is left to be asked for, since a request that is turned down ends the run. The last rule that fits wins. */
function permissionsFor({ grant, request, readDirs }: Room): Fields {
  if (grant === 'all') return {}
  const readable = readDirs.map((dir) => [`${dir}/*`, 'allow'])
  const external_directory = grants(grant, 'shell') ? 'allow' : { '*': 'deny', ...Object.fromEntries(readable) }
  if (request.access === 'none') return { '*': 'deny' }
  if (request.access === 'read-only')
    return { '*': 'deny', read: 'allow', grep: 'allow', glob: 'allow', external_directory }
  const denied = PERMISSIONS.flatMap(([power, names]) => (grants(grant, power) ? [] : names))
  return { ...Object.fromEntries(denied.map((name) => [name, 'deny'])), external_directory }
}

/** The settings of this one run, which beat the user's and the project's. */
function runConfig(room: Room, deniedSkills: string[]): string {
  const { systemPrompt } = room.request
  const given = room.isBare ? {} : parseLine(room.user.env.OPENCODE_CONFIG_CONTENT ?? '')
  const instructions = join(room.dir, 'instructions.md')
  if (systemPrompt) writeOwn(instructions, systemPrompt)
  const skill = Object.fromEntries(deniedSkills.map((name) => [name, 'deny']))
  const permission = { ...permissionsFor(room), ...(deniedSkills.length > 0 && { skill }) }
  const agents = mappingOf(given.agent)
  return JSON.stringify({
    ...given,
    snapshot: false,
    share: 'disabled',
    instructions: [...itemsOf(given.instructions), ...(systemPrompt ? [instructions] : [])],
    permission: { ...mappingOf(given.permission), ...permission },
    // An agent's own rules beat the general ones.
    agent: { ...agents, build: { ...mappingOf(agents.build), permission } },
  })
}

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
    ...(isBare && { OPENCODE_CONFIG_DIR: undefined, OPENCODE_PERMISSION: undefined }),
    // It goes by this, and not by its real working folder.
    PWD: cwd,
  }
  const litter = litterIn(cwd)
  const denied = hidden.filter((name) => !isOffered({ name }, offered))
  const runEnv = { ...env, OPENCODE_CONFIG_CONTENT: runConfig(room, denied) }
  // A title of our own saves a call of the model.
  const args = [
    'run',
    '--format',
    'json',
    '--title',
    'Task',
    ...(grant === 'all' ? ['--auto'] : []),
    ...(model ? ['--model', model] : []),
  ]
  return {
    env: runEnv,
    argsFor: (resumed) => (resumed ? [...args, '--session', resumed] : args),
    signInFiles: [[join(dataDirOf(user), 'auth.json'), join(mirrors.XDG_DATA_HOME, 'opencode/auth.json')]],
    litter,
    async createReader(tally) {
      // The list costs a start of the CLI, so it is asked for only where something depends on it.
      if (hidden.length > 0 && !request.resume) await checkSkills(room, runEnv, tally)
      return createReader(join(mirrors.XDG_DATA_HOME, 'opencode/log'), room, runEnv, tally)
    },
  }
}

function checkSignIn(user: User): ReturnType<Adapter['checkSignIn']> {
  const configured = readConfigs(user).flatMap(({ provider }) => Object.keys(mappingOf(provider)))
  const providers = [...Object.keys(readSettings(join(dataDirOf(user), 'auth.json'))), ...configured]
  if (providers.length > 0) return { status: 'ok', message: [...new Set(providers)].join(', ') }
  return { status: 'warning', message: "no provider is set up, though a provider's key in the environment may do" }
}

export const adapter: Adapter = {
  triedVersion: '1.19.5',
  prepare,
  checkSignIn,
  listSetup: (user) => ({
    paths: [
      ...['AGENTS.md', 'agents', 'plugins', 'skills', 'tools'].map((name) => join(configDirOf(user), name)),
      join(user.home, '.claude/CLAUDE.md'),
      ...sharedRootsOf(user),
    ],
    servers: readConfigs(user).flatMap(({ mcp }) => Object.keys(mappingOf(mcp))),
  }),
}
