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
  /** What the developer says that the page shows on a success. */
  expected?: string
}

const BAD_NEWS =
  /\b(errors?|fail(ed|ure|s)?|invalid|incorrect|wrong|already|taken|in use|duplicate|denied|forbidden|rejected|refused|declined|expired|unable|sorry|cannot|can't|couldn't|must|required|missing|exceed(s|ed)|unavailable|out of stock|sold out|try again|too (short|long|many|large|small)|(not|n't) (be |been )?(valid|allowed|permitted|available|found|saved|sent|created|accepted|match|exist|authori[sz]ed)|no (such|permission))\b|失败|错误|已存在/i
const GOOD_NEWS =
  /\b(success(ful(ly)?)?|saved|created|updated|added|sent|submitted|received|stored|registered|published|thanks?|welcome)\b|^(ok|done)\W?$|成功/i
const DOUBT = /\b(not|no|nothing|never|if|will|before|until|unless)\b|n't/i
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
  const isGood = (text: string) => GOOD_NEWS.test(own(text)) && !isBad(text) && !DOUBT.test(own(text))
  const isOld = (text: string) => before.messages.some((old) => old.text === text)
  const messages = after.flatMap((news) => news.messages).filter(({ text }) => !isOld(text))
  const spoken = [...alerts, ...carriers.flatMap(wordsOfAnswer)]
  const lines = now.lines.filter(
    (line) => !before.lines.includes(line) && !messages.some(({ text }) => text.includes(line)),
  )
  // On another page of any length, only its headings are sure to be about the submit.
  const isAllNews = now.hasForm || now.lines.join('').length < SHORT_PAGE
  const plain = isAllNews ? lines : now.headings.filter((heading) => !before.headings.includes(heading))
  const toned = (...tones: string[]) => messages.filter(({ tone }) => tones.includes(tone)).map(({ text }) => text)
  const unclear = [...toned('unclear'), ...alerts].filter((text) => !isGood(text) && /\p{L}{2}/u.test(own(text)))
  return {
    bad: unique([...toned('bad'), ...[...toned('unclear', 'calm'), ...spoken].filter(isBad)]),
    badLines: plain.filter(isBad),
    good: [...toned('good').filter((text) => !isBad(text)), ...[...toned('unclear', 'calm'), ...spoken].filter(isGood)],
    goodLines: plain.filter(isGood),
    unclear: unique([...unclear, ...toned('good').filter(isBad)]),
    lines,
    everything: [...messages.map(({ text }) => text), ...lines, ...spoken],
  }
}

export type News = ReturnType<typeof readNews>
