// Dates and times as the fill call takes them.

import { Refusal } from '../options.ts'
import type { Day } from './calendar.ts'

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
