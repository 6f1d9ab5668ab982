// What it means that a form looked different as one field was given one value after another.

import type { LiveField, ShownField } from '../../../hooks/fill.ts'

type Condition = NonNullable<LiveField['visible_if']>[number]

export interface Trial {
  /** The option's value; `true` for a tick or a text, and `false` for an empty field. */
  value: string | boolean
  shown: ShownField[]
}

export interface Dependency {
  key: string
  /** When the field shows and can be set, if it does not always. */
  condition?: Condition
  hasOtherOptions: boolean
}

function conditionOf(key: string, showing: Trial[], others: Trial[]): Condition {
  const listed = (trials: Trial[]) => trials.flatMap(({ value }) => (typeof value === 'string' ? value : []))
  const isEmpty = ({ value }: Trial) => value === false
  if (others.every(isEmpty)) return { key, op: 'set', values: [] }
  if (showing.every(isEmpty)) return { key, op: 'unset', values: [] }
  if (showing.some(isEmpty) || showing.length > others.length * 3) return { key, op: 'is-not', values: listed(others) }
  return { key, op: 'is', values: listed(showing) }
}

/** The fields that came, went, or had other options in the trials of the field `key`. */
export function findDependencies(key: string, trials: Trial[]): Dependency[] {
  const keys = new Set(trials.flatMap(({ shown }) => shown.map((field) => field.key)))
  keys.delete(key)
  return [...keys].flatMap((other) => {
    const seenIn = ({ shown }: Trial) => shown.find((field) => field.key === other && !field.obstacle)
    const showing = trials.filter(seenIn)
    const others = trials.filter((trial) => !seenIn(trial))
    const lists = new Set(showing.flatMap((trial) => JSON.stringify(seenIn(trial)?.options) ?? []))
    const condition = showing.length > 0 && others.length > 0 ? conditionOf(key, showing, others) : undefined
    return condition || lists.size > 1 ? [{ key: other, condition, hasOtherOptions: lists.size > 1 }] : []
  })
}
