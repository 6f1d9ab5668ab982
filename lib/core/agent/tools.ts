// The common names of tools, in which checks are written and transcripts are kept. They are Claude Code's.

import type { AgentDefinition, ToolAction, ToolCall } from '../../../hooks/agent.ts'
import { isMapping, mappingOf, own } from '../mapping.ts'

export const TOOL_ACTIONS: Record<string, ToolAction> = {
  AskUserQuestion: 'question',
  Bash: 'command',
  Edit: 'edit',
  Glob: 'search',
  Grep: 'search',
  Monitor: 'command',
  MultiEdit: 'edit',
  NotebookEdit: 'edit',
  Read: 'read',
  Skill: 'skill',
  Task: 'subagent',
  WebFetch: 'web',
  WebSearch: 'web',
  Write: 'write',
}

/** Claude Code has called its subagent tool by both names. */
export const currentToolName = (name: string) => (name === 'Agent' ? 'Task' : name)

/** The common names that one of an agent's own tools has. One tool may do the work of several. */
const commonNamesOf = (ownName: string, { tools = {} }: Pick<AgentDefinition, 'tools'>) =>
  Object.keys(tools).filter((common) => tools[common]?.includes(ownName))

/** A call under the common name of its tool, with the common keys in its input. */
export function toCommonCall(call: ToolCall, agent: Pick<AgentDefinition, 'tools' | 'inputKeys'>): ToolCall {
  const [name = call.name] = commonNamesOf(call.name, agent)
  const keys = own(agent.inputKeys, name)
  const renamed = Object.entries(mappingOf(call.input)).map(([key, value]) => [own(keys, key) ?? key, value])
  const input: unknown = isMapping(call.input) ? Object.fromEntries(renamed) : call.input
  const action = own(TOOL_ACTIONS, name) ?? 'other'
  const fields = mappingOf(input)
  const path = fields.file_path ?? fields.path
  return {
    ...(name !== call.name && { ownName: call.name }),
    ...(typeof path === 'string' && { path }),
    ...(action === 'skill' && { skill: String(fields.skill) }),
    ...call,
    name,
    input,
    action,
  }
}
