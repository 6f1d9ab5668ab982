// The controls of Angular's reactive forms, as their classes make them.

import { initialValue, lastCallOf, propertyOf } from '../evaluator/symbols.ts'
import { firstDefined, type Value } from '../evaluator/values.ts'
import { prop, textProp } from './props.ts'
import { ancestorsOf, type Node } from './tree.ts'

export const groupAround = (node: Node) => firstDefined(ancestorsOf(node), (outer) => prop(outer, 'formGroup'))

/** A control, by its key within a form group. */
export function controlAt(group: Value, key: string): Value {
  let control = group
  for (const name of key.split(/\.|(?=\[\])/)) {
    const [children] = lastCallOf(initialValue(control))?.args ?? []
    if (name === '[]') control = Array.isArray(children) ? children[0] : undefined
    else control = propertyOf(children, name)
  }
  return control
}

/** A control that starts as `{ value, disabled: true }`, in a file that enables none, only shows its value. */
export function isNeverEnabled(node: Node): boolean {
  const name = textProp(node, 'formControlName')
  const group = name === undefined ? undefined : groupAround(node)
  const control = initialValue(name === undefined ? prop(node, 'formControl') : controlAt(group, name))
  const call = lastCallOf(control)
  const [start] = Array.isArray(control) ? control : (call?.args ?? [])
  const at = call?.at ?? lastCallOf(initialValue(group))?.at
  return propertyOf(start, 'disabled') === true && at !== undefined && !/\benable\b/.test(at.source.text)
}
