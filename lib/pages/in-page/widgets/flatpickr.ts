import { listOf, Refusal } from '../options.ts'
import type { Flatpickr } from '../stand-ins.ts'
import { dayOf, timeOf } from './formats.ts'
import { type ReadBack, verdict } from './widget.ts'

/** Sets a flatpickr through its own interface, which knows its format, its hidden input and the days that it bars. */
export function setFlatpickr(picker: Flatpickr, value: unknown): ReadBack {
  const { mode, enableTime, noCalendar } = picker.config
  const given = listOf(value).map((text) => text.replace(' ', 'T'))
  if (mode === 'single' && given.length > 1) throw new Refusal('rejected', 'It takes one value')
  if (mode === 'range' && given.length % 2 === 1) throw new Refusal('rejected', 'It takes a list of two dates')
  if (!enableTime && given.some((text) => text.length > 10)) throw new Refusal('rejected', 'It takes no time of day')
  const dates = given.map((text) => {
    if (!noCalendar) dayOf(text)
    const day = noCalendar ? picker.formatDate(new Date(), 'Y-m-d') : text.slice(0, 10)
    return new Date(`${day}T${timeOf(noCalendar ? text : text.slice(11) || '00:00')}`)
  })
  if (!dates.every((date) => picker.isEnabled(date, !enableTime)))
    throw new Refusal('rejected', 'The calendar does not offer that day')
  // Some apps take the date when the calendar closes.
  picker.open()
  picker.setDate(dates, true)
  picker.close()
  const sent = picker.input.value
  return () => {
    const held = picker.selectedDates.map((date) => picker.formatDate(date, noCalendar ? 'H:i:S' : 'Y-m-dTH:i:S'))
    const isHeld = held.length === given.length && given.every((text) => held.some((date) => date.startsWith(text)))
    if (!isHeld || picker.input.value !== sent) return verdict(false, picker.input.value)
    return verdict(true, mode === 'single' ? (given[0] ?? '') : given)
  }
}
