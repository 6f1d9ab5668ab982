// The ways in which a run of any agent's CLI can end, other than well.

import type { AgentResponse } from '../../../hooks/agent.ts'
import type { ProcessExit } from '../../../hooks/process.ts'
import { MAX_LINE_MEGABYTES } from '../../../lib/core/process/output.ts'
import { plural } from '../../../lib/core/text/text.ts'

export type Ending = Pick<
  AgentResponse,
  'outcome' | 'error' | 'advice' | 'loading' | 'reachedLimit' | 'reachedMaxTurns'
>

export const TOO_LONG = `An event of more than ${MAX_LINE_MEGABYTES} MB is in the raw log, but not in the transcript`

export const overTurns = (turns: number): Ending => ({
  outcome: 'error',
  error: `The run reached its limit of ${plural(turns, 'turn')}`,
  reachedLimit: true,
})

export const loadFailure = (cause: string): Ending => ({
  outcome: 'error',
  error: `The skill did not load. ${cause}`,
  loading: 'failed',
})

/** For a CLI that ended without saying why. */
export function endedBadly(cli: string, { status, stderr }: ProcessExit, gaveResult: boolean): Ending {
  const how = typeof status === 'number' ? `exited with code ${status}` : `was ended by ${status}`
  const error = `The ${cli} ${how}${gaveResult ? '' : ' and gave no result'}`
  return { outcome: 'error', error: stderr ? `${error}: ${stderr}` : error }
}

/** Words that the APIs use for an allowance that is spent, which no retry will bring back. */
export const QUOTA = /usage limit|quota|spend(ing)? limit|credit balance|insufficient (balance|credits|funds)/i

/** Tells an API's error that every later run would meet too from one of this run alone. */
export function explainFailure(error: string, status?: number): Ending {
  if (status === 402 || status === 429 || QUOTA.test(error)) return { outcome: 'limit', error }
  if (status === 401) return { outcome: 'not-signed-in', error }
  if (status !== 403) return { outcome: 'error', error }
  return { outcome: 'not-signed-in', error, advice: 'check what your account or key is allowed to use' }
}

/** The error for a last reply that the API ended for this reason, if that leaves it no whole answer. */
export function findCutAnswer(reason: string): Ending | undefined {
  if (reason === 'length') return { outcome: 'error', error: "The model's answer was cut off at its limit on output" }
  return /^content.filter$/.test(reason)
    ? { outcome: 'error', error: "The model's answer was stopped by a content filter" }
    : undefined
}
