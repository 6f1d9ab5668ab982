import { unlessFaulty } from '../file/fault.ts'
import type { Library } from '../file/library.ts'
import { descend, follow, linksOf, type Spot } from '../file/links.ts'

export const keyOf = ({ chain, node }: Spot) => `${chain.path}\0${node}`

/** Where each way out of a node leads: `undefined` for an end, and for a link that is faulty. */
export const exitsOf = (spot: Spot, library: Library) =>
  linksOf(spot.chain.nodes[spot.node]).map((link) => unlessFaulty(() => follow(spot, link, library)))

export const childOf = (spot: Spot, library: Library) => unlessFaulty(() => descend(spot, library))

/** The nodes that can be reached from these, themselves included. */
export function reach(starts: Spot[], onward: (spot: Spot) => (Spot | undefined)[]): Spot[] {
  const seen = new Map(starts.map((spot) => [keyOf(spot), spot]))
  for (const spot of seen.values())
    for (const next of onward(spot)) if (next && !seen.has(keyOf(next))) seen.set(keyOf(next), next)
  return [...seen.values()]
}

/** Every node that a session could come to, in any chain. */
export const reachFrom = (starts: Spot[], library: Library) =>
  reach(starts, (spot) => [...exitsOf(spot, library), childOf(spot, library)])
