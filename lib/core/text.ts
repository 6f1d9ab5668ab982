import { countLeading } from './lookups.ts'

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be' | 'windows-1252' | 'damaged-utf-8'

export interface DecodedText {
  /** Without the byte order mark; line endings are as they were. */
  text: string
  encoding: Encoding
  bom: boolean
}

const BOMS: [Encoding, number[]][] = [
  ['utf-8', [0xef, 0xbb, 0xbf]],
  ['utf-16le', [0xff, 0xfe]],
  ['utf-16be', [0xfe, 0xff]],
]

/** Bytes 0x80 to 0x9f, where Windows-1252 differs from Latin-1. Node's own decoder has them wrong in some releases. */
const WINDOWS_1252 = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ'

function guessEncoding(bytes: Buffer): Encoding {
  // Our formats all start with an ASCII character, so a zero beside it gives UTF-16 away.
  if (bytes.length > 1 && bytes[0] !== 0 && bytes[1] === 0) return 'utf-16le'
  if (bytes.length > 1 && bytes[0] === 0 && bytes[1] !== 0) return 'utf-16be'
  return 'utf-8'
}

/** Reads text as editors and shells really save it. */
export function decodeText(bytes: Buffer): DecodedText {
  const marked = BOMS.find(([, mark]) => mark.every((byte, index) => bytes[index] === byte))
  const encoding = marked?.[0] ?? guessEncoding(bytes)
  const bom = marked !== undefined
  const content = bytes.subarray(marked?.[1].length ?? 0)
  if (encoding !== 'utf-8') {
    const pairs = Buffer.from(content.subarray(0, content.length - (content.length % 2)))
    return { text: (encoding === 'utf-16be' ? pairs.swap16() : pairs).toString('utf16le'), encoding, bom }
  }
  const text = content.toString('utf8')
  if (!text.includes('\ufffd') || Buffer.from(text).equals(content)) return { text, encoding, bom }
  // One stray byte among good UTF-8 must not turn all the rest into another alphabet.
  if (bom || /[^\0-\x7f\ufffd]/.test(text)) return { text, encoding: 'damaged-utf-8', bom }
  const legacy = content.toString('latin1').replace(/[\x80-\x9f]/g, (c) => WINDOWS_1252.charAt(c.charCodeAt(0) - 0x80))
  return { text: legacy, encoding: 'windows-1252', bom }
}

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
