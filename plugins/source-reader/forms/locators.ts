import { uniqueBy } from '../../../lib/core/lists.ts'
import { type Control, nameOfBinder } from './controls.ts'
import type { Draft, Facts } from './draft.ts'
import { nameFrom, ROW } from './keys.ts'
import { placeholderOf } from './labels.ts'
import { prop, textProp } from './props.ts'
import { isLabelledBox } from './scripted.ts'
import { closest } from './tree.ts'

type Locator = NonNullable<Facts['locators']>[number]

const attribute = (name: string, value: string | undefined): Locator[] =>
  value ? [{ kind: 'css', value: `[${name}=${JSON.stringify(value)}]` }] : []

/** antd gives a control the id `form_key`, where the form has a name. */
function antdId({ node, binder }: Control, name: string): string | undefined {
  if (!(binder ?? node).names.some((other) => /^@?ant/.test(other))) return undefined
  const form = closest(node, 'form')
  return [form && textProp(form, 'name'), name.replaceAll('.', '_')].filter(Boolean).join('_')
}

/** The ways to find a field on the page, from the one least likely to change. */
export function locatorsOf(draft: Draft): Locator[] {
  const { key, controls, facts, surroundings } = draft
  const [control] = controls
  const { node, binder, naming } = control
  const asName = key.replaceAll('[]', `.${ROW}`)
  const isNamedByLibrary = naming || (binder && nameOfBinder(binder) !== undefined && node.props.rest.length > 0)
  const name = nameFrom(prop(node, 'name')) ?? (isNamedByLibrary ? asName : undefined)
  const controlName = [node, ...surroundings].map((other) => textProp(other, 'formControlName')).find(Boolean)
  const isOne = controls.length === 1
  const placeholder = placeholderOf(draft)
  const anchor = surroundings.find((outer) => outer.native && textProp(outer, 'id', 'data-testid'))
  const anchorName = anchor && textProp(anchor, 'id') ? 'id' : 'data-testid'
  const boxId = isLabelledBox(node) ? textProp(node, 'id') : undefined
  if (boxId && /^[a-z][\w-]*$/i.test(boxId)) return [{ kind: 'css', value: `#${boxId}` }]
  const locators: Locator[] = [
    ...(isOne ? attribute('data-testid', nameFrom(prop(node, 'data-testid'))) : []),
    ...attribute('name', name),
    ...attribute('formcontrolname', controlName),
    ...(isOne ? attribute('id', nameFrom(prop(node, 'id', 'inputId')) ?? antdId(control, asName)) : []),
    ...(facts.label && !draft.isUnlabelled ? [{ kind: 'label' as const, value: facts.label }] : []),
    ...(placeholder ? [{ kind: 'placeholder' as const, value: placeholder }] : []),
    ...(anchor ? attribute(anchorName, textProp(anchor, anchorName)) : []),
  ]
  return uniqueBy(locators, ({ kind, value }) => kind + value)
}
