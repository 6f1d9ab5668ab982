// Holds a grader's PASS to its evidence: the quote must be there, point at one place, and be of a kind that can show
// what the criterion asks for.

import type { Criterion, RunRecord } from '../../../hooks/eval.ts'
import type { Verdict } from '../../../hooks/results-schema.ts'
import type { Judgement } from './answer-schema.ts'
import {
  isAboutAttempt,
  isAboutTelling,
  isClaim,
  type Kind,
  kindOf,
  mayBeAboutAbsence,
  namesChangedFile,
} from './criterion-kind.ts'
import { CLAUSE_END, locateQuote, sentencesAt } from './quote.ts'
import { findSource, type Role, type Source } from './sources.ts'

type Wording = Pick<Criterion, 'text' | 'type'>

export interface Checked extends Omit<Verdict, 'criterion'> {
  /** The rule that real evidence broke. Better evidence may exist, so the grader can be asked for it. */
  weakness?: string
}

const RULES = {
  short: 'The quote is too short to point at one place.',
  denied: 'That call was denied, and never ran.',
  claim: "The agent's own report of its work is not evidence.",
  absence: 'The criterion asks for something to be there, so it needs a quote.',
}

/** For each kind of criterion, what can show that it is met. */
const EVIDENCE: Record<Kind, { roles: Role[]; rule: string }> = {
  action: { roles: ['call', 'result'], rule: 'A criterion about the process needs a tool call or its result.' },
  file: { roles: ['file', 'result'], rule: 'A criterion about a file needs the file.' },
  // Only a result can show that tests pass or that a commit exists.
  outcome: { roles: ['file', 'answer', 'result'], rule: "An outcome needs a file, the answer or a tool's result." },
  // A question may be put through a tool, and an explanation written to a file.
  speech: { roles: ['answer', 'message', 'call', 'result', 'file'], rule: 'The user was never told that.' },
  unknown: { roles: ['answer', 'message', 'call', 'result', 'file'], rule: RULES.claim },
}

/** Each part of the source that holds the quote. A text with our labels in it serves only where no other does. */
function findPlaces(source: Source | undefined, quote: string) {
  const places = (source?.parts ?? []).flatMap((part) => {
    const span = part.needs?.(quote) === false ? undefined : locateQuote(part.text, quote)
    return span ? [{ ...part, ...span }] : []
  })
  const plain = places.filter(({ needs }) => !needs)
  return plain.length > 0 ? plain : places
}

type Place = ReturnType<typeof findPlaces>[number]

function findWeakness(place: Place, source: Source, criterion: Wording, run: RunRecord): string | undefined {
  const kind = kindOf(criterion, run)
  if (source.denied && !isAboutAttempt(criterion)) return RULES.denied
  // What a tool printed of a file may be out of date, so it serves only for a file that the run did not change.
  const isSecondHand = kind === 'file' && place.role === 'result' && namesChangedFile(criterion.text, run)
  if (isSecondHand || !EVIDENCE[kind].roles.includes(place.role)) return EVIDENCE[kind].rule
  const isSaid = place.role === 'answer' || place.role === 'message'
  const mayClaim = kind === 'speech' && isAboutTelling(criterion)
  const clauses = isSaid && !mayClaim ? sentencesAt(place.text, place, CLAUSE_END) : []
  if (clauses.some((clause) => isClaim(clause, run))) return RULES.claim
  return place.isTelling ? undefined : RULES.short
}

/** The quote as it stands in its source, whatever white space the grader gave it. */
const cite = ({ text, start, end, offset }: Place) => ({
  quote: text.slice(start, end),
  ...(offset !== undefined && { at: offset + start }),
})

/** A range such as `#2-#5` stands for its two ends. */
const endsOf = (cited: string) => /^#?(\d+)\s*[-–]\s*#?(\d+)$/.exec(cited.trim())?.slice(1) ?? [cited]

/** A grader's judgement once its evidence has been looked up. A pass that it does not bear out is a fail. */
export function checkEvidence(judgement: Judgement, criterion: Wording, run: RunRecord): Checked {
  const { verdict, reason, source = '', examined = [] } = judgement
  const quote = judgement.quote?.trim() ?? ''
  const cited = findSource(source, run)
  const places = findPlaces(cited, quote)
  const where = { entry: cited?.entry ?? null, file: cited?.file ?? null, quote }
  const reject = (rule: string) =>
    ({ passed: false, basis: 'unverified', reason: `${rule} The grader said: ${reason}`, ...where }) as const

  // A quote that is not there is not shown as if it were.
  if (verdict === 'FAIL')
    return { passed: false, basis: 'judgement', reason, ...where, ...(places[0] ? cite(places[0]) : { quote: '' }) }
  if (cited && places[0]) {
    const weaknesses = places.map((place) => findWeakness(place, cited, criterion, run))
    const good = places[weaknesses.indexOf(undefined)]
    if (good) return { passed: true, basis: 'quote', reason, ...where, ...cite(good) }
    const [weakness = ''] = weaknesses
    return { ...reject(weakness), ...cite(places[0]), weakness }
  }
  if (quote !== '') return reject('The quote is not in the place that it cites, or is only what the user said.')

  const sources = examined.flatMap(endsOf).map((one) => findSource(one, run))
  const first = sources.find((one) => one?.parts.length)
  if (!first || sources.includes(undefined)) return reject('It gave no quote, and named no part of the run.')
  if (!mayBeAboutAbsence(criterion)) return { ...reject(RULES.absence), weakness: RULES.absence }
  const account = `${reason} Examined: ${examined.join(', ')}.`
  return { passed: true, basis: 'absence', reason: account, quote: '', entry: first.entry, file: first.file }
}
