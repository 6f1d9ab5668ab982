// The environment of all that runs in a scope, and the files that it names.

import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { AgentOptions } from '../../hooks/agent.ts'
import type { Environment } from '../../hooks/plugin.ts'
import { remember } from '../core/lookups.ts'
import { entriesOf, shellIn } from '../core/process/git.ts'
import { environment, homeDir, perCommand } from '../core/surroundings.ts'
import { PIN_VARIABLE } from '../skills/pinned.ts'
import { PLAIN_CONDITIONS } from './conditions.ts'
import { homeOf, kindOf, type Scope } from './scope.ts'

/** Each would lead a program from a scratch home back to the user's. */
const HOME_VARIABLES = ['XDG_CONFIG_HOME', 'XDG_CACHE_HOME', 'XDG_DATA_HOME', 'XDG_STATE_HOME', 'GIT_CONFIG_GLOBAL']

const STRANGER: Setting[] = [
  ['user.name', 'Developer'],
  ['user.email', 'developer@example.com'],
]

type Setting = [key: string, value: string]

const identities = perCommand(() => new Map<string, Promise<Setting[]>>())

const gitConfigOf = (scope: Scope) => join(homeOf(scope) ?? scope.dir, '.gitconfig')

export function scopeEnvironment(scope: Scope): Environment {
  const { record } = scope
  const home = homeOf(scope)
  return {
    [record.process_tag]: '1',
    ...(record.pinned && { [PIN_VARIABLE]: JSON.stringify(record.pinned) }),
    // Without a ceiling, git in a folder with no repository would find the user's dotfiles above it.
    ...(kindOf(record) && { GIT_CEILING_DIRECTORIES: scope.dir, GIT_CONFIG_GLOBAL: gitConfigOf(scope) }),
    ...(home && Object.fromEntries(HOME_VARIABLES.map((name) => [name, undefined]))),
  }
}

/** What every request for the scope's agent has. */
export function agentOptionsOf(scope: Scope): Partial<AgentOptions> {
  const { sandbox, clean_room, max_turns, max_run_cost_usd } = scope.record.conditions ?? PLAIN_CONDITIONS
  const home = homeOf(scope)
  const limits = { ...(max_turns && { turns: max_turns }), ...(max_run_cost_usd && { costUsd: max_run_cost_usd }) }
  return {
    cwd: scope.worktree,
    access: 'full',
    stateDir: join(scope.dir, 'agent'),
    ...(home && { home }),
    ...(sandbox && { sandbox }),
    ...((clean_room || scope.record.empty) && { cleanRoom: true }),
    ...(Object.keys(limits).length > 0 && { limits }),
  }
}

async function readIdentity(repo: string): Promise<Setting[]> {
  const found = await shellIn(repo, { nothrow: true })`git config -z --get-regexp ${'^user\\.(name|email)$'}`
  return entriesOf(found).map((entry) => entry.split('\n', 2) as Setting)
}

function usersGitConfigs(): string[] {
  const { GIT_CONFIG_GLOBAL, XDG_CONFIG_HOME } = environment()
  if (GIT_CONFIG_GLOBAL) return [GIT_CONFIG_GLOBAL]
  return [join(XDG_CONFIG_HOME || join(homeDir(), '.config'), 'git/config'), join(homeDir(), '.gitconfig')]
}

/** Makes the scope's home, and the file to which its `git config --global` writes. */
export async function prepareEnvironment(scope: Scope): Promise<void> {
  const { repo, empty } = scope.record
  if (!kindOf(scope.record)) return
  const home = homeOf(scope)
  if (home) mkdirSync(home)
  const includes = home ? [] : usersGitConfigs().map((file): Setting => ['include.path', file])
  const identity = empty ? STRANGER : await remember(identities(), repo, () => readIdentity(repo))
  const sections = [...includes, ...new Map(identity)].map(([key, value]) => {
    const [section, name] = key.split('.')
    return `[${section}]\n\t${name} = ${JSON.stringify(value)}\n`
  })
  writeFileSync(gitConfigOf(scope), sections.join(''))
}
