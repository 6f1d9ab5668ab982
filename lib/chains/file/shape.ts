// Checks a chain and its nodes against their schemas, and tells the faults that stop a session from the others.

import type { Chain } from '../../../hooks/chain.ts'
import {
  type ChainHead,
  type DecisionNode,
  type DelegateNode,
  decisionSchema,
  delegateSchema,
  headSchema,
  type StepNode,
  stepSchema,
} from '../../../hooks/chain-schema.ts'
import { isMapping, mappingOf, own } from '../../core/mapping.ts'
import { valueAt, violations } from '../../core/schema/violations.ts'
import { didYouMean, nearest } from '../../core/text/suggest.ts'
import { ENFORCING_KEYS, findUnpairedKeys, hintForStrayKey, meansFailure } from './enforcing-keys.ts'
import { ChainFault } from './fault.ts'

/** A session can do without some of the keys that the format requires. */
type Lacking<Node, Key extends keyof Node> = Omit<Node, Key> & Partial<Pick<Node, Key>>

export type Step = Lacking<StepNode, 'name' | 'next'>
export type Decision = Lacking<DecisionNode, 'name' | 'default'>
export type Delegate = Lacking<DelegateNode, 'name'>
export type ChainNode = Step | Decision | Delegate
export type Head = Pick<ChainHead, 'entry' | 'entries' | 'preload' | 'variables'>

export interface ShapeFault {
  fault: ChainFault
  /** A session cannot go on past it. */
  blocks: boolean
  /** The key of the node that a session goes on without. */
  ignoredKey?: string
}

/** Past this many nodes, a chain is hard to take in. */
export const ADVISED_NODES = 12

const SCHEMAS = { step: stepSchema, decision: decisionSchema, delegate: delegateSchema }
export const NODE_TYPES = Object.keys(SCHEMAS) as ChainNode['type'][]
const NEEDED_TO_RUN = ['entry', 'entries', 'preload', 'variables', 'nodes']

const NOT_ENFORCED = ', so it is not enforced'

export function headFaults(chain: Chain): ShapeFault[] {
  return violations(headSchema, chain.data).map(({ path, message, hint, keyword }) => {
    const unknown = keyword === 'additionalProperties'
    const stray = unknown && path.length === 1 && hintForStrayKey(path[0] ?? '')
    if (stray) return { fault: new ChainFault('unenforced', chain, path, message + NOT_ENFORCED, stray), blocks: false }
    const fault = new ChainFault(unknown ? 'unknown-key' : 'field', chain, path, message, hint)
    return { fault, blocks: !unknown && NEEDED_TO_RUN.includes(path[0] ?? '') }
  })
}

export function nodeFaults(chain: Chain, id: string): ShapeFault[] {
  const node = own(chain.nodes, id)
  const fault = (kind: string, keys: string[], detail: string, hint: string, blocks = true) => ({
    fault: new ChainFault(kind, chain, ['nodes', id, ...keys], `node ${id}${detail}`, hint),
    blocks,
  })
  if (!isMapping(node)) return [fault('node', [], ' is not an object', 'Give it a type and a name.')]
  const schema = typeof node.type === 'string' ? own(SCHEMAS, node.type) : undefined
  if (!schema) {
    const detail = node.type === undefined ? ' has no type' : ` has the unknown type ${JSON.stringify(node.type)}`
    return [fault('node-type', ['type'], detail, didYouMean(String(node.type), NODE_TYPES))]
  }
  const unused = Object.keys(schema.properties).filter(
    (key) => !(key in node) && !['name', 'description', ...ENFORCING_KEYS].includes(key),
  )
  const faults = violations(schema, node).map(({ path, message, hint, keyword, missing = '' }): ShapeFault => {
    const key = path.at(-1) ?? ''
    const isUnknown = keyword === 'additionalProperties'
    const remedy = isUnknown ? hintForStrayKey(key) : ENFORCING_KEYS.includes(key) && hint
    if (remedy && meansFailure(key, valueAt(node, path))) return fault('node', path, `: ${message}`, remedy)
    if (remedy)
      return { ...fault('unenforced', path, `: ${message}${NOT_ENFORCED}`, remedy, false), ignoredKey: path.join('.') }
    // Other loaders take a step with no `next` for an end.
    const dispensable = path.length === 0 && ['name', 'default', 'next'].includes(missing)
    if (!isUnknown) return fault('node', path, `: ${message}`, hint, !dispensable)
    // Ignored, a slip such as "Next" would drop steps or text without a word.
    const isSlip = path.length === 1 && nearest(path[0] ?? '', unused) !== undefined
    return fault(isSlip ? 'node' : 'unknown-key', path, `: ${message}`, hint, isSlip)
  })
  const { content_files: files, content_ref: ref, content_inline: inline } = node
  if (node.type === 'step' && !ref && !inline && !(Array.isArray(files) && files.length > 0))
    faults.push(fault('node', [], ' has no content', 'Give it content_ref, content_files or content_inline.'))
  for (const { key, partner, hint } of findUnpairedKeys(node))
    faults.push(fault('node', [key], ` has "${key}" but no "${partner}"`, hint, false))
  if (node.type === 'step' && node.outcome === 'failed' && typeof node.next === 'string') {
    const hint = 'Set its "next" to null, or move "outcome" to the last step.'
    faults.push(fault('node', ['outcome'], ' has the outcome "failed", but the chain does not end there', hint))
  }
  return faults
}

function refuse(faults: ShapeFault[]): void {
  const blocking = faults.find(({ blocks }) => blocks)
  if (blocking) throw blocking.fault
}

/** What a session needs of a chain beside its nodes. */
export function headOf(chain: Chain): Head {
  refuse(headFaults(chain))
  return chain.data as Head
}

/** A node that a session can use. */
export function nodeOf(chain: Chain, id: string): ChainNode {
  if (Object.keys(chain.data).length === 0) {
    const hint = 'Restore it. `chain-loader validate` shows the fault.'
    throw new ChainFault('broken', chain, [], 'the file is gone or broken', hint)
  }
  if (!Object.hasOwn(chain.nodes, id))
    throw new ChainFault('no-node', chain, [], `there is no node "${id}"`, didYouMean(id, Object.keys(chain.nodes)))
  const faults = nodeFaults(chain, id)
  refuse(faults)
  const isKept = ([key]: [string, unknown]) => !faults.some(({ ignoredKey }) => ignoredKey === key)
  return Object.fromEntries(Object.entries(mappingOf(chain.nodes[id])).filter(isKept)) as ChainNode
}

/** What to tell an agent that has finished a node with a key that was not enforced. */
export const warningsOfUnenforced = (chain: Chain, id: string) =>
  nodeFaults(chain, id).flatMap(({ fault, ignoredKey }) => (ignoredKey ? `${fault.message}. ${fault.hint}` : []))
