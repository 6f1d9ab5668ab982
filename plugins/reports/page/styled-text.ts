// Turns other people's text into what a person can read, without letting it hide or reorder anything.

import Anser from 'anser'
import type { Span } from '../page-data.ts'
import { TERMINAL_CODES } from '../terminal-codes.ts'

/** A span between two escape sequences, with the CSS that those before it ask for. */
export interface StyledSpan extends Span {
  style?: Record<string, string>
}

const DECORATIONS: Record<string, Record<string, string>> = {
  bold: { fontWeight: 'bold' },
  italic: { fontStyle: 'italic' },
  underline: { textDecoration: 'underline' },
  strikethrough: { textDecoration: 'line-through' },
}

/** A colour keeps its hue and takes the theme's lightness, so that no text is white on white. */
function styleOf({ fg, bg, decorations }: Anser.AnserJsonEntry): StyledSpan['style'] {
  if (!fg && !bg && decorations.length === 0) return undefined
  return Object.assign(
    {},
    fg && { color: `oklch(from rgb(${fg}) var(--terminal-lightness) min(c, 0.17) h)` },
    bg && { background: `rgba(${bg}, 0.15)` },
    ...decorations.map((name) => DECORATIONS[name]),
  )
}

/** Anser gets one sequence at a time, because a quote's offsets count the sequences and its own output has none. */
export function splitByStyle(text: string): StyledSpan[] {
  const terminal = new Anser()
  const spans: StyledSpan[] = []
  let start = 0
  let style: StyledSpan['style']
  for (const { 0: code, index } of text.matchAll(TERMINAL_CODES)) {
    if (index > start) spans.push({ start, end: index, style })
    start = index + code.length
    if (code.endsWith('m')) style = styleOf(terminal.ansiToJson(code).at(-1) as Anser.AnserJsonEntry)
  }
  return [...spans, { start, end: text.length, style }]
}

/** Control characters, those that reorder the text after them, and invisible ones that no script needs. */
const UNSEEN = /([\u202a-\u202e\u2066-\u2069\u200b\u2060\ufeff\u{e0000}-\u{e007f}]|(?![\t\n\r])\p{Cc})/u

const nameOf = (character: string) => `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`

/** Text and the names of unseen characters, in turns. A lone carriage return would overwrite a line, so it ends one. */
export const splitAtUnseen = (text: string) =>
  text
    .replace(/\r\n?/g, '\n')
    .split(UNSEEN)
    .map((part, at) => (at % 2 === 1 ? nameOf(part) : part))
