// The user's settings of Codex, and the mirror of them that a run gets as its CODEX_HOME.

import { join, resolve } from 'node:path'
import { parse, stringify } from 'smol-toml'
import { messageOf } from '../../../lib/core/errors.ts'
import { realPath, statOf } from '../../../lib/core/files/paths.ts'
import { isMapping, mappingOf } from '../../../lib/core/mapping.ts'
import { readTextFile } from '../../../lib/core/text/decode.ts'
import type { Room, User } from '../common/adapter.ts'
import { type Fields, recordsOf, textOf } from '../common/fields.ts'
import { grants } from '../common/grant.ts'
import { badSettings, linkSkills, mirror, ownFolder, pathsIn, pick, writeOwn } from '../common/mirror.ts'
import { findCopies, findCopyDirs, findSkillFiles, projectRoots } from '../common/skill-copies.ts'

/** What Codex keeps of its conversations. */
const HISTORY =
  /^(?:(?:archived_)?sessions|history\.jsonl|session_index\.jsonl|memories|log|\.?tmp|shell_snapshots|thread-writer-locks|app-server-.*)$|\.sqlite/

/** What a bare run must not have. Rules can let a command out of the read-only sandbox. */
const SETUP = /^(?:AGENTS(?:\.override)?\.md|agents|hooks\.json|plugins|prompts|rules|skills)$/

/** The settings by which a user signs in, picks a model or keeps Codex off the network. */
const ACCOUNT_SETTINGS =
  /^(?:model$|model_(?!instructions)|forced_|cli_auth_|(?:chatgpt|openai)_base_url$|(?:analytics|feedback|features|otel|profiles?|check_for_update_on_startup)$)/

const BARE_FEATURES = { apps: false, hooks: false, memories: false, plugins: false }

export const configDirOf = ({ env, home }: User) => env.CODEX_HOME || join(home, '.codex')

export const skillRootsOf = (user: User) => [join(configDirOf(user), 'skills'), join(user.home, '.agents/skills')]

export function readConfig(user: User): Fields {
  const file = join(configDirOf(user), 'config.toml')
  try {
    // So that a whole number and a float each come back as they were.
    return statOf(file) ? parse(readTextFile(file), { integersAsBigInt: true }) : {}
  } catch (error) {
    throw badSettings(file, messageOf(error).split('\n')[0] ?? '')
  }
}

/** A later rule beats an earlier one. */
function skillRules({ request, user, isBare, hidden, offered }: Room): Fields[] {
  const roots = [...skillRootsOf(user), ...projectRoots(request.cwd, ['.agents/skills', '.codex/skills'])]
  // By path too, since Codex puts the name of a plugin before those of its skills.
  const files = [...findCopies(roots, hidden), ...(isBare ? findSkillFiles(join(user.home, '.agents/skills')) : [])]
  return [
    ...hidden.map((name) => ({ name, enabled: false })),
    ...files.map((file) => ({ path: realPath(file), enabled: false })),
    ...offered.map(({ file }) => ({ path: realPath(file), enabled: true })),
  ]
}

/**
 * The settings with their paths as they must be in the mirror. A hook is trusted by the path of its file and a hash of
 * its text, so the trust follows the link, and still ends if the hook changes.
 */
function relocate(settings: Fields, from: string, to: string): Fields {
  const moved = Object.entries(settings).map(([key, value]) => {
    const isHook = key.startsWith(`${from}/`) && key.includes(':')
    const newKey = isHook ? to + key.slice(from.length) : key
    if (typeof value === 'string' && value.startsWith('../') && /_(?:file|json|dir|path)$/.test(key))
      return [key, resolve(from, value)]
    return [newKey, isTable(value) ? relocate(value, from, to) : value]
  })
  return Object.fromEntries(moved)
}

const isTable = (value: unknown): value is Fields => isMapping(value) && !(value instanceof Date)

function configFor(room: Room): Fields {
  const { request, isBare, grant } = room
  // The databases of its conversations stay in the mirror.
  const { sqlite_home: _, ...usual } = readConfig(room.user)
  const config = isBare ? pick(usual, ACCOUNT_SETTINGS) : usual
  const skills = mappingOf(config.skills)
  const instructions = [textOf(config.developer_instructions), request.systemPrompt].filter(Boolean).join('\n\n')
  return {
    ...config,
    ...(instructions && { developer_instructions: instructions }),
    ...(!grants(grant, 'web') && { web_search: 'disabled' }),
    ...(isBare && { features: { ...mappingOf(config.features), ...BARE_FEATURES } }),
    skills: { ...skills, config: [...recordsOf(skills.config), ...skillRules(room)] },
  }
}

/** Builds the mirror, and gives its path. */
export function mirrorSettings(room: Room): string {
  const [from, to] = [configDirOf(room.user), join(room.dir, 'home')]
  const skills = join(from, 'skills')
  mirror(from, to, [
    ...pathsIn(from, HISTORY),
    ...(room.isBare ? pathsIn(from, SETUP) : findCopyDirs([skills], room.hidden)),
    join(from, 'config.toml'),
    ownFolder(skills),
  ])
  writeOwn(
    join(to, 'config.toml'),
    stringify(relocate(configFor(room), realPath(from), realPath(to)), { numbersAsFloat: true }),
  )
  linkSkills(join(to, 'skills'), room.installed)
  return to
}
