import { countLeading } from '../lookups.ts'

export const withUnixLineEnds = (text: string) => (text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text)

/** `positionAt` for many offsets in one text, which is read only once. */
export function positionsIn(text: string): (offset: number) => { line: number; column: number } {
  const lineStarts = [0]
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) lineStarts.push(at + 1)
  return (offset) => {
    const line = countLeading(lineStarts, (start) => start <= offset)
    return { line, column: Math.min(offset, text.length) - (lineStarts[line - 1] ?? 0) + 1 }
  }
}

/** The 1-based line and column of an offset. */
export const positionAt = (text: string, offset: number) => positionsIn(text.slice(0, offset))(offset)

/** Other people's text, made safe for a terminal: no control character but tab and line feed. */
export const printable = (text: string) =>
  withUnixLineEnds(text).replace(/\p{Cc}/gu, (c) => (c === '\n' || c === '\t' ? c : '\ufffd'))

/** The start of a text on one line. */
export function excerpt(text: string, length: number): string {
  const line = text
    .slice(0, length * 4)
    .trim()
    .replace(/\s+/g, ' ')
  return line.length > length || text.length > length * 4 ? `${line.slice(0, length - 1)}…` : line
}

export const plural = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`

/** Rows of cells as aligned columns. */
export function columns(rows: string[][], indent = ''): string {
  const widths = rows[0]?.map((_, index) => Math.max(...rows.map((row) => row[index]?.length ?? 0))) ?? []
  return rows
    .map((row) => indent + row.map((cell, index) => cell.padEnd(widths[index] ?? 0)).join('  '))
    .map((line) => line.trimEnd())
    .join('\n')
}

/** The first three of a list. */
export const sampleOf = (names: string[]) => `${names.slice(0, 3).join(', ')}${names.length > 3 ? ', …' : ''}`
