/** A kind of span, such as a comment, by the patterns that open and close it. Both need the flag `g`. */
export type SpanKind = [open: RegExp, close: RegExp]

function search(text: string, pattern: RegExp, from: number): { start: number; end: number } | undefined {
  pattern.lastIndex = from
  const match = pattern.exec(text)
  return match ? { start: match.index, end: pattern.lastIndex } : undefined
}

/**
 * Replaces each span from an opener to its nearest closer. Of two that open at one place, the kind listed first counts,
 * and an opener that is never closed stays as text. One regular expression could say the same, but it would search the
 * rest of the text again for each such opener.
 */
export function replaceSpans(
  text: string,
  kinds: SpanKind[],
  replace: (span: string, start: number) => string,
): string {
  const cursors = kinds.map(([open, close]) => ({ open, close, opener: search(text, open, 0) }))
  let result = ''
  let done = 0
  while (true) {
    const start = Math.min(...cursors.map(({ opener }) => opener?.start ?? Infinity))
    const first = cursors.find(({ opener }) => opener?.start === start)
    if (!first?.opener) return result + text.slice(done)
    const closer = search(text, first.close, first.opener.end)
    if (!closer) {
      // No later opener of this kind can be closed either.
      first.opener = undefined
      continue
    }
    result += text.slice(done, start) + replace(text.slice(start, closer.end), start)
    done = closer.end
    for (const cursor of cursors)
      if (cursor.opener && cursor.opener.start < done) cursor.opener = search(text, cursor.open, done)
  }
}
