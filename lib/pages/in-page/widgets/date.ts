import { fire, pressKey, setValue } from '../act.ts'
import { isShown, queryAll, upward } from '../dom.ts'
import { oneOf, Refusal } from '../options.ts'
import { nextFrame, nextTask, REACTION_MS, until } from '../wait.ts'
import { type Day, GRID, monthIn, pickDay } from './calendar.ts'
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

const canType = (control: HTMLElement) => control.matches('input:not([readonly])')

const textOf = (control: HTMLElement) =>
  control.localName === 'input' ? (control as HTMLInputElement).value : shownBy(control).join(' ')

export function dayOf(text: string): Day {
  const [year = 0, month = 0, day = 0] = /^(\d{4})-(\d\d)-(\d\d)/.exec(text)?.slice(1).map(Number) ?? []
  if (new Date(year, month - 1, day).getMonth() !== month - 1)
    throw new Refusal('rejected', 'It takes a date as YYYY-MM-DD')
  return { year, month, day }
}

/** As HH:MM:SS. */
export function timeOf(text: string): string {
  if (!/^([01]\d|2[0-3])(:[0-5]\d){1,2}$/.test(text)) throw new Refusal('rejected', 'It takes a time as HH:MM')
  return text.padEnd(8, ':00')
}

export const datePicker: Widget = {
  name: 'date-picker',
  fits: ([control], { type }) =>
    type === 'date' && !control.matches('input:is([type=date], [type=datetime-local], [type=month], [type=week])'),
  isEmpty: ([control]) => !/\d/.test(textOf(control)),
  async set([control], { value }) {
    const given = oneOf(value)
    const day = dayOf(given)
    const [y = '', m = '', d = ''] = given.split(/\D/)
    const format = /^(?=.*y)(?=.*m)(?=.*d)[ymd./ -]+$/i.exec(control.getAttribute('placeholder') ?? '')?.[0]
    const text = format ? format.replace(/y+/i, y).replace(/m+/i, m).replace(/d+/i, d) : given.replace('T', ' ')
    const before = textOf(control)
    let isChange = false
    // Typed in a format that is not the picker's, a date may be taken for another.
    if (canType(control) && (format || given.length > 10 || !hasPanel(control))) await typeIn(control, text)
    else {
      const button = upward(control, 1)
        .flatMap((outer) => queryAll(outer, 'button[aria-label*=date i], button[aria-label*=calendar i]'))
        .find(isShown)
      isChange = await pickDay(button ?? control, day).catch(async (error) => {
        if (!canType(control) || error.report?.status !== 'manual') throw error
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
  fits: ([control], { type }) =>
    type === 'time' && canType(control) && !control.matches('[type=time], [aria-haspopup=listbox]'),
  isEmpty: datePicker.isEmpty,
  async set([control], { value }) {
    const full = timeOf(oneOf(value))
    const isRight = (now: HTMLElement) => textOf(now).padEnd(8, ':00') === full && textOf(now) !== ''
    for (const text of [full, full.slice(0, 5)]) if (!isRight(control)) await typeIn(control, text)
    return ([now]) => verdict(isRight(now), textOf(now))
  },
}
