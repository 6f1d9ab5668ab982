import type { RunRecord } from '../../../hooks/eval.ts'
import type { Verdict } from '../../../hooks/results-schema.ts'
import { entryBody, entryTitle, findQuote, readRunFile } from '../../../lib/evals/transcript.ts'
import type { Judgement } from './answer-schema.ts'

/** A shorter quote is found almost anywhere, unless it is all that its source says. */
const MIN_QUOTE_CHARACTERS = 3

interface Source extends Pick<Verdict, 'entry' | 'file'> {
  /** The forms in which it may be quoted. None for what the user said, which shows nothing of the agent. */
  texts: string[]
}

function findSource(cited: string, { transcript, files, filesDir }: RunRecord): Source | undefined {
  const path = cited
    .trim()
    .replace(`${filesDir}/`, '')
    .replace(/^(file:?\s+|file:|\.\/)/i, '')
  const file = files.find((one) => one.path === path)
  if (file)
    return { entry: null, file: path, texts: [readRunFile(filesDir, path) ?? '', `File ${path} (${file.change})`] }
  const entry = transcript[Number(/^(?:entry\s*)?\[?#?(\d+)\]?(?:\s|$)/i.exec(cited.trim())?.[1]) - 1]
  if (!entry) return undefined
  const texts =
    entry.kind === 'user'
      ? []
      : [entry.text, entryBody(entry), JSON.stringify(entry.input ?? ''), entry.tool ? entryTitle(entry) : '']
  return { entry: entry.number, file: null, texts }
}

/** A grader's judgement once its evidence has been looked up. A pass that it does not bear out is a fail. */
export function checkEvidence(
  { verdict, reason, source = '', quote = '', examined = [] }: Judgement,
  run: RunRecord,
): Omit<Verdict, 'criterion'> {
  const cited = findSource(source, run)
  const wanted = quote.trim()
  const telling = (text: string) => wanted.length >= MIN_QUOTE_CHARACTERS || text.trim() === wanted
  // That label is ours, and is in every tool call.
  const found =
    !'Result:'.includes(wanted) && cited?.texts.some((text) => telling(text) && findQuote(text, wanted)) === true
  const place = { entry: cited?.entry ?? null, file: cited?.file ?? null }
  // A quote that is not there is not shown as if it were.
  if (verdict === 'FAIL') return { passed: false, basis: 'judgement', reason, quote: found ? wanted : '', ...place }
  if (found) return { passed: true, basis: 'quote', reason, quote: wanted, ...place }

  const sources = examined
    .flatMap((one) => /^#?(\d+)\s*[-–]\s*#?(\d+)$/.exec(one.trim())?.slice(1) ?? one)
    .map((one) => findSource(one, run))
  const first = sources.find((one) => one?.texts.length)
  if (wanted !== '' || !first || sources.includes(undefined))
    return { passed: false, basis: 'unverified', reason, quote: wanted, ...place }
  return {
    passed: true,
    basis: 'absence',
    reason: `${reason} Examined: ${examined.join(', ')}.`,
    quote: '',
    entry: first.entry,
    file: first.file,
  }
}
