import { type Effect, effectsOf } from '../evaluator/effects.ts'
import { pathOf, propertyOf, textOf } from '../evaluator/symbols.ts'
import { firstDefined, is, truthOf, type Value } from '../evaluator/values.ts'
import { prop, textIn, textProp } from './props.ts'
import { ancestorsOf, closest, findAll, findOutermost, isWithin, type Node } from './tree.ts'

export interface Button {
  node: Node
  text: string
  /** A prop of the node or, for the app's own button, of the element that it renders. */
  get(...names: string[]): Value
}

const isButton = (node: Node) =>
  node.role === 'button' ||
  (node.tag === 'input' && ['submit', 'button'].includes(textProp(node, 'type') ?? '')) ||
  (node.tag === 'a' && node.props.members.has('onClick'))

export function buttonsIn(scope: Node): Button[] {
  return findOutermost(scope, isButton).map((node) => {
    const layers = [node, ...findAll(node, isButton)]
    const get = (...names: string[]) => firstDefined(layers, (layer) => prop(layer, ...names))
    return { node, get, text: textIn(node).text || (textOf(get('value', 'label', 'aria-label', 'title')) ?? '') }
  })
}

export const clickOn = ({ text }: { text: string }) => ({ kind: 'text' as const, value: text })
export const effectsOfClick = (button: Button): Effect[] => effectsOf(button.get('onClick', 'onPress'))

/** The button that gives a piece of state a value: `expected`, or any that counts as true. */
export function buttonThatSets(state: Value, expected: Value, buttons: Button[]): Button | undefined {
  const names = [is('symbol', state) ? state.alias : undefined, pathOf(state).at(-1)].flatMap((name) =>
    name ? [name.toLowerCase(), `set${name.toLowerCase()}`] : [],
  )
  const sets = (effect: Effect) => {
    const isOwn = names.includes(effect.name.toLowerCase())
    if (!isOwn && !effect.name.startsWith('set')) return false
    // Otherwise it may be one key of an object, as in `setState({ visible: true })`.
    const value = isOwn ? effect.values()[0] : propertyOf(effect.values()[0], pathOf(state).at(-1) ?? '')
    return expected === undefined ? truthOf(value) !== false : value === expected
  }
  // As with useDisclosure, whose `onOpen` comes from the same call as its `isOpen`.
  const isSibling = (handler: Value) =>
    is('symbol', handler) && is('symbol', state) && handler.of === state.of && /open|toggle/i.test(handler.name)
  const found = buttons.filter(
    (button) => button.text && (isSibling(button.get('onClick')) || effectsOfClick(button).some(sets)),
  )
  // One in a table's row edits that row.
  return found.find(({ node }) => node.repeats.length === 0) ?? found[0]
}

const SUBMITS =
  /submit|save|create|send|sign|log ?in|register|confirm|update|apply|finish|publish|order|pay|^ok$|提交|保存|确|登录|注册/i

const RETREATS = /^(back|previous|cancel|reset|clear|close|取消|重置|上一步)$|^resend/i

/** A form's only button with words, if it comes after every control and does not add a row. */
function closingButton(form: Node, inside: Button[]): Button | undefined {
  const [only, other] = inside.filter(({ text }) => text)
  if (!only || other || ['button', 'reset'].includes(textOf(only.get('type')) ?? '')) return undefined
  const nodes = findAll(form, (node) => node.control ?? node === only.node)
  const hasRows = nodes.some(({ repeats }) => repeats.length > form.repeats.length)
  return nodes.at(-1) === only.node && !hasRows ? only : undefined
}

/** The button that submits a form, which may lie beside it in a dialog. */
export function submitButton(form: Node, buttons: Button[]): Button | undefined {
  const around = closest(form, 'dialog') ?? form.parent
  const id = textProp(form, 'id')
  const inside = buttons
    .filter((button) => isWithin(button.node, form) || (id !== undefined && textOf(button.get('form')) === id))
    .filter(({ text }) => !RETREATS.test(text))
  const typeOf = (button: Button) => textOf(button.get('htmlType', 'nativeType') ?? button.get('type'))
  const hasNoPurpose = (button: Button) =>
    typeOf(button) === undefined &&
    button.get('onClick') === undefined &&
    button.get('role') === undefined &&
    !ancestorsOf(button.node).some(({ name }) => name.endsWith('trigger'))
  const isSubmit = (button: Button) => typeOf(button) === 'submit'
  // A library's button submits only when it is told to.
  const isNative = ({ node }: Button) => node.native || findAll(node, ({ tag }) => tag === 'button').length > 0
  const byWords = (button: Button) => SUBMITS.test(button.text)
  const isInOtherForm = ({ node }: Button) =>
    ancestorsOf(node).some((outer) => outer.role === 'form' && outer !== form && !isWithin(form, outer))
  const beside = buttons.filter((button) => around && isWithin(button.node, around) && !isInOtherForm(button))
  return (
    inside.filter(isSubmit).find(byWords) ??
    inside.findLast(isSubmit) ??
    inside.filter(hasNoPurpose).find(byWords) ??
    inside.filter(isNative).findLast(hasNoPurpose) ??
    inside.find(byWords) ??
    beside.find(byWords) ??
    closingButton(form, inside)
  )
}

/** What a handler shows or where it goes when all is well, in words. */
export function successIn(effects: Effect[]): string | undefined {
  const first = ({ values }: Effect) =>
    textOf(propertyOf(values()[0], 'title') ?? propertyOf(values()[0], 'message') ?? values()[0])
  const message = effects
    .filter(({ name }) => name === 'success')
    .map(first)
    .find(Boolean)
  const path = effects
    .filter(({ name }) => /^(navigate|navigateByUrl|push|goto|redirect|navigateTo)$/.test(name))
    .map(({ values }) => textOf([values()[0]].flat()[0]))
    .find((text) => text?.startsWith('/'))
  return [message && `It shows "${message}".`, path && `It goes to ${path}.`].filter(Boolean).join(' ') || undefined
}
