// The ways in which hosts shorten a catalog that is over budget. Each changes the lines, which come in the host's order.

import type { Line, Room } from './host.ts'

type Shrink = NonNullable<Room['shrink']>
type SizeOf = Parameters<Shrink>[2]

const NAME_ONLY = { text: '', listed: 'name-only' } as const
const LEFT_OUT = { text: '', listed: 'over-budget' } as const

export const totalSize = (lines: Line[], sizeOf: SizeOf) => lines.reduce((sum, line) => sum + sizeOf(line), 0)

/** Gives `change` to the first line that does not fit, and to all after it. Returns those that fit. */
function keepLeading(lines: Line[], room: number, sizeOf: SizeOf, change: Partial<Line>): Line[] {
  let left = room
  return lines.filter((line) => {
    left -= sizeOf(line)
    if (left < 0) Object.assign(line, change)
    return left >= 0
  })
}

/** Every name stays, and each description in turn if there is still room for it. */
export const keepTextsThatFit: Shrink = (lines, room, sizeOf) => {
  const sizeOfName = (line: Line) => sizeOf({ ...line, ...NAME_ONLY })
  let left = room - totalSize(lines, sizeOfName)
  for (const line of lines) {
    const extra = sizeOf(line) - sizeOfName(line)
    if (extra <= left) left -= extra
    else Object.assign(line, NAME_ONLY)
  }
}

/** Each line in turn stays if there is still room for it. */
export const keepLinesThatFit: Shrink = (lines, room, sizeOf) => {
  let left = room
  for (const line of lines) {
    if (sizeOf(line) <= left) left -= sizeOf(line)
    else Object.assign(line, LEFT_OUT)
  }
}

/** From the first line that does not fit, there is only a list of names, which has a budget of its own. */
export const nameTheRest =
  (roomForNames: number): Shrink =>
  (lines, room, sizeOf) => {
    const rest = lines.slice(keepLeading(lines, room, sizeOf, NAME_ONLY).length)
    keepLeading(rest, roomForNames, ({ name }) => `${name}, `.length, LEFT_OUT)
  }

/** Every description goes, and then the last names. */
export const dropAllTexts: Shrink = (lines, room, sizeOf) => {
  for (const line of lines) Object.assign(line, NAME_ONLY)
  keepLeading(lines, room, sizeOf, LEFT_OUT)
}

/** The last lines go until the names fit. The descriptions are then cut to one length, of at most `longest`. */
export const cutTextsEvenly =
  (longest: number): Shrink =>
  (lines, room, sizeOf) => {
    const cut = (line: Line, length: number): Line => {
      if (line.text.length <= length) return line
      return { ...line, ...(length > 0 ? { text: line.text.slice(0, length), listed: 'cut' } : NAME_ONLY) }
    }
    const sizeAt = (length: number) => (line: Line) => sizeOf(cut(line, length))
    const kept = keepLeading(lines, room, sizeAt(0), LEFT_OUT)
    let length = longest
    while (length > 0 && totalSize(kept, sizeAt(length)) > room) length--
    for (const line of kept) Object.assign(line, cut(line, length))
  }
