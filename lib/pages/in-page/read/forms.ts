// Which form each field belongs to, what the forms are called, and the button that submits one.

import { byIds, collapseSpaces, hasSize, labelKey, labelText, nameOf, queryAll } from '../dom.ts'
import { ancestry, type Found, holds, meetsTheEye } from './controls.ts'

export interface Form {
  /** The <form>, or for fields that have none, the dialog or the body. */
  element: HTMLElement
  fields: Found[]
}

const DIALOG = 'dialog, [role=dialog], [role=alertdialog], [aria-modal=true]'
const PAGE_FRAME = 'header, nav, footer, aside, [role=banner], [role=navigation], [role=contentinfo], [role=search]'
const HEADING = 'h1, h2, h3, h4, legend, [role=heading]'
const SUBMITS =
  /^(save|submit|create|add|send|update|apply|post|publish|register|sign (up|in)|log ?in|finish|confirm|done|ok|next|continue)\b|保存|提交|确\s?[定认]|登录|下一步/i
const LEAVES = /\b(cancel|back|previous|delete|remove|reset|clear|close|discard|preview|another)\b|取消|删除|重置/i

/** `undefined` for a control in the page's frame, such as a theme switch in its header. */
function formElementOf({ controls: [control], twin }: Found): HTMLElement | undefined {
  const outers = ancestry(control)
  const own = ((twin ?? control) as HTMLInputElement).form
  const around = own ?? outers.find((outer) => outer.matches(`form, [role=form], ${DIALOG}`))
  const isOverlay = (outer: HTMLElement) =>
    /dialog|modal|drawer/i.test(outer.getAttribute('class') ?? '') && getComputedStyle(outer).position === 'fixed'
  const overlay = around ?? outers.find(isOverlay)
  if (overlay) return overlay
  return outers.some((outer) => outer.matches(PAGE_FRAME) && !outer.closest('main')) ? undefined : document.body
}

export function groupIntoForms(fields: Found[]): Form[] {
  const forms = new Map<HTMLElement, Form>()
  for (const field of fields) {
    const element = formElementOf(field)
    if (element) forms.set(element, { element, fields: [...(forms.get(element)?.fields ?? []), field] })
  }
  return [...forms.values()]
}

/** The part of the page that a form takes up. With no element of its own, that is the least that holds its fields. */
export function scopeOf({ element, fields }: Form): HTMLElement {
  if (element !== document.body || !fields[0]) return element
  const holdsAll = (outer: HTMLElement) => fields.every(({ controls }) => holds(outer, controls[0]))
  return ancestry(fields[0].controls[0]).slice(1).find(holdsAll) ?? element
}

export const buttonText = (button: HTMLElement) =>
  button.localName === 'input'
    ? collapseSpaces((button as HTMLInputElement).value || (button as HTMLInputElement).alt)
    : nameOf(button)

/** A link that leads somewhere is no submit button, whatever it says. */
const BUTTON =
  'button, input[type=submit], input[type=button], input[type=image], [role=button]:not(a[href]:not([href^="#"], [href^=javascript])), a:is(:not([href]), [href="#"], [href^=javascript])'

