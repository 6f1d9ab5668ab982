import { fire, pressKey, setValue } from '../act.ts'
import { isShown, queryAll, upward } from '../dom.ts'
import type { Target } from '../locate.ts'
import { oneOf } from '../options.ts'
import { flatpickrOf } from '../stand-ins.ts'
import { nextFrame, nextTask, REACTION_MS, until } from '../wait.ts'
import { type Day, GRID, monthIn, pickDay } from './calendar.ts'
import { setFlatpickr } from './flatpickr.ts'
import { dayOf, timeOf } from './formats.ts'
import { canType } from './kinds.ts'
import { withPopup } from './popup.ts'
import { shownBy, verdict, type Widget } from './widget.ts'

/** Whether a text is this day. Which number is the month cannot always be told, so it is no proof of a typed date. */
function showsDay(text: string, { year, month, day }: Day): boolean {
  const numbers = (text.replace(/(?<!\d)\d+:\d+(:\d+)?/, '').match(/\d+/g) ?? []).map(Number)
  const wanted = [year, day, ...(numbers.length > 2 ? [month] : [])]
  if (/^\D*\d{4}\D+\d+\D+\d/.test(text)) return numbers.join() === [year, month, day].join()
  return (numbers.length > 2 || monthIn(text) === month) && numbers.toSorted().join() === wanted.toSorted().join()
}

const hasPanel = (control: HTMLElement) =>
  control.matches('[aria-haspopup]') || upward(control, 2).some((outer) => /picker/i.test(outer.className))

/** Types into a picker's box and leaves it, after which the box shows what the picker really holds. */
const typeIn = (input: HTMLElement, text: string) =>
  withPopup(input, `${GRID}, [class*=time-panel]`, async (popup) => {
    if (hasPanel(input)) await until(() => popup.items().length > 0, REACTION_MS)
    // A panel that opens scrolls to the present value, and sets that when it hears of its own scrolling.
    await nextFrame()
    await nextFrame()
    setValue(input, text)
    await nextTask()
    fire(input, 'change')
    // With no panel to take it, an app may submit on Enter.
    if (popup.items().length > 0) pressKey(input, 'Enter')
  })

const textOf = (control: HTMLElement) =>
  control.localName === 'input' ? (control as HTMLInputElement).value : shownBy(control).join(' ')

/** What opens a box's calendar: its button, if it has one. */
function openerOf(control: HTMLElement): HTMLElement {
  const next = control.nextElementSibling
  if (control.matches('.hasDatepicker'))
    return next?.matches('.ui-datepicker-trigger') ? (next as HTMLElement) : control
  const buttons = upward(control, 1).flatMap((outer) =>
    queryAll(outer, 'button[aria-label*=date i], button[aria-label*=calendar i]'),
  )
  return buttons.find(isShown) ?? control
}

const showsNoDigit = ([control]: Target) => !/\d/.test(textOf(control))

export const datePicker: Widget = {
  name: 'date-picker',
  isEmpty: showsNoDigit,
  async set([control], { value }) {
    const flatpickr = flatpickrOf(control)
    if (flatpickr) return setFlatpickr(flatpickr, value)
    const given = oneOf(value)
    const day = dayOf(given)
    const [y = '', m = '', d = ''] = given.split(/\D/)
    const format = /^(?=.*y)(?=.*m)(?=.*d)[ymd./ -]+$/i.exec(control.getAttribute('placeholder') ?? '')?.[0]
    const text = format ? format.replace(/y+/i, y).replace(/m+/i, m).replace(/d+/i, d) : given.replace('T', ' ')
    const before = textOf(control)
    let isChange = false
    // Typed in a format that is not the picker's, a date may be taken for another.
    const isTyped = format || given.length > 10 || !hasPanel(control)
    // jQuery UI leaves any text in its box, and tells the app only of a click.
    const isJqueryUi = control.matches('.hasDatepicker')
    if (canType(control) && isTyped && !isJqueryUi) await typeIn(control, text)
    else {
      isChange = await pickDay(openerOf(control), day).catch(async (error) => {
        if (!canType(control) || isJqueryUi || error.report?.status !== 'manual') throw error
        await typeIn(control, text)
        return false
      })
    }
    // 03/04 may be 4 March or 3 April, so the text must also be what was typed, or have changed with the click.
    const isSure = (held: string) => (format ? held.startsWith(text) : !isChange || held !== before)
    const isRight = (held: string) => showsDay(held, day) && isSure(held) && held.includes(given.slice(11, 16))
    return ([now]) => verdict(isRight(textOf(now)), isRight(textOf(now)) ? given : textOf(now))
  },
}

export const timePicker: Widget = {
  name: 'time-picker',
  isEmpty: showsNoDigit,
  async set([control], { value }) {
    const full = timeOf(oneOf(value))
    const isRight = (now: HTMLElement) => textOf(now).padEnd(8, ':00') === full && textOf(now) !== ''
    for (const text of [full, full.slice(0, 5)]) if (!isRight(control)) await typeIn(control, text)
    return ([now]) => verdict(isRight(now), textOf(now))
  },
}
