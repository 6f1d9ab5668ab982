// Adds up the CLI's stream into the response: its outcome, usage, denials and fallbacks.

import type { AgentOutcome, AgentResponse, AgentResult } from '../../../hooks/agent.ts'
import type { ProcessExit } from '../../../hooks/process.ts'
import { itemsOf, mappingOf } from '../../../lib/core/mapping.ts'
import { type Fields, numberOf, textOf } from './stream.ts'

/** What the stream has told so far. */
export interface Tally extends Pick<AgentResult, 'skills' | 'denials' | 'fallbacks' | 'model' | 'resetsAt'> {
  usage: Omit<AgentResult['usage'], 'costUsd' | 'durationMs'>
  /** The latest `result` line. */
  result?: Fields
  /** The kind of API error that the last reply was, if it was one. */
  apiError?: string
  /** Failed sign-ins since the last good reply. */
  authFailures: number
  /** Set when we end the run ourselves. */
  verdict?: { outcome: AgentOutcome; error: string }
}

const API_OUTCOMES: Record<string, AgentOutcome> = {
  authentication_failed: 'not-signed-in',
  rate_limit: 'limit',
  billing_error: 'limit',
}

export const newTally = (): Tally => ({
  skills: [],
  denials: [],
  fallbacks: [],
  authFailures: 0,
  usage: { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0, turns: 0 },
})

function noteSystem(tally: Tally, line: Fields): void {
  if (line.subtype === 'init') {
    tally.model = textOf(line.model) || undefined
    tally.skills = itemsOf(line.skills).map(textOf)
  } else if (line.subtype === 'model_fallback') {
    tally.model = textOf(line.fallback_model)
    tally.fallbacks.push({ from: textOf(line.original_model), to: tally.model })
  } else if (line.subtype === 'api_retry' && line.error === 'authentication_failed') {
    // The CLI would retry for three minutes. One retry is allowed, since that is how an expired token is renewed.
    tally.authFailures += 1
    if (tally.authFailures > 1)
      tally.verdict = { outcome: 'not-signed-in', error: `the API answered ${line.error_status}` }
  }
}

function noteResult(tally: Tally, line: Fields): void {
  const usage = mappingOf(line.usage)
  tally.result = line
  tally.usage.inputTokens += numberOf(usage.input_tokens)
  tally.usage.outputTokens += numberOf(usage.output_tokens)
  tally.usage.cacheReadTokens += numberOf(usage.cache_read_input_tokens)
  tally.usage.cacheWriteTokens += numberOf(usage.cache_creation_input_tokens)
  tally.usage.turns += numberOf(line.num_turns)
  for (const denial of itemsOf(line.permission_denials).map(mappingOf)) {
    tally.denials.push({ tool: textOf(denial.tool_name), input: denial.tool_input ?? {} })
  }
}

export function noteLine(tally: Tally, line: Fields): void {
  if (line.type === 'system') noteSystem(tally, line)
  else if (line.type === 'result') noteResult(tally, line)
  else if (line.type === 'assistant' && !line.parent_tool_use_id) {
    tally.apiError = textOf(line.error) || undefined
    tally.authFailures = 0
  } else if (line.type === 'rate_limit_event') {
    const { status, resetsAt } = mappingOf(line.rate_limit_info)
    if (status === 'rejected' && numberOf(resetsAt) > 0)
      tally.resetsAt = new Date(numberOf(resetsAt) * 1000).toISOString()
  }
}

function findOutcome(
  { verdict, result, apiError }: Tally,
  { status, stderr }: ProcessExit,
): Pick<AgentResponse, 'outcome' | 'error'> {
  if (verdict) return verdict
  // `subtype` says "success" after an API error too.
  if (result?.is_error) {
    const error = textOf(result.result) || itemsOf(result.errors).join('; ') || textOf(result.subtype)
    return { outcome: API_OUTCOMES[apiError ?? ''] ?? 'error', error }
  }
  // As for a slash command that is hidden or unknown.
  if (result?.num_turns === 0)
    return { outcome: 'error', error: `The CLI answered by itself, and no model was called: ${textOf(result.result)}` }
  if (result && status === 0) return { outcome: 'success' }
  if (/cannot be used with root/i.test(stderr)) return { outcome: 'not-permitted', error: stderr }
  const how = typeof status === 'number' ? `exited with code ${status}` : `was ended by ${status}`
  const error = `The Claude Code CLI ${how}${result ? '' : ' and gave no result'}`
  return { outcome: 'error', error: stderr ? `${error}: ${stderr}` : error }
}

/** The result of the whole invocation. The CLI's cost covers the earlier parts of a conversation too. */
export function buildResponse(tally: Tally, exit: ProcessExit, earlierCostUsd: number): AgentResponse {
  const { result = {}, skills, denials, fallbacks, model } = tally
  const total = result.total_cost_usd
  const ending = findOutcome(tally, exit)
  return {
    ...ending,
    text: result.is_error ? '' : textOf(result.result),
    answer: result.structured_output,
    resetsAt: ending.outcome === 'limit' ? tally.resetsAt : undefined,
    usage: { ...tally.usage, costUsd: typeof total === 'number' ? Math.max(0, total - earlierCostUsd) : undefined },
    model,
    skills,
    denials,
    fallbacks,
  }
}
