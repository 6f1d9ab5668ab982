// The user's settings of OpenCode, and the mirrors of them that a run gets. OpenCode has no variable for a home of its
// own, so the folders that it shares with other programs are mirrored, with links to all of theirs.

import { basename, join } from 'node:path'
import type { Environment } from '../../../hooks/plugin.ts'
import { statOf } from '../../../lib/core/files/paths.ts'
import { readTextFile } from '../../../lib/core/text/decode.ts'
import type { Room, User } from '../common/adapter.ts'
import type { Fields } from '../common/fields.ts'
import { mirror, ownFolder, pathsIn, pick, readSettings, writeOwn } from '../common/mirror.ts'
import { findCopyDirs } from '../common/skill-copies.ts'

/** It rewrites these when it starts. */
const CONFIG_FILES = /^(?:config|opencode)\.jsonc?$/

const SETUP = /^(?:AGENTS\.md|(?:agent|command|mode|plugin|skill|tool)s?)$/

/** All in its data folder but the sign-ins. */
const HISTORY = /^(?!(?:mcp-)?auth\.json$|bin$)/

export const ACCOUNT_SETTINGS = /^(?:\$schema|autoupdate|provider|(?:small_)?model|(?:en|dis)abled_providers)$/

/** In the home folder. */
const SKILL_ROOTS = ['.agents/skills', '.claude/skills', '.opencode/skills', '.opencode/skill']

const configHomeOf = ({ env, home }: User) => env.XDG_CONFIG_HOME || join(home, '.config')
const dataHomeOf = ({ env, home }: User) => env.XDG_DATA_HOME || join(home, '.local/share')

export const configDirOf = (user: User) => join(configHomeOf(user), 'opencode')
export const dataDirOf = (user: User) => join(dataHomeOf(user), 'opencode')
export const sharedRootsOf = ({ home }: User) => SKILL_ROOTS.map((root) => join(home, root))

export const readConfigs = (user: User): Fields[] => pathsIn(configDirOf(user), CONFIG_FILES).map(readSettings)

function mirrorConfig({ user, dir, isBare, hidden }: Room): string {
  const [from, to] = [configDirOf(user), join(dir, 'config')]
  const files = pathsIn(from, CONFIG_FILES)
  const roots = ['skills', 'skill'].map((name) => join(from, name))
  mirror(configHomeOf(user), to, [
    ...files,
    ...(isBare ? pathsIn(from, SETUP) : findCopyDirs(roots, hidden)),
    ownFolder(join(from, 'skills')),
  ])
  for (const file of files) {
    const text = isBare ? JSON.stringify(pick(readSettings(file), ACCOUNT_SETTINGS)) : readTextFile(file)
    writeOwn(join(to, 'opencode', basename(file)), text)
  }
  return to
}

/** The home folder is mirrored only if it holds something that the run must not have. */
function mirrorHome({ user, dir, request, isBare, hidden }: Room): string | undefined {
  if (request.home) return undefined
  const setup = [...sharedRootsOf(user), ...['.claude/CLAUDE.md', '.opencode'].map((name) => join(user.home, name))]
  const leftOut = isBare ? setup.filter(statOf) : findCopyDirs(sharedRootsOf(user), hidden)
  if (leftOut.length === 0) return undefined
  mirror(user.home, join(dir, 'home'), leftOut)
  return join(dir, 'home')
}

/** Builds the mirrors, and gives the variables that lead to them. */
export function mirrorSettings(room: Room): Environment & { XDG_CONFIG_HOME: string; XDG_DATA_HOME: string } {
  const data = join(room.dir, 'data')
  const from = dataDirOf(room.user)
  mirror(dataHomeOf(room.user), data, [...pathsIn(from, HISTORY), ownFolder(from)])
  const home = mirrorHome(room)
  return {
    XDG_CONFIG_HOME: mirrorConfig(room),
    XDG_DATA_HOME: data,
    OPENCODE_DB: undefined,
    ...(home && { HOME: home }),
  }
}
