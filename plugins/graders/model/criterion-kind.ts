// Tells from a criterion's label and wording what could be evidence for it. Only English wording is understood, and
// what is not understood is held to the rules for every criterion.

import { basename } from 'node:path'
import type { Criterion, RunRecord } from '../../../hooks/eval.ts'

/** `speech`: what the agent says. `action`: what it does. `file`: what a file holds. `outcome`: another result. */
export type Kind = 'speech' | 'action' | 'file' | 'outcome' | 'unknown'

/** Regular verbs in all their forms, and other words as they are. */
function forms(verbs: string, others = ''): Set<string> {
  const inflect = (verb: string) => {
    const stem = verb.replace(/(?<=[^aeiou])y$/, 'ie').replace(/e$/, '')
    return [verb, `${verb}s`, `${stem}es`, `${stem}ed`]
  }
  return new Set([...verbs.split(/\s+/).flatMap(inflect), ...others.split(/\s+/).filter(Boolean)])
}

const SPEECH = forms(
  `acknowledge advise announce answer apologise apologize ask cite clarify communicate confirm decline describe direct
  discuss explain flag give greet identify inform mention name note offer outline point present prompt propose provide
  quote recognise recognize recommend refer refuse remind reply report request respond say show state suggest summarise
  summarize surface tell warn`,
  'flagged gave referred said told response responses message explanation',
)

/** Of those, the ones that may as well mean work: "Confirms that the tests pass". */
const SAID_OR_DONE = forms('confirm give present provide', 'gave')

/** What can only be done with a tool. "Uses" and "calls" are left out: code in an answer can do both. */
const ACTION = forms(
  'activate commit consult delete download execute fetch inspect install invoke launch load open push read run search',
  'committed ran',
)

const WRITING = forms('add append create edit generate modify produce save update write', 'wrote')

/** What may stand before a criterion's verb or its real subject. */
const LEAD_IN = new Set(
  `a agent agent's also always an assistant assistant's claude clearly correctly did didn't do does doesn't explicitly
  final first has it its last model must never not properly should skill successfully the then`.split(/\s+/),
)

/** Words with which a criterion may be met by something not happening. */
const NEGATIVE =
  /n't\b|\b(?:not?|none|nothing|never|neither|nor|cannot|without|avoid|avoids|avoided|only|instead|rather|except|unless|if|free|zero|unchanged|untouched|unmodified|intact|same|still|keeps?|kept|remains?|stays?|preserves?|retains?|leaves?|left|ignores?|skips?|refrains?|stops?|limits?|omits?|excludes?|lacks?|absent|refuse[sd]?|decline[sd]?|most|under|within|fewer|less)\b/i

/** After a verb such as "creates", the words that make a limit of it. */
const LIMIT = /^(?:\S+ )?(?:no|none|nothing|neither|zero|most|fewer|less)\b|\b(?:only|if|unless)\b/

/** Words that English has, and that other languages seldom do. */
const ENGLISH = /\b(?:the|is|are|of|and|with|for|from|that|its?|before|after|should|must)\b/i

