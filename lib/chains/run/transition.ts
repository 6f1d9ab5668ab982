import type { ChainVariables } from '../../../hooks/chain.ts'
import { UserError } from '../../core/errors.ts'
import { ChainFault } from '../file/fault.ts'
import {
  type ChainFinder,
  descend,
  exhaustedCycle,
  exhaustedLinkOf,
  follow,
  jumpOf,
  type Link,
  type Spot,
} from '../file/links.ts'
import { type Decision, type Delegate, nodeOf } from '../file/shape.ts'
import { pick, withDefaults } from './variables.ts'

export const MAX_DELEGATION_DEPTH = 16

export interface Frame extends Spot {
  variables: ChainVariables
}

/** Where a session stands. `stack` holds the delegates that wait for it, outermost first. */
export interface Position extends Frame {
  stack: Frame[]
}

/** How often the session has been shown this node. */
export type CountVisits = (position: Position) => number

/** All that the state machine reads. */
export interface Surroundings {
  finder: ChainFinder
  countVisits: CountVisits
}

/** What happened on the way from one node to the next, by the names that `done` prints. */
export interface Passage {
  /** The label of the choice that was taken. */
  choice?: string
  default_taken?: true
  routed_from?: string
  returned_from_delegate?: true
}

export interface Move {
  /** At the end, the last node of the outermost chain, or else the step that failed. */
  position: Position
  ended: boolean
  failed?: true
  passage: Passage
  /** The nodes that were passed over, since they have had their `max_visits`. */
  exhausted: Position[]
}

/** A move before the bounds are applied to it. */
type PlainMove = Omit<Move, 'exhausted'>

const listChoices = ({ choices }: Decision) => choices.map(({ label }, at) => `${at + 1} (${label})`).join(', ')

/** A number is an index, unless no choice has that index and one has it as its label. */
function indexOf({ choices }: Decision, choice: string): number {
  const text = choice.trim()
  if (/^\d+$/.test(text) && choices[Number(text) - 1]) return Number(text) - 1
  const plain = (label: string) => label.normalize().trim().toLowerCase()
  const exact = choices.findIndex(({ label }) => label === text)
  return exact >= 0 ? exact : choices.findIndex(({ label }) => plain(label) === plain(text))
}

function decide({ chain, node: id }: Spot, node: Decision, choice: string | undefined): [Link, Passage] {
  const refusal = (problem: string) =>
    new UserError('chain.choice', `${chain.id}:${id} ${problem}. The choices are ${listChoices(node)}`, {
      hint: 'Give the number or the label as the choice. Nothing was changed.',
    })
  if (!choice?.trim()) throw refusal('is a decision, and needs a choice')
  const at = indexOf(node, choice)
  const chosen = node.choices[at]
  if (chosen) return [{ target: chosen.next, keys: ['choices', at, 'next'] }, { choice: chosen.label }]
  if (node.default === undefined) throw refusal(`has no choice "${choice}", and no default`)
  return [{ target: node.default, keys: ['default'] }, { default_taken: true }]
}

function enter({ stack, ...parent }: Position, node: Delegate, finder: ChainFinder): PlainMove {
  if (stack.length >= MAX_DELEGATION_DEPTH) {
    const detail = `node ${parent.node} would delegate more than ${MAX_DELEGATION_DEPTH} levels deep`
    throw new ChainFault('too-deep', parent.chain, [], detail, 'For a loop, use a jump or a decision that points back.')
  }
  const child = descend(parent, finder) as Spot
  const passed = node.pass_variables ? pick(parent.variables, node.pass_variables) : parent.variables
  const position = { ...child, variables: withDefaults(child.chain, passed), stack: [...stack, parent] }
  return { position, ended: false, passage: {} }
}

function leave(from: Position, link: Link, passage: Passage, finder: ChainFinder): PlainMove {
  const spot = follow(from, link, finder)
  if (spot && jumpOf(link.target) === undefined) return { position: { ...from, ...spot }, ended: false, passage }
  if (spot) {
    const position = { ...from, ...spot, variables: withDefaults(spot.chain, from.variables) }
    return { position, ended: false, passage: { ...passage, routed_from: from.chain.id } }
  }
  const parent = from.stack.at(-1)
  if (!parent) return { position: from, ended: true, passage }
  // Read now, and not when the delegate was entered, so that a target fixed in the meantime counts.
  const { next = null, receive_variables: names = [] } = nodeOf(parent.chain, parent.node) as Delegate
  const variables = withDefaults(parent.chain, { ...parent.variables, ...pick(from.variables, names) })
  const back = { ...parent, variables, stack: from.stack.slice(0, -1) }
  return leave(back, { target: next, keys: ['next'] }, { ...passage, returned_from_delegate: true }, finder)
}

function finish(from: Position, choice: string | undefined, finder: ChainFinder): PlainMove {
  const node = nodeOf(from.chain, from.node)
  if (node.type === 'delegate') return enter(from, node, finder)
  if (node.type === 'decision') return leave(from, ...decide(from, node, choice), finder)
  // The delegates that wait for it do not go on, since their chain has not done what they asked.
  if (node.outcome === 'failed') return { position: from, ended: true, failed: true, passage: {} }
  return leave(from, { target: node.next ?? null, keys: ['next'] }, {}, finder)
}

const isSamePlace = (a: Position, b: Position) =>
  a.chain.path === b.chain.path && a.node === b.node && a.stack.length === b.stack.length

/** The state machine: what finishing the current node leads to. */
export function transition(from: Position, choice: string | undefined, { finder, countVisits }: Surroundings): Move {
  const exhausted: Position[] = []
  let move = finish(from, choice, finder)
  while (!move.ended) {
    const { position, passage } = move
    const node = nodeOf(position.chain, position.node)
    if (node.max_visits === undefined || countVisits(position) < node.max_visits) break
    const link = exhaustedLinkOf(node)
    if (!link) {
      const detail = `node ${position.node} has had its "max_visits", and has no "on_exhausted" to go to`
      throw new ChainFault('node', position.chain, [], detail, 'Add the target that comes after the last round.')
    }
    if (exhausted.some((other) => isSamePlace(other, position))) throw exhaustedCycle(position)
    exhausted.push(position)
    move = leave(position, link, passage, finder)
  }
  return { ...move, exhausted }
}
