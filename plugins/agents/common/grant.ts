// Puts the permissions of a request, which are in Claude Code's words, in words that every agent has.

import type { AgentRequest } from '../../../hooks/agent.ts'
import { UserError } from '../../../lib/core/errors.ts'
import { own } from '../../../lib/core/mapping.ts'

export type Power = 'read' | 'edit' | 'shell' | 'web'

/** `all` skips the agent's permissions. */
export type Grant = 'all' | Power[]

const POWERS: Record<string, Power> = {
  Bash: 'shell',
  Edit: 'edit',
  Glob: 'read',
  Grep: 'read',
  Read: 'read',
  Skill: 'read',
  WebFetch: 'web',
  WebSearch: 'web',
  Write: 'edit',
}

/** Nobody is there to be asked, so the modes that would ask grant nothing. */
const MODES: Record<string, Power[]> = { acceptEdits: ['edit'], default: [], dontAsk: [], manual: [], plan: [] }

/** Refuses what could only be widened or dropped. `agent` is its name. */
export function readGrant({ access, permissionMode, allowedTools }: AgentRequest, agent: string): Grant {
  if (access !== 'full') return access === 'none' ? [] : ['read']
  if (permissionMode === 'bypassPermissions' || (permissionMode === undefined && allowedTools.length === 0))
    return 'all'
  function refuse(what: string): never {
    throw new UserError('agent.unsupported', `${agent} cannot be granted ${what}`, {
      hint: `Grant whole tools, from ${Object.keys(POWERS).join(', ')}, with or without --permission-mode acceptEdits. The config's claude.allowedTools counts too.`,
    })
  }
  const tools = allowedTools.flatMap((list) => list.match(/[^\s,(]+(?:\([^)]{0,500}\))?/g) ?? [])
  const ofMode = own(MODES, permissionMode ?? 'default') ?? refuse(`the mode "${permissionMode}"`)
  return ['read', ...ofMode, ...tools.map((tool) => own(POWERS, tool) ?? refuse(`"${tool}"`))]
}

export const grants = (grant: Grant, power: Power) => grant === 'all' || grant.includes(power)
