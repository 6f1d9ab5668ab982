// Builds the request that the agent hooks see.

import { randomUUID } from 'node:crypto'
import { dirname } from 'node:path'
import type { AgentFeature, AgentInvocation, AgentOptions, AgentRequest } from '../../../hooks/agent.ts'
import type { Context } from '../context.ts'
import { UserError } from '../errors.ts'
import { readTextFile } from '../text/decode.ts'
import { withUnixLineEnds } from '../text/text.ts'
import type { Agent } from './agent.ts'
import { findAgent, requireAnswerer, requireSupport } from './choice.ts'

const FEATURES: AgentFeature[] = ['systemPrompt', 'maxTurns', 'denyRead', 'schema', 'reply', 'resume']

function checkSupport(request: AgentRequest, agent: Agent): void {
  const lacking = FEATURES.find((feature) => request[feature] !== undefined && !agent.supports.includes(feature))
  if (lacking === undefined) return
  throw new UserError('agent.unsupported', `${agent.name} cannot honour the request's ${lacking}`, {
    hint: 'Leave that setting out, or use an agent that supports it.',
  })
}

/** An agent that passed over the mocks would have the real servers, or none. */
export const checkMocksSupport = (agent: Agent, ctx: Context) =>
  requireSupport('mocks', 'mocked MCP servers', agent, ctx)

/** The request as the hooks leave it, for a caller that must know it before it decides to run it. */
export async function prepareRequest(options: AgentOptions, ctx: Context): Promise<AgentRequest> {
  const { keepTranscript: _, ...given } = options
  const { skills = { load: [], hide: [] }, agentCli = ctx.agent.id } = given
  // A plugin may name an agent of its own without describing it.
  const agent = findAgent(agentCli, ctx)
  if (agent) requireAnswerer(agent, ctx)
  if (given.mocks?.length) checkMocksSupport(agent ?? ctx.agent, ctx)
  const skill = skills.load[0] ?? skills.install?.[0]
  const about = { ...(skill && { skill: { name: skill.name } }), ...given.about }
  const { text } = await ctx.bus.call('promptBuild', { purpose: given.purpose, text: given.prompt, ...about }, ctx)
  const model = given.model ?? ctx.config.agents?.[agentCli]?.model
  const request: AgentRequest = {
    ...given,
    about,
    agentCli,
    prompt: text,
    ...(model !== undefined && { model }),
    cwd: given.cwd ?? ctx.root,
    env: { ...given.env },
    extraArgs: [...(given.extraArgs ?? [])],
    access: given.access ?? 'none',
    allowedTools: [...(given.allowedTools ?? [])],
    skills,
    conversationId: given.conversationId ?? randomUUID(),
    timeoutSeconds: given.timeoutSeconds ?? ctx.config.claude.timeoutSeconds,
    signal: given.signal ?? ctx.signal,
  }
  if (!agent) return { agentCli, ...(await ctx.bus.call('claudePrepare', request, ctx)) }
  const earlier = agent.syncRequest(request)
  const edited = await ctx.bus.call('claudePrepare', earlier, ctx)
  checkSupport(edited, agent)
  return { agentCli, ...agent.syncRequest(edited, earlier) }
}

/** Tells an agent where a skill is, which its text alone does not. */
export const folderNote = (name: string, dir: string) =>
  `The folder of the skill "${name}" is ${dir}; its relative paths start there.`

export const embedSkill = (file: string, text: string) => `The skill at ${file}:\n\n${withUnixLineEnds(text)}`

export function buildFullPrompt({ systemPrompt, skills, resume, prompt, schema }: AgentRequest): string {
  // The run would otherwise look like one in which the agent passed the skill over.
  if (skills.install?.length) {
    throw new UserError('agent.unsupported', 'one text cannot offer skills for the agent to choose from', {
      hint: "For trigger and improve, the plugin must install request.skills.install and report its agent's tool calls.",
    })
  }
  // A conversation that goes on has had its skills.
  const load = resume ? [] : skills.load
  const parts = [
    systemPrompt,
    ...load.map(({ file }) => embedSkill(file, readTextFile(file))),
    prompt,
    ...load.map(({ name, file }) => folderNote(name, dirname(file))),
    schema && `Answer with nothing but JSON that meets this schema:\n${JSON.stringify(schema)}`,
  ]
  return parts.filter(Boolean).join('\n\n')
}

export const toInvocation = (request: AgentRequest, agent: Agent): AgentInvocation => ({
  ...request,
  agentCli: request.agentCli ?? agent.id,
  fullPrompt: () => buildFullPrompt(request),
})
