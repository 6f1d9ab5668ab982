// Finds words in a text as it is shown: in any case, and whatever colours lie within them.

import type { RunPart, Span } from '../page-data.ts'
import { TERMINAL_CODES, withoutCodes } from '../terminal-codes.ts'

const CONTEXT = 70

export interface Match {
  /** In the text with its escape sequences. */
  span: Span
  before: string
  words: string
  after: string
}

function offsetWithCodes(text: string, offset: number): number {
  let moved = offset
  for (const { 0: code, index } of text.matchAll(TERMINAL_CODES)) {
    if (index > moved) break
    moved += code.length
  }
  return moved
}

export function findInText(text: string, query: string): Match | undefined {
  const plain = withoutCodes(text)
  // Not by `toLowerCase`, which changes the length of some letters.
  const found = new RegExp(query.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'), 'i').exec(plain)
  if (!found) return undefined
  const [start, end] = [found.index, found.index + found[0].length]
  return {
    span: { start: offsetWithCodes(text, start), end: offsetWithCodes(text, end - 1) + 1 },
    before: plain.slice(Math.max(0, start - CONTEXT), start),
    words: found[0],
    after: plain.slice(end, end + CONTEXT),
  }
}

export function findInPart({ text }: RunPart, query: string): Match | undefined {
  for (const piece of text.pieces) {
    const match = findInText(piece.text, query)
    if (match) return { ...match, span: { start: piece.start + match.span.start, end: piece.start + match.span.end } }
  }
  return undefined
}
