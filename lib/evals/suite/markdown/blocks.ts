// Parses a scenario's Markdown, with the slips that people make when they type it.

import { stripVTControlCharacters } from 'node:util'
import { linesOf, parseBlocks, type Token } from '../../../skills/markdown/parser.ts'

/** Text that is copied from a terminal has colour codes. Inside a line of text they may be meant, so there they stay. */
export const withoutColour = (line: string) =>
  line.includes('\x1b') && /^\s*[#*\p{Cc}]/u.test(line) ? stripVTControlCharacters(line) : line

/** A line as CommonMark wants it. Only the parser sees the result: a prompt is sent as it was written. */
const withoutSlips = (line: string) =>
  line
    // No-break spaces around a mark, as in text that is copied from a web page.
    .replace(/^[\s#\d.)*+•–-]+/, (start) => start.replace(/\p{Zs}/gu, ' '))
    .replace(/^( {0,3}#{1,6})(?=[^\s#])/, '$1 ')
    .replace(/^(\s{0,80})[•–](?=\s)/, '$1-')
    // "2.0 is next" is no item.
    .replace(/^(\s{0,80}\d{1,9}[.)])(?=[^\s\d])/, '$1 ')

export const parseLines = (lines: string[]) => parseBlocks(lines.map(withoutSlips).join('\n'), { tables: true })

/** Whether a code block ends in a mark like the one that opens it, and not just with the text. */
export function isClosed(fence: Token, lines: string[]): boolean {
  const { start, end } = linesOf(fence)
  return end - start > 1 && (lines[end - 1] ?? '').trim().startsWith(fence.markup)
}

export function findUnclosedFence(lines: string[]): number | undefined {
  const fence = parseLines(lines).find((block) => block.type === 'fence' && !isClosed(block, lines))
  return fence && linesOf(fence).start
}

/** Where a scenario's reader sends what it has to say of a line, given as an index into the file's lines. */
export interface Reporter {
  warn(line: number, message: string): void
  /** Gives the error to throw. */
  refuse(line: number, fault: string, hint: string): Error
}
