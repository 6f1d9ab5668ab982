import { positionsOf } from '../../lib/chains/check/positions.ts'
import { unlessFaulty } from '../../lib/chains/file/fault.ts'
import { assertEntry, entriesOf, entryNode } from '../../lib/chains/file/links.ts'
import { headFaults, nodeFaults } from '../../lib/chains/file/shape.ts'
import { itemsOf, mappingOf } from '../../lib/core/mapping.ts'
import type { Check } from './rule.ts'

/** The places in a list that repeat an earlier item. */
function repeats(names: unknown[]): { name: unknown; at: number }[] {
  const seen = new Set<unknown>()
  const repeated: { name: unknown; at: number }[] = []
  for (const [at, name] of names.entries()) {
    if (seen.has(name) && name !== undefined) repeated.push({ name, at })
    seen.add(name)
  }
  return repeated
}

const checkEntries: Check = ({ chain, error, reportFault }) => {
  const { entry, entries } = chain.data
  const named = itemsOf(entries).map(mappingOf)
  if (entriesOf(chain).length === 0) unlessFaulty(() => entryNode(chain), reportFault)
  if (typeof entry === 'string') unlessFaulty(() => assertEntry(chain, entry, ['entry'], '"entry"'), reportFault)
  for (const [at, { name, node }] of named.entries()) {
    // One slip in both places is one fault.
    if (typeof node === 'string' && node !== entry)
      unlessFaulty(() => assertEntry(chain, node, ['entries', at, 'node'], `entry "${name}"`), reportFault)
  }
  for (const { name, at } of repeats(named.map(({ name }) => name)))
    error('duplicate', ['entries', at], `two entries are named "${name}"`, 'Rename one.')
}

/** Required fields, the shape of each node, entries, and what is written twice. */
export const checkFormat: Check = (inspection) => {
  const { chain, error, warn, reportFault } = inspection
  const { chain_id: id, variables } = chain.data
  const ofNodes = Object.keys(chain.nodes).flatMap((node) => nodeFaults(chain, node))
  for (const { fault } of [...headFaults(chain), ...ofNodes])
    reportFault(fault, ['chain.unknown-key', 'chain.unenforced'].includes(fault.code) ? 'warning' : 'error')
  if (typeof id === 'string' && id !== chain.id)
    error('id', ['chain_id'], `"chain_id" is "${id}", but the file is ${chain.id}.json`, 'Make them the same.')
  for (const { keys } of positionsOf(chain).duplicates) {
    const subject = keys.length === 2 && keys[0] === 'nodes' ? `node ${keys[1]}` : `"${keys.join('.')}"`
    error('duplicate', keys, `${subject} is written twice, and only the last one counts`, 'Rename one, or remove it.')
  }
  for (const [node, value] of Object.entries(chain.nodes)) {
    const labels = itemsOf(mappingOf(value).choices).map((choice) => mappingOf(choice).label)
    for (const { name, at } of repeats(labels))
      warn(
        'duplicate',
        ['nodes', node, 'choices', at],
        `node ${node} has two choices labelled "${name}"`,
        'Rename one.',
      )
  }
  for (const [name, declaration] of Object.entries(mappingOf(variables))) {
    const { type, default: value } = mappingOf(declaration)
    const keys = ['variables', name, 'default']
    if (value !== undefined && typeof type === 'string' && typeof value !== type)
      warn('variable', keys, `the default of ${name} is not a ${type}`, 'Correct the default or the type.')
  }
  if (Object.keys(chain.nodes).length > 0) checkEntries(inspection)
}
