import type { FormReading } from '../../../hooks/page-schema.ts'
import { groupBy } from '../../../lib/core/lookups.ts'
import type { Position } from '../evaluator/values.ts'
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
  places: Record<string, Position>
  /** The facts that the code has and the reader could not work out. */
  unresolved: Map<string, { text: string; at: Position }>
  rules: { text: string; at: Position }[]
}

/** Sets a fact that the code shows at `at`. */
export function setFact<Fact extends keyof Facts>(draft: Draft, fact: Fact, value: Facts[Fact], at: Position): void {
  draft.facts[fact] = value
  draft.places[fact] = at
  draft.unresolved.delete(fact)
}

/** Notes that the code has a fact which the reader cannot work out, unless the fact is known already. */
export function markUnresolved(draft: Draft, fact: string, text: string, at: Position): void {
  if (!draft.places[fact] && !draft.unresolved.has(fact)) draft.unresolved.set(fact, { text, at })
}

export function addLimit(draft: Draft, name: keyof Limits, value: string | number, at: Position): void {
  const before = draft.facts.limits?.[name]
  // Of two limits both hold, so the tighter one counts.
  const pick = name.startsWith('min') ? Math.max : Math.min
  const tighter = typeof before === 'number' && typeof value === 'number' ? pick(before, value) : value
  if (tighter !== before) setFact(draft, 'limits', { ...draft.facts.limits, [name]: tighter }, at)
}

/** A field's facts are read from its first control, so a text box goes before the prefix select beside it. */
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
    const places = { key: (controls[0].binder ?? controls[0].node).at }
    return { key, controls, surroundings, facts: {}, places, unresolved: new Map(), rules: [] }
  })
}
