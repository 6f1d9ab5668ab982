import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { realPath, statOf } from '../../../lib/core/files/paths.ts'
import { mappingOf } from '../../../lib/core/mapping.ts'
import type { Adapter, Room, Setup, User } from '../common/adapter.ts'
import { textOf } from '../common/fields.ts'
import { grants } from '../common/grant.ts'
import { startWithEmptyDatabases } from './databases.ts'
import { createReader } from './events.ts'
import { configDirOf, mirrorSettings, readConfig, skillRootsOf } from './settings.ts'

/** Codex always has a shell, so what it is granted is how far its own sandbox lets that reach. */
function permissionArgs({ grant }: Room): string[] {
  if (grant === 'all') return ['--dangerously-bypass-approvals-and-sandbox']
  const withEdits = grants(grant, 'edit') ? 'workspace-write' : 'read-only'
  const mode = grants(grant, 'shell') ? 'danger-full-access' : withEdits
  const noShell = grants(grant, 'read') ? [] : ['--disable', 'shell_tool']
  return ['--sandbox', mode, '-c', 'approval_policy="never"', ...noShell]
}

async function prepare(room: Room): Promise<Setup> {
  const { model } = room.request
  const home = mirrorSettings(room)
  // Its sandbox leaves empty folders, such as .git, in the temp folder.
  const temp = join(room.dir, 'tmp')
  mkdirSync(temp, { recursive: true })
  const args = [
    'exec',
    '--json',
    '--skip-git-repo-check',
    ...permissionArgs(room),
    ...(model ? ['--model', model] : []),
  ]
  const env = { CODEX_HOME: home, CODEX_SQLITE_HOME: undefined, TMPDIR: temp }
  if (!room.request.resume) await startWithEmptyDatabases(home, env, room)
  return {
    env,
    argsFor: (resumed) => (resumed ? [...args, 'resume', resumed, '-'] : [...args, '-']),
    // With its path, since a bare $NAME cannot hold every name, and loads nothing where two skills share one.
    mention: ({ name, file }) => `[$${name.replace(/[^\w-]/g, '-')}](${realPath(file)})`,
    signInFiles: [[join(configDirOf(room.user), 'auth.json'), join(home, 'auth.json')]],
    createReader: (tally) => createReader(join(home, 'sessions'), room, tally),
  }
}

function checkSignIn(user: User): ReturnType<Adapter['checkSignIn']> {
  const config = readConfig(user)
  const name = textOf(config.model_provider) || 'openai'
  const provider = mappingOf(mappingOf(config.model_providers)[name])
  const key = textOf(provider.env_key)
  if (key) return user.env[key] ? { status: 'ok', message: key } : { status: 'error', message: `${key} is not set` }
  if (name !== 'openai' && provider.requires_openai_auth !== true)
    return { status: 'ok', message: `the provider ${name}` }
  if (user.env.CODEX_API_KEY) return { status: 'ok', message: 'CODEX_API_KEY' }
  if (statOf(join(configDirOf(user), 'auth.json'))) return { status: 'ok', message: 'auth.json' }
  return { status: 'error', message: 'not signed in' }
}

export const adapter: Adapter = {
  triedVersion: '0.177.3',
  prepare,
  checkSignIn,
  listSettings: (user) => [join(configDirOf(user), 'config.toml')],
  listSetup: (user) => ({
    paths: [
      ...['AGENTS.md', 'AGENTS.override.md', 'hooks.json', 'plugins', 'rules'].map((name) =>
        join(configDirOf(user), name),
      ),
      ...skillRootsOf(user),
    ],
    servers: Object.keys(mappingOf(readConfig(user).mcp_servers)),
  }),
}
