// What the page says of one field: its type, its rules, and how to find it again.

import type { FillField, FillPage, LiveField, ShownField } from '../../../../hooks/fill.ts'
import { isDisabled, queryAll } from '../dom.ts'
import { CODE_EDITOR, locate, type Target, TICKED } from '../locate.ts'
import { skinOf } from '../stand-ins.ts'
import { widgetFor } from '../widgets/index.ts'
import { kindOf } from '../widgets/kinds.ts'
import { ancestry, type Found, holds } from './controls.ts'
import { bareLabel, hiddenInputsOf, MADE_UP, sectionOf } from './names.ts'

type Locator = LiveField['locators'][number]

const INPUT_TYPES: Record<string, LiveField['type']> = {
  email: 'email',
  url: 'url',
  tel: 'phone',
  password: 'password',
  number: 'number',
  range: 'number',
  file: 'file',
  time: 'time',
  date: 'date',
  month: 'date',
  week: 'date',
  'datetime-local': 'date',
}
const DATE_PICKER = /date-?picker|flatpickr|date-editor|ant-picker|vDateField|\bdate\b/i
const DATE_FORMAT = /^(?=.*yy)(?=.*mm)(?=.*dd)[ymd./ -]+$/i

function typeOfWidget(control: HTMLElement, wrappers: HTMLElement[]): LiveField['type'] {
  const classes = wrappers
    .slice(0, 4)
    .map((outer) => outer.getAttribute('class'))
    .join(' ')
  const isInput = control.localName === 'input'
  const opensList = control.matches('[role=combobox], [role=listbox], [aria-haspopup=listbox]')
  if (/cascader/i.test(classes)) return 'path'
  if (/time-?picker|editor--time\b/i.test(classes) && !/date-?time/i.test(classes)) return 'time'
  if (DATE_PICKER.test(classes) && /^(?!.*date).*\btime\b/i.test(control.getAttribute('placeholder') ?? ''))
    return 'time'
  if (DATE_PICKER.test(classes) || DATE_FORMAT.test(control.getAttribute('placeholder') ?? '')) return 'date'
  if (control.matches('[role=slider], [role=spinbutton], [inputmode=decimal]')) return 'number'
  // A box that only suggests takes text. One that a library calls a select takes nothing but its options.
  const isSelect = !isInput || control.matches('[readonly], [aria-readonly=true]') || /select/i.test(classes)
  if (isInput && !(opensList && isSelect)) return 'text'
  if (control.matches('[role=textbox]')) return 'text'
  return /multi|is-multiple/i.test(classes) || control.matches('[aria-multiselectable=true]') ? 'multi-enum' : 'enum'
}

function typeOf({ controls, twin }: Found, wrappers: HTMLElement[]): LiveField['type'] {
  const [control] = controls
  const native = (twin?.localName === 'select' ? twin : control) as HTMLInputElement
  if (control.matches(CODE_EDITOR)) return 'long-text'
  if (control.matches('[role=spinbutton]') && controls.length > 1)
    return controls.some((part) => Number(part.getAttribute('aria-valuemax')) > 999) ? 'date' : 'time'
  if (control.isContentEditable) return 'rich-text'
  if (native.localName === 'select') return native.multiple ? 'multi-enum' : 'enum'
  const kind = kindOf(twin && skinOf(twin) ? [twin] : controls, { key: '', type: 'text' })
  if (kind === 'tag-input') return 'multi-enum'
  if (kind === 'date-picker') return 'date'
  if (control.localName === 'textarea' || twin?.localName === 'textarea') return 'long-text'
  if (control.matches('[type=radio], [role=radio], button[aria-pressed]') && controls.length > 1) return 'enum'
  if (control.matches('[type=radio]')) return 'enum'
  if (control.matches(TICKED)) return controls.length > 1 || native.name?.endsWith('[]') ? 'multi-enum' : 'boolean'
  return (control.localName === 'input' && INPUT_TYPES[native.type]) || typeOfWidget(control, wrappers)
}

function limitsOf({ controls, twin }: Found, type: LiveField['type']): LiveField['limits'] {
  const control = twin ?? controls[0]
  if (controls.length > 1) return type === 'text' ? { min_length: controls.length, max_length: controls.length } : {}
  const text = (name: string) => control.getAttribute(name) || undefined
  const number = (...names: string[]) => names.map((name) => Number(text(name))).find(Number.isFinite)
  const length = (name: string) => [number(name)].find((found) => Number.isInteger(found) && Number(found) > 0)
  if (type === 'number')
    return { min: number('min', 'aria-valuemin'), max: number('max', 'aria-valuemax'), step: number('step') }
  // The latest date is often today, and would be wrong tomorrow. The browser holds the value to it anyway.
  if (type === 'date' || type === 'time') return { min: text('min'), max: type === 'time' ? text('max') : undefined }
  if (type === 'file') return { accept: text('accept') }
  const pattern = text('pattern') && `^(?:${text('pattern')})$`
  return { min_length: length('minlength'), max_length: length('maxlength'), pattern }
}

