// Picks the parts of a long text that matter: its start, its end, and what lies around each quote.

import type { Span } from './page-data.ts'

/** How far an excerpt goes: to whichever limit comes first. */
export interface Reach {
  characters: number
  lines: number
}

/** A shorter gap is not worth its notice. */
const MIN_GAP = 200

/** The offset that lies a reach before (-1) or after (1) `from`. It never splits a surrogate pair. */
function move(text: string, from: number, direction: 1 | -1, { characters, lines }: Reach): number {
  const limit = Math.max(0, Math.min(text.length, from + direction * characters))
  let at = from
  for (let passed = 0; at !== limit; at += direction) {
    if (text[direction > 0 ? at : at - 1] === '\n' && ++passed >= lines) break
  }
  return (text.codePointAt(at - 1) ?? 0) > 0xffff ? at + direction : at
}

/** The spans to show, in order and apart from each other. */
export function findExcerpts(text: string, quotes: Span[], edges: Reach, context = edges): Span[] {
  const wanted = [
    { start: 0, end: move(text, 0, 1, edges) },
    ...quotes.map(({ start, end }) => ({ start: move(text, start, -1, context), end: move(text, end, 1, context) })),
    { start: move(text, text.length, -1, edges), end: text.length },
  ]
  const excerpts: Span[] = []
  for (const span of wanted.sort((a, b) => a.start - b.start)) {
    const last = excerpts.at(-1)
    if (last && span.start - last.end < MIN_GAP) last.end = Math.max(last.end, span.end)
    else excerpts.push(span)
  }
  return excerpts
}
