import { merged } from '../evaluator/operations.ts'
import { settle, textOf } from '../evaluator/symbols.ts'
import { is, type Thunk, truthOf, type Value } from '../evaluator/values.ts'
import { attributesOf } from './spreads.ts'
import type { Node } from './tree.ts'

const plain = (name: string) => name.replace(/^nz(?=[A-Z])|-/g, '').toLowerCase()
const indexes = new WeakMap<Node, Map<string, Thunk>>()

function indexOf({ props: { props, rest } }: Node): Map<string, Thunk> {
  // Ant Design Pro passes these on to the control and the item within.
  const passed = merged(['fieldProps', 'formItemProps'].map((name) => props.get(name)?.()))
  const spread = merged(rest.map(attributesOf))
  // A wrapper may take `type` out of what is spread, only to pass it on.
  const isPassedOn = (value: Value) => is('symbol', value) && rest.some((from) => from === value.of)
  const own = [...props].filter(([name, thunk]) => !spread.props.has(name) || !isPassedOn(thunk()))
  return new Map([...spread.props, ...passed.props, ...own].map(([name, thunk]) => [plain(name), thunk]))
}

/** The first of these props that a node has, however it is spelt: maxlength, maxLength and nzMaxLength are one. */
export function prop(node: Node, ...names: string[]): Value {
  const index = indexes.get(node) ?? indexOf(node)
  indexes.set(node, index)
  return names.reduce((found: Value, name) => found ?? index.get(plain(name))?.(), undefined)
}

export const textProp = (node: Node, ...names: string[]) => textOf(prop(node, ...names))

/** Whether a prop is on when the page opens. */
export const isOn = (node: Node, ...names: string[]) => truthOf(settle(prop(node, ...names))) === true

export const tidy = (text: string) => text.replace(/\s+/g, ' ').trim()

/** A prop that holds text or markup, as text. */
export function wordsOf(value: Value): string | undefined {
  const settled = settle(value)
  if (is('tag', settled))
    return wordsOf(settled.props.props.get('children')?.()) ?? (settled.props.props.has('children') ? undefined : '')
  if (!Array.isArray(settled)) return textOf(settled)
  const parts = settled.map((part) => (part === undefined || part === false ? '' : wordsOf(part)))
  return parts.includes(undefined) ? undefined : tidy(parts.join(''))
}

/** `has-error` and `field_with_errors` mark the state of what they hold, which may be the label's own text. */
const ERROR_CLASS =
  /^(?!(has|is)-|.*with)((in)?valid-(feedback|tooltip)|([\w-]*[-_])?errors?([-_]*(message|msg|text))?)$/i

function isErrorText(node: Node): boolean {
  const classes = (textProp(node, 'class', 'className') ?? '').split(/\s+/)
  return (
    classes.some((name) => ERROR_CLASS.test(name)) ||
    textProp(node, 'role') === 'alert' ||
    /(error|errormessage|formmessage)$/.test(node.name)
  )
}

/** The text that a node shows at first. `isWhole` is false if a part of it is not known. */
export function textIn(node: Node): { text: string; isWhole: boolean } {
  let isWhole = true
  function gather(inner: Node): string {
    // Of `busy ? 'Saving' : 'Save'`, the second; of `error && <p>…</p>`, nothing.
    const shows = inner.guards
      .slice(node.guards.length)
      .every(({ test, holds }) => (truthOf(settle(test)) ?? false) === holds)
    const isApart =
      inner !== node &&
      (inner.control !== undefined || inner.role === 'hint' || /icon$/.test(inner.name) || inner.tag === 'datalist')
    if (!shows || (isApart && node.role !== 'option')) return ''
    if (node.role === 'label' && inner !== node && isErrorText(inner)) return ''
    if (inner.tag !== '#text') return inner.children.map(gather).join('')
    isWhole &&= textOf(inner.text) !== undefined
    return textOf(inner.text) ?? ''
  }
  return { text: tidy(gather(node)), isWhole }
}
