import { uniqueBy } from '../../../lib/core/lists.ts'
import { effectsOf } from '../evaluator/effects.ts'
import { callValue } from '../evaluator/javascript.ts'
import { chainOf, constantOf, initialValue, propertyOf, textOf } from '../evaluator/symbols.ts'
import { is, isScalar, type Position, type Value } from '../evaluator/values.ts'
import { type Draft, type Facts, markUnresolved, setFact } from './draft.ts'
import { labelOf, nodesById, ownSurroundings } from './labels.ts'
import { prop, textIn, textProp, wordsOf } from './props.ts'
import { ancestorsOf, findOutermost, type Node } from './tree.ts'
import { LABEL_KEYS, LABEL_PICKERS, OPTION_LISTS, VALUE_KEYS, VALUE_PICKERS } from './vocabulary.ts'

type Option = NonNullable<Facts['options']>[number]
/** `undefined` stands for one that is not known. */
type Options = (Option | undefined)[]

const scalarText = (value: Value) =>
  typeof initialValue(value) === 'boolean' ? String(initialValue(value)) : textOf(value)

/** An option whose label is made at run time, as by a translation, can still be chosen by its value. */
const optionOf = (value: string | undefined, label: string | undefined) =>
  value === undefined ? undefined : { value, label: label || value }

function fromList(list: Value, node: Node): Options {
  const items = constantOf(list)
  if (is('object', items) && items.rest.length === 0)
    return [...items.members].map(([value, thunk]) => optionOf(value, textOf(propertyOf(thunk(), 'text') ?? thunk())))
  if (!Array.isArray(items)) return [undefined]
  function pick(item: Value, kind: 'label' | 'value', pickers: string[], usualKeys: string[]): Value {
    const given = prop(node, ...pickers) ?? propertyOf(prop(node, 'fieldNames', 'props'), kind)
    if (is('function', given)) return callValue(given, [item])
    const keys = typeof given === 'string' ? [given, ...usualKeys] : usualKeys
    return keys.map((key) => propertyOf(item, key)).find((value) => value !== undefined)
  }
  return items.flatMap((item): Options => {
    if (isScalar(item)) return [optionOf(scalarText(item), undefined)]
    if (propertyOf(item, 'disabled') === true) return []
    const label = wordsOf(pick(item, 'label', LABEL_PICKERS, LABEL_KEYS))
    const option = optionOf(scalarText(pick(item, 'value', VALUE_PICKERS, VALUE_KEYS)) ?? label, label)
    const [group, children] = [propertyOf(item, 'options') ?? propertyOf(item, 'items'), propertyOf(item, 'children')]
    if (group !== undefined) return fromList(group, node)
    if (children === undefined) return [option]
    const inner = fromList(children, node)
    if (node.control !== 'path') return [option, ...inner]
    return inner.map((leaf) => {
      if (!option || !leaf) return undefined
      return { value: `${option.value}/${leaf.value}`, label: `${option.label} / ${leaf.label}` }
    })
  })
}

/** The value that choosing an option gives its field. A command palette's `value` is only what it is searched by. */
function chosenValue(node: Node): string | undefined {
  const setter = effectsOf(prop(node, 'onSelect'), 0).find(({ name }) => /^(set|onChange)/.test(name))
  const args = setter?.values() ?? []
  // react-hook-form's setValue takes the field's name first.
  const set = setter?.name === 'setValue' && args.length > 1 ? args[1] : args[0]
  const checked = prop(node, 'checked')
  const included = chainOf(checked).steps.find(({ name }) => name === 'includes')?.args?.[0]
  const compared = is('symbol', checked) && checked.op === 'operator' ? checked.args[1] : undefined
  const given = set ?? prop(node, 'value', 'ngValue', 'val') ?? included
  const value = scalarText(given ?? compared) ?? textProp(node, 'value')
  return value ?? VALUE_KEYS.map((key) => textOf(propertyOf(given, key))).find(Boolean)
}

