// Libraries hide a form's own control and draw another in its place. This finds each from the other.

import { isShown, queryAll, rootOf, upward } from './dom.ts'

export const CODE_EDITOR = '.CodeMirror, .cm-editor, .monaco-editor, .ace_editor'

/** What Select2, Tom Select, Chosen, Choices and Tagify draw for a select or an input. */
const SKIN = '.select2-container, .ts-wrapper, .chosen-container, .choices[data-type], .tagify'

/** The form's own control, for any part of its skin. */
function originalOf(part: Element): HTMLElement | undefined {
  const skin = part.closest(SKIN)
  if (!skin) return undefined
  const beside = skin.matches('.tagify') ? skin.nextElementSibling : skin.previousElementSibling
  const original = skin.querySelector('.choices__input[hidden]') ?? beside
  return original?.matches('select, input, textarea') ? (original as HTMLElement) : undefined
}

/** What a library draws for a control that it has hidden, and keeps the value in. */
export const skinOf = (control: HTMLElement) =>
  [control.nextElementSibling, control.previousElementSibling, control.closest(SKIN)].find(
    (other): other is HTMLElement => other?.matches(SKIN) === true && originalOf(other) === control,
  )

/** The one control that an element is a part of: a code editor's root, or the original behind a skin. */
export function wholeOf(part: HTMLElement): HTMLElement | undefined {
  const editor = part.closest<HTMLElement>(CODE_EDITOR)
  // Monaco gives its class to some of its own parts.
  return editor ? (editor.parentElement?.closest<HTMLElement>(CODE_EDITOR) ?? editor) : originalOf(part)
}

export interface Flatpickr {
  input: HTMLInputElement
  altInput?: HTMLInputElement
  selectedDates: Date[]
  config: { mode: string; enableTime: boolean; noCalendar: boolean }
  formatDate(date: Date, format: string): string
  isEnabled(date: Date, ignoresTime: boolean): boolean
  setDate(dates: Date[], tellsApp: boolean): void
  open(): void
  close(): void
}

/** flatpickr leaves itself on the element that it was given: the box, the hidden input before it, or a wrapper. */
export const flatpickrOf = (control: HTMLElement) =>
  [control.previousElementSibling, ...upward(control, 2)]
    .map((element) => (element as { _flatpickr?: Flatpickr } | null)?._flatpickr)
    .find((picker) => picker && [picker.input, picker.altInput].includes(control as HTMLInputElement))

/** The bodies of the frames in an element that are rich text editors. */
export const editableFramesIn = (element: HTMLElement) =>
  queryAll(element, 'iframe')
    .filter(isShown)
    .flatMap((frame) => (frame as HTMLIFrameElement).contentDocument?.body ?? [])
    .filter((body) => body.isContentEditable)

/** How many characters a box takes, if it may be one of several that share a code. */
export function codeLengthOf(box: Element): number {
  if (!box.matches('input:not([type=hidden], [type=checkbox], [type=radio])')) return 0
  const length = Number(box.getAttribute('maxlength') ?? box.getAttribute('size'))
  return length <= 6 ? length : 0
}

/** Whether these are boxes for one character each, or at least three for a few each, as for a licence key. */
export function areCodeBoxes(boxes: HTMLElement[]): boolean {
  const [length = 0, ...others] = boxes.map(codeLengthOf)
  return length > 0 && others.length >= (length === 1 ? 1 : 2) && others.every((other) => other === length)
}

/** All the boxes of the code that this box is a part of, or else the box alone. */
export const withFellowBoxes = (box: HTMLElement) =>
  upward(box, codeLengthOf(box) === 1 ? 3 : 0)
    .map((outer) => queryAll(outer, 'input').filter(isShown))
    .find((boxes) => areCodeBoxes(boxes) && boxes.slice(1).every((other) => !hasLabel(other))) ?? [box]

const hasLabel = (box: HTMLElement) => Boolean((box as HTMLInputElement).labels?.length)

const DATA_HOLDER = 'textarea[name], input[type=hidden][name]'

/** The editor, or the boxes of a code, in an element that holds no other field's data. */
function editorIn(element: Element | null): HTMLElement[] {
  if (!element || element.querySelector(DATA_HOLDER)) return []
  const inside = [element as HTMLElement, ...queryAll(element, '*')]
  const editor =
    inside.find((inner) => inner.matches(CODE_EDITOR) && isShown(inner)) ??
    inside.find((inner) => inner.isContentEditable && isShown(inner)) ??
    editableFramesIn(element as HTMLElement)[0]
  if (editor) return [editor]
  const boxes = queryAll(element, 'input:not([name])').filter(isShown)
  return areCodeBoxes(boxes) ? boxes : []
}

/** What the user works in place of a hidden input or textarea. */
export function replacementOf(hidden: HTMLElement): HTMLElement[] {
  if (!hidden.matches('textarea, input:is([type=hidden], [type=text], :not([type]))')) return []
  const trix = hidden.id && rootOf(hidden).querySelector<HTMLElement>(`trix-editor[input="${CSS.escape(hidden.id)}"]`)
  const named = trix || flatpickrOf(hidden)?.altInput
  if (named) return [named].filter(isShown)
  const after = editorIn(hidden.nextElementSibling)
  if (after.length > 0) return after
  // An editor that follows a hidden textarea is that one's.
  const before = hidden.previousElementSibling
  const earlier = before?.previousElementSibling
  return earlier?.matches('textarea') && !isShown(earlier) ? [] : editorIn(before)
}
