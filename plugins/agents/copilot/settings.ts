// The user's settings of Copilot CLI, and the mirror of them that a run gets as its COPILOT_HOME.

import { basename, join } from 'node:path'
import { namesIn, statOf } from '../../../lib/core/files/paths.ts'
import type { Room, User } from '../common/adapter.ts'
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

/** What it keeps of its conversations. Its model has a tool for searching them. */
const HISTORY = /^(?:session-|logs$|command-history|ide$)|\.lock$/

const SETUP = /^(?:agents|extensions|hooks|installed-plugins|instructions|skills|(?:mcp|lsp|permissions)-config\.json)$/

const INSTRUCTIONS = 'copilot-instructions.md'

/** The settings by which a user signs in or picks a model. Older versions wrote them in snake case. */
const ACCOUNT_SETTINGS = /^(?:model|effortLevel|autoUpdate)$|logged_?in_?user|token/i

export const configDirOf = ({ env, home }: User) => env.COPILOT_HOME || join(home, '.copilot')

/** It reads this folder only while COPILOT_HOME is not set. */
export const sharedRootsOf = ({ env, home }: User) => (env.COPILOT_HOME ? [] : [join(home, '.agents/skills')])

/** Builds the mirror, and gives its path. */
export function mirrorSettings({ user, dir, request, isBare, hidden, offered, installed }: Room): string {
  const [from, to] = [configDirOf(user), join(dir, 'home')]
  const skills = join(from, 'skills')
  mirror(from, to, [
    ...pathsIn(from, HISTORY),
    ...(isBare ? pathsIn(from, SETUP) : findCopyDirs([skills], hidden)),
    ...['settings.json', 'config.json', INSTRUCTIONS].map((name) => join(from, name)),
    ownFolder(skills),
  ])
  const read = (name: string) =>
    isBare ? pick(readSettings(join(from, name)), ACCOUNT_SETTINGS) : readSettings(join(from, name))
  const settings = read('settings.json')
  const disabledSkills = disabledNames(settings.disabledSkills, hidden, offered)
  writeOwn(join(to, 'settings.json'), JSON.stringify({ ...settings, disabledSkills }))
  writeOwn(join(to, 'config.json'), JSON.stringify(read('config.json')))
  writeInstructions(join(to, INSTRUCTIONS), isBare ? undefined : join(from, INSTRUCTIONS), request.systemPrompt)

  const shared = isBare ? [] : sharedRootsOf(user).flatMap((root) => namesIn(root).map((name) => join(root, name)))
  const copies = findCopyDirs(sharedRootsOf(user), hidden)
  for (const dir of shared.filter((one) => !copies.includes(one) && !namesIn(skills).includes(basename(one))))
    if (statOf(dir)?.isDirectory()) mirror(dir, join(to, 'skills', basename(dir)), copies)
  linkSkills(join(to, 'skills'), installed)
  return to
}
