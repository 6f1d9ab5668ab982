// Puts a skill's tools and effort into the words of the agent that will run it.

import type { AgentDescriptor } from '../../../hooks/agent.ts'
import { UserError } from '../../core/errors.ts'
import { own } from '../../core/mapping.ts'
import { didYouMean } from '../../core/text/suggest.ts'

/** The name in an entry such as `tool(pattern)`. */
export const toolNameIn = (entry: string) => entry.replace(/\(.*/s, '')

/** A tool, with its pattern if it has one. An agent would take an unknown name for no tool at all. */
export function translateTool(
  entry: string,
  file: string,
  agent: AgentDescriptor,
  configured: Record<string, string>,
): string {
  const name = toolNameIn(entry)
  const known = new Map(
    Object.entries(agent.tools).flatMap(([tool, others]) => [tool, ...others].map((other) => [other, tool])),
  )
  // A skill names an MCP server's tool by the server, whichever agent runs it.
  const tool = own(configured, name) ?? (name.startsWith('mcp__') ? name : known.get(name))
  if (tool !== undefined) return tool + entry.slice(name.length)
  const remedy = 'Map it under skills.toolNames in the config, or take it out of the skill.'
  throw new UserError('skill.unknown-tool', `${file}: the tool "${name}" has no counterpart in ${agent.name}`, {
    hint: `${didYouMean(name, [...known.keys()], '')} ${remedy}`.trim(),
  })
}

export function translateEffort(effort: string, file: string, agent: AgentDescriptor): string {
  const level = own(agent.efforts, effort)
  if (level) return level
  throw new UserError('skill.unknown-effort', `${file}: the effort "${effort}" has no counterpart in ${agent.name}`, {
    hint: didYouMean(effort, Object.keys(agent.efforts)),
  })
}
