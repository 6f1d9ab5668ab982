import type { RunRecord, TranscriptEntry } from '../../../hooks/eval.ts'
import type { Verdict } from '../../../hooks/results-schema.ts'
import { entryBody, entryTitle, findQuote, readRunFile } from '../../../lib/evals/transcript.ts'
import type { Judgement } from './answer-schema.ts'

/** A shorter quote is found almost anywhere, unless it is all that its source says. */
const MIN_QUOTE_CHARACTERS = 3

interface Source extends Pick<Verdict, 'entry' | 'file'> {
  /** The forms in which it may be quoted. None for what the user said, which shows nothing of the agent. */
  texts: string[]
}

function quotableTexts(entry: TranscriptEntry): string[] {
  if (entry.kind === 'user') return []
  return [entry.text, entryBody(entry), JSON.stringify(entry.input ?? ''), entry.tool ? entryTitle(entry) : '']
}

/** The file or transcript entry that a grader cites, in any of the ways that models write one. */
function findSource(cited: string, { transcript, files, filesDir }: RunRecord): Source | undefined {
  const path = cited
    .trim()
    .replace(`${filesDir}/`, '')
    .replace(/^(file:?\s+|file:|\.\/)/i, '')
  const file = files.find((one) => one.path === path)
  if (file)
    return { entry: null, file: path, texts: [readRunFile(filesDir, path) ?? '', `File ${path} (${file.change})`] }
  const number = Number(/^(?:entry\s*)?\[?#?(\d+)\]?(?:\s|$)/i.exec(cited.trim())?.[1])
  const entry = transcript[number - 1]
  return entry && { entry: entry.number, file: null, texts: quotableTexts(entry) }
}

function holdsQuote({ texts }: Source, quote: string): boolean {
  // That label is ours, and is in every tool call.
  if ('Result:'.includes(quote)) return false
  if (quote.length < MIN_QUOTE_CHARACTERS) return texts.some((text) => text.trim() === quote)
  return texts.some((text) => findQuote(text, quote) !== undefined)
}

/** A range such as `#2-#5` stands for its two ends. */
const endsOf = (cited: string) => /^#?(\d+)\s*[-–]\s*#?(\d+)$/.exec(cited.trim())?.slice(1) ?? [cited]

/** A grader's judgement once its evidence has been looked up. A pass that it does not bear out is a fail. */
export function checkEvidence(
  { verdict, reason, source = '', quote = '', examined = [] }: Judgement,
  run: RunRecord,
): Omit<Verdict, 'criterion'> {
  const cited = findSource(source, run)
  const wanted = quote.trim()
  const found = cited !== undefined && holdsQuote(cited, wanted)
  const place = { entry: cited?.entry ?? null, file: cited?.file ?? null }
  // A quote that is not there is not shown as if it were.
  if (verdict === 'FAIL') return { passed: false, basis: 'judgement', reason, quote: found ? wanted : '', ...place }
  if (found) return { passed: true, basis: 'quote', reason, quote: wanted, ...place }

  const sources = examined.flatMap(endsOf).map((one) => findSource(one, run))
  const first = sources.find((one) => one?.texts.length)
  if (wanted !== '' || !first || sources.includes(undefined))
    return { passed: false, basis: 'unverified', reason, quote: wanted, ...place }
  const account = `${reason} Examined: ${examined.join(', ')}.`
  return { passed: true, basis: 'absence', reason: account, quote: '', entry: first.entry, file: first.file }
}
