// Sorts what a page and its server said after a submit into good news, bad news, and what could be either.

import type { PageNews } from '../../../hooks/fill.ts'
import { unique } from '../../core/lists.ts'
import { mappingOf } from '../../core/mapping.ts'
import { jsonIn } from './body.ts'
import { textsWithin } from './json-answer.ts'
import type { Exchange } from './recorder.ts'

export interface Aftermath {
  /** The requests that held the values. */
  carriers: Exchange[]
  before: PageNews
  /** What the page showed from the click on. The last is how it was left. */
  after: PageNews[]
  alerts: string[]
  /** The values as text. The page may repeat them, and their words say nothing of the outcome. */
  values: string[]
  showsSignIn: boolean
  /** The text of the control that was pressed. */
  pressed: string
  /** What the page asked with `confirm()`, which was declined. */
  questions: string[]
  /** What the developer says that the page shows on a success. */
  expected?: string
}

const BAD_NEWS =
  /\b(errors?|fail(ed|ure|s)?|invalid|incorrect|wrong|already|taken|in use|duplicate|denied|forbidden|rejected|refused|declined|expired|unable|sorry|cannot|can't|could ?not|couldn't|must|required|missing|exceed(s|ed)|unavailable|out of stock|sold out|try again|too (short|long|many|large|small)|(not|n't) (be |been )?(valid|allowed|permitted|available|found|saved|sent|created|accepted|match|exist|authori[sz]ed)|no (such|permission))\b|失败|错误|已存在/i
const GOOD_NEWS =
  /\b(success(ful(ly)?)?|saved|created|updated|added|sent|submitted|received|stored|registered|published|thanks?|welcome)\b|^(ok|done)\W?$|成功/i
/** "It is registered to another account" tells of a state, and not of what has just been done. */
const DOUBT =
  /\b(not|no|nothing|never|if|will|before|until|unless|but|only|another|someone|(is|are) (registered|created|added|stored|sent|submitted))\b|n't/i
/** What tells of a failure even in the midst of a long page. */
const FAILURE =
  /\b((could ?not|couldn't|failed to|unable to) \w|(was|were) not (saved|created|added|sent)|already (taken|exists|in use|registered))/i
const ASKS = /\?|\b(confirm|sure|cancel)\b/i
const NO_FAULT = /\b(no|0|without) errors?\b/gi
/** A page with less text than this is itself a message. */
export const SHORT_PAGE = 400

/** The words of an answer that no page shows: its message, or all of a short text. */
function wordsOfAnswer({ last, isNavigation }: Exchange): string[] {
  const json = jsonIn(last?.body ?? '')
  if (json) return textsWithin([mappingOf(json).message, mappingOf(json).msg])
  const text = last && last.body.length < SHORT_PAGE && !isNavigation ? last.body.replace(/<[^<>]*>/g, ' ').trim() : ''
  return text ? [text] : []
}

/** What the page and the answers say now, and did not before, sorted by what it means. */
export function readNews({ carriers, before, after, alerts, values }: Aftermath) {
  const now = after.at(-1) ?? before
  const long = values
    .flatMap((value) => value.split('\n'))
    .map((line) => line.replace(/\s+/g, ' ').trim())
    .filter((line) => line.length > 2)
  const own = (text: string) => long.reduce((rest, value) => rest.replaceAll(value, ' '), text).replace(NO_FAULT, '')
  const isBad = (text: string) => BAD_NEWS.test(own(text))
  const isGood = (text: string) =>
    own(text)
      .split(/(?<=[.!?]) /)
      .some((sentence) => GOOD_NEWS.test(sentence) && !BAD_NEWS.test(sentence) && !DOUBT.test(sentence))
  const wordsIn = (text: string) => own(text).match(/\p{Ideographic}{2}|\p{L}{2,}/gu)?.length ?? 0
  const isOld = (text: string) => before.messages.some((old) => old.text === text)
  const messages = after.flatMap((news) => news.messages).filter(({ text }) => !isOld(text))
  const spoken = [...alerts, ...carriers.flatMap(wordsOfAnswer)]
  const lines = now.lines.filter(
    (line) => !before.lines.includes(line) && !messages.some(({ text }) => text.includes(line)),
  )
  // On another page of any length, only its headings are sure to be about the submit.
  const isAllNews = now.hasForm || now.lines.join('').length < SHORT_PAGE
  const plain = isAllNews
    ? lines
    : [
        ...now.headings.filter((heading) => !before.headings.includes(heading)),
        ...lines.filter((line) => FAILURE.test(own(line))),
      ]
  // There, a word or two in the colour of an error is a badge on some other record.
  const toned = (...tones: string[]) =>
    messages
      .filter(({ text, tone }) => tones.includes(tone) && (isAllNews || tone !== 'bad' || wordsIn(text) > 2))
      .map(({ text }) => text)
  // An answer of 201 has said that it made something, so its words need not.
  const answered = carriers
    .filter(({ status }) => status !== 201)
    .flatMap(wordsOfAnswer)
    .filter((text) => wordsIn(text) > 1)
  const unclear = [...toned('unclear'), ...alerts, ...answered].filter((text) => !isGood(text) && wordsIn(text) > 0)
  return {
    bad: unique([...toned('bad'), ...[...toned('unclear', 'calm'), ...spoken].filter(isBad)]),
    badLines: plain.filter(isBad),
    good: [
      ...toned('good').filter((text) => !isBad(text) || isGood(text)),
      ...[...toned('unclear', 'calm'), ...spoken].filter(isGood),
    ],
    sentences: lines.filter((line) => wordsIn(line) > 2),
    dialogs: now.dialogs.filter(
      (text) =>
        !before.dialogs.includes(text) &&
        (now.hasForm ? now.dialogs.length > before.dialogs.length : ASKS.test(own(text))),
    ),
    goodLines: plain.filter(isGood),
    unclear: unique([...unclear, ...toned('good').filter(isBad)]),
    lines,
    everything: [...messages.map(({ text }) => text), ...lines, ...spoken],
  }
}

export type News = ReturnType<typeof readNews>
