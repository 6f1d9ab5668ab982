// What a node's props and text are when the page opens.
import { cached } from '../../../lib/core/lookups.ts'
import { chainOf, initialValue, packageOf, propertyOf, textOf } from '../evaluator/symbols.ts'
import {
  is,
  merged,
  type ObjectValue,
  objectOf,
  type SymbolValue,
  type Thunk,
  truthOf,
  type Value,
} from '../evaluator/values.ts'
import type { Node } from './tree.ts'

const propKey = (name: string) => name.replace(/^nz(?=[A-Z])|-/g, '').toLowerCase()

const propsByKey = cached(({ props: { members, rest } }: Node): Map<string, Thunk> => {
  // Ant Design Pro passes these on to the control and the item within.
  const passed = merged(['fieldProps', 'formItemProps'].map((name) => members.get(name)?.()))
  // A library's call may give attributes to the control that it is spread into.
  const spread = merged(rest.map((call) => ofRemoteField(call) ?? ofConformField(call)))
  // A wrapper may take `type` out of what is spread, only to pass it on.
  const isPassedOn = (value: Value) => is('symbol', value) && rest.some((from) => from === value.of)
  const written = [...members].filter(([name, thunk]) => !spread.members.has(name) || !isPassedOn(thunk()))
  return new Map([...spread.members, ...passed.members, ...written].map(([name, thunk]) => [propKey(name), thunk]))
})

/** The first of these props that a node has, however it is spelt: maxlength, maxLength and nzMaxLength are one. */
export function prop(node: Node, ...names: string[]): Value {
  const index = propsByKey(node)
  return names.reduce((found: Value, name) => found ?? index.get(propKey(name))?.(), undefined)
}

export const textProp = (node: Node, ...names: string[]) => textOf(prop(node, ...names))

/** Whether a prop is on when the page opens. */
export const isOn = (node: Node, ...names: string[]) => truthOf(initialValue(prop(node, ...names))) === true

export const collapseSpaces = (text: string) => text.replace(/\s+/g, ' ').trim()

/** A prop that holds text or markup, as text. */
export function wordsOf(value: Value): string | undefined {
  const initial = initialValue(value)
  if (is('tag', initial))
    return (
      wordsOf(initial.props.members.get('children')?.()) ?? (initial.props.members.has('children') ? undefined : '')
    )
  if (!Array.isArray(initial)) return textOf(initial)
  const parts = initial.map((part) => (part === undefined || part === false ? '' : wordsOf(part)))
  return parts.includes(undefined) ? undefined : collapseSpaces(parts.join(''))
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
      .every(({ test, holds }) => (truthOf(initialValue(test)) ?? false) === holds)
    const isApart =
      inner !== node &&
      (inner.control !== undefined || inner.role === 'hint' || /icon$/.test(inner.name) || inner.tag === 'datalist')
    if (!shows || (isApart && node.role !== 'option')) return ''
    if (node.role === 'label' && inner !== node && isErrorText(inner)) return ''
    if (inner.tag !== '#text') return inner.children.map(gather).join('')
    isWhole &&= textOf(inner.text) !== undefined
    return textOf(inner.text) ?? ''
  }
  return { text: collapseSpaces(gather(node)), isWhole }
}

export const isConform = (spread: SymbolValue) => packageOf(spread).startsWith('@conform-to/')

/** SvelteKit's remote forms: `{...login.fields.email.as('email')}`. */
function ofRemoteField(spread: SymbolValue): ObjectValue | undefined {
  const { steps } = chainOf(spread)
  const start = steps.findLastIndex(({ name }) => name === 'fields')
  const path = steps.slice(start + 1, -1).map(({ name }) => name)
  const { name, args: [type, value] = [] } = steps.at(-1) ?? {}
  if (name !== 'as' || start < 0 || path.includes('')) return undefined
  return objectOf({ name: path.join('.'), type, value })
}

/** Conform: `{...getInputProps(fields.email, { type: 'email' })}`, for a field that is not nested. */
function ofConformField(spread: SymbolValue): ObjectValue | undefined {
  const [field, options] = isConform(spread) ? spread.args : []
  const [hook, , key, ...deeper] = chainOf(field).steps
  if (hook?.name !== 'useForm' || !key || deeper.length > 0) return undefined
  return objectOf({ name: key.name, type: propertyOf(options, 'type'), value: propertyOf(options, 'value') })
}