/** The form's own submit control. `wanted` is its text or `css:SELECTOR`, where the skill knows it. */
export function submitControlOf(form: Form, wanted?: string): HTMLElement | undefined {
  if (wanted?.startsWith('css:')) return queryAll(document, wanted.slice('css:'.length)).find(hasSize)
  const scope = scopeOf(form)
  const isOwn = (button: HTMLElement) => (button as HTMLButtonElement).form === form.element
  // The button of a dialog, or of a page with no <form>, stands beside the fields.
  const outers = ancestry(scope)
  const dialog = outers.findIndex((outer) => outer.matches(DIALOG))
  const near = [...outers.slice(0, dialog < 0 ? 5 : dialog + 1), ...(dialog < 0 ? [document.body] : [])]
    .flatMap((outer) => queryAll(outer, BUTTON))
    .filter((button) => hasSize(button) && (isOwn(button) || !(button as HTMLButtonElement).form))
    .filter((button) => isOwn(button) || !button.closest('nav, [role=navigation]'))
  // A button is a submit button unless it says otherwise, which a chip's cross may forget to do.
  const own = near.filter((button) => isOwn(button) && /submit|image/.test((button as HTMLButtonElement).type))
  const submits = [
    ...own.filter((button) => button.hasAttribute('type')),
    ...own.filter((button) => !button.hasAttribute('type') && /\p{L}/u.test(buttonText(button))),
  ]
  if (wanted)
    return (
      [...submits, ...near].find((button) => labelKey(buttonText(button)) === labelKey(wanted)) ??
      (submits.length === 1 && !LEAVES.test(buttonText(submits[0] as HTMLElement)) ? submits[0] : undefined)
    )
  const goesOn = (button: HTMLElement) => !LEAVES.test(buttonText(button)) && !button.matches('[formnovalidate]')
  // "Add" may as well add a row, so any other word for a submit comes first.
  const saysSo = (buttons: HTMLElement[]) => {
    const saying = buttons.filter((button) => goesOn(button) && SUBMITS.test(buttonText(button)))
    return saying.find((button) => !/^add\b/i.test(buttonText(button))) ?? saying[0]
  }
  // A dialog's footer may lie outside its <form>. And an "Add" among the fields adds an item to one of them.
  const isAmongFields = (button: HTMLElement) =>
    /^(add|create)\b/i.test(buttonText(button)) &&
    (/\bnew\b/i.test(buttonText(button)) ||
      form.fields.some(
        ({ controls }) => button.compareDocumentPosition(controls[0]) & Node.DOCUMENT_POSITION_FOLLOWING,
      ))
  const outside = near.filter((button) => button.matches('[type=submit]') && goesOn(button))
  const others = near.filter((button) => !isAmongFields(button))
  return saysSo(submits) ?? submits.find(goesOn) ?? saysSo(outside) ?? saysSo(others) ?? outside[0]
}

function headingOf(form: Form, all: Form[]): string {
  const scope = scopeOf(form)
  const first = form.fields[0]?.controls[0] ?? scope
  const isAbove = (heading: HTMLElement) => heading.compareDocumentPosition(first) & Node.DOCUMENT_POSITION_FOLLOWING
  const isShared = (outer: HTMLElement) => all.some((other) => other !== form && holds(outer, scopeOf(other)))
  const before = scope.previousElementSibling as HTMLElement | null
  const around = [...ancestry(scope), document.body].filter((outer) => !isShared(outer))
  const headings = [
    ...queryAll(scope, HEADING).filter((heading) => heading.localName !== 'legend' && isAbove(heading)),
    ...(before?.matches(HEADING) ? [before] : []),
    ...around.slice(1).flatMap((outer) =>
      queryAll(outer, HEADING)
        .filter(isAbove)
        .filter((each) => !scope.contains(each))
        .reverse(),
    ),
    ...queryAll(scope, 'legend').filter(({ parentElement: set }) =>
      form.fields.every(({ controls }) => set?.contains(controls[0])),
    ),
  ]
  return headings.filter(meetsTheEye).map(labelText).find(Boolean) ?? ''
}

/** A name for each form, by which `--form` chooses it. */
export function nameForms(forms: Form[]): string[] {
  const names = forms.map((form) => {
    const { element } = form
    const submit = submitControlOf(form)
    const names = [
      byIds(element, 'aria-labelledby').map(labelText).join(' '),
      element.getAttribute('aria-label'),
      headingOf(form, forms),
      submit && buttonText(submit),
      element.getAttribute('name'),
      element.getAttribute('id'),
    ]
    return collapseSpaces(names.find(Boolean)).slice(0, 80) || 'Form'
  })
  const countBefore = (name: string, end: number) => names.slice(0, end).filter((other) => other === name).length
  return names.map((name, at) => (countBefore(name, at) > 0 ? `${name} ${countBefore(name, at) + 1}` : name))
}

const SEARCH_BOX = '[type=search], [name=q], [name=s], [name*=search i], [name=query], [placeholder^=search i]'

/** Whether a form is the site's search box, or another part of its frame. */
export const isAside = ({ element, fields }: Form) =>
  (element.closest(PAGE_FRAME) !== null && !element.closest('main')) ||
  fields.every(({ controls }) => controls[0].matches(SEARCH_BOX))

/** The form that the page is for: the one in an open dialog, or else the largest that is no search box. */
export function mainForm(forms: Form[]): Form | undefined {
  function weight(form: Form): number {
    const { element, fields } = form
    const dialog = ancestry(element).find((outer) => outer.matches(DIALOG))
    const isModal = dialog && !dialog.matches('[aria-modal=false]') && !/cookie/i.test(dialog.innerText)
    return (
      (isModal ? 1000 : 0) +
      (isAside(form) ? fields.length / 1000 : fields.length) -
      (element === document.body ? 0.5 : 0)
    )
  }
  return forms.toSorted((a, b) => weight(b) - weight(a))[0]
}
