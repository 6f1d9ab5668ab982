import type { FormReading } from '../../../hooks/page-schema.ts'
import { unique } from '../../../lib/core/lists.ts'
import { indexBy } from '../../../lib/core/lookups.ts'
import { propertyOf } from '../evaluator/symbols.ts'
import type { Value } from '../evaluator/values.ts'
import { firstDefined } from '../evaluator/values.ts'
import { type Button, clickOn, effectsOfClick } from './buttons.ts'
import type { Control } from './controls.ts'
import { type Draft, draftsOf, markUnresolved, setFact } from './draft.ts'
import type { Form } from './forms.ts'
import type { Gap } from './gaps.ts'
import { keyOfControl, sharedPrefix } from './keys.ts'
import { labelOf, readLabel } from './labels.ts'
import { readChoices, readOptions } from './options.ts'
import { prop, textProp, wordsOf } from './props.ts'
import { isLabelledBox } from './scripted.ts'
import { ancestorsOf, closest } from './tree.ts'
import { FORMATTED_INPUTS } from './vocabulary.ts'

/** Whether one form item always shows a text box and another control, such as a phone number and its prefix. */
function isCompound({ controls }: Draft): boolean {
  const [{ binder, type }] = controls
  const shown = controls.filter(
    (other) => other.binder === binder && other.node.guards.length === binder?.guards.length,
  )
  return type === 'text' && shown.length > 1
}

function readField(draft: Draft, { node: form }: Form): Value[] {
  const [{ node, type, isRadio, isTagBox }] = draft.controls
  const boxes = draft.controls.filter((control) => control.type === 'boolean')
  const values = unique(boxes.map((box) => prop(box.node, 'value') ?? prop(box.node, 'checked') ?? box.node.at.offset))
  const isRepeated = boxes.length > 0 && node.repeats.length > 0 && !draft.key.includes('[]')
  const formatted = FORMATTED_INPUTS.find((name) => node.control === 'text' && textProp(node, 'type') === name)
  draft.facts.widget = isRadio ? 'radio' : (formatted ?? node.name)
  if (type === 'boolean' && (isRadio || values.length > 1 || isRepeated)) {
    readLabel(draft, form, readChoices(draft, form))
    return node.repeats
  }
  if (type) setFact(draft, 'type', type, node.at)
  else if (isLabelledBox(node)) markUnresolved(draft, 'type', `a script makes a control of this <${node.tag}>`, node.at)
  else markUnresolved(draft, 'type', `<${node.tag}> is a control that the reader does not know`, node.at)
  if (isCompound(draft)) markUnresolved(draft, 'parts', 'it is made of several controls', node.at)
  readLabel(draft, form)
  if (!isTagBox) return readOptions(draft, form)
  draft.facts.widget = 'tags'
  return []
}

/** State of the shape `{ name: { value, error } }`, whose `value` is no part of the field's name. */
const isBoxedState = ({ key, control }: { key: string; control: Control }) =>
  /^\w+\.value$/.test(key) && !control.naming && !control.binder && prop(control.node, 'name') === undefined

/** A form's fields with their types, labels and options, and for each what its options are made from. */
export function readFields(form: Form): { drafts: Draft[]; origins: Value[][]; gaps: Gap[] } {
  const prefix = sharedPrefix(form.controls, form.node)
  const all = form.controls.map((control) => ({ control, key: keyOfControl(control, form.controls, prefix) }))
  const named = all.flatMap(({ control, key }) => (key === undefined ? [] : [{ control, key }]))
  const isBoxed = named.length > 1 && named.every(isBoxedState)
  const keyed = named.map(({ control, key }) => ({ control, key: isBoxed ? key.replace(/\.value$/, '') : key }))
  const gaps = all
    .filter(({ key }) => key === undefined)
    .map(({ control }) => {
      const label = labelOf(control, ancestorsOf(control.node).slice(0, 1), form.node)?.text
      const name = label ? `"${label}"` : `<${control.node.tag}>`
      return { text: `The control ${name} has no name that the parser can work out`, at: control.node.at }
    })
  const drafts = draftsOf(keyed, form.node)
  return { drafts, origins: drafts.map((draft) => readField(draft, form)), gaps }
}

/** The repeating rows, each with the button that adds one. */
export function readGroups(drafts: Draft[], buttons: Button[]): NonNullable<FormReading['groups']> {
  const adds = (button: Button) =>
    effectsOfClick(button).some(({ name }) => /^(append|add|push|prepend|insert)/.test(name)) ||
    /^\+|\b(add|new|another)\b|添加|新增/i.test(button.text)
  const groups = indexBy(drafts, ({ key }) => /^(.*?)\[\]/.exec(key)?.slice(1) ?? [])
  if (groups.size === 0) return []
  const addersWithin = indexBy(
    buttons.filter((button) => button.text && adds(button)),
    ({ node }) => ancestorsOf(node),
  )
  return [...groups].map(([key, [first]]) => {
    const [{ node }] = first.controls
    const add = firstDefined(ancestorsOf(node), (outer) => addersWithin.get(outer)?.[0])
    const rows = closest(node, 'rows')
    const text = rows ? wordsOf(propertyOf(prop(rows, 'creatorButtonProps'), 'creatorButtonText')) : add?.text
    return { key, add: text ? clickOn({ text }) : null }
  })
}
