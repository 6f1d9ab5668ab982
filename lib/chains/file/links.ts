// The ways between nodes and chains: entries, targets, jumps and delegation.

import type { Chain } from '../../../hooks/chain.ts'
import { cached } from '../../core/lookups.ts'
import { itemsOf, mappingOf, own } from '../../core/mapping.ts'
import { plural } from '../../core/text/text.ts'
import { limitOf } from './enforcing-keys.ts'
import { ChainFault, type Keys } from './fault.ts'
import { hintAmong } from './hints.ts'

/** A node in a chain. */
export interface Spot {
  chain: Chain
  node: string
}

/** How chains reach each other. */
export interface ChainFinder {
  /** The chain of that name as `from` sees it, or else the fault in words. */
  find(name: string, from: Chain): Chain | { detail: string; hint: string }
}

/** One way out of a node. A `null` target is an end. */
export interface Link {
  target: string | null
  /** Within the node. */
  keys: Keys
  label?: string
}

export interface Entry {
  name: string
  node: string
  description: string
}

export const jumpOf = (target: string | null) => /^(?:->|→)\s*(.*)/s.exec(target ?? '')?.[1]

const isTarget = (target: unknown) => target === null || typeof target === 'string'

/** The ways on from a node that is done, as far as a faulty one shows them. */
export function onwardLinksOf(value: unknown): Link[] {
  const node = mappingOf(value)
  const choices = itemsOf(node.choices).map(mappingOf)
  const written: (Omit<Link, 'target'> & { target: unknown })[] = [
    ...choices.map(({ next, label }, at) => ({ target: next, keys: ['choices', at, 'next'], label: String(label) })),
    { target: node.default, keys: ['default'], label: 'default' },
    { target: node.type === 'decision' ? undefined : node.next, keys: ['next'] },
  ]
  const given = written.filter((link): link is Link => isTarget(link.target))
  return given.length > 0 ? given : [{ target: null, keys: [] }]
}

/** The way that a session takes in place of a node which has had its `max_visits`. */
export function exhaustedLinkOf(value: unknown): Link | undefined {
  const [limit, target] = [limitOf(value), mappingOf(value).on_exhausted]
  if (limit === undefined || !isTarget(target)) return undefined
  return { target, keys: ['on_exhausted'], label: `after ${plural(limit, 'round')}` }
}

/** The fault of a node whose `on_exhausted` leads back to it through nodes that have a bound too. */
export function exhaustedCycle({ chain, node }: Spot): ChainFault {
  const detail = `node ${node} has an "on_exhausted" that leads back to it when every node on the way is exhausted`
  const hint = 'Point it at a node outside the loop.'
  return new ChainFault('exhausted-cycle', chain, ['nodes', node, 'on_exhausted'], detail, hint)
}

/** Every way out of a node. */
export const linksOf = (value: unknown): Link[] => onwardLinksOf(value).concat(exhaustedLinkOf(value) ?? [])

export const endsInFailure = (node: unknown, { target, keys }: Link) =>
  target === null && keys[0] !== 'on_exhausted' && mappingOf(node).outcome === 'failed'

/** The ways into a chain, the default one first. */
export const entriesOf = cached(({ data }: Chain): Entry[] => {
  const named = itemsOf(data.entries)
    .map(mappingOf)
    .filter(({ name, node }) => typeof name === 'string' && typeof node === 'string')
    .map(({ name, node, description = '' }) => ({ name, node, description: String(description) }) as Entry)
  if (named.length > 0 || typeof data.entry !== 'string') return named
  return [{ name: 'default', node: data.entry, description: '' }]
})

/** The place of each name among a chain's entries. Of two with one name, the first counts. */
const entryPlaces = cached((chain: Chain) => {
  const places = entriesOf(chain).map(({ name }, at) => [name, at] as const)
  return new Map(places.reverse())
})

const entryHint = (chain: Chain, name: string) =>
  hintAmong(chain, 'entries', () => entriesOf(chain).map((entry) => entry.name), name)

function assertNode(chain: Chain, id: string, kind: string, keys: Keys, subject: string): string {
  if (Object.hasOwn(chain.nodes, id)) return id
  const hint = hintAmong(chain, 'nodes', () => Object.keys(chain.nodes), id)
  throw new ChainFault(kind, chain, keys, `${subject} points at "${id}", which does not exist`, hint)
}

export const assertEntry = (chain: Chain, id: string, keys: Keys, subject: string) =>
  assertNode(chain, id, 'bad-entry', keys, subject)

/** The node at which a named entry starts; with no name, the default one. */
export function entryNode(chain: Chain, name?: string): string {
  const entries = entriesOf(chain)
  const at = name === undefined ? 0 : (entryPlaces(chain).get(name) ?? -1)
  const entry = entries[at]
  const keys = itemsOf(chain.data.entries).length > 0 ? ['entries', at, 'node'] : ['entry']
  if (entry) return assertEntry(chain, entry.node, keys, `entry "${entry.name}"`)
  if (entries.length === 0)
    throw new ChainFault('bad-entry', chain, [], 'there is no entry', 'Add "entry" or "entries".')
  throw new ChainFault('no-entry', chain, [], `there is no entry "${name}"`, entryHint(chain, name ?? ''))
}

function findFrom(from: Spot, name: string, keys: Keys, verb: string, finder: ChainFinder): Chain {
  const found = finder.find(name, from.chain)
  if (!('detail' in found)) return found
  const detail = `node ${from.node} ${verb} "${name}", ${found.detail}`
  throw new ChainFault('bad-target', from.chain, ['nodes', from.node, ...keys], detail, found.hint)
}

/** Where a link leads; `undefined` for an end. */
export function follow(from: Spot, link: Link, finder: ChainFinder): Spot | undefined {
  if (link.target === null) return undefined
  const jump = jumpOf(link.target)
  if (jump === undefined) {
    const keys = ['nodes', from.node, ...link.keys]
    return { chain: from.chain, node: assertNode(from.chain, link.target, 'bad-target', keys, `node ${from.node}`) }
  }
  const chain = findFrom(from, jump, link.keys, 'jumps to', finder)
  return { chain, node: entryNode(chain) }
}

/** The node at which a delegate's chain starts; `undefined` for any other node. */
export function descend(from: Spot, finder: ChainFinder): Spot | undefined {
  const { type, chain: name, entry_name } = mappingOf(own(from.chain.nodes, from.node))
  if (type !== 'delegate' || typeof name !== 'string') return undefined
  const chain = findFrom(from, name, ['chain'], 'delegates to', finder)
  const entry = typeof entry_name === 'string' ? entry_name : undefined
  if (entry === undefined || entryPlaces(chain).has(entry)) return { chain, node: entryNode(chain, entry) }
  const detail = `node ${from.node} names the entry "${entry}", which ${chain.id} does not have`
  throw new ChainFault('bad-target', from.chain, ['nodes', from.node, 'entry_name'], detail, entryHint(chain, entry))
}
