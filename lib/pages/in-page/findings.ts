// What a page shows beside its values: its error messages, and how its layout has changed.

import type { Box, FillPage } from '../../../hooks/fill.ts'
import { byIds, collapseSpaces, hasSize, queryAll, upward } from './dom.ts'
import { CONTROL, fieldsAtStart, isUsable, locateFirst, type Target } from './locate.ts'

const ERROR = '[role=alert], [class*=error i], .invalid-feedback, [data-slot=form-message], mat-error'
// An alert may as well bring good news.
const CALM = '[class*=success i], [class*=-info i], [data-type=success]'
const GOOD_NEWS =
  /^(?!.*(not|n't|fail|unable|error|already)\b).*(\bsuccess|\b(saved|created|updated|sent|thanks?)\b|成功)/i
/** Less than this is a font or a scrollbar. */
const MOVED_PIXELS = 48

const isGoodNews = (element: HTMLElement) =>
  element.matches('[role=alert]:not([class*=error i], [class*=danger i])') &&
  (element.matches(CALM) || GOOD_NEWS.test(collapseSpaces(element.textContent)))

/** An element that holds a field, or another message, only marks the state of those. */
const isMessage = (element: HTMLElement) =>
  !element.matches(`label, ${CONTROL}`) && !element.querySelector(`label, ${CONTROL}, ${ERROR}`)

/** The page's own error messages within an element. */
export function errorsIn(scope: ParentNode): string[] {
  const messages = queryAll(scope, ERROR).filter(
    (element) => isMessage(element) && !isGoodNews(element) && hasSize(element),
  )
  const texts = messages.map((element) => collapseSpaces(element.textContent).slice(0, 300))
  return [...new Set(texts)].filter((text) => text.length > 1)
}

/** The page's error message about a field's value, if it has one. */
export function errorAbout(target: Target): string | undefined {
  const [control] = target
  const { validity, validationMessage } = control as HTMLInputElement
  if (validity && !validity.valid && !validity.valueMissing && !(control as HTMLInputElement).form?.noValidate)
    return validationMessage
  const isInvalid = control.closest('[aria-invalid=true], .is-error, .ant-form-item-has-error, .is-invalid')
  if (!isInvalid && !control.matches('.ng-invalid')) return undefined
  const isOtherField = (other: HTMLElement) => isUsable(other) && !target.includes(other) && !other.matches('button')
  const wrapper = upward(control, 8).findLast((outer) => !queryAll(outer, CONTROL).some(isOtherField))
  const described = [...byIds(control, 'aria-errormessage'), ...byIds(control, 'aria-describedby')].map((element) =>
    collapseSpaces(element.textContent),
  )
  return (wrapper && errorsIn(wrapper)[0]) ?? described.findLast(Boolean) ?? 'The page marks it as invalid'
}

/** A field's place on the whole page, in a frame too. */
export function boxOf(target: Target): Box {
  const isVisible = (outer: HTMLElement) => outer.offsetWidth > 8 && outer.offsetHeight > 8
  const rects = target.map((control) => (upward(control, 3).find(isVisible) ?? control).getBoundingClientRect())
  const frame = target[0].ownerDocument.defaultView?.frameElement?.getBoundingClientRect()
  const [left, top] = [Math.min(...rects.map(({ x }) => x)), Math.min(...rects.map(({ y }) => y))]
  const [right, bottom] = [Math.max(...rects.map((rect) => rect.right)), Math.max(...rects.map((rect) => rect.bottom))]
  const [x, y] = [left + (frame?.x ?? 0) + scrollX, top + (frame?.y ?? 0) + scrollY]
  return { x: Math.round(x), y: Math.round(y), width: Math.round(right - left), height: Math.round(bottom - top) }
}

/** Whether something large and fixed, such as a dialog, lies over a control. */
function isCovered(control: HTMLElement, box: Box): boolean {
  const top = document.elementFromPoint(box.x + box.width / 2 - scrollX, box.y + box.height / 2 - scrollY)
  if (!top || control.ownerDocument !== document) return false
  const around = upward(control, 60)
  const others = upward(top, 12).filter((outer) => !around.includes(outer))
  return others.some((outer) => getComputedStyle(outer).position === 'fixed' && outer.offsetHeight > box.height * 3)
}

/** How the page differs from when it was measured. */
export function layoutWarnings(page: FillPage): string[] {
  const { layout } = page
  const start = fieldsAtStart(page).filter(({ key }) => !key.includes('[]'))
  const found = start.flatMap((field) => {
    const was = layout?.fields.find(({ key }) => key === field.key)
    return was ? [{ was, target: locateFirst(field, page) }] : []
  })
  const present = found.flatMap(({ was, target }) => (target ? [{ was, target, box: boxOf(target) }] : []))
  const covered = present.filter(({ target, box }) => isCovered(target[0], box))
  // A message or a sidebar moves them all, so what counts is their order, and where they stand beside the first.
  const shift = present[0] ? present[0].box.x - present[0].was.x : 0
  const moved = present.filter(({ was, box }, index) => {
    const before = present[index - 1]
    const isSwapped = before && (was.y - before.was.y) * (box.y - before.box.y) < -MOVED_PIXELS
    return layout?.viewport.width === innerWidth && (isSwapped || Math.abs(box.x - was.x - shift) > MOVED_PIXELS)
  })
  const lists: [string, { was: { key: string } }[]][] = [
    ['The page has changed since it was measured. Gone', found.filter(({ target }) => !target)],
    ['The page has changed since it was measured. Moved', moved],
    ['Something covers the page, such as a dialog. Under it', covered],
  ]
  return lists.flatMap(([text, list]) =>
    list.length > 0 ? `${text}: ${list.map(({ was }) => was.key).join(', ')}` : [],
  )
}
