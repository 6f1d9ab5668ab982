import { onwardLinksOf } from '../../lib/chains/file/links.ts'
import { ADVISED_NODES } from '../../lib/chains/file/shape.ts'
import { mappingOf, own } from '../../lib/core/mapping.ts'
import type { Check } from './rule.ts'

const ADVISED_INLINE = 200

/** Each type's prefix, then a number or the name of a flow: S1, S_R1, D1, DEL1. */
const IDS = { step: ['S1', /^S[\d_]/], decision: ['D1', /^D[\d_]/], delegate: ['DEL1', /^(DEL|S)[\d_]/] } as const

/** What makes a chain easier to follow. None of it is an error. */
export const checkAdvice: Check = ({ chain, warn }) => {
  const nodes = Object.entries(chain.nodes)
  if (nodes.length > ADVISED_NODES) {
    const hint = `Past ${ADVISED_NODES}, move a flow into a chain of its own.`
    warn('size', ['nodes'], `the chain has ${nodes.length} nodes`, hint)
  }
  const isDecision = (id: string | null) => mappingOf(own(chain.nodes, id ?? '')).type === 'decision'
  for (const [id, value] of nodes) {
    const keys = ['nodes', id]
    const { type, content_inline: inline } = mappingOf(value)
    if (typeof inline === 'string' && inline.length >= ADVISED_INLINE) {
      const message = `node ${id} has ${inline.length} characters of inline text`
      const hint = `From ${ADVISED_INLINE} on, move it into a file under phases/.`
      warn('inline-length', [...keys, 'content_inline'], message, hint)
    }
    const following = onwardLinksOf(value).find(({ target }) => target !== id && isDecision(target))
    if (type === 'decision' && following) {
      const message = `node ${id} is a decision that leads straight to another, ${following.target}`
      warn('decisions', keys, message, 'Merge them into one.')
    }
    const [example, pattern] = own<readonly [string, RegExp]>(IDS, String(type)) ?? []
    if (pattern && !pattern.test(id))
      warn('node-id', keys, `node ${id} does not show by its id that it is a ${type}`, `Name it like ${example}.`)
  }
}
