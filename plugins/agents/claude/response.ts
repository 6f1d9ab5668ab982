// Turns what the stream told, and how the CLI ended, into the response.

import type { AgentRequest, AgentResponse } from '../../../hooks/agent.ts'
import type { ProcessExit } from '../../../hooks/process.ts'
import { formatCost } from '../../../lib/core/agent/usage.ts'
import { itemsOf } from '../../../lib/core/mapping.ts'
import { type Ending, endedBadly, loadFailure, overTurns } from '../common/endings.ts'
import { textOf } from '../common/fields.ts'
import { explainApiError } from './api-errors.ts'
import type { NativePlugin } from './native-skill.ts'
import type { Tally } from './tally.ts'

const overCost = (usd: number): Ending => ({
  outcome: 'error',
  error: `The run reached its limit of ${formatCost(usd)}`,
  reachedLimit: true,
})

/** The run ended at the request's own number of turns, and not at the user's `limits`. */
const isOwnTurnLimit = ({ result, verdict }: Tally, { limits, maxTurns }: AgentRequest) =>
  !verdict && result?.subtype === 'error_max_turns' && !(limits?.turns && limits.turns <= (maxTurns ?? Infinity))

function findEnding(tally: Tally, exit: ProcessExit, request: AgentRequest, plugin?: NativePlugin): Ending {
  const { limits } = request
  const { verdict, result } = tally
  const { status, stderr } = exit
  if (verdict) return verdict
  if (result?.subtype === 'error_max_budget_usd' && limits?.costUsd) return overCost(limits.costUsd)
  if (result?.subtype === 'error_max_turns' && limits?.turns && !isOwnTurnLimit(tally, request))
    return overTurns(limits.turns)
  // `subtype` says "success" after an API error too.
  if (result && (result.is_error || (plugin?.isForked && tally.forkFailed))) {
    const error = textOf(result.result) || itemsOf(result.errors).join('; ') || textOf(result.subtype)
    return { ...explainApiError(tally.apiErrors, error), error }
  }
  if (result?.num_turns === 0 && !(plugin?.isForked && tally.tokens.outputTokens > 0)) {
    if (plugin?.command) return loadFailure(textOf(result.result) || tally.said.join(' '))
    // As for a slash command that is hidden or unknown.
    return { outcome: 'error', error: `The CLI answered by itself, and no model was called: ${textOf(result.result)}` }
  }
  if (result && status === 0) return { outcome: 'success' }
  if (/cannot be used with root/i.test(stderr)) return { outcome: 'not-permitted', error: stderr }
  return endedBadly('Claude Code CLI', exit, result !== undefined)
}

/** The result of the whole invocation. The CLI's cost covers the earlier parts of a conversation too. */
export function buildResponse(
  tally: Tally,
  exit: ProcessExit,
  request: AgentRequest,
  plugin?: NativePlugin,
): AgentResponse {
  const { result = {}, skills, denials, fallbacks, model } = tally
  const total = result.total_cost_usd
  const costUsd = typeof total === 'number' ? Math.max(0, total - (request.resume?.costUsd ?? 0)) : undefined
  const allowed = request.limits?.costUsd ?? Infinity
  let ending = findEnding(tally, exit, request, plugin)
  // The CLI does not hold a forked skill to its budget.
  if (ending.outcome === 'success' && plugin?.isForked && (costUsd ?? 0) > allowed) ending = overCost(allowed)
  return {
    ...(plugin?.command && { loading: 'native' }),
    ...ending,
    text: result.is_error ? '' : textOf(result.result),
    ...(isOwnTurnLimit(tally, request) && { reachedMaxTurns: true }),
    answer: result.structured_output,
    resetsAt: ending.outcome === 'limit' ? tally.resetsAt : undefined,
    usage: { ...tally.tokens, turns: tally.turns || tally.replies.size, costUsd },
    model,
    skills,
    denials,
    fallbacks,
    notes: [...tally.notes],
  }
}
