// Finds the loops that a session cannot leave, and those that it could go round for ever.

import type { Chain } from '../../hooks/chain.ts'
import { exitsOf, keyOf, reach } from '../../lib/chains/check/reach.ts'
import { unlessFaulty } from '../../lib/chains/file/fault.ts'
import type { Library } from '../../lib/chains/file/library.ts'
import {
  entriesOf,
  exhaustedCycle,
  exhaustedLinkOf,
  follow,
  onwardLinksOf,
  type Spot,
} from '../../lib/chains/file/links.ts'
import { uniqueBy } from '../../lib/core/lists.ts'
import { groupBy } from '../../lib/core/lookups.ts'
import { type Check, spotsOf } from './rule.ts'

const boundOf = ({ chain, node }: Spot) => exhaustedLinkOf(chain.nodes[node])

/**
 * For each way back that a depth-first search finds, the first node of that loop which `isWanted`. The search keeps
 * its own stack, since a chain may be longer than JavaScript's.
 */
function findLoopHeads(starts: Spot[], onward: (spot: Spot) => Spot[], isWanted: (spot: Spot) => boolean): Spot[] {
  const heads: Spot[] = []
  const seen = new Set<string>()
  const path: { spot: Spot; rest: Spot[] }[] = []
  const placesInPath = new Map<string, number>()
  function enter(spot: Spot): void {
    const key = keyOf(spot)
    const place = placesInPath.get(key)
    if (place !== undefined) {
      const head = isWanted(spot) ? spot : path.slice(place).find((step) => isWanted(step.spot))?.spot
      if (head) heads.push(head)
    } else if (!seen.has(key)) {
      seen.add(key)
      placesInPath.set(key, path.length)
      path.push({ spot, rest: onward(spot).toReversed() })
    }
  }
  for (const start of starts) {
    enter(start)
    for (let last = path.at(-1); last; last = path.at(-1)) {
      const next = last.rest.pop()
      if (next) {
        enter(next)
      } else {
        placesInPath.delete(keyOf(last.spot))
        path.pop()
      }
    }
  }
  return uniqueBy(heads, keyOf)
}

/** The keys of the nodes that have a way to an end. */
function findWaysToEnd(chain: Chain, library: Library): Set<string> {
  const ways: { from: Spot; to: Spot }[] = []
  const ends: Spot[] = []
  for (const spot of reach(spotsOf(chain), (from) => exitsOf(from, library))) {
    for (const next of exitsOf(spot, library)) {
      if (next) ways.push({ from: spot, to: next })
      else ends.push(spot)
    }
  }
  const waysInto = groupBy(ways, ({ to }) => keyOf(to))
  const before = (spot: Spot) => waysInto.get(keyOf(spot))?.map(({ from }) => from) ?? []
  return new Set(reach(ends, before).map(keyOf))
}

export const checkLoops: Check = ({ chain, library, error, warn, reportFault }) => {
  const spots = spotsOf(chain)
  const canEnd = findWaysToEnd(chain, library)
  for (const { node } of spots.filter((spot) => !canEnd.has(keyOf(spot))))
    error(
      'no-end',
      ['nodes', node],
      `node ${node} has no way to an end`,
      'Give the loop a choice or an "on_exhausted" that leaves it.',
    )

  // In the long run a node with a bound is exhausted, and every arrival at it takes that one way.
  function onward(spot: Spot): Spot[] {
    const bound = boundOf(spot)
    const links = bound ? [bound] : onwardLinksOf(spot.chain.nodes[spot.node])
    return links.flatMap((link) => unlessFaulty(() => follow(spot, link, library)) ?? [])
  }
  // A loop with no way out has its error already.
  const isHere = (spot: Spot) => spot.chain === chain && canEnd.has(keyOf(spot))
  const amongBounded = (spot: Spot) => onward(spot).filter(boundOf)
  const stuck = findLoopHeads(spots.filter(boundOf), amongBounded, isHere)
  for (const spot of stuck) reportFault(exhaustedCycle(spot))

  // From the entries first, so that a loop is reported at the node where a session comes into it.
  const entries = entriesOf(chain).flatMap(({ node }) => (Object.hasOwn(chain.nodes, node) ? [{ chain, node }] : []))
  const hint = 'Give a node of the loop "max_visits", and an "on_exhausted" that leads out of it.'
  for (const { node } of findLoopHeads([...entries, ...spots], onward, (spot) => isHere(spot) && !boundOf(spot)))
    warn('unbounded-loop', ['nodes', node], `node ${node} is in a loop that nothing bounds`, hint)
}
