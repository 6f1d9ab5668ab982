import type { Chain } from '../../hooks/chain.ts'
import { mappingOf, own } from '../core/mapping.ts'
import { excerpt } from '../core/text/text.ts'
import { describeDemands } from './file/enforcing-keys.ts'
import { endsInFailure, entriesOf, jumpOf, type Link, linksOf } from './file/links.ts'

/** Where a session has been in one chain. */
export interface Trail {
  done: Set<string>
  current?: string
  took(from: string, link: Link): boolean
}

const BRACKETS = { step: ['[', ']'], decision: ['{', '}'], delegate: ['[[', ']]'] }

/** Any character that Mermaid or HTML could act on becomes an entity. */
const SPECIAL = /[^\p{L}\p{N} .,!?'/()+=_:-]|\b_|_\b|:(?! )/gu
const toEntity = (character: string) => `#${character.codePointAt(0)};`
const escaped = (text: string) => excerpt(text, 80).replace(SPECIAL, toEntity) || ' '
const quoted = (...lines: string[]) => `"${lines.map(escaped).join('<br>')}"`

const ARROWS = { default: '-.->', on_exhausted: '==>' }

/** Stands for the end after a failing step, among the targets. No node's id is empty. */
const FAILED_END = ''

/** The label of a target that is no node of the chain. */
function labelOfOutside(target: string | null): string {
  if (target === null) return 'end'
  if (target === FAILED_END) return 'failed'
  const jump = jumpOf(target)
  return jump === undefined ? `missing node ${target}` : `chain ${jump}`
}

/** A flowchart. Its ids are our own, since a chain's may be words that Mermaid reserves. */
export function mermaidOf(chain: Chain, trail?: Trail): string {
  const ids = new Map<string | null, string>(Object.keys(chain.nodes).map((id, at) => [id, `n${at}`]))
  const shapes = Object.entries(chain.nodes).map(([id, value]) => {
    const { type, name = '', chain: child } = mappingOf(value)
    const [open, close] = own(BRACKETS, String(type)) ?? BRACKETS.step
    const title = `${id} ${name}${type === 'delegate' ? ` (${child})` : ''}`
    return `${ids.get(id)}${open}${quoted(title, ...describeDemands(value))}${close}`
  })
  function idOf(target: string | null): string {
    if (!ids.has(target)) {
      shapes.push(`n${ids.size}([${quoted(labelOfOutside(target))}])`)
      ids.set(target, `n${ids.size}`)
    }
    return ids.get(target) ?? ''
  }
  const starts = entriesOf(chain).map(({ name, node }, at) => ({
    line: `e${at}([${quoted(name)}]) --> ${idOf(node)}`,
    taken: false,
  }))
  const ways = Object.entries(chain.nodes).flatMap(([id, value]) =>
    linksOf(value).map((link) => {
      const { label, keys } = link
      const arrow = own(ARROWS, String(keys[0])) ?? '-->'
      const target = endsInFailure(value, link) ? FAILED_END : link.target
      const caption = label === undefined ? '' : `|${quoted(label)}|`
      const taken = trail?.took(id, link) === true
      return { line: `${idOf(id)} ${arrow}${caption} ${idOf(target)}`, taken }
    }),
  )
  const edges = [...starts, ...ways]
  const known = (nodes: (string | undefined)[]) => nodes.flatMap((id) => (id ? (ids.get(id) ?? []) : [])).join(',')
  const [done, current] = [known([...(trail?.done ?? [])]), known([trail?.current])]
  const taken = edges.flatMap((edge, at) => (edge.taken ? [at] : [])).join(',')
  const marks = [
    ids.has(FAILED_END) && [
      'classDef failed fill:#ffd8d3,stroke:#cf222e,color:#111',
      `class ${ids.get(FAILED_END)} failed`,
    ],
    done && ['classDef done fill:#d3f2dc,stroke:#1a7f37,color:#111', `class ${done} done`],
    current && ['classDef current fill:#fff1b8,stroke:#9a6700,stroke-width:3px,color:#111', `class ${current} current`],
    taken && [`linkStyle ${taken} stroke:#1a7f37,stroke-width:3px`],
  ].flatMap((lines) => lines || [])
  return ['flowchart TD', ...shapes, ...edges.map(({ line }) => line), ...marks].join('\n  ')
}
