// A run's messages, tool calls and files.

import type { RunResult } from '../../../hooks/results-schema.ts'
import type { RunPart, Span } from '../page-data.ts'
import { readRun, whyAbsent } from './blocks.ts'
import { findInPart } from './find.ts'
import { Link, Notice } from './parts.tsx'
import type { Place } from './place.ts'
import { LongText, Path, Words } from './text.tsx'

export interface RunProps {
  evalId: string
  run: RunResult
}

export const placeOfPart = (evalId: string, runId: string, { entry, file }: RunPart): Place => ({
  eval: evalId,
  run: runId,
  entry: entry?.toString(),
  file,
})

interface PartProps extends RunProps {
  part: RunPart
  mark?: Span
  onlyMark?: boolean
  /** The URL leads here. */
  isTarget?: boolean
}

export const Part = ({ evalId, run, part, mark, onlyMark, isTarget }: PartProps) => (
  <article class={`entry ${part.kind}`} tabIndex={-1} data-arrive={isTarget ? '' : undefined}>
    <h3>
      <Link to={placeOfPart(evalId, run.id, part)}>
        <Words>{part.title}</Words> {part.file !== undefined && <Path>{part.file}</Path>}
      </Link>
    </h3>
    {part.text.length === 0 ? (
      <p class="muted">{part.note || 'It is empty.'}</p>
    ) : (
      <LongText
        text={part.text}
        mark={mark}
        onlyMark={onlyMark}
        storedIn={`runs/${readRun(evalId, run.id)?.evalId}/jobs/${run.id}`}
      />
    )}
  </article>
)

/** With `place`, the entry or file that it names is the target, and the words that it searches for are marked there. */
export function Transcript({
  evalId,
  run,
  place = {},
  withFiles = true,
}: RunProps & { place?: Place; withFiles?: boolean }) {
  const record = readRun(evalId, run.id)
  if (!record) return <Notice>{whyAbsent(evalId)}</Notice>
  const parts = record.parts.filter(({ kind }) => withFiles || kind !== 'file')
  return (
    <>
      {parts.length === 0 && <p class="muted">Nothing of this run is stored.</p>}
      {parts.map((part, at) => {
        const isTarget = part.file === undefined ? place.entry === String(part.entry) : place.file === part.file
        const mark = isTarget && place.q ? findInPart(part, place.q)?.span : undefined
        return <Part key={`${run.id} ${at}`} evalId={evalId} run={run} part={part} mark={mark} isTarget={isTarget} />
      })}
      {record.notes.map((note) => (
        <Notice key={note}>{note}</Notice>
      ))}
    </>
  )
}
