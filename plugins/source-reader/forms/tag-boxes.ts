// A text box whose handler moves its text into a list. The field is the list, and the text is only a draft.

import { type Effect, effectsOf } from '../evaluator/effects.ts'
import { chainOf, pathOf } from '../evaluator/symbols.ts'
import { is, truthOf, type Value } from '../evaluator/values.ts'
import type { Node } from './tree.ts'

const textPathOf = (value: Value) => pathOf(value).filter((name) => !/^(value|trim|to(Lower|Upper)Case)$/.test(name))

/** Whether a value is the draft's own text, perhaps trimmed, and not a record that holds it. */
function isTextOf(value: Value, draft: Value): boolean {
  const path = textPathOf(value)
  return path.length > 0 && path.join('.') === textPathOf(draft).join('.')
}

/** The list in `list.push(draft)`, in `list.concat(draft)`, or in `[...list, draft]`. */
function listExtendedBy(value: Value, draft: Value): Value {
  if (Array.isArray(value)) {
    const spread = value.find((item) => is('repeat', item))
    return value.some((item) => isTextOf(item, draft)) ? spread?.list : undefined
  }
  const { name = '', args = [] } = chainOf(value).steps.at(-1) ?? {}
  const adds = /^(push|unshift|concat)$/.test(name) && args.flat().some((item) => isTextOf(item, draft))
  return adds && is('symbol', value) && is('symbol', value.of) ? value.of.of : undefined
}

/** The list to which a handler adds a draft's text. */
export function listFedBy(effects: Effect[], draft: Value): Value {
  if (draft === undefined) return undefined
  return effects
    .flatMap(({ kind, name, values, result }) => {
      if (/^(push|unshift)$/.test(name)) return [result()]
      return kind === 'test' ? [] : values()
    })
    .map((value) => listExtendedBy(value, draft))
    .find((list) => pathOf(list).length > 0)
}

/** Whether a handler empties a draft. */
export function clearsDraft(effects: Effect[], draft: Value): boolean {
  const name = textPathOf(draft).at(-1)?.toLowerCase()
  const setters = name === undefined ? [] : [name, `set${name}`]
  return effects.some((effect) => setters.includes(effect.name.toLowerCase()) && truthOf(effect.values()[0]) === false)
}

/** What a text box does when a key is pressed in it, or when it is left. */
export const effectsOfTyping = ({ props }: Node) =>
  [...props.members]
    .filter(([name]) => /^on(key|change|blur|pressEnter)/i.test(name))
    .flatMap(([, handler]) => effectsOf(handler()))
