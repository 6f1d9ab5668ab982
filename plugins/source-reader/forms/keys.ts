import { cached, indexBy } from '../../../lib/core/lookups.ts'
import { chainOf, pathOf, propertyOf, textOf } from '../evaluator/symbols.ts'
import { is, type Value } from '../evaluator/values.ts'
import { type Control, nameOfBinder } from './controls.ts'
import { prop } from './props.ts'
import { isLabelledBox, nameSentFor } from './scripted.ts'
import { ancestorsOf, type Node } from './tree.ts'

export const ROW = '{row}'

/** A name as the page has it, with ROW for a row's index; `undefined` if any other part of it is unknown. */
export function nameFrom(value: Value): string | undefined {
  const parts = (list: Value[], glue: string) => {
    const names = list.map(nameFrom)
    return names.includes(undefined) ? undefined : names.join(glue)
  }
  if (Array.isArray(value)) return parts(value, '.')
  if (is('symbol', value) && value.op === 'operator' && value.name === '+') return parts(value.args, '')
  // In antd's Form.List, a row's `name` is its index.
  const { root, steps } = chainOf(value)
  const isListRow = root?.op === 'item' && chainOf(root.of).root?.name === 'slot' && steps[0]?.name === 'name'
  return root?.op === 'index' || isListRow ? ROW : textOf(value)
}

const asKey = (name: string) =>
  name
    .replace(/(?:\.\{row\}|\[\{row\}\])(?:\[(\w+)\])?/g, (_, inner) => (inner ? `[].${inner}` : '[]'))
    .replace(/[-_]?\{row\}/g, '[]')

/** The groups around a field, as Angular's directives and antd's Form.List name them. */
function prefixOf(node: Node): string[] {
  return ancestorsOf(node)
    .toReversed()
    .flatMap((other) => {
      if (other.role === 'rows') return [nameFrom(prop(other, 'name')) ?? '', ROW]
      const name =
        other.role === 'list' ? prop(other, 'name') : prop(other, 'formGroupName', 'formArrayName', 'ngModelGroup')
      return name === undefined ? [] : [nameFrom(name) ?? ROW]
    })
}

/** What a bound path shares with the others: `form` in `form.name` is the state's name, not the field's. */
export function sharedPrefix(controls: Control[], form: Node): string[] {
  const declared = pathOf(prop(form, 'model', 'state', 'formGroup'))
  const paths = controls.map(({ model }) => pathOf(model)).filter((path) => path.length > 1)
  if (declared.length > 0 && paths.some((path) => declared.every((name, index) => path[index] === name)))
    return declared
  const [first = []] = paths
  const length = first.findIndex((name, index) =>
    paths.some((path) => path[index] !== name || index === path.length - 1 || path[index + 1] === '[]'),
  )
  return first.slice(0, Math.max(0, length))
}

function keyOfModel(model: Value, prefix: string[]): string | undefined {
  const path = pathOf(model)
  if (path.length === 0 || path.includes('?')) return undefined
  const isUnder =
    prefix.length > 0 && prefix.length < path.length && prefix.every((name, index) => path[index] === name)
  const stateNameLength = path.length > 1 && path[1] !== '[]' ? 1 : 0
  const names = path.slice(isUnder ? prefix.length : stateNameLength).filter((name) => name !== 'controls')
  return names.join('.').replaceAll('.[]', '[]')
}

const controlsWithin = cached((all: Control[]) => indexBy(all, ({ node }) => ancestorsOf(node)))
const areAllBoxes = cached((controls: Control[]) => controls.every(({ type }) => type === 'boolean'))

/** The app's own wrapper around this control alone, which carries the binding. */
const boundWrapper = ({ node }: Control, all: Control[]) =>
  ancestorsOf(node).findLast((other) => {
    if (!other.appComponent || !['$model', 'formControlName'].some((name) => other.props.members.has(name)))
      return false
    const within = controlsWithin(all).get(other) ?? []
    return within.length === 1 || areAllBoxes(within)
  })

/** The form's own name for a control, from the surest sign of it to the least. */
export function keyOfControl(control: Control, all: Control[], prefix: string[]): string | undefined {
  const { node, binder, naming, model } = control
  if (isLabelledBox(node)) return nameSentFor(node) ?? nameFrom(prop(node, 'id'))
  const wrapper = boundWrapper(control, all)
  const grouped = (name: Value) => {
    const written = nameFrom(name)
    return written && asKey([...prefixOf(wrapper ?? node), written].join('.'))
  }
  const [argument] = naming?.step.args ?? []
  // Element Plus's `prop` only says where errors go, and several controls may share one.
  const isWeak = binder !== undefined && prop(binder, 'name') === undefined
  const fromBinder = binder && grouped(nameOfBinder(binder))
  const { flavor } = node.at.source
  const isVueComponent = flavor === 'vue' && prop(node, '$model') !== undefined && !node.native
  const hasName = nameFrom(prop(node, 'name'))
  // A SvelteKit form is posted by its names, whatever it is bound to.
  const isPosted = flavor === 'svelte' && hasName !== undefined
  const prefersModel = control.isTagBox || (!isPosted && (wrapper !== undefined || isVueComponent))
  const fromModel = keyOfModel(wrapper ? prop(wrapper, '$model') : model, prefix)
  // `tags[]` names a repeating row only if the control is repeated, and is not one of several checkboxes.
  const isRow = node.repeats.length > 0 && control.type !== 'boolean'
  const fromName = hasName ? grouped(prop(node, 'name')) : undefined
  return [
    isWeak ? undefined : fromBinder,
    grouped(propertyOf(argument, 'name') ?? argument),
    grouped(prop(wrapper ?? node, 'formControlName')),
    prefersModel ? fromModel : undefined,
    isRow ? fromName : fromName?.replace(/\[\]$/, ''),
    fromModel,
    fromBinder,
    grouped(prop(node, 'id', 'inputId')),
  ].find(Boolean)
}
