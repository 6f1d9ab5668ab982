// Finds what a person can set on a page, and which controls make one field together.

import { byIds, hasSize, isShown, queryAll, queryEverywhere, upward } from '../dom.ts'
import { CODE_EDITOR, CONTROL, isUsable, type Target, TICKED } from '../locate.ts'
import { replacementOf, skinOf } from '../stand-ins.ts'
import { transferOf } from '../widgets/kinds.ts'

/** One field on the page. */
export interface Found {
  /** What a person works. */
  controls: Target
  /** The hidden control that a widget stands in for, which has the name and often the label. */
  twin?: HTMLElement
}

const CANDIDATE = `${CONTROL}, [role=textbox], [role=searchbox], [role=spinbutton], ${CODE_EDITOR}`
const NOT_OF_THE_FORM =
  'input[type=image], [inert], [role=menu], [role=menubar], [role=tablist], .ql-tooltip, .ql-clipboard, .tox-editor-header'
const TOOLBAR = '[role=toolbar], [class*=toolbar i]:not(:has(form, textarea, [contenteditable]))'
const RADIO = 'input[type=radio], [role=radio]'
/** Less than this is one of the ways to hide a control from the eye and keep it for a screen reader. */
const MIN_PIXELS = 3

const PLUMBING = /csrf|xsrf|token|nonce|viewstate|^_|^(utf8|action|do|next|redirect\w*|return\w*|referr?er)$/i

/** A hidden input that is for the server's own use, such as a token against forgery. */
export const isPlumbing = (input: HTMLElement) =>
  input.matches('[type=hidden]') && PLUMBING.test(input.getAttribute('name') ?? '')

/** An element and all above it, through shadow roots and frames. */
export function ancestry(element: Element): HTMLElement[] {
  const frame = element.ownerDocument.defaultView?.frameElement
  return [...upward(element, 200), ...(frame ? ancestry(frame) : [])]
}

export const holds = (outer: Element, inner: Element) => ancestry(inner).includes(outer as HTMLElement)

/** Whether a person would see it. A trap for robots is laid out too, but off the page or in a box of no size. */
export function meetsTheEye(element: HTMLElement): boolean {
  const { width, height, right, bottom } = element.getBoundingClientRect()
  const scrolled = upward(element, 200).reduce((sum, outer) => sum + outer.scrollTop, scrollY)
  if (!isShown(element) || Math.min(width, height) < MIN_PIXELS) return false
  if (right + scrollX < 0 || bottom + scrolled < 0) return false
  const clips = (outer: HTMLElement) =>
    Math.min(outer.offsetWidth, outer.offsetHeight) < MIN_PIXELS && getComputedStyle(outer).overflow === 'hidden'
  return !upward(element, 6).some(clips)
}

/** A widget's own input may be tiny or see-through, and then what is drawn around it counts. */
function isPresent(element: HTMLElement): boolean {
  if (element.matches(CODE_EDITOR)) return hasSize(element)
  if (element.matches(CONTROL) && !isUsable(element)) return false
  if (ancestry(element).some((outer) => outer.matches('iframe') && !meetsTheEye(outer))) return false
  if (element.matches(`${TICKED}, [type=file], [type=range], input[role=combobox]`))
    return upward(element, 3).some(meetsTheEye)
  return (
    meetsTheEye(element) &&
    !element.closest('[aria-hidden=true]') &&
    (element.matches('select') || getComputedStyle(element).opacity !== '0')
  )
}

const isLabelled = (element: HTMLElement) =>
  Boolean((element as HTMLInputElement).labels?.length) || byIds(element, 'aria-labelledby').length > 0

/** Buttons open menus and help too, and a combobox's list is a part of that combobox. */
function takesAValue(element: HTMLElement): boolean {
  // A control with a name is sent with the form, wherever it stands.
  if (element.closest(NOT_OF_THE_FORM) || (element.closest(TOOLBAR) && !element.matches(':is(input, select)[name]')))
    return false
  // A list that has popped up may have a box to search it.
  if (element.closest('[class*=popper], [class*=popover]') && !element.closest('form, [role=dialog]')) return false
  if (element.matches('input, select, textarea, [role=combobox]') || element.isContentEditable) return true
  if (element.matches('[role=listbox]')) {
    const floats = (outer: HTMLElement) => /absolute|fixed/.test(getComputedStyle(outer).position)
    const isOwned =
      element.id && queryEverywhere(`:is([aria-controls~="${element.id}"], [aria-owns~="${element.id}"])`)[0]
    return !isOwned && !upward(element, 1).some(floats)
  }
  if (element.matches('[aria-haspopup]')) return element.matches('[aria-haspopup=listbox]') || isLabelled(element)
  if (!element.matches('button[aria-pressed]:not([role])')) return true
  return isLabelled(element) || queryAll(element.parentElement ?? element, 'button[aria-pressed]').length > 1
}

