// Whether a text in a request is the value that was asked for, in one of the ways in which apps write it.

import type { FillField } from '../../../hooks/fill.ts'
import { withUnixLineEnds } from '../../core/text/text.ts'

const collapse = (text: string) => text.replace(/[\s\u200b]+/g, ' ').trim()
const digits = (text: string) => text.replace(/\D/g, '')

const ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', nbsp: ' ', '#39': "'", '#x27': "'" }

const textOfHtml = (html: string) =>
  collapse(html.replace(/<[^<>]*>/g, ' ').replace(/&(#?\w{2,4});/g, (whole, name: string) => ENTITIES[name] ?? whole))

export const isYes = (text: string) => /^(true|yes|y|on|1|checked)$/i.test(text)
export const isNo = (text: string) => /^(false|no|n|off|0|)$/i.test(text)

const pad = (number: number) => String(number).padStart(2, '0')

/** An instant counts as the time that it is here, where the browser runs too, or as that day's midnight in UTC. */
function isSameDate(sent: string, wanted: string): boolean {
  const hasZone = /^\d{4}-\d\d-\d\d[T ].*(Z|[+-]\d\d:?\d\d)$/.test(sent)
  const epoch = /^(\d{9,10}|\d{12,13})$/.test(sent) ? Number(sent) * (sent.length > 10 ? 1 : 1000) : undefined
  if (!hasZone && epoch === undefined) return sent.replace(' ', 'T').replaceAll('/', '-').startsWith(wanted)
  const at = new Date(epoch ?? sent)
  if (Number.isNaN(at.getTime())) return false
  const local = `${at.getFullYear()}-${pad(at.getMonth() + 1)}-${pad(at.getDate())}T${pad(at.getHours())}:${pad(at.getMinutes())}:${pad(at.getSeconds())}`
  return (
    local.startsWith(wanted) || local.slice(11).startsWith(wanted) || at.toISOString() === `${wanted}T00:00:00.000Z`
  )
}

const isSameNumber = (sent: string, wanted: string) =>
  [sent, wanted].every((text) => /^-?[\d.]+$/.test(text)) && Number(sent) === Number(wanted)

type Comparison = (sent: string, wanted: string) => boolean

const isSameOption: Comparison = (sent, wanted) => sent.toLowerCase() === wanted.toLowerCase()

const BY_TYPE: Partial<Record<NonNullable<FillField['type']>, Comparison>> = {
  number: isSameNumber,
  date: isSameDate,
  time: (sent, wanted) => sent.padEnd(8, ':00') === wanted.padEnd(8, ':00') || isSameDate(sent, wanted),
  phone: (sent, wanted) => digits(wanted) !== '' && digits(sent) === digits(wanted),
  email: isSameOption,
  enum: isSameOption,
  'multi-enum': isSameOption,
  'rich-text': (sent, wanted) => textOfHtml(sent) === collapse(wanted),
  // A textarea in the code may be a rich editor on the page.
  'long-text': (sent, wanted) => /^<(p|div)\b/.test(sent) && textOfHtml(sent) === collapse(wanted),
}

export function isSameValue(sent: string, wanted: string, { type }: FillField): boolean {
  if (withUnixLineEnds(sent).trim() === withUnixLineEnds(wanted).trim()) return true
  return sent !== '' && wanted !== '' && Boolean(type && BY_TYPE[type]?.(sent, wanted))
}
