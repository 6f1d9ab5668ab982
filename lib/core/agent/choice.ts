// Which agents there are, which one a command uses, and which plugins may answer for it.

import type { AgentDefinition } from '../../../hooks/agent.ts'
import type { Plugin } from '../../../hooks/plugin.ts'
import { type Context, createContext } from '../context.ts'
import { UserError } from '../errors.ts'
import { unique } from '../lists.ts'
import { didYouMean } from '../text/suggest.ts'
import type { Agent } from './agent.ts'
import { currentToolName, toCommonCall } from './tools.ts'

/** The agent of a request that names none, and of all that was stored before there was a choice. */
export const DEFAULT_AGENT = 'claude'

export type RequestField = NonNullable<Plugin['supports']>[number]

const withDefaults = (definition: AgentDefinition): Agent => ({
  // `fullPrompt()` gives any agent these two.
  supports: ['systemPrompt', 'schema'],
  tools: {},
  efforts: {},
  grantFlags: {},
  inheritedDirs: [],
  binKey: `agents.${definition.id}.bin`,
  currentToolName,
  describeCall: (call) => toCommonCall(call, definition),
  listUserSetup: async () => [`whatever ${definition.name} reads by itself`],
  syncRequest: (request) => request,
  ...definition,
})

/** A user's plugin comes first, and so can replace one of ours. */
export function findAgent(id: string, { bus, defaultAgent }: Context): Agent | undefined {
  if (id === defaultAgent.id) return defaultAgent
  const definition = bus.plugins.find(({ agent }) => agent?.id === id)?.agent
  return definition && withDefaults(definition)
}

export const listAgentIds = ({ bus }: Context) =>
  unique([DEFAULT_AGENT, ...bus.plugins.flatMap(({ agent }) => agent?.id ?? [])])

export function requireAgent(id: string, ctx: Context): Agent {
  const agent = findAgent(id, ctx)
  if (agent) return agent
  const known = listAgentIds(ctx)
  const otherwise = `Use one of ${known.join(', ')}, or load the plugin that adds it.`
  throw new UserError('agent.unknown', `There is no agent "${id}"`, { hint: didYouMean(id, known, otherwise) })
}

/** This context with the agent that a flag names, or else the config's. */
export function withAgent(ctx: Context, id = ctx.config.agent ?? DEFAULT_AGENT): Context {
  return id === ctx.agent.id ? ctx : createContext({ ...ctx, agent: requireAgent(id, ctx) }, () => ctx.launcher)
}

/** A plugin that adds an agent is asked about that one alone. */
export const servesAgent = (plugin: string, id: string, { bus }: Context) =>
  (bus.plugin(plugin)?.agent?.id ?? id) === id

/** The first plugin that may answer for the agent, and does not say that it honours this field of a request. */
function findPluginWithout(field: RequestField, id: string, ctx: Context): Plugin | undefined {
  const asked = ctx.bus.listeners('claudeInvoke').filter((name) => servesAgent(name, id, ctx))
  const plugins = asked.flatMap((name) => ctx.bus.plugin(name) ?? { name, apply() {} })
  return plugins.find(({ agent, supports }) => !(supports?.includes(field) || (field === 'agentCli' && agent)))
}

/** Refuses what an answer might pass over without a word. `what` is the user's name for it, such as a flag. */
export function requireSupport(field: RequestField, what: string, agent: Agent, ctx: Context): void {
  const plugin = findPluginWithout(field, agent.id, ctx)
  if (plugin === undefined) return
  if (plugin.agent && plugin.agent.id !== DEFAULT_AGENT) {
    const reason = plugin.agent.whyNot?.[field]
    throw new UserError('agent.unsupported', `${agent.name} does not support ${what}${reason ? `: ${reason}` : ''}`, {
      hint: `Do without ${what}, or use another agent.`,
    })
  }
  throw new UserError(
    'agent.unsupported',
    `Plugin "${plugin.name}" may answer for the agent, and does not support ${what}`,
    {
      hint: `Do without ${what} or the plugin. If it does honour request.${field}, give it supports: ['${field}'].`,
    },
  )
}

/** A plugin from before there was a choice would answer for any agent, as if it were the default one. */
export function requireAnswerer(agent: Agent, ctx: Context): void {
  if (agent.id !== DEFAULT_AGENT) requireSupport('agentCli', `--agent ${agent.id}`, agent, ctx)
}
