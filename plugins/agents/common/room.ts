// Works out from a request what the agent is to have: its skills, its grant and its folders.

import { basename, dirname, join } from 'node:path'
import type { AgentDefinition, AgentRequest, SkillToLoad } from '../../../hooks/agent.ts'
import type { HookContext } from '../../../hooks/plugin.ts'
import { UserError } from '../../../lib/core/errors.ts'
import { isInside, namesIn, realPath, shortPath, statOf } from '../../../lib/core/files/paths.ts'
import { unique } from '../../../lib/core/lists.ts'
import { shellLine } from '../../../lib/core/process/quote.ts'
import { environment, homeDir } from '../../../lib/core/surroundings.ts'
import { namesOf } from '../../../lib/skills/names.ts'
import type { Adapter, Room, User } from './adapter.ts'
import { readGrant } from './grant.ts'
import { findSkillFiles } from './skill-copies.ts'

const ASK_SECONDS = 120

/** Fields of a request that only Claude Code has a counterpart for. */
const UNHONOURED = ['tools', 'disallowedTools', 'agent', 'effort'] as const

export const binOf = ({ id }: AgentDefinition, { config }: HookContext) => config.agents?.[id]?.bin ?? id

/** A variable that the request removes, so that it does not lead the agent home, still says where the settings are. */
export function userOf(added: AgentRequest['env'] = {}): User {
  const given = Object.entries(added).filter(([, value]) => value !== undefined)
  return { env: { ...environment(), ...Object.fromEntries(given) }, home: homeDir() }
}

/** Names what of the user's own set-up a run gets. */
export function describeSetup(adapter: Adapter, user = userOf()): string[] {
  const { paths, servers } = adapter.listSetup(user)
  const hasContent = (path: string) => statOf(path)?.isFile() || namesIn(path).some((name) => !name.startsWith('.'))
  return [...paths.filter(hasContent).map(shortPath), ...servers.map((name) => `MCP server ${name}`)]
}

/** The skills that a plugin ships beside the one under test, which may send the agent to them. */
function listSiblings({ plugin }: AgentRequest['skills'], offered: SkillToLoad[]): SkillToLoad[] {
  const files = plugin ? findSkillFiles(join(plugin.dir, 'skills'), 1) : []
  const others = files.filter((file) => !offered.some((skill) => skill.file === file))
  return others.map((file) => ({ name: basename(dirname(file)), file }))
}

export function openRoom(agent: AgentDefinition, request: AgentRequest, dir: string, ctx: HookContext): Room {
  const unhonoured = UNHONOURED.find((field) => request[field]?.length)
  if (unhonoured) {
    const hint = 'Leave that setting out, or use an agent that supports it.'
    throw new UserError('agent.unsupported', `${agent.name} cannot honour the request's ${unhonoured}`, { hint })
  }
  const { cwd, skills, readDirs = [] } = request
  const { load, hide, install = [], plugin } = skills
  const bin = binOf(agent, ctx)
  const invoked = load.filter(({ file }) => plugin && isInside(plugin.dir, file))
  const offered = [...invoked, ...install]
  const skillDirs = [...load, ...install].map(({ file }) => dirname(file))
  return {
    agent,
    request,
    user: userOf(request.env),
    bin,
    dir,
    isBare: request.cleanRoom === true || request.access !== 'full',
    grant: readGrant(request, agent.name),
    offered,
    installed: [...offered, ...listSiblings(skills, offered)],
    invoked,
    hidden: unique([...hide, ...offered.flatMap(({ file }) => namesOf(file))]),
    readDirs: unique([...skillDirs, ...(plugin ? [plugin.dir] : []), ...readDirs].map(realPath)).filter(statOf),
    ask: (args, env) =>
      ctx.exec(shellLine([bin, ...args]), {
        cwd,
        env: { ...request.env, ...env },
        timeoutSeconds: ASK_SECONDS,
      }),
  }
}
