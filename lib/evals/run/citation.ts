// A verdict cites a run as it was, and a report shows the run masked. This keeps the quote in its place.

import type { RunRecord } from '../../../hooks/eval.ts'
import type { Secrets } from '../../../hooks/plugin.ts'
import type { Verdict } from '../../../hooks/results-schema.ts'
import { MASK } from '../../core/secrets/mask.ts'
import { maskTranscript } from '../masking.ts'
import { entryBody, readRunFile } from '../transcript.ts'

/** A pattern such as `[^]*` matches a whole file. */
const MAX_QUOTED = 300

/** The cited entry or file, as the grader saw it and as it is stored. */
function readSource({ entry, file }: Verdict, { transcript, filesDir }: RunRecord, secrets: Secrets) {
  const cited = transcript.find(({ number }) => number === entry)
  if (cited) return { seen: entryBody(cited), stored: maskTranscript([cited], secrets).map(entryBody).join('') }
  const seen = file === null ? undefined : readRunFile(filesDir, file)
  return seen === undefined ? undefined : { seen, stored: secrets.mask(seen) }
}

/**
 * Where a span of a text is in its masked form. Masking the text before the span would not tell, since a secret may
 * be known by what follows it, or may lie across the span's edge. A span that ends in a secret takes in its mask.
 */
function moveSpan(seen: string, stored: string, start: number, end: number) {
  if (seen === stored) return { start, end }
  const pieces = stored.split(MASK)
  const moved = { start: 0, end: stored.length }
  let [inSeen, inStored] = [0, 0]
  for (const [index, piece] of pieces.entries()) {
    const isLast = index === pieces.length - 1
    const at = isLast ? seen.length - piece.length : seen.indexOf(piece, index === 0 ? 0 : inSeen + 1)
    if (at < 0 || !seen.startsWith(piece, at)) return undefined
    if (start >= at) moved.start = inStored + Math.min(start - at, piece.length)
    if (end <= at + piece.length) return { start: moved.start, end: inStored + Math.max(0, end - at) }
    inSeen = at + piece.length
    inStored += piece.length + MASK.length
  }
  return moved
}

/** The verdict with its quote and offset as they stand in the stored run. */
export function asStored({ at, ...verdict }: Verdict, run: RunRecord, secrets: Secrets): Verdict {
  const { quote, basis } = verdict
  // Only ever cut after masking, since a part of a secret would no longer be known for one.
  const shorten = (masked: string) => (basis === 'check' ? masked.slice(0, MAX_QUOTED) : masked)
  const source = at === undefined || quote === '' ? undefined : readSource(verdict, run, secrets)
  if (at === undefined || !source?.seen.startsWith(quote, at))
    return { ...verdict, quote: typeof quote === 'string' ? shorten(secrets.mask(quote)) : quote }
  const span = moveSpan(source.seen, source.stored, at, at + quote.length)
  // With no offset a report would mark the first look-alike, so it is given nothing to mark.
  if (!span) return { ...verdict, quote: '' }
  return { ...verdict, quote: shorten(source.stored.slice(span.start, span.end)), at: span.start }
}
