import { blur, focus, pressKey } from '../act.ts'
import { collapseSpaces, queryAll } from '../dom.ts'
import { oneOf, Refusal } from '../options.ts'
import { nextTask, REACTION_MS, until } from '../wait.ts'
import { dayOf, timeOf } from './formats.ts'
import { verdict, type Widget } from './widget.ts'

// The widgets that are worked with the arrow keys.

const MAX_KEY_PRESSES = 5000
const aria = (control: HTMLElement, name: 'now' | 'min' | 'max') =>
  Number(control.getAttribute(`aria-value${name}`) ?? Number.NaN)

/** Stops at the number, or where the control will go no further, or once its steps have passed over it. */
async function stepTo(control: HTMLElement, wanted: number): Promise<void> {
  const now = () => aria(control, 'now')
  const step = (way: number) => {
    const before = now()
    pressKey(control, way < 0 ? 'ArrowDown' : 'ArrowUp')
    return until(() => !Object.is(now(), before), REACTION_MS)
  }
  focus(control)
  await nextTask()
  if (Number.isNaN(now())) await step(1)
  const way = Math.sign(wanted - now())
  for (let presses = 0; presses < MAX_KEY_PRESSES && (wanted - now()) * way > 0; presses++)
    if (!(await step(way))) break
  blur(control)
}

export const slider: Widget = {
  name: 'slider',
  isEmpty: ([control]) => control.matches('.el-rate') && aria(control, 'now') === 0,
  async set([control], { value }) {
    const wanted = Number(oneOf(value) || Number.NaN)
    const [min, max] = [aria(control, 'min'), aria(control, 'max')]
    if (Number.isNaN(wanted) || wanted < min || wanted > max)
      throw new Refusal('rejected', `It takes a number from ${min} to ${max}`)
    await stepTo(control, wanted)
    return ([now]) => verdict(aria(now, 'now') === wanted, aria(now, 'now'))
  },
}

const rowOf = (control: HTMLElement) => control.closest('[role=group]') ?? control
const partsOf = (control: HTMLElement) => queryAll(rowOf(control), '[role=spinbutton]')

/** What each part should hold. They are told apart by their ranges, since their names are in the page's language. */
function numbersFor(parts: HTMLElement[], text: string, isTime: boolean): [HTMLElement, number][] {
  const left = [...parts]
  const take = (least: number, most: number, number: number): [HTMLElement, number][] => {
    const at = left.findIndex((part) => aria(part, 'max') >= least && aria(part, 'max') <= most)
    return at < 0 ? [] : left.splice(at, 1).map((part) => [part, number])
  }
  const date = isTime ? undefined : dayOf(text)
  const [hour = 0, minute = 0, second = 0] = timeOf(isTime ? text : text.slice(11) || '00:00')
    .split(':')
    .map(Number)
  return [
    ...(date ? [...take(999, Infinity, date.year), ...take(12, 12, date.month), ...take(28, 31, date.day)] : []),
    ...take(23, 24, hour),
    ...take(12, 12, hour % 12 || 12),
    ...take(59, 59, minute),
    ...take(59, 59, second),
    ...take(1, 1, Math.floor(hour / 12)),
  ]
}

/** A date or a time as a row of parts, as MUI has it. */
export const dateParts: Widget = {
  name: 'date-parts',
  isEmpty: ([control]) => !/\d/.test(collapseSpaces(rowOf(control).textContent)),
  async set([control], { value, field }) {
    const given = oneOf(value)
    const plan = (now: HTMLElement) => numbersFor(partsOf(now), given, field.type === 'time')
    if (plan(control).length < Math.max(1, partsOf(control).length))
      throw new Refusal('manual', 'Its parts could not be told apart')
    for (const [part, number] of plan(control)) {
      await stepTo(part, number)
      if (aria(part, 'now') !== number) break
    }
    return ([now]) => {
      const isRight = plan(now).every(([part, number]) => aria(part, 'now') === number)
      const shown = partsOf(now).map((part) => collapseSpaces(part.textContent))
      return verdict(isRight, isRight ? given : shown.join(' '))
    }
  },
}
