// The user's settings of Gemini CLI, and the mirror of their home that a run gets as its GEMINI_CLI_HOME.

import { basename, join } from 'node:path'
import { itemsOf, mappingOf } from '../../../lib/core/mapping.ts'
import type { Room, User } from '../common/adapter.ts'
import type { Fields } from '../common/fields.ts'
import {
  linkSkills,
  mirror,
  ownFolder,
  pathsIn,
  pick,
  readSettings,
  writeInstructions,
  writeOwn,
} from '../common/mirror.ts'
import { disabledNames, findCopyDirs } from '../common/skill-copies.ts'

/** What it keeps of its conversations, and the memory that its model is told to write. */
const HISTORY = /^(?:tmp|history|projects\.json|state\.json|trustedFolders\.json)$/

const SETUP = /^(?:agents|commands|extensions|skills)$/

/** The settings by which a user signs in, picks a model or keeps it off the network. */
const ACCOUNT_SETTINGS = /^(?:admin|billing|general|model|modelConfigs|privacy|security|telemetry)$/

/**
 * For each `@word` in a message, it searches the workspace and attaches a file with a name like that, which it does not
 * do for a skill that it loads. What follows a command is passed on as it is, after the command's prompt. That
 * cannot be empty, since a message that starts with a slash is dropped when the conversation is resumed.
 */
export const QUOTING_COMMAND = 'message-from-user'

const homeOf = ({ env, home }: User) => env.GEMINI_CLI_HOME || home

export const configDirOf = (user: User) => join(homeOf(user), '.gemini')

export const skillRootsOf = (user: User) => [join(configDirOf(user), 'skills'), join(homeOf(user), '.agents/skills')]

export const readUserSettings = (user: User) => readSettings(join(configDirOf(user), 'settings.json'))

function settingsFor({ user, isBare, hidden, offered, readDirs }: Room): Fields {
  const usual = readUserSettings(user)
  const settings = isBare ? pick(usual, ACCOUNT_SETTINGS) : usual
  const [skills, context] = [mappingOf(settings.skills), mappingOf(settings.context)]
  const disabled = disabledNames(skills.disabled, hidden, offered)
  return {
    ...settings,
    skills: { ...skills, disabled },
    context: { ...context, includeDirectories: [...itemsOf(context.includeDirectories), ...readDirs] },
  }
}

/** Builds the mirror, and gives its path. */
export function mirrorSettings(room: Room): string {
  const { user, isBare, request } = room
  const [from, home] = [configDirOf(user), join(room.dir, 'home')]
  const to = join(home, '.gemini')
  const roots = skillRootsOf(user)
  mirror(homeOf(user), home, [
    ...pathsIn(from, HISTORY),
    ...(isBare ? [...pathsIn(from, SETUP), ...roots] : findCopyDirs(roots, room.hidden)),
    ...['settings.json', 'GEMINI.md'].map((name) => join(from, name)),
    ownFolder(join(from, 'skills')),
    ownFolder(join(from, 'commands')),
  ])
  const settings = settingsFor(room)
  writeOwn(join(to, 'settings.json'), JSON.stringify(settings))
  const { fileName = 'GEMINI.md' } = mappingOf(settings.context)
  const name = basename(String([fileName].flat()[0]))
  if (name !== 'GEMINI.md' && !isBare) writeInstructions(join(to, 'GEMINI.md'), join(from, 'GEMINI.md'), undefined)
  writeInstructions(join(to, name), isBare ? undefined : join(from, name), request.systemPrompt)
  writeOwn(join(to, 'commands', `${QUOTING_COMMAND}.toml`), 'prompt = "My message follows this command:"\n')
  linkSkills(join(to, 'skills'), room.installed)
  return home
}
