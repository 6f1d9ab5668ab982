// A hash of all that the machine which makes a run adds to it. Two runs stand for each other only if theirs agree.

import { readdirSync } from 'node:fs'
import { basename, join } from 'node:path'
import type { Agents } from '../../hooks/results-schema.ts'
import manifest from '../../package.json' with { type: 'json' }
import { requireAgent } from '../core/agent/choice.ts'
import type { Context } from '../core/context.ts'
import { expandPath, statOf } from '../core/files/paths.ts'
import { TOOL_FOLDERS } from '../core/files/walk.ts'
import { unique } from '../core/lists.ts'
import { perCommand } from '../core/surroundings.ts'
import { hashOf } from './content.ts'
import type { JobSettings } from './executor.ts'
import { hashTree } from './hash-tree.ts'

/** A CLI may update itself while a worker waits for jobs. */
const KEPT_MS = 60_000

interface Facts {
  install: unknown
  /** The user's own instructions, skills and the like: the name of each, and its hash. */
  setup: [name: string, hash: string][]
}

const known = perCommand(() => new Map<string, { at: number; facts: Promise<Facts> }>())

/** What we cannot read does not reach the agent either. */
const hashIfReadable = (path: string) => hashTree(path, TOOL_FOLDERS).catch(() => 'unreadable')

async function readUserSetup(agent: string, ctx: Context): Promise<Facts['setup']> {
  const setup: Facts['setup'] = []
  for (const name of await requireAgent(agent, ctx).listUserSetup(join(ctx.config.scopes.dir, 'workspace'))) {
    // The others are hooks, servers and plugins.
    const path = /^[~/]/.test(name) ? expandPath(name, '/') : undefined
    if (path === undefined) setup.push([name, ''])
    else {
      const parts = statOf(path)?.isDirectory() ? readdirSync(path).map((entry) => join(path, entry)) : [path]
      for (const part of parts.sort()) setup.push([basename(part), await hashIfReadable(part)])
    }
  }
  return setup
}

async function readFacts(agents: Agents, isClean: boolean, ctx: Context): Promise<Facts> {
  const files = ctx.configFile ? [ctx.configFile] : []
  const versions: unknown[] = []
  for (const id of unique(Object.values(agents))) {
    const { version, settingsFiles = [] } = (await requireAgent(id, ctx).describeInstall?.(ctx)) ?? {}
    versions.push([id, version])
    files.push(...settingsFiles)
  }
  const settings = await Promise.all(files.map(hashIfReadable))
  return {
    install: [manifest.version, versions, settings, ctx.bus.plugins.map(({ name }) => name)],
    setup: isClean ? [] : await readUserSetup(agents.tested, ctx),
  }
}

export async function findMachineKey(
  { agents, conditions, skillNames }: Pick<JobSettings, 'agents' | 'conditions' | 'skillNames'>,
  ctx: Context,
): Promise<string> {
  const subject = JSON.stringify([agents, conditions.clean_room])
  let found = known().get(subject)
  if (!found || Date.now() - found.at > KEPT_MS) {
    found = { at: Date.now(), facts: readFacts(agents, conditions.clean_room, ctx) }
    known().set(subject, found)
  }
  const { install, setup } = await found.facts
  // An installed copy of the skill is hidden from every arm.
  const visible = setup.filter(([name]) => !skillNames.includes(name))
  return hashOf(JSON.stringify([install, conditions.sandbox, visible])).slice(0, 16)
}
