// A control may be more than it looks, which shows only when it is used.

import type { LiveField, ShownField } from '../../../hooks/fill.ts'
import { NEEDS_A_PICK, sampleOf } from '../skill/samples.ts'
import type { Reader } from './reader.ts'

/** Gives a field another type, and the adapter for that. */
async function retype(field: ShownField, type: LiveField['type'], reader: Reader): Promise<void> {
  await reader('retype', field.key, type)
  const { adapter, obstacle } = (await reader('look')).find(({ key }) => key === field.key) ?? field
  Object.assign(field, { type, adapter, obstacle, limits: type === 'text' ? field.limits : {} })
}

/** A box may turn its text into a tag, or take nothing but the options that it lists. */
async function identifyBox(field: ShownField, reader: Reader): Promise<void> {
  const { status, value } = await reader('set', field.key, sampleOf(field) ?? '', 0)
  if (Array.isArray(value)) return retype(field, 'multi-enum', reader)
  if (field.adapter !== 'suggestions' || (status === 'ok' && value !== '')) return
  await retype(field, 'enum', reader)
  if ((await reader('choices', field.key)).length > 0) return
  await retype(field, (await reader('opensCalendar', field.key)) ? 'date' : 'text', reader)
  if (field.type === 'text') field.widget = NEEDS_A_PICK
}

/** A select may be drawn as a read-only box, with no role to say so. */
async function identifyReadOnly(field: ShownField, reader: Reader): Promise<void> {
  await retype(field, 'enum', reader)
  field.options = await reader('choices', field.key)
  // What drops down may be a menu of actions, none of which becomes the box's value.
  const holdsIt =
    field.options.length > 0 && (await reader('set', field.key, field.options.at(-1)?.value, 0)).status === 'ok'
  if (holdsIt) return
  field.options = undefined
  await retype(field, 'text', reader)
}

/** Whether a list takes two options at once. */
async function identifyList(field: ShownField, reader: Reader): Promise<void> {
  const two = field.options?.slice(0, 2).map(({ value }) => value) ?? []
  if (two.length < 2) return
  await retype(field, 'multi-enum', reader)
  if ((await reader('set', field.key, two, 0)).status !== 'ok') await retype(field, 'enum', reader)
}

/** Settles a field's type and options. `inSight` are the options that show without a click. */
export async function identify(field: ShownField, inSight: LiveField['options'], reader: Reader): Promise<void> {
  if (field.type === 'text' && !field.obstacle) await identifyBox(field, reader)
  if (field.type.endsWith('enum') && field.adapter !== 'tag-input')
    field.options = inSight ?? (await reader('choices', field.key))
  if (field.adapter === 'tick-group' && !field.options?.length) field.obstacle = 'It shows nothing to choose'
  const mayOpenCalendar =
    field.type === 'text' ? field.obstacle : field.adapter === 'combobox' && !field.options?.length
  if (mayOpenCalendar && (await reader('opensCalendar', field.key))) await retype(field, 'date', reader)
  if (field.type === 'text' && field.obstacle) await identifyReadOnly(field, reader)
  if (field.type === 'enum' && (field.adapter === 'combobox' || field.widget === 'button'))
    await identifyList(field, reader)
}
