// Every text that comes from a run, a skill or a scenario is shown through one of these.

import type { ComponentChildren } from 'preact'
import { useMemo, useState } from 'preact/hooks'
import { findExcerpts } from '../excerpts.ts'
import type { KeptText, Span } from '../page-data.ts'
import { withoutCodes } from '../terminal-codes.ts'
import { type StyledSpan, splitAtUnseen, splitByStyle } from './styled-text.ts'

const EDGES = { characters: 900, lines: 12 }
const AROUND_QUOTE = { characters: 300, lines: 4 }

/** Where the quote is the point, the ends of the text only push it off the screen. */
const NO_EDGES = { characters: 0, lines: 0 }

const count = (number: number) => number.toLocaleString('en')

export const legible = (text: string) =>
  splitAtUnseen(text).map((part, at) =>
    at % 2 === 0 ? (
      part
    ) : (
      <span key={at} class="unseen" dir="ltr" title="An invisible character, shown by its number">
        {part}
      </span>
    ),
  )

/** A short text. Its direction is its own, and does not spill into what is around it. */
export const Words = ({ children }: { children: string }) => <bdi>{legible(withoutCodes(children))}</bdi>

/** A path reads from left to right, whatever its first folder is called. */
export const Path = ({ children }: { children: string }) => (
  <code dir="ltr">
    {children.split('/').map((name, at) => (
      <>
        {at > 0 && '/'}
        <bdi>{legible(name)}</bdi>
      </>
    ))}
  </code>
)

function paint(text: string, spans: StyledSpan[], from: number, to: number): ComponentChildren {
  return spans
    .filter(({ start, end }) => start < to && end > from)
    .map(({ start, end, style }) => {
      const words = legible(text.slice(Math.max(start, from), Math.min(end, to)))
      return style ? (
        <span key={start} style={style}>
          {words}
        </span>
      ) : (
        words
      )
    })
}

interface PieceProps {
  text: string
  mark?: Span
  isRaw: boolean
  onlyMark: boolean
}

/** An unbroken text, of which the parts far from its ends and its mark are folded. */
function Piece({ text, mark, isRaw, onlyMark }: PieceProps) {
  const [isOpen, setOpen] = useState(false)
  const spans = useMemo(() => (isRaw ? [{ start: 0, end: text.length }] : splitByStyle(text)), [text, isRaw])
  const excerpts = isOpen
    ? [{ start: 0, end: text.length }]
    : findExcerpts(text, mark ? [mark] : [], onlyMark ? NO_EDGES : EDGES, AROUND_QUOTE)
  function open({ currentTarget }: { currentTarget: HTMLElement }): void {
    // The button is about to go, and the focus would go with it.
    currentTarget.closest('pre')?.focus({ preventScroll: true })
    setOpen(true)
  }
  return excerpts.map(({ start, end }, at) => {
    const folded = start - (excerpts[at - 1]?.end ?? 0)
    const isMarked = mark && mark.start >= start && mark.end <= end
    return (
      <>
        {folded > 0 && (
          <button type="button" class="gap" onClick={open}>
            Show {count(folded)} more characters
          </button>
        )}
        {paint(text, spans, start, isMarked ? mark.start : end)}
        {isMarked && <mark>{paint(text, spans, mark.start, mark.end)}</mark>}
        {isMarked && paint(text, spans, mark.end, end)}
      </>
    )
  })
}

interface LongTextProps {
  text: KeptText | string
  mark?: Span
  /** Shows only what lies around the mark, until the rest is asked for. */
  onlyMark?: boolean
  /** The folder that has the whole of a text that was cut. */
  storedIn?: string
}

export function LongText({ text, mark, onlyMark = false, storedIn }: LongTextProps) {
  const [isRaw, setRaw] = useState(false)
  const pieces = typeof text === 'string' ? [{ start: 0, text }] : text.pieces
  const hasCodes = pieces.some((piece) => piece.text.includes('\x1b'))
  return (
    <>
      <pre tabIndex={-1}>
        {pieces.map(({ start, text: own }, at) => {
          const before = pieces[at - 1]
          const isMarked = mark && mark.start >= start && mark.end <= start + own.length
          const ownMark = isMarked ? { start: mark.start - start, end: mark.end - start } : undefined
          return (
            <>
              {before && (
                <span class="gap left-out">
                  {count(start - before.start - before.text.length)} characters are left out of this page for size. They
                  are in {storedIn}.
                </span>
              )}
              <Piece text={own} mark={ownMark} isRaw={isRaw} onlyMark={onlyMark && mark !== undefined} />
            </>
          )
        })}
      </pre>
      {hasCodes && (
        <button type="button" class="quiet" onClick={() => setRaw(!isRaw)}>
          {isRaw ? 'Show the colours' : 'Show the terminal codes'}
        </button>
      )}
    </>
  )
}
