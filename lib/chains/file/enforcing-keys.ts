// The keys that hold an agent to a chain. A chain from before they existed may use such names for notes of its own,
// and must still run. So one that is misspelt, misplaced or of the wrong type stops no session: it is not enforced,
// and `validate`, `start` and `done` say so. The exception is an outcome that plainly means failure.

import { mappingOf, own } from '../../core/mapping.ts'
import { nearest } from '../../core/text/suggest.ts'
import { plural } from '../../core/text/text.ts'

const ON_STEP = 'Put it on a step.'
const ON_NODE = 'Put it on the node that the loop comes back to.'

/** Where each key belongs. */
const PLACES = {
  check: ON_STEP,
  check_timeout_seconds: ON_STEP,
  outcome: 'Put it on a step, and let this lead to that step.',
  max_visits: ON_NODE,
  on_exhausted: ON_NODE,
}

export const ENFORCING_KEYS = Object.keys(PLACES)

/** The remedy for an unknown key, if it may be meant as one of these. */
export function hintForStrayKey(key: string): string | undefined {
  const meant = nearest(key, ENFORCING_KEYS)
  return own(PLACES, key) ?? (meant && `Did you mean "${meant}"? If not, give the key another name.`)
}

/** Passed over, this would let a chain that gave up end as a success. */
export const meansFailure = (key: string, value: unknown) =>
  /^outcome$/i.test(key) && typeof value === 'string' && /^fail(ed|s|ure)?$/i.test(value.trim())

/** The keys of a node that lack their partner. */
export function findUnpairedKeys(node: Record<string, unknown>): { key: string; partner: string; hint: string }[] {
  return [
    { key: 'max_visits', partner: 'on_exhausted', hint: 'Add the target that comes after the last round.' },
    { key: 'on_exhausted', partner: 'max_visits', hint: 'Add the number of rounds.' },
    { key: 'check_timeout_seconds', partner: 'check', hint: 'Add the command, or remove the time limit.' },
  ].filter(({ key, partner }) => key in node && !(partner in node))
}

/** A node's `max_visits`, if it is one that can be enforced. */
export function limitOf(node: unknown): number | undefined {
  const { max_visits: limit } = mappingOf(node)
  return typeof limit === 'number' && Number.isInteger(limit) && limit > 0 ? limit : undefined
}

/** A node's `check`, likewise. */
export function checkOf(node: unknown): string | undefined {
  const { type, check } = mappingOf(node)
  return type === 'step' && typeof check === 'string' && check.trim() !== '' ? check : undefined
}

/** A node's check and its bound, a line each. */
export function describeDemands(node: unknown): string[] {
  const [check, limit] = [checkOf(node), limitOf(node)]
  return [...(check ? [`check: ${check}`] : []), ...(limit ? [`at most ${plural(limit, 'round')}`] : [])]
}
