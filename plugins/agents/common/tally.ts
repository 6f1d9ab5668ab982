// Adds up what a CLI tells of a conversation, and passes its events on.

import { resolve } from 'node:path'
import type { AgentEvent, AgentResult, AgentUsage, ToolCall } from '../../../hooks/agent.ts'
import { toCommonCall } from '../../../lib/core/agent/tools.ts'
import { realPath } from '../../../lib/core/files/paths.ts'
import { isMapping } from '../../../lib/core/mapping.ts'
import { withoutPlugin } from '../../../lib/skills/names.ts'
import { SKILL_FILE } from '../../../lib/skills/skill-file.ts'
import type { Room } from './adapter.ts'
import { type Ending, loadFailure, overTurns } from './endings.ts'
import { callsOfPatch, PATCH_TOOL } from './patches.ts'
import { findLeak, isOffered, type Listed } from './skill-copies.ts'

export type Tokens = Pick<AgentUsage, 'inputTokens' | 'outputTokens' | 'cacheReadTokens' | 'cacheWriteTokens'>

export interface Tally extends Pick<AgentResult, 'conversationId' | 'model' | 'denials' | 'descriptionHidden'> {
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
  /** Says that the model is about to be called again, so that a run can be ended before it passes its limit of turns. */
  expectCall(number?: number): void
  /** Says that a turn of the user's begins. */
  beginTurn(): void
  /** Holds the agent's own list to what it should have. It must name the skills of `expected`. */
  noteListing(listing: Listed[], expected?: Room['offered']): void
}

const PAST_LIMIT = 'went on for a moment after its limit of turns, and what it did then is not in the transcript'

const textsIn = (input: unknown) => (isMapping(input) ? Object.values(input).join('\n') : String(input))

export function createTally({ agent, request, hidden, offered }: Room): Tally {
  /** By the id of each call that has no result yet, the calls that it was passed on as. */
  const calls = new Map<string, ToolCall[]>()
  let earlierTurns = 0
  let isPastLimit = false

  /** Reading the file of a skill that is on offer loads it too. */
  function withSkill(call: ToolCall): ToolCall {
    if (call.action !== 'read' || !call.path?.endsWith(SKILL_FILE)) return call
    const file = realPath(resolve(request.cwd, call.path))
    const read = [...offered, ...(tally.listing ?? [])].find((skill) => skill.file && realPath(skill.file) === file)
    return read ? { ...call, skill: withoutPlugin(read.name) } : call
  }

  function emitCall(given: ToolCall): void {
    const patches = given.name === PATCH_TOOL ? callsOfPatch(textsIn(given.input)) : []
    const parts =
      patches.length > 0 ? patches.map((patch, at) => ({ ...given, ...patch, id: `${given.id}-${at}` })) : [given]
    const common = parts.map((part) => withSkill(toCommonCall(part, agent)))
    calls.set(given.id, common)
    // What it said before a call was not its answer.
    if (given.parent === undefined && common[0]?.action !== 'question') tally.text = ''
    for (const call of common) request.onEvent?.(call)
  }

  function emitResult(result: Extract<AgentEvent, { type: 'tool_result' }>): void {
    for (const { id, name, input } of calls.get(result.id) ?? []) {
      if (result.denied) tally.denials.push({ tool: name, input })
      request.onEvent?.({ ...result, id })
    }
    calls.delete(result.id)
  }

  function emit(event: AgentEvent): void {
    if (event.type === 'tool_result') emitResult(event)
    else if (isPastLimit) tally.notes.add(PAST_LIMIT)
    else if (event.type === 'tool_call') emitCall(event)
    else {
      if (event.parent === undefined) tally.text = event.text
      request.onEvent?.(event)
    }
  }

  /** These CLIs have no limit of their own to be given, so we end the run. */
  function checkTurns(turns: number): void {
    const { limits, maxTurns, defaultMaxTurns } = request
    const most = maxTurns ?? (limits?.turns ? undefined : defaultMaxTurns)
    if (limits?.turns && turns > limits.turns) tally.verdict ??= overTurns(limits.turns)
    else if (most && turns - earlierTurns > most)
      tally.verdict ??= { ...overTurns(most), reachedLimit: undefined, reachedMaxTurns: true }
    else return
    isPastLimit = true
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
    notes: new Set(),
    emit,
    noteListing,
    expectCall: (number = tally.turns + 1) => checkTurns(number),
    beginTurn() {
      earlierTurns = tally.turns
      Object.assign(tally, { text: '', question: '', isFinished: false })
    },
    addCall(tokens) {
      checkTurns(++tally.turns)
      for (const key of Object.keys(tokens) as (keyof Tokens)[]) tally.tokens[key] += Math.max(0, tokens[key] ?? 0)
    },
  }
  return tally
}
