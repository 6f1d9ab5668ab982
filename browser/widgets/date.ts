import { blur, fire, focus, key, press, write } from '../act.ts'
import { all, isShown, tidy, upward } from '../dom.ts'
import { oneOf, Refusal } from '../options.ts'
import { frame, REACTION_MS, tick, until } from '../wait.ts'
import { type Day, monthIn, pickDay } from './calendar.ts'
import { shownBy, verdict, type Widget } from './widget.ts'

/** Whether a text is this day. Which number is the month cannot always be told, so it is no proof of a typed date. */
function showsDay(text: string, { year, month, day }: Day): boolean {
  const numbers = (text.replace(/\d+:\d+(:\d+)?/, '').match(/\d+/g) ?? []).map(Number)
  const wanted = [year, day, ...(numbers.length > 2 ? [month] : [])]
  if (/^\D*\d{4}\D+\d+\D+\d/.test(text)) return numbers.join() === [year, month, day].join()
  return (numbers.length > 2 || monthIn(text) === month) && numbers.toSorted().join() === wanted.toSorted().join()
}

/** Types into a picker's box and leaves it, after which the box shows what the picker really holds. */
async function typeIn(input: HTMLElement, text: string): Promise<void> {
  press(input)
  focus(input)
  await tick()
  write(input, text)
  await tick()
  fire(input, 'change')
  key(input, 'Enter')
  await tick()
  blur(input)
  await until(() => input.getAttribute('aria-expanded') !== 'true', REACTION_MS)
  await frame()
}

const canType = (control: HTMLElement) => control.matches('input:not([readonly])')

/** MUI's field is a row of parts, each of them editable. */
const boxOf = (control: HTMLElement) =>
  control.matches('[role=spinbutton]') ? (control.closest<HTMLElement>('[role=group]') ?? control) : control
const textOf = (control: HTMLElement) =>
  control.localName === 'input' ? (control as HTMLInputElement).value : tidy(shownBy(boxOf(control)).join(' '))

export const datePicker: Widget = {
  fits: ([control], { type }) =>
    type === 'date' && !control.matches('input:is([type=date], [type=datetime-local], [type=month], [type=week])'),
  isEmpty: ([control]) => !/\d/.test(textOf(control)),
  async set([control], { value }) {
    const given = oneOf(value)
    const [, y = '', m = '', d = ''] = /^(\d{4})-(\d\d)-(\d\d)/.exec(given) ?? []
    const day = { year: Number(y), month: Number(m), day: Number(d) }
    if (!y || new Date(day.year, day.month - 1, day.day).getMonth() !== day.month - 1)
      throw new Refusal('rejected', 'It takes a date as YYYY-MM-DD')
    const format = /^(?=.*y)(?=.*m)(?=.*d)[ymd./ -]+$/i.exec(control.getAttribute('placeholder') ?? '')?.[0]
    const text = format ? format.replace(/y+/i, y).replace(/m+/i, m).replace(/d+/i, d) : given
    if (canType(control)) await typeIn(control, text)
    if (!canType(control) || !textOf(control).startsWith(text)) {
      const button = upward(boxOf(control), 1)
        .flatMap((outer) => all(outer, 'button[aria-label*=date i], button[aria-label*=calendar i]'))
        .find(isShown)
      await pickDay(button ?? control, day)
    }
    return ([now]) => verdict(showsDay(textOf(now), day), showsDay(textOf(now), day) ? given : textOf(now))
  },
}

export const timePicker: Widget = {
  fits: ([control], { type }) => type === 'time' && canType(control) && !control.matches('[type=time]'),
  isEmpty: datePicker.isEmpty,
  async set([control], { value }) {
    const given = oneOf(value)
    if (!/^\d\d:\d\d(:\d\d)?$/.test(given)) throw new Refusal('rejected', 'It takes a time as HH:MM')
    const full = given.padEnd(8, ':00')
    const isRight = (now: HTMLElement) => textOf(now).padEnd(8, ':00') === full && textOf(now) !== ''
    for (const text of [full, full.slice(0, 5)]) if (!isRight(control)) await typeIn(control, text)
    return ([now]) => verdict(isRight(now), textOf(now))
  },
}