/** The widget that is shown in place of a hidden select, textarea or input. */
function standInFor(native: HTMLElement): HTMLElement | undefined {
  const [replacement, more] = replacementOf(native)
  const known = skinOf(native) ?? (more ? undefined : replacement)
  // A hidden input is as a rule plumbing, whatever stands beside it.
  if (known || native.matches('[type=hidden]')) return known && isShown(known) ? known : undefined
  const isWidget = (other: Element | null): other is HTMLElement =>
    other !== null &&
    meetsTheEye(other as HTMLElement) &&
    !other.matches('label, [name]') &&
    !other.querySelector('label:not([role=radiogroup] *), :is(input, select, textarea)[name]:not([type=search])') &&
    (other.matches(CANDIDATE) || other.querySelector(`${CANDIDATE}, iframe`) !== null)
  const around = native.parentElement?.closest<HTMLElement>('[role=combobox], [role=listbox]')
  if (around && meetsTheEye(around)) return around
  return [native.nextElementSibling, native.previousElementSibling].find(isWidget)
}

/** What the controls of one field have in common; `undefined` for a control that is a field by itself. */
function groupOf(control: HTMLElement): unknown {
  const transfer = transferOf(control)
  if (transfer) return transfer
  if (control.matches('[role=spinbutton]:not(input)')) return control.closest('[role=group]') ?? undefined
  if (control.matches('input[maxlength="1"]'))
    return upward(control, 3).find((outer) => queryAll(outer, 'input[maxlength="1"]').length >= 4)
  if (!control.matches(TICKED)) return undefined
  const { name, form } = control as HTMLInputElement
  if (name) return `${[...document.forms].indexOf(form as HTMLFormElement)} ${name}`
  if (control.matches('button[aria-pressed]:not([role])')) return control.parentElement
  if (control.matches(RADIO))
    return control.closest('[role=radiogroup]') ?? upward(control, 5).find((outer) => queryAll(outer, RADIO).length > 1)
  // Boxes with no names are one list where the page draws them as one. Switches are settings, each by itself.
  const isList = (outer: HTMLElement) =>
    outer.matches('[role=group], fieldset') || /checkbox-group( |$)/.test(outer.className)
  const group = upward(control, 5).find(isList)
  const isBox = (other: HTMLElement) => other.matches(TICKED) && !other.matches('[role=switch], [name]')
  return group && queryAll(group, CANDIDATE).every(isBox) ? group : undefined
}

const byPlace = (a: Found, b: Found) => {
  const [first, second] = [a, b].map(({ controls }) => ancestry(controls[0]).find((outer) => document.contains(outer)))
  return first && second && first.compareDocumentPosition(second) & Node.DOCUMENT_POSITION_PRECEDING ? 1 : -1
}

/** The fields that the page shows now, in its order. */
export function findFields(): Found[] {
  const candidates = queryEverywhere(CANDIDATE).filter((element) => takesAValue(element) && isPresent(element))
  const present = candidates.filter(
    (element) =>
      !upward(element, 12)
        .slice(1)
        .some((outer) => candidates.includes(outer)),
  )
  const hidden = queryEverywhere('select, textarea, input:is([type=text], [type=hidden], :not([type]))').filter(
    (native) =>
      native.matches('[name], [id]') &&
      !isPlumbing(native) &&
      !candidates.includes(native) &&
      !native.closest(CODE_EDITOR),
  )
  const replaced = hidden.flatMap((twin) => {
    const widget = standInFor(twin)
    return widget && takesAValue(twin) ? [{ twin, widget }] : []
  })
  const found = new Map<unknown, Found>()
  for (const { twin, widget } of replaced) {
    const inner = present.filter((control) => holds(widget, control))
    const control = inner.find((each) => each.isContentEditable) ?? inner[0] ?? widget
    const others = control.matches(TICKED) ? inner.filter((each) => each !== control && each.matches(TICKED)) : []
    if (!found.has(widget)) found.set(widget, { controls: [control, ...others], twin })
  }
  for (const control of present) {
    const isPart = ancestry(control).some(
      (outer) => found.has(outer) && replaced.some(({ widget }) => widget === outer),
    )
    if (isPart) continue
    const group = groupOf(control) ?? control
    const field = found.get(group)
    if (field) field.controls.push(control)
    else found.set(group, { controls: [control] })
  }
  return [...found.values()].sort(byPlace)
}

/** A field's first control and the elements above it that hold no other field, nearest first. */
export function wrappersOf(field: Found, all: Found[]): HTMLElement[] {
  const outers = ancestry(field.controls[0])
  const others = new Set(all.flatMap((other) => (other === field ? [] : ancestry(other.controls[0]))))
  const end = outers.findIndex((outer) => others.has(outer) || outer.matches('form, dialog, [role=dialog], main'))
  return outers.slice(0, Math.max(1, end < 0 ? 8 : end))
}
