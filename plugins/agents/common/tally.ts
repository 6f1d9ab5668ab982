// Adds up what a CLI tells of a conversation, and passes its events on.

import { resolve } from 'node:path'
import type { AgentEvent, AgentResult, AgentUsage, ToolCall } from '../../../hooks/agent.ts'
import { toCommonCall } from '../../../lib/core/agent/tools.ts'
import { realPath } from '../../../lib/core/files/paths.ts'
import { withoutPlugin } from '../../../lib/skills/names.ts'
import { SKILL_FILE } from '../../../lib/skills/skill-file.ts'
import type { Room } from './adapter.ts'
import { type Ending, loadFailure } from './endings.ts'
import { findLeak, isOffered, type Listed } from './skill-copies.ts'

export type Tokens = Pick<AgentUsage, 'inputTokens' | 'outputTokens' | 'cacheReadTokens' | 'cacheWriteTokens'>

export interface Tally
  extends Pick<AgentResult, 'conversationId' | 'model' | 'denials' | 'fallbacks' | 'descriptionHidden'> {
  tokens: Tokens
  /** How often the model was called, by subagents too. */
  turns: number
  /** `undefined` unless the CLI has said what every call cost. */
  costUsd?: number
  /** The main agent's last message in this turn of the user's, and a question that it put before that. */
  text: string
  question: string
  /** The skills that the agent itself says it has. */
  listing?: Listed[]
  /** The CLI has said that this turn of the user's is over. */
  isFinished: boolean
  /** The failure that the CLI reports. */
  failure?: Ending
  /** Set to have the run ended at once. */
  verdict?: Ending
  notes: Set<string>
  /** Takes a tool call under the agent's own name for the tool. */
  emit(event: AgentEvent): void
  /** Counts one call of the model. `inputTokens` are those that were not cached. */
  addCall(tokens: Partial<Tokens>): void
  /** Holds the agent's own list to what it should have. It must name the skills of `expected`. */
  noteListing(listing: Listed[], expected?: Room['offered']): void
}

export function createTally({ agent, request, hidden, offered }: Room): Tally {
  const calls = new Map<string, ToolCall>()

  /** Reading the file of a skill that is on offer loads it too. */
  function withSkill(call: ToolCall): ToolCall {
    if (call.action !== 'read' || !call.path?.endsWith(SKILL_FILE)) return call
    const file = realPath(resolve(request.cwd, call.path))
    const read = [...offered, ...(tally.listing ?? [])].find((skill) => skill.file && realPath(skill.file) === file)
    return read ? { ...call, skill: withoutPlugin(read.name) } : call
  }

  function emit(given: AgentEvent): void {
    const event = given.type === 'tool_call' ? withSkill(toCommonCall(given, agent)) : given
    if (event.type === 'message' && event.parent === undefined) tally.text = event.text
    if (event.type === 'tool_call') calls.set(event.id, event)
    if (event.type === 'tool_result') {
      const call = calls.get(event.id)
      calls.delete(event.id)
      if (call && event.denied) tally.denials.push({ tool: call.name, input: call.input })
    }
    request.onEvent?.(event)
  }

  function noteListing(listing: Listed[], expected = offered): void {
    // The version under test may be listed twice: as we installed it, and as the workspace has it.
    const isRepeat = (skill: Listed, at: number) =>
      isOffered(skill, offered) && listing.slice(0, at).some((other) => isOffered(other, offered))
    tally.listing = listing.filter((skill, at) => !isRepeat(skill, at))
    const missing = expected.find((skill) => !listing.some((listed) => isOffered(listed, [skill])))
    const cause = `${agent.name} does not list "${missing?.name}". \`validate --target ${agent.target}\` may say why`
    tally.verdict ??= findLeak(listing, hidden, offered) ?? (missing && loadFailure(cause))
  }

  const tally: Tally = {
    conversationId: request.conversationId,
    tokens: { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 },
    turns: 0,
    text: '',
    question: '',
    isFinished: false,
    denials: [],
    fallbacks: [],
    notes: new Set(),
    emit,
    noteListing,
    addCall(tokens) {
      tally.turns++
      for (const key of Object.keys(tokens) as (keyof Tokens)[]) tally.tokens[key] += Math.max(0, tokens[key] ?? 0)
    },
  }
  return tally
}
