// The keys that hold an agent to a chain. One that was ignored would let the agent through without a word, so a key
// that is misspelt, misplaced or lacks its partner stops a session, where other unknown keys are only warned of.

import { mappingOf } from '../../core/mapping.ts'
import { nearest } from '../../core/text/suggest.ts'
import { plural } from '../../core/text/text.ts'

const ON_STEP = 'Put it on a step.'
const ON_NODE = 'Put it on the node that the loop comes back to.'

/** The type of each key's value, and where the key belongs. */
const KEYS: Record<string, { type: string; place: string }> = {
  check: { type: 'string', place: ON_STEP },
  check_timeout_seconds: { type: 'number', place: ON_STEP },
  outcome: { type: 'string', place: 'Put it on a step, and let this lead to that step.' },
  max_visits: { type: 'number', place: ON_NODE },
  on_exhausted: { type: 'string', place: ON_NODE },
}

export const ENFORCING_KEYS = Object.keys(KEYS)

/**
 * The remedy for an unknown key that is meant as one of these. A chain may have keys of its own, such as `checklist`,
 * so only a near spelling with a value of the right type counts.
 */
export function hintForStrayKey(key: string, value: unknown): string | undefined {
  const alike = ENFORCING_KEYS.filter((known) => Math.abs(known.length - key.length) <= 2)
  const meant = nearest(key, alike) ?? ''
  if (KEYS[meant]?.type !== typeof value) return undefined
  return meant === key ? KEYS[meant].place : `Did you mean "${meant}"? If not, give the key another name.`
}

/** The keys of a node that mean nothing, or nothing sure, as they stand. */
export function findUnpairedKeys(node: Record<string, unknown>): { key: string; detail: string; hint: string }[] {
  const lacks = (key: string, partner: string, hint: string) =>
    key in node && !(partner in node) ? [{ key, detail: `has "${key}" but no "${partner}"`, hint }] : []
  const goesOn = node.type === 'step' && 'outcome' in node && typeof node.next === 'string'
  const endHint = 'Set its "next" to null, or move "outcome" to the last step.'
  return [
    ...lacks('max_visits', 'on_exhausted', 'Add the target that comes after the last round.'),
    ...lacks('on_exhausted', 'max_visits', 'Add the number of rounds.'),
    ...lacks('check_timeout_seconds', 'check', 'Add the command, or remove the time limit.'),
    ...(goesOn
      ? [{ key: 'outcome', detail: 'has an "outcome", but the chain does not end there', hint: endHint }]
      : []),
  ]
}

/** A node's check and its bound, a line each, as far as a faulty node shows them. */
export function describeDemands(node: unknown): string[] {
  const { check, max_visits: limit } = mappingOf(node)
  return [
    ...(typeof check === 'string' ? [`check: ${check}`] : []),
    ...(typeof limit === 'number' ? [`at most ${plural(limit, 'round')}`] : []),
  ]
}