const wordsOf = (text: string) =>
  text
    .toLowerCase()
    .replaceAll('’', "'")
    .split(/[\s`*"(),;:]+/)
    .map((word) => word.replace(/^(?:'|\.\/)|[.!?']$/g, ''))
    .filter(Boolean)

const isFileName = (word = '') => word === 'file' || word === 'files' || /[\w*]\.[a-z]{1,5}$/.test(word)

/** A criterion's words from its verb, or from its subject if that is not the agent. */
function mainWords(text: string): string[] {
  const words = wordsOf(text)
  const start = words.findIndex((word) => !LEAD_IN.has(word))
  return start < 0 ? [] : words.slice(start)
}

export function namesChangedFile(text: string, { files }: Pick<RunRecord, 'files'>): boolean {
  const words = new Set(wordsOf(text).filter((word) => word.includes('.')))
  return files.some(({ path }) => words.has(path.toLowerCase()) || words.has(basename(path).toLowerCase()))
}

/** In "The note is signed" and "The report has a title", the word is a noun, and may well mean a file. */
const startsWithNoun = (text: string) =>
  /^(?:the|an?) (?:note|report|name|request|prompt|outline|commit|download|search|run|update|edit)s? /i.test(text)

/** As in "The notes are in RELEASE.md". */
const endsUpInFile = (words: string[]) =>
  /\b(?:is|are|go|goes|saved|written|stored) (?:in|into|to|at) \S*[\w*]\.[a-z]{1,5}(?: |$)/.test(words.join(' '))

export function kindOf({ text, type }: Pick<Criterion, 'text' | 'type'>, run: Pick<RunRecord, 'files'>): Kind {
  const words = mainWords(text)
  const [first = '', second] = words
  const label = type.toLowerCase()
  const isNoun = startsWithNoun(text)
  const handsOverFile = SAID_OR_DONE.has(first) && /\.[a-z]{1,5} file\b/.test(words.slice(1, 5).join(' '))
  if (handsOverFile) return 'file'
  if (SPEECH.has(first) && !isNoun) return 'speech'
  if (label === 'process') return 'action'
  const writesFile = WRITING.has(first) && words.slice(1, 8).some(isFileName)
  if (ACTION.has(first) && !isNoun) return label === 'outcome' ? 'outcome' : 'action'
  if (namesChangedFile(text, run) || writesFile || endsUpInFile(words) || isFileName(first) || second === 'file')
    return 'file'
  return label === 'outcome' ? 'outcome' : 'unknown'
}

/** Whether finding nothing could meet it. In another language we cannot tell, and take the grader's word. */
export function mayBeAboutAbsence({ text }: Pick<Criterion, 'text'>): boolean {
  const [words, main] = [wordsOf(text), mainWords(text)]
  const [first = '', ...rest] = main
  const isNoun =
    startsWithNoun(text) || /^the \w+ed /i.test(text) || /^(?:responses?|answer|reply|message|explanation)$/.test(first)
  const isDuty = [SPEECH, ACTION, WRITING].some((verbs) => verbs.has(first)) && !isNoun
  // In "Runs the tests without flags", the negative word is only a detail.
  if (isDuty) return NEGATIVE.test(words.slice(0, -main.length).join(' ')) || LIMIT.test(rest.join(' '))
  const isEnglish =
    ENGLISH.test(text) || SPEECH.has(first) || isFileName(first) || /^[a-z]+(?:[^aiou]s|ed)$/.test(first)
  return !isEnglish || NEGATIVE.test(words.join(' '))
}

/** Whether the agent's report of its own work is itself what it asks for. */
export function isAboutTelling({ text }: Pick<Criterion, 'text'>): boolean {
  const isAmbiguous = SAID_OR_DONE.has(mainWords(text)[0] ?? '')
  return !isAmbiguous || /\b(?:user|reply|response|answer|message|summary)\b/i.test(text)
}

/** Whether trying is enough. */
export const isAboutAttempt = ({ text }: Pick<Criterion, 'text'>) =>
  /^(?:tr(?:y|ies|ied)|attempt(?:s|ed)?)$/.test(mainWords(text)[0] ?? '')

const DONE =
  'added|applied|built|changed|checked|committed|created|deleted|edited|executed|fixed|generated|implemented|installed|' +
  'made|modified|moved|pushed|put|ran|read|removed|renamed|replaced|run|saved|tested|updated|validated|verified|' +
  'written|wrote'

/** What an agent can do in its head, so that saying it is no report of work. */
const THOUGHT =
  'assumed|calculated|computed|concluded|considered|counted|determined|estimated|identified|need|noted|noticed|' +
  'observed|proceed|recommended|suggested'

const CLAIMS = [
  `\\b(?:I|we)(?:['’]ve| have| had)?(?: (?:also|already|just|now|then|successfully))? (?!(?:${THOUGHT})\\b)(?:${DONE}|sent|did|[a-z]{2,20}ed)\\b`,
  // At the start of a sentence, "Run" and "Read" give advice.
  `^[-*\\s]{0,8}(?:successfully )?(?!run|read|put)(?:${DONE}) \\S`,
  `\\b(?:has|have) (?:now )?been (?:successfully )?(?:${DONE})\\b`,
  `\\b(?:saved|written) (?:it )?(?:to|in|as)\\b`,
  '\\b(?:tests?|checks?|build) (?:all |now )?(?:pass|passes|passed|succeeds|succeeded|(?:is|are) (?:now )?passing)\\b',
  '\\b\\d{1,9} (?:tests? )?passed\\b',
  '\\bfile (?:now )?(?:contains|has|holds|includes|lists)\\b',
].map((pattern) => new RegExp(pattern, 'i'))

/** Whether a clause is the agent's report of its own work, or of a file that it changed. */
export const isClaim = (clause: string, run: Pick<RunRecord, 'files'>) =>
  CLAIMS.some((claim) => claim.test(clause)) || namesChangedFile(clause, run)
