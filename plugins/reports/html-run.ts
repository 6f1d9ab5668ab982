// One run's transcript and files, as the HTML report holds them.

import type { EvalEvidence } from '../../hooks/eval.ts'
import type { Secrets } from '../../hooks/plugin.ts'
import type { RunResult, Verdict } from '../../hooks/results-schema.ts'
import { plural } from '../../lib/core/text/text.ts'
import { readShownFile } from '../../lib/evals/results/shown-file.ts'
import { entryBody, entryTitle, findQuote } from '../../lib/evals/transcript.ts'
import { findExcerpts } from './excerpts.ts'
import type { KeptText, RunBlock, RunPart, Span } from './page-data.ts'
import { withoutCodes } from './terminal-codes.ts'

/** However little room there is, a text keeps this much at each end and on each side of a quote. */
const MIN_REACH = 300

/** The quote may stand in the text more than once. Masking can move it, and then it is looked for. */
const spanOf = (text: string, { quote, at }: Verdict) =>
  at !== undefined && quote !== '' && text.startsWith(quote, at)
    ? { start: at, end: at + quote.length }
    : findQuote(text, quote)

/** Colours, such as those of `grep`, can split a secret so that it is not found. Such a text loses its colours. */
function maskAcrossColours(text: string, { mask }: Secrets): string {
  const plain = withoutCodes(text)
  if (plain === text) return text
  const masked = mask(plain)
  return masked === plain ? text : masked
}

/** The most that one text may keep, so that all fit in `room`. Only the longest are cut. */
function findLengthLimit(lengths: number[], room: number): number {
  let left = room
  for (const [at, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = left / (lengths.length - at)
    if (length > share) return share
    left -= length
  }
  return Infinity
}

function keepText(text: string, quotes: Span[], limit: number): KeptText {
  const { length } = text
  if (length <= limit) return { length, pieces: [{ start: 0, text }] }
  const characters = Math.max(MIN_REACH, Math.floor(limit / (2 + 2 * quotes.length)))
  const excerpts = findExcerpts(text, quotes, { characters, lines: Infinity })
  return { length, pieces: excerpts.map(({ start, end }) => ({ start, text: text.slice(start, end) })) }
}

/** `room` is about how many characters its texts may have in all. */
export function runBlock(run: RunResult, evidence: EvalEvidence, room: number, secrets: Secrets): RunBlock {
  const { transcript, files, filesDir } = evidence.recordOf(run.id)
  const whole: (Omit<RunPart, 'text' | 'quotes'> & { text: string })[] = [
    ...transcript.map((entry) => ({
      kind: entry.kind,
      title: `${entry.number} · ${entryTitle(entry)}`,
      entry: entry.number,
      note: '',
      text: entryBody(entry),
    })),
    ...run.files.map(({ path, change }) => ({
      kind: 'file' as const,
      title: `File ${change}`,
      file: path,
      ...(change === 'deleted' ? { text: '', note: 'The run deleted it.' } : readShownFile(filesDir, path, secrets)),
    })),
  ]
  const limit = findLengthLimit(
    whole.map(({ text }) => text.length),
    room,
  )
  const parts = whole.map((part) => {
    const text = maskAcrossColours(part.text, secrets)
    const quotes: RunPart['quotes'] = {}
    for (const verdict of run.verdicts) {
      const isCited = verdict.file === null ? verdict.entry === part.entry : verdict.file === part.file
      const span = isCited && spanOf(text, verdict)
      if (span) quotes[verdict.criterion] = span
    }
    return { ...part, quotes, text: keepText(text, Object.values(quotes), limit) }
  })
  const origin = evidence.originOf(run.id)
  const unlisted = files.length - run.files.length
  return {
    evalId: origin?.evalId ?? evidence.results.run_id,
    fingerprints: Object.fromEntries(
      run.verdicts.map(({ criterion }) => [criterion, origin?.fingerprintOf(criterion)]),
    ),
    parts,
    notes: unlisted > 0 ? [`The run changed ${plural(unlisted, 'more file')}, which were not kept.`] : [],
  }
}
