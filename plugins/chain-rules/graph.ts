import { childOf, exitsOf, keyOf, reach, reachFrom } from '../../lib/chains/check/reach.ts'
import { type ChainFault, unlessFaulty } from '../../lib/chains/file/fault.ts'
import type { Library } from '../../lib/chains/file/library.ts'
import { descend, entriesOf, follow, linksOf, type Spot } from '../../lib/chains/file/links.ts'
import { remember } from '../../lib/core/lookups.ts'
import { checkLoops } from './loops.ts'
import { type Check, spotsOf } from './rule.ts'

const checkTargets: Check = ({ chain, library, error, reportFault }) => {
  for (const spot of spotsOf(chain)) {
    const said = new Set<string>()
    // A default often repeats a choice's target.
    const once = (fault: ChainFault) => {
      if (said.has(fault.message) || (fault.chain === chain && fault.code !== 'chain.bad-target')) return
      said.add(fault.message)
      if (fault.chain === chain) return reportFault(fault)
      const message = `node ${spot.node} cannot enter ${fault.chain.id}: ${fault.detail}`
      error('bad-target', ['nodes', spot.node], message, `Fix ${fault.chain.path}.`)
    }
    for (const link of linksOf(chain.nodes[spot.node])) unlessFaulty(() => follow(spot, link, library), once)
    unlessFaulty(() => descend(spot, library), once)
  }
}

const checkNames: Check = ({ chain, library, warn }) => {
  for (const spot of spotsOf(chain)) {
    const foreign = [...exitsOf(spot, library), childOf(spot, library)].flatMap((next) => next?.chain.id ?? [])
    for (const id of new Set(foreign.filter((other) => other !== chain.id))) {
      const [used, ...others] = library.matches(id, [chain.skillDir])
      if (others.length === 0) continue
      const message = `node ${spot.node} leads to ${used}, but "${id}" is also ${others.join(' and ')}`
      warn('ambiguous', ['nodes', spot.node], message, 'Give each chain an id of its own.')
    }
  }
}

const checkOrphans: Check = ({ chain, library, error }) => {
  const starts = new Set([chain.data.entry, ...entriesOf(chain).map(({ node }) => node)])
  const entries = spotsOf(chain).filter(({ node }) => starts.has(node))
  // With no entry at all, every node would be reported for that one fault.
  if (entries.length === 0) return
  const within = (spot: Spot) => exitsOf(spot, library).filter((next) => next?.chain === chain)
  const reached = new Set(reach(entries, within).map(({ node }) => node))
  const hint = 'Point a node or an entry at it, or remove it.'
  for (const node of Object.keys(chain.nodes).filter((id) => !reached.has(id)))
    error('orphan', ['nodes', node], `node ${node} cannot be reached from any entry`, hint)
}

const ADVISED_DEPTH = 2

/** Whether delegation goes more than `levels` deep from a chain's node on. */
function goesDeeper(start: Spot, levels: number, library: Library): boolean {
  let level = [start]
  for (let depth = 0; depth <= levels && level.length > 0; depth++)
    level = reach(level, (spot) => exitsOf(spot, library)).flatMap((spot) => childOf(spot, library) ?? [])
  return level.length > 0
}

const checkDelegation: Check = ({ chain, library, error, warn }) => {
  // Many nodes may delegate to one place, and what lies beyond it is walked once for them all.
  const walks = new Map<string, { reached: Set<string>; isDeep: boolean }>()
  const walkFrom = (child: Spot) => ({
    reached: new Set(reachFrom([child], library).map(keyOf)),
    isDeep: goesDeeper(child, ADVISED_DEPTH - 1, library),
  })
  for (const spot of spotsOf(chain)) {
    const child = childOf(spot, library)
    if (!child) continue
    const walk = remember(walks, keyOf(child), () => walkFrom(child))
    const keys = ['nodes', spot.node]
    const subject = `node ${spot.node} delegates to ${child.chain.id}`
    if (walk.reached.has(keyOf(spot))) {
      const hint = 'For a loop, use a jump or a decision that points back.'
      error('delegation-cycle', keys, `${subject}, which leads back to it`, hint)
    } else if (walk.isDeep) {
      const hint = 'Jump, or move the steps up a level.'
      warn('depth', keys, `${subject}, from where delegation goes past ${ADVISED_DEPTH} levels`, hint)
    }
  }
}

/** Targets, orphans, ways to an end, loops and delegation, across chains. */
export const GRAPH_CHECKS = [checkTargets, checkNames, checkOrphans, checkLoops, checkDelegation]