function fromNodes(scope: Node, form: Node): { options: Options; lists: Value[] } {
  const isOption = (node: Node) =>
    node.role === 'option' ||
    (node.tag === 'input' && ['radio', 'checkbox'].includes(textProp(node, 'type') ?? '')) ||
    textProp(node, 'role') === 'option'
  const nodes = findOutermost(scope, isOption).filter((node) => prop(node, 'disabled') !== true)
  const surroundingsOf = ownSurroundings(nodes, [scope, ...ancestorsOf(scope)])
  const options = nodes.flatMap((node): Options => {
    if (node.repeats.length > scope.repeats.length) return [undefined]
    // Material's option with no value clears the choice.
    if (node.tag === 'mat-option' && prop(node, 'value') === undefined) return []
    const { text, isWhole } = textIn({ ...node, role: 'option' })
    const around = surroundingsOf(node)
    const label =
      (isWhole && text) || wordsOf(prop(node, 'label')) || labelOf({ node, type: 'boolean' }, around, form)?.text
    // In Element Plus before 2.6, `label` is the value.
    const value =
      prop(node, 'value', 'ngValue') === undefined
        ? (chosenValue(node) ?? textProp(node, 'label') ?? label)
        : chosenValue(node)
    return value === '' || prop(node, 'value', 'ngValue') === null ? [] : [optionOf(value, label)]
  })
  const lists = nodes.flatMap((node) => [
    ...node.repeats.slice(scope.repeats.length),
    ...node.guards.slice(scope.guards.length).map(({ test }) => test),
  ])
  return { options, lists }
}

function setOptions(draft: Draft, options: Options, at: Position): void {
  const known = options.filter((option) => option !== undefined)
  const distinct = uniqueBy(known, ({ value }) => value)
  if (known.length > 0 && known.length === options.length) setFact(draft, 'options', distinct, at)
  else markUnresolved(draft, 'options', 'its options are not in the code', at)
}

/** Radios, or several checkboxes, under one key. It gives the places of their labels, which are not the field's. */
export function readChoices(draft: Draft, form: Node): Position[] {
  const nodes = draft.controls.map(({ node }) => node)
  const shared = ancestorsOf(draft.controls[0].node).filter((node) => !draft.surroundings.includes(node))
  const surroundingsOf = ownSurroundings(nodes, shared)
  const labels = nodes.map((node) =>
    labelOf({ node, type: 'boolean' }, surroundingsOf(node).slice(0, nodes.length > 1 ? undefined : 1), form),
  )
  const options = nodes.map((node, index) =>
    node.repeats.length > 0 && !draft.key.includes('[]')
      ? undefined
      : optionOf(chosenValue(node) ?? textProp(node, 'label'), labels[index]?.text),
  )
  setFact(draft, 'type', draft.controls[0].isRadio ? 'enum' : 'multi-enum', draft.controls[0].node.at)
  setOptions(draft, options, draft.controls[0].node.at)
  return labels.flatMap((label) => label?.at ?? [])
}

/** Reads a field's options. It gives what an unknown list of them is made from, which may be other fields. */
export function readOptions(draft: Draft, form: Node): Value[] {
  const [{ node, type }] = draft.controls
  const listId = textProp(node, 'list')
  const listed = listId ? nodesById(form).get(listId) : undefined
  const datalist = listed?.find(({ tag }) => tag === 'datalist')
  if (!datalist && !['enum', 'multi-enum', 'path'].includes(type ?? '')) return []
  const list = prop(node, ...OPTION_LISTS)
  // A button that opens a list has the list beside it, not within.
  const scope = datalist || (node.role === 'button' ? (draft.surroundings.at(-1) ?? node) : node)
  const inner = fromNodes(scope, form)
  const useList = list !== undefined && inner.options.length === 0
  if (useList || inner.options.length > 0 || !datalist)
    setOptions(draft, useList ? fromList(list, node) : inner.options, node.at)
  return useList ? [list] : inner.lists
}
