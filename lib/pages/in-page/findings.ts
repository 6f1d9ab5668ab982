import type { Box, FillPage } from '../../../hooks/fill.ts'
import { all, byIds, hasSize, tidy, upward } from './dom.ts'
import { CONTROL, isUsable, locate, type Target } from './locate.ts'

const ERROR = '[role=alert], [class*=error i], .invalid-feedback, [data-slot=form-message], mat-error'
// An alert may as well bring good news.
const CALM = '[class*=success i], [class*=-info i], [data-type=success]'
const GOOD_NEWS =
  /^(?!.*(not|n't|fail|unable|error|already)\b).*(\bsuccess|\b(saved|created|updated|sent|thanks?)\b|成功)/i
/** Less than this is a font or a scrollbar. */
const MOVED_PIXELS = 48

/** The page's own error messages within an element. */
export function errorsIn(scope: ParentNode): string[] {
  const messages = all(scope, ERROR).filter(
    (element) =>
      !element.matches(`label, ${CONTROL}`) &&
      !element.querySelector(`label, ${CONTROL}, ${ERROR}`) &&
      !(
        element.matches('[role=alert]:not([class*=error i], [class*=danger i])') &&
        (element.matches(CALM) || GOOD_NEWS.test(tidy(element.textContent)))
      ) &&
      hasSize(element),
  )
  return [
    ...new Set(messages.map((element) => tidy(element.textContent).slice(0, 300)).filter((text) => text.length > 1)),
  ]
}

/** What the page has against a field's value, if anything. */
export function complaintAbout(target: Target): string | undefined {
  const [control] = target
  const { validity, validationMessage } = control as HTMLInputElement
  if (validity && !validity.valid && !validity.valueMissing && !(control as HTMLInputElement).form?.noValidate)
    return validationMessage
  if (
    !control.closest('[aria-invalid=true], .is-error, .ant-form-item-has-error, .is-invalid') &&
    !control.matches('.ng-invalid')
  )
    return undefined
  const own = upward(control, 8).findLast((outer) =>
    all(outer, CONTROL)
      .filter(isUsable)
      .every((other) => target.includes(other) || other.matches('button')),
  )
  const described = [...byIds(control, 'aria-errormessage'), ...byIds(control, 'aria-describedby')].map((element) =>
    tidy(element.textContent),
  )
  return (own && errorsIn(own)[0]) ?? described.findLast(Boolean) ?? 'The page marks it as invalid'
}

/** A field's place on the whole page, in a frame too. */
export function boxOf(target: Target): Box {
  const rects = target.map((control) =>
    (
      upward(control, 3).find((outer) => outer.offsetWidth > 8 && outer.offsetHeight > 8) ?? control
    ).getBoundingClientRect(),
  )
  const frame = target[0].ownerDocument.defaultView?.frameElement?.getBoundingClientRect()
  const [left, top] = [Math.min(...rects.map(({ x }) => x)), Math.min(...rects.map(({ y }) => y))]
  const [right, bottom] = [Math.max(...rects.map((rect) => rect.right)), Math.max(...rects.map((rect) => rect.bottom))]
  const [x = 0, y = 0, width = 0, height = 0] = [
    left + (frame?.x ?? 0) + scrollX,
    top + (frame?.y ?? 0) + scrollY,
    right - left,
    bottom - top,
  ].map(Math.round)
  return { x, y, width, height }
}

/** How the page differs from when it was measured. */
export function layoutWarnings(page: FillPage): string[] {
  const { layout } = page
  const start = page.fields.filter(
    ({ key, visible_if, view }) => !visible_if && !key.includes('[]') && (!view || view === page.views[0]?.id),
  )
  const found = start.flatMap((field) => {
    const was = layout?.fields.find(({ key }) => key === field.key)
    const target = was && locate(field, undefined, page)
    return was ? [{ was, target: typeof target === 'object' ? target : undefined }] : []
  })
  const present = found.flatMap(({ was, target }) => (target ? [{ was, target, box: boxOf(target) }] : []))
  const covered = present.filter(({ target: [control], box }) => {
    const top = document.elementFromPoint(box.x + box.width / 2 - scrollX, box.y + box.height / 2 - scrollY)
    return (
      top &&
      control.ownerDocument === document &&
      upward(top, 12).some(
        (outer) =>
          !upward(control, 60).includes(outer) &&
          getComputedStyle(outer).position === 'fixed' &&
          outer.offsetHeight > box.height * 3,
      )
    )
  })
  // A message or a sidebar moves them all, so what counts is their order, and where they stand beside the first.
  const shift = present[0] ? present[0].box.x - present[0].was.x : 0
  const moved = present.filter(({ was, box }, at) => {
    const before = present[at - 1]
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
