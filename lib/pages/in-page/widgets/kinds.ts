// Which adapter a control needs. Every script has all of these tests, though it has only some of the adapters, so
// that a control is never taken for a plainer one.

import type { FillField } from '../../../../hooks/fill.ts'
import { upward } from '../dom.ts'
import { type Target, TICKED } from '../locate.ts'
import { areCodeBoxes, CODE_EDITOR, flatpickrOf, skinOf } from '../stand-ins.ts'

const NATIVE_DATE = 'input:is([type=date], [type=datetime-local], [type=month], [type=week])'
const SUGGESTS =
  '[role=combobox], [aria-autocomplete=list], [aria-autocomplete=both], .ui-autocomplete-input, .tt-input'

export const canType = (control: HTMLElement) => control.matches('input:not([readonly])')

export const transferOf = (control: HTMLElement) =>
  upward(control, 10).findLast((outer) => /(^| )\w+-transfer( |$)/.test(outer.className))

function isTagInput([control]: Target, { type, options }: FillField): boolean {
  if (skinOf(control)) return true
  if (!canType(control) || control.matches(`${SUGGESTS}, [aria-haspopup]`)) return false
  if (type === 'multi-enum' && !options?.length) return true
  return upward(control, 3).some((outer) => /(tag|chip)s?[-_]{0,2}input|input-tag/i.test(outer.className))
}

function isDatePicker([control]: Target, { type }: FillField): boolean {
  if (control.matches(NATIVE_DATE)) return false
  return type === 'date' || control.matches('.hasDatepicker') || flatpickrOf(control) !== undefined
}

function isCombobox([control]: Target, { type }: FillField): boolean {
  if (type === 'enum' || type === 'multi-enum') return true
  if (!type || type === 'time') return control.matches('[role=combobox], [aria-haspopup=listbox]')
  return control.matches('[role=combobox]:is(button, div, [readonly])')
}

/** By the adapter's name. The first that fits is used. */
const KINDS = {
  'code-editor': ([control]) => control.matches(CODE_EDITOR),
  'skinned-select': ([control]) => control.localName === 'select' && skinOf(control) !== undefined,
  select: ([control]) => control.localName === 'select',
  'file-input': ([control]) => control.matches('input[type=file]'),
  toggle: (target, { type }) => target[0].matches(TICKED) && (type === 'boolean' || (!type && target.length === 1)),
  transfer: ([control]) => transferOf(control) !== undefined,
  'tick-group': ([control]) => control.matches(`${TICKED}, [role=listbox]`),
  slider: ([control]) => control.matches('[role=slider]:not(input)'),
  'date-parts': ([control], { type }) => (type === 'date' || type === 'time') && control.matches('[role=spinbutton]'),
  'date-picker': isDatePicker,
  'time-picker': ([control], { type }) =>
    type === 'time' && canType(control) && !control.matches('[type=time], [aria-haspopup=listbox]'),
  'rich-text': ([control]) => control.isContentEditable,
  cascader: (_, { type }) => type === 'path',
  'code-boxes': areCodeBoxes,
  'tag-input': isTagInput,
  combobox: isCombobox,
  suggestions: ([control]) => canType(control) && control.matches(SUGGESTS),
  'text-box': ([control]) => control.matches('input, textarea'),
} satisfies Record<string, (target: Target, field: FillField) => boolean>

export type Kind = keyof typeof KINDS

export const kindOf = (target: Target, field: FillField) =>
  (Object.keys(KINDS) as Kind[]).find((kind) => KINDS[kind](target, field))
