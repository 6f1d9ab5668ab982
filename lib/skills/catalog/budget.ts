import type { Line, Room } from '../hosts/host.ts'
import { totalSize } from '../hosts/shrink.ts'

export const lineText = ({ name, text }: Pick<Line, 'name' | 'text'>) => (text ? `- ${name}: ${text}` : `- ${name}`)

/** The hosts that count characters count UTF-16 units. */
const measure = (text: string, { unit }: Room) => (unit === 'bytes' ? Buffer.byteLength(text) : text.length)

/** What the model sees of one skill's text, however much room the catalog has. */
export function limitText(text: string, room: Room): Pick<Line, 'text' | 'listed'> {
  const { textLimit = Infinity, ellipsis = '' } = room
  if (room.namesOnly) return { text: '', listed: 'name-only' }
  if (measure(text, room) <= textLimit) return { text, listed: 'whole' }
  let size = measure(ellipsis, room)
  const fits = (character: string) => {
    size += measure(character, room)
    return size <= textLimit
  }
  return { text: [...text].filter(fits).join('') + ellipsis, listed: 'cut' }
}

/** Shortens the lines as the host does when they are too many or too long. Gives the size that they needed. */
export function fitToBudget(lines: Line[], room: Room): number {
  const { budget = Infinity, reserved = 0, maxSkills = Infinity, compare } = room
  const sizeOf = room.sizeOf ?? ((line: Line) => measure(lineText(line), room) + 1)
  const ordered = compare ? lines.toSorted(compare) : lines
  for (const line of ordered.slice(maxSkills)) line.listed = 'over-budget'
  const kept = ordered.slice(0, maxSkills)
  const needed = totalSize(kept, sizeOf)
  if (needed > budget - reserved) room.shrink?.(kept, budget - reserved, sizeOf)
  return needed
}
