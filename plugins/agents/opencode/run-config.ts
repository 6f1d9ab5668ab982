// The settings of one run of OpenCode, which beat the user's and the project's.

import { join } from 'node:path'
import { itemsOf, mappingOf } from '../../../lib/core/mapping.ts'
import { namesOf } from '../../../lib/skills/names.ts'
import type { Room } from '../common/adapter.ts'
import type { Fields } from '../common/fields.ts'
import { grants, type Power } from '../common/grant.ts'
import { parseSettings, pick, readSettings, writeOwn } from '../common/mirror.ts'
import { ACCOUNT_SETTINGS, readConfigs } from './settings.ts'

/** An agent's own rules beat the general ones, and the user's settings may widen those of any agent that they know of. */
export const GRANTED_AGENT = 'granted'

/** With a plain `deny` it would take the tool away, and keep no record of what the model tried with it. */
const DENY_EACH_CALL = { '**': 'deny' }

/** The rules that hold where a power is not granted. */
const DENIALS: [Power, Fields][] = [
  ['edit', { edit: DENY_EACH_CALL }],
  // A subagent has rules of its own too, so it is granted only with the shell, which can do all that it can.
  ['shell', { bash: DENY_EACH_CALL, task: 'deny' }],
  ['web', { webfetch: 'deny', websearch: 'deny' }],
]

/** Nothing is left to be asked for, since a request that is turned down ends the run. The last rule that fits wins. */
function permissionsFor({ grant, request, readDirs }: Room): Fields {
  const readable = readDirs.map((dir) => [`${dir}/*`, 'allow'])
  const external_directory = grants(grant, 'shell') ? 'allow' : { '*': 'deny', ...Object.fromEntries(readable) }
  if (request.access === 'none') return { '*': 'deny' }
  if (request.access === 'read-only')
    return { '*': 'deny', read: 'allow', grep: 'allow', glob: 'allow', external_directory }
  const denials = DENIALS.flatMap(([power, rules]) => (grants(grant, power) ? [] : Object.entries(rules)))
  return { ...Object.fromEntries(denials), external_directory }
}

/** The settings that the user gives through the environment. A bare run has only their account's. */
function readGiven({ user: { env }, isBare }: Room): Fields {
  const given = parseSettings(env.OPENCODE_CONFIG_CONTENT ?? '', 'OPENCODE_CONFIG_CONTENT')
  return isBare ? pick({ ...readSettings(env.OPENCODE_CONFIG ?? ''), ...given }, ACCOUNT_SETTINGS) : given
}

/** The user's rules for skills, and after them ours: the skill under test is allowed, and its other names are denied. */
function skillRules({ user, hidden, offered, isBare }: Room, given: Fields): Fields {
  const usual = [...(isBare ? [] : readConfigs(user)), given]
    .map(({ permission }) => mappingOf(permission).skill)
    .findLast(Boolean)
  const allowed = offered.flatMap(({ file }) => namesOf(file))
  const ours = hidden.map((name) => [name, allowed.includes(name) ? 'allow' : 'deny'])
  return { ...(typeof usual === 'string' ? { '*': usual } : mappingOf(usual)), ...Object.fromEntries(ours) }
}

export function runConfig(room: Room): string {
  const { request, grant, hidden } = room
  const given = readGiven(room)
  const instructions = join(room.dir, 'instructions.md')
  if (request.systemPrompt) writeOwn(instructions, request.systemPrompt)
  const skills = hidden.length > 0 && { skill: skillRules(room, given) }
  const agents = mappingOf(given.agent)
  const build = mappingOf(agents.build)
  return JSON.stringify({
    ...given,
    snapshot: false,
    share: 'disabled',
    instructions: [...itemsOf(given.instructions), ...(request.systemPrompt ? [instructions] : [])],
    permission: { ...mappingOf(given.permission), ...skills },
    agent: {
      ...agents,
      build: { ...build, permission: { ...mappingOf(build.permission), ...skills } },
      ...(grant !== 'all' && { [GRANTED_AGENT]: { mode: 'primary', permission: permissionsFor(room) } }),
    },
  })
}
