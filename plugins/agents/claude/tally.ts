// Adds up the CLI's stream: its model, usage, answer, denials and fallbacks.

import type { AgentEvent, AgentResponse, AgentResult } from '../../../hooks/agent.ts'
import { itemsOf, mappingOf } from '../../../lib/core/mapping.ts'
import { type Fields, numberOf, recordsOf, textOf } from '../common/fields.ts'
import type { Tokens } from '../common/tally.ts'
import { parentOf } from './stream.ts'

/** What the stream has told so far. */
export interface Tally extends Pick<AgentResult, 'skills' | 'denials' | 'fallbacks' | 'model' | 'resetsAt'> {
  tokens: Tokens
  /** The main agent's, as the CLI counts them. */
  turns: number
  /** The ids of the model's replies, to subagents too. */
  replies: Set<string>
  /** The latest `result` line. */
  result?: Fields
  /** What the main agent has written since it last heard from a tool or its user. */
  said: string[]
  /** The parts of its answer that ran into the limit on output, and that `result` therefore lacks. */
  cutParts: string[]
  /** The kinds of API error that the last reply was, if it was one. */
  apiErrors: string[]
  /** A forked skill's subagent failed, which `result` does not show. */
  forkFailed: boolean
  /** Failed sign-ins since the last good reply. */
  authFailures: number
  notes: Set<string>
  /** Set when we end the run ourselves. */
  verdict?: Pick<AgentResponse, 'outcome' | 'error' | 'loading'>
}

export const newTally = (): Tally => ({
  skills: [],
  denials: [],
  fallbacks: [],
  tokens: { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 },
  turns: 0,
  replies: new Set(),
  said: [],
  cutParts: [],
  apiErrors: [],
  forkFailed: false,
  authFailures: 0,
  notes: new Set(),
})

function noteSystem(tally: Tally, line: Fields): void {
  if (line.subtype === 'init') {
    if (tally.fallbacks.length === 0) tally.model ??= textOf(line.model) || undefined
    tally.skills = itemsOf(line.skills).map(textOf)
  } else if (line.subtype === 'model_fallback' || line.subtype === 'model_refusal_fallback') {
    tally.model = textOf(line.fallback_model)
    tally.fallbacks.push({ from: textOf(line.original_model), to: tally.model })
  } else if (line.subtype === 'task_notification' && line.status === 'failed' && tally.turns === 0) {
    tally.forkFailed = true
  } else if (line.subtype === 'api_retry' && line.error === 'authentication_failed') {
    // The CLI would retry for three minutes. One retry is allowed, since that is how an expired token is renewed.
    tally.authFailures += 1
    if (tally.authFailures > 1)
      tally.verdict = { outcome: 'not-signed-in', error: `the API answered ${line.error_status}` }
  }
}

function addTokens({ tokens }: Tally, line: Fields): void {
  // `usage` covers the main agent alone, and `modelUsage` a resumed conversation's earlier parts too.
  const byModel = Object.values(mappingOf(line.model_usage_since_last_result)).map(mappingOf)
  const main = mappingOf(line.usage)
  const total = (key: string, mainKey: string) =>
    byModel.length > 0 ? byModel.reduce((sum, usage) => sum + numberOf(usage[key]), 0) : numberOf(main[mainKey])
  tokens.inputTokens += total('inputTokens', 'input_tokens')
  tokens.outputTokens += total('outputTokens', 'output_tokens')
  tokens.cacheReadTokens += total('cacheReadInputTokens', 'cache_read_input_tokens')
  tokens.cacheWriteTokens += total('cacheCreationInputTokens', 'cache_creation_input_tokens')
}

function noteResult(tally: Tally, line: Fields): void {
  const whole = line.is_error ? line.result : [...tally.cutParts, textOf(line.result)].join('')
  tally.result = { ...line, result: whole }
  tally.said = []
  tally.cutParts = []
  tally.turns += numberOf(line.num_turns)
  addTokens(tally, line)
  for (const denial of recordsOf(line.permission_denials)) {
    tally.denials.push({ tool: textOf(denial.tool_name), input: denial.tool_input ?? {} })
  }
}

function noteReply(tally: Tally, line: Fields): void {
  const { id, model } = mappingOf(line.message)
  if (model !== '<synthetic>') tally.replies.add(textOf(id))
  if (parentOf(line)) return
  tally.apiErrors = [line.api_error, line.error].map(textOf).filter(Boolean)
  tally.authFailures = 0
}

export function noteLine(tally: Tally, line: Fields): void {
  if (line.type === 'system') noteSystem(tally, line)
  else if (line.type === 'result') noteResult(tally, line)
  else if (line.type === 'assistant') noteReply(tally, line)
  else if (line.type === 'user' && line.isSynthetic && !parentOf(line)) {
    if (JSON.stringify(line.message).includes('Output token limit hit')) tally.cutParts.push(...tally.said.splice(0))
  } else if (line.type === 'rate_limit_event') {
    const { status, resetsAt } = mappingOf(line.rate_limit_info)
    if (status === 'rejected' && numberOf(resetsAt) > 0)
      tally.resetsAt = new Date(numberOf(resetsAt) * 1000).toISOString()
  }
}

export function noteEvent(tally: Tally, event: AgentEvent): void {
  if (event.type === 'tool_call' && mappingOf(event.input).run_in_background === true)
    tally.notes.add('asked for a background task, which runs do not have, and got an error in its place')
  if (event.parent !== undefined) return
  if (event.type === 'message') tally.said.push(event.text)
  if (event.type !== 'tool_result') return
  tally.said = []
  tally.cutParts = []
}