function isRequired({ controls, twin }: Found, wrappers: HTMLElement[], label: string): boolean {
  const marked = '[required], [aria-required=true]'
  if (/^[*＊]|[*＊]:?$|\(required\)/i.test(label)) return true
  if ([twin, ...controls].some((each) => each?.matches(marked))) return true
  const labels = [
    ...(((twin ?? controls[0]) as HTMLInputElement).labels ?? []),
    ...queryAll(wrappers.at(-1) ?? controls[0], 'label'),
  ]
  const saysRequired = (element: HTMLElement) => /(^|[ -])required( |$)/.test(element.getAttribute('class') ?? '')
  return [...wrappers, ...labels].some((element) => element.matches(marked) || saysRequired(element))
}

const attribute = (element: Element | undefined, name: string) =>
  element?.getAttribute(name) ? `[${name}=${JSON.stringify(element.getAttribute(name))}]` : undefined

const stableId = (element: Element | undefined) =>
  MADE_UP.test(element?.id ?? '') ? undefined : attribute(element, 'id')

/** By position, for a control that has nothing else to be known by. */
export function pathTo(element: HTMLElement): string {
  const parent = element.parentElement
  const own = stableId(element)
  if (own || !parent || element.localName === 'body') return own ?? element.localName
  return `${pathTo(parent)} > ${element.localName}:nth-child(${[...parent.children].indexOf(element) + 1})`
}

function guessLocators({ controls, twin }: Found, wrappers: HTMLElement[], label: string, form: HTMLElement) {
  const [control] = controls
  const whole = ancestry(control).find((outer) => controls.every((each) => holds(outer, each))) ?? control
  const named = [twin, control, ...hiddenInputsOf(wrappers).slice(0, 1)].map((each) => attribute(each, 'name'))
  const name = named.find(Boolean)
  const within = stableId(form) ?? (form.localName === 'form' && pathTo(form))
  const css = (values: (string | false | undefined)[]) =>
    values.flatMap((value): Locator[] => (value ? [{ kind: 'css', value }] : []))
  const placeholder = control.getAttribute('placeholder')
  const sure: Locator[] = [
    ...css([name, attribute(control, 'data-testid'), stableId(twin), stableId(whole)]),
    ...css(wrappers.map((outer) => attribute(outer, 'formcontrolname'))),
    ...(label ? [{ kind: 'label' as const, value: bareLabel(label) }] : []),
    ...(placeholder ? [{ kind: 'placeholder' as const, value: placeholder }] : []),
  ]
  const around = css(wrappers.map(stableId))
  const scoped = css([name && within && `${within} ${name}`])
  // Another form with a control of this name must not take the value.
  const isShared = name && queryAll(document, name).some((other) => ((other as HTMLInputElement).form ?? form) !== form)
  return isShared
    ? [scoped, sure, css([pathTo(whole)])]
    : [sure, scoped, around, css([pathTo(twin ?? whole), pathTo(whole)])]
}

const pageOf = (field: FillField): FillPage => ({ route: '', open: [], views: [], groups: [], fields: [field] })

/** Whether what the fill call found is this field. */
export const isFieldOf = ({ controls, twin }: Found, target: HTMLElement[]) =>
  target.some((each) => each === twin || controls.some((control) => holds(each, control) || holds(control, each)))

/** The best two locators by which the fill call really finds a field. */
function locatorsOf(field: Found, wrappers: HTMLElement[], facts: FillField, label: string, form: HTMLElement) {
  const works = (locator: Locator) => {
    const trial = { ...facts, locators: [locator] }
    const target = locate(trial, undefined, pageOf(trial))
    return typeof target === 'object' && isFieldOf(field, target)
  }
  for (const guesses of guessLocators(field, wrappers, label, form)) {
    const working = guesses.filter(works)
    if (working.length > 0) return working.slice(0, 2)
  }
  return []
}

export function describe(
  field: Found,
  wrappers: HTMLElement[],
  key: string,
  label: string,
  form: HTMLElement,
): LiveField {
  const [control] = field.controls
  const type = typeOf(field, wrappers)
  const widget = control.localName === 'input' ? (control as HTMLInputElement).type : control.localName
  return {
    key,
    label: bareLabel(label),
    type,
    required: isRequired(field, wrappers, label),
    limits: JSON.parse(JSON.stringify(limitsOf(field, type))),
    widget: control.getAttribute('role') ?? widget,
    section: sectionOf(field),
    locators: locatorsOf(field, wrappers, { key, type }, label, form),
  }
}

export function targetOf(field: FillField): Target | undefined {
  const target = locate(field, undefined, pageOf(field))
  return typeof target === 'object' ? target : undefined
}

/** Adds the adapter that would set a field now, or why none would. */
export function withAdapter(facts: LiveField, { controls }: Found): ShownField {
  const target = targetOf(facts)
  const adapter = target && widgetFor(target, facts)?.name
  if (controls.every(isDisabled)) return { ...facts, obstacle: 'It is disabled' }
  if (
    facts.type === 'boolean' &&
    !controls[0].hasAttribute('name') &&
    /(check|select|toggle).?all/i.test(`${controls[0].id} ${facts.label}`)
  )
    return { ...facts, obstacle: 'It only ticks other boxes' }
  if (!adapter) return { ...facts, obstacle: 'The fill call cannot work this kind of control' }
  const isReadOnly = controls[0].matches('[readonly]') && !/enum|date|path/.test(facts.type)
  return { ...facts, adapter, ...(isReadOnly && { obstacle: 'It is read-only' }) }
}
