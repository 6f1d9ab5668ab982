// Decides whether a quote points at one place in a text.

import { findQuote } from '../../../lib/evals/transcript.ts'

/** From this many characters on, a quote does not turn up by chance. */
const TELLING_LENGTH = 24

const FILLER = new Set(
  `a about all an and any are as at be been but by can did do does for from had has have here i if in is it its me my no
  not now of on or so that the their then there these they this to was we were what when which will with you
  your`.split(/\s+/),
)

/** Words that are a sentence by themselves in any reply. */
const STOCK_REPLY = /^(?:complete|completed|done|finished|good|great|ok|okay|perfect|ready|success|sure|thanks)$/i

export interface Span {
  start: number
  end: number
}

const lettersOf = (text: string) => text.replace(/[^\p{L}\p{N}]/gu, '')

/** A number, a path, a flag or a name from code stands out as a plain word does not. */
function saysSomething(quote: string): boolean {
  if (/\p{N}|\p{L}[._/=(]\p{L}|\p{Ll}\p{Lu}|--\p{L}/u.test(quote)) return true
  // Chinese, Japanese and Thai have no spaces to split at.
  const segments = [...new Intl.Segmenter('en', { granularity: 'word' }).segment(quote.toLowerCase())]
  const words = segments.filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment)
  return words.length > 1 && words.some((word) => !FILLER.has(word))
}

/** Up to two places where a short quote stands, and not as a part of a longer word or number. */
function findWholeWords(text: string, quote: string): Span[] {
  const body = quote.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&').replace(/\s+/g, '\\s+')
  const edge = '[\\p{Lu}\\p{Ll}\\p{N}]'
  const isEdge = (character = '') => new RegExp(edge, 'u').test(character)
  const before = isEdge(quote[0]) ? `(?<!${edge})` : ''
  const after = isEdge(quote.at(-1)) ? `(?!${edge})` : ''
  const spans: Span[] = []
  for (const match of text.matchAll(new RegExp(before + body + after, 'gu')))
    if (spans.push({ start: match.index, end: match.index + match[0].length }) > 1) break
  return spans
}

/** Where the quote is, if it is there at all, and whether it is enough to point at that place. */
export function locateQuote(text: string, quote: string): (Span & { isTelling: boolean }) | undefined {
  const first = findQuote(text, quote)
  if (!first) return undefined
  // "42" or "Signed." may be all that there is to quote.
  const isWhole = lettersOf(text.slice(0, first.start) + text.slice(first.end)) === ''
  if (isWhole || (quote.length >= TELLING_LENGTH && lettersOf(quote) !== '')) return { ...first, isTelling: true }
  const places = findWholeWords(text, quote)
  const place = places[0] ?? first
  // As a heading is, or the "Paris." with which an answer opens.
  const letters = lettersOf(quote)
  const isSentence = letters.length > 1 && lettersOf(sentencesAt(text, place).join('')) === letters
  const standsOut = saysSomething(quote) || (isSentence && !STOCK_REPLY.test(letters))
  return { ...place, isTelling: places.length === 1 && standsOut }
}

/** How far from a quote the ends of its sentence are looked for. */
const REACH = 300

const SENTENCE_END = /(?<=[.!?]) |\n/g

/** In "I checked, and the total is 42", the second half is an answer and no report. */
export const CLAUSE_END = /(?<=[.!?]) |\n|[:;] | [—–] |, (?:so|but) | and (?=the |its? |there )/g

/** The sentences or lines that a span lies in. */
export function sentencesAt(text: string, { start, end }: Span, edge = SENTENCE_END): string[] {
  const from = Math.max(0, start - REACH)
  const near = text.slice(from, end + REACH)
  const edges = [...near.matchAll(edge)].map((match) => ({ start: match.index, end: match.index + match[0].length }))
  const first = edges.findLast((one) => one.end <= start - from)?.end ?? 0
  const last = edges.find((one) => one.start >= end - from)?.start
  return near.slice(first, last).split(edge)
}
