import { fire, press, setValue } from '../act.ts'
import { collapseSpaces, hasSize, isDisabled, queryAll, textsIn, upward } from '../dom.ts'
import { Refusal } from '../options.ts'
import { REACTION_MS, until } from '../wait.ts'
import { withPopup } from './popup.ts'

export interface Day {
  year: number
  /** From 1. */
  month: number
  day: number
}

const MAX_TURNS = 1500

export const GRID = '[role=grid], [role=dialog] table, [class*=picker] table, [class*=picker__month][role=listbox]'
const OUTSIDE =
  '[class*=outside], [class*=prev-month], [class*=next-month], [class*=other-month], [data-outside], .ant-picker-cell:not(.ant-picker-cell-in-view)'

/** The month that a text names, in English or in the page's language. */
export function monthIn(text: string): number | undefined {
  const words = text.toLowerCase().match(/\p{L}{3,}/gu) ?? []
  const namesOf = (month: number) =>
    ['en', document.documentElement.lang || undefined].map((locale) =>
      new Date(2000, month, 1).toLocaleString(locale, { month: 'long' }).toLowerCase(),
    )
  const named = Array.from({ length: 12 }, (_, month) => month).find((month) =>
    namesOf(month).some((name) => words.some((word) => name.startsWith(word))),
  )
  return named === undefined ? Number(/(\d{1,2}) ?[月월]/.exec(text)?.[1]) || undefined : named + 1
}

/** How many months the calendar is short of a day's. */
function monthsTo({ year, month }: Day, grid: HTMLElement): number | undefined {
  // jQuery UI's days have their month, from 0, whatever the language.
  const dated = grid.querySelector<HTMLElement>('td[data-handler][data-month]:not([class*=other-month])')?.dataset
  if (dated) return (year - Number(dated.year)) * 12 + month - 1 - Number(dated.month)
  for (const outer of upward(grid, 6)) {
    const text = [outer.getAttribute('aria-label'), ...textsIn(outer, `${GRID}, select, svg`)].join(' ')
    const [shownYear, shownMonth] = [/\d{4}/.exec(text)?.[0], monthIn(text)]
    if (shownYear && shownMonth) return (year - Number(shownYear)) * 12 + month - shownMonth
  }
  return undefined
}

/** Moves a calendar toward a day, by its selects or its arrows. It says whether there was a way to. */
function turnCalendar(grid: HTMLElement, wanted: Day, months: number): boolean {
  const panel =
    upward(grid, 7).find((outer) =>
      queryAll(outer, 'select, [aria-label*=revious], [class*=prev]').some((other) => !grid.contains(other)),
    ) ?? grid
  const selects = queryAll(panel, 'select') as HTMLSelectElement[]
  const years = selects.find(({ options }) => /^\d{4}$/.test(options[0]?.text ?? ''))
  const names = selects.find(({ options }) => /\p{L}/u.test(options[0]?.text ?? ''))
  const year = [...(years?.options ?? [])].find(({ text, selected }) => Number(text) === wanted.year && !selected)
  const month = [...(names?.options ?? [])].find(({ text, selected }) => monthIn(text) === wanted.month && !selected)
  const [select, option] = year ? [years, year] : [names, month]
  if (select && option) {
    setValue(select, option.value)
    fire(select, 'change')
    return true
  }
  const about = (button: HTMLElement) => `${button.getAttribute('aria-label')} ${button.className} ${button.title}`
  const direction = months > 0 ? /next|right|下|后/i : /prev|left|上|前/i
  const buttons = queryAll(panel, 'button, a[data-handler]').filter(
    (button) => hasSize(button) && !grid.contains(button) && !isDisabled(button) && direction.test(about(button)),
  )
  const isYear = (button: HTMLElement) => /year|super|d-arrow|年/i.test(about(button))
  const button = (Math.abs(months) >= 12 && buttons.find(isYear)) || buttons.find((other) => !isYear(other))
  if (button) press(button)
  return button !== undefined
}

/** Opens a calendar, turns to the month, and clicks the day. It says whether that was a change. */
export function pickDay(opener: HTMLElement, wanted: Day): Promise<boolean> {
  return withPopup(opener, GRID, async (popup) => {
    // While one month slides out and the next in, there are two.
    const grid = () =>
      popup.items().find((item) => !item.closest('[class*=slideExit]') && !item.querySelector('[class*=slideExit]')) ??
      popup.items()[0]
    const distance = () => (grid() ? monthsTo(wanted, grid() as HTMLElement) : undefined)
    await until(() => distance() !== undefined, REACTION_MS)
    for (let months = distance(), turns = 0; months !== 0; months = distance(), turns++) {
      if (months === undefined) throw new Refusal('manual', 'Its calendar could not be read')
      const before = months
      const isTurned = turns < MAX_TURNS && turnCalendar(grid() as HTMLElement, wanted, months)
      if (!isTurned || !(await until(() => distance() !== before, REACTION_MS)))
        throw new Refusal('rejected', 'The calendar does not go to that month')
    }
    const cells = () =>
      queryAll(grid() as HTMLElement, 'td, [role=gridcell], [role=option]').filter(
        (cell) =>
          collapseSpaces(cell.textContent) === String(wanted.day) && !cell.closest(`${OUTSIDE}, [class*=slideExit]`),
      )
    const cell = await until(() => cells()[0], REACTION_MS)
    const button = cell?.querySelector('button') ?? cell
    if (!cell || !button || isDisabled(button) || /disabled/.test(cell.className.replace(/(?<!\S)[^\s:]*:\S*/g, '')))
      throw new Refusal('rejected', 'The calendar does not offer that day')
    const isSelected =
      button.closest('[aria-selected=true], .ant-picker-cell-selected, td.current, .ui-datepicker-current-day') !== null
    // A second click would take the choice back.
    if (!isSelected) press(button)
    return !isSelected
  })
}
