import type { FormReading } from '../../../hooks/page-schema.ts'
import { groupBy } from '../../../lib/core/lookups.ts'
import type { At } from '../evaluator/values.ts'
import type { Control } from './controls.ts'
import { ancestorsOf, type Node } from './tree.ts'

export type Facts = Omit<FormReading['fields'][number], 'key' | 'evidence'>
export type Limits = NonNullable<Facts['limits']>

/** A field while it is being read. */
export interface Draft {
  key: string
  /** Several for radios and checkboxes, and for a field that the page has in two places. */
  controls: [Control, ...Control[]]
  /** The elements around it that hold no other field, nearest first. */
  surroundings: Node[]
  facts: Facts
  /** Its label is only its placeholder, so the page has no such label to find it by. */
  isUnlabelled?: boolean
  /** Where each fact was found. */
  places: Record<string, At>
  /** The facts that the code has and the reader could not work out. */
  doubts: Map<string, { text: string; at: At }>
  rules: { text: string; at: At }[]
}

export function learn<Fact extends keyof Facts>(draft: Draft, fact: Fact, value: Facts[Fact], at: At): void {
  draft.facts[fact] = value
  draft.places[fact] = at
  draft.doubts.delete(fact)
}

export function doubt(draft: Draft, fact: string, text: string, at: At): void {
  if (!draft.places[fact] && !draft.doubts.has(fact)) draft.doubts.set(fact, { text, at })
}

export function limit(draft: Draft, name: keyof Limits, value: string | number, at: At): void {
  const before = draft.facts.limits?.[name]
  // Of two limits, both hold.
  const tighter =
    typeof before === 'number' && typeof value === 'number'
      ? (name.startsWith('min') ? Math.max : Math.min)(before, value)
      : value
  if (tighter !== before) learn(draft, 'limits', { ...draft.facts.limits, [name]: tighter }, at)
}

/** The first control speaks for a field, and a text box does that better than the prefix beside it. */
function mainFirst(controls: Draft['controls']): Draft['controls'] {
  const [first] = controls
  const main = first.type === 'enum' && controls.find(({ type, binder }) => type === 'text' && binder === first.binder)
  return main ? [main, ...controls.filter((control) => control !== main)] : controls
}

/** Gathers controls into fields by their keys. */
export function draftsOf(keyed: { key: string; control: Control }[], form: Node): Draft[] {
  const keysWithin = new Map<Node, Set<string>>()
  for (const { key, control } of keyed)
    for (const node of ancestorsOf(control.node)) keysWithin.set(node, (keysWithin.get(node) ?? new Set()).add(key))
  return [...groupBy(keyed, ({ key }) => key)].map(([key, [first, ...rest]]) => {
    const controls = mainFirst([first.control, ...rest.map(({ control }) => control)])
    const upward = ancestorsOf(controls[0].node)
    const end = upward.findIndex((node) => node === form || ['step', 'tab', 'rows'].includes(node.role ?? ''))
    const surroundings = upward.slice(0, end).filter((node) => keysWithin.get(node)?.size === 1)
    return {
      key,
      controls,
      surroundings,
      facts: {},
      places: { key: (controls[0].binder ?? controls[0].node).at },
      doubts: new Map(),
      rules: [],
    }
  })
}
