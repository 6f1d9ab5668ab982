// Judges whether the server took what was sent, by its answer and by what the page then shows. It is pure.

import type { PageNews } from '../../../hooks/fill.ts'
import { unique } from '../../core/lists.ts'
import { isMapping, mappingOf } from '../../core/mapping.ts'
import { excerpt } from '../../core/text/text.ts'
import { nameRequest } from '../browser/writes.ts'
import { jsonIn } from './body.ts'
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

export interface Judgement {
  outcome: 'accepted' | 'refused' | 'unconfirmed'
  reason: string
  /** The objections, in the server's or the page's own words. */
  errors: string[]
}

const BAD_NEWS =
  /\b(errors?|fail(ed|ure|s)?|invalid|incorrect|wrong|already|taken|duplicate|denied|forbidden|rejected|refused|declined|expired|unable|sorry|cannot|can't|couldn't|must|required|missing|exceed(s|ed)|unavailable|out of stock|sold out|try again|too (short|long|many|large|small)|(not|n't) (be |been )?(valid|allowed|permitted|available|found|saved|sent|created|accepted|match|exist|authori[sz]ed)|no (such|permission))\b|失败|错误|已存在/i
const GOOD_NEWS =
  /\b(success(ful(ly)?)?|saved|created|updated|added|sent|submitted|received|stored|registered|published|thanks?|welcome)\b|^(ok|done)\W?$|成功/i
const DOUBT = /\b(not|no|nothing|never|if|will|before|until|unless)\b|n't/i
const NO_FAULT = /\b(no|0|without) errors?\b/gi
/** A page with less text than this is itself a message. */
const SHORT_PAGE = 400

const quote = (text: string) => JSON.stringify(excerpt(text, 300))

function textsWithin(value: unknown): string[] {
  if (typeof value === 'string') return value ? [value] : []
  if (typeof value !== 'object' || value === null) return []
  const { message } = mappingOf(value)
  return typeof message === 'string' ? [message] : Object.values(value).flatMap(textsWithin)
}

const isSet = (value: unknown) =>
  value === true ||
  (typeof value === 'number' && value !== 0) ||
  textsWithin(value).some((text) => !/^(0|ok|none|null|false|success)$/i.test(text))

/** What a JSON answer objects to. GraphQL has a mutation's own errors two levels down. */
function objectionsIn(answer: unknown, depth = 0): string[] {
  if (Array.isArray(answer)) return depth < 2 ? answer.flatMap((item) => objectionsIn(item, depth + 1)) : []
  if (!isMapping(answer) || depth > 3) return []
  const said = textsWithin([answer.message, answer.msg, answer.reason, answer.detail])
  return Object.entries(answer).flatMap(([name, value]) => {
    if (/^(\w*errors?|err(no|msg|code)?|error_?(message|msg|code)s?|violations)$/i.test(name))
      return isSet(value) ? [textsWithin(value)[0] ?? said[0] ?? `${name}: ${value}`] : []
    const isFalse =
      /^(ok|success(ful)?|valid|saved|accepted)$/i.test(name) || (depth === 0 && /^(status|result)$/i.test(name))
    const isState = depth < 2 && /^(status|result|code|status_?code|type)$/i.test(name)
    const isFault = /^(err(or)?|fail(ed|ure)?|invalid|rejected|refused|denied|[45]\d\d)$/i.test(String(value))
    if ((isFalse && value === false) || (isState && isFault && (depth === 0 || name !== 'code')))
      return said[0] ?? `${name}: ${value}`
    return name === 'data' || name === 'result' || name === 'props' || depth > 0 ? objectionsIn(value, depth + 1) : []
  })
}

/** The words of an answer that no page shows: its message, or all of a short text. */
function wordsOfAnswer({ last, isNavigation }: Exchange): string[] {
  const json = jsonIn(last?.body ?? '')
  if (json) return textsWithin([mappingOf(json).message, mappingOf(json).msg])
  const text = last && last.body.length < SHORT_PAGE && !isNavigation ? last.body.replace(/<[^<>]*>/g, ' ').trim() : ''
  return text ? [text] : []
}

/** Many APIs answer 200 to everything, and have a `code` of their own, in which 0 or 200 is success. */
function ownCodeOf({ last }: Exchange): string | undefined {
  const { code, message, msg } = mappingOf(jsonIn(last?.body ?? ''))
  const isUsual = typeof code !== 'number' || code === 0 || /^2\d{2,4}$/.test(String(code))
  return isUsual || (message ?? msg) === undefined ? undefined : `code ${code}, ${quote(String(message ?? msg))}`
}

/** What the page and the answers say now, and did not before, sorted by what it means. */
function readNews({ carriers, before, after, alerts, values }: Aftermath) {
  const now = after.at(-1) ?? before
  const long = values.filter((value) => value.length > 2)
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
    marked: unique(toned('bad')),
    bad: unique([...toned('unclear', 'calm'), ...spoken].filter(isBad)),
    badLines: plain.filter(isBad),
    good: [...toned('good').filter((text) => !isBad(text)), ...[...toned('unclear', 'calm'), ...spoken].filter(isGood)],
    goodLines: plain.filter(isGood),
    unclear: unique([...unclear, ...toned('good').filter(isBad)]),
    lines,
    everything: [...messages.map(({ text }) => text), ...lines, ...spoken].join(' '),
  }
}

const unconfirmed = (reason: string): Judgement => ({ outcome: 'unconfirmed', reason, errors: [] })
const accepted = (reason: string): Judgement => ({ outcome: 'accepted', reason, errors: [] })
const refused = (errors: string[]): Judgement => ({ outcome: 'refused', reason: errors.map(quote).join(', '), errors })

/** With no word either way, all that is left to go by is where the answer led. */
function judgeSilence(aftermath: Aftermath, { lines }: ReturnType<typeof readNews>): Judgement {
  const { carriers, before, after, values } = aftermath
  const [now = before, main] = [after.at(-1), carriers.at(-1)]
  if (!main?.last) return unconfirmed('A WebSocket has no status, and the page showed no sign of success')
  const answered = `The server answered ${main.status}`
  if (main.status === 201 || main.status === 204 || !main.last.isHtml || main.last.body.length === 0)
    return accepted(answered)
  const isRedirect = main.status !== main.last.status
  const isListed = lines.some((line) => values.includes(line))
  const isShort = now.lines.join('').length < SHORT_PAGE
  const other = lines.find((line) => /\p{L}{2}/u.test(line) && !values.some((value) => line.includes(value)))
  if (now.hasForm && !isListed && other !== undefined) return unconfirmed(`The form shows again, with ${quote(other)}`)
  if (now.hasForm && !isListed && !isRedirect)
    return unconfirmed('The form shows again, with no word of whether it was saved')
  if (!now.hasForm && !isRedirect && isShort && other !== undefined && !isListed)
    return unconfirmed(`The page says only ${quote(other)}`)
  return accepted(`${answered}${isRedirect ? ' and led on' : ''}, and the page shows no objection`)
}

export function judgeAnswer(aftermath: Aftermath): Judgement {
  const { carriers, before, after, values, showsSignIn, expected } = aftermath
  const news = readNews(aftermath)
  const http = carriers.filter(({ method }) => method !== 'WS')
  const failures = http.flatMap(({ method, url, status }) =>
    status !== null && status >= 400 ? `${nameRequest(method, url)} answered ${status}` : [],
  )
  const objections = http.flatMap(({ last }) => objectionsIn(jsonIn(last?.body ?? '')))
  const said = unique([...objections, ...news.marked, ...news.bad])
  if (failures.length > 0) {
    const errors = unique([...failures, ...said, ...news.badLines.slice(0, 3)])
    return {
      outcome: 'refused',
      reason: errors.map((text, at) => (at < failures.length ? text : quote(text))).join('; '),
      errors,
    }
  }
  const silent = http.find(({ status }) => status === null)
  if (silent) return unconfirmed(`${nameRequest(silent.method, silent.url)} got no answer`)
  if (objections.length > 0) return refused(said)
  if (expected !== undefined && news.everything.toLowerCase().includes(expected.toLowerCase()))
    return accepted(`The page says ${quote(expected)}`)
  const [praise] = news.good
  const [complaint] = said.length > 0 ? said : news.badLines
  const [anyPraise] = [...news.good, ...news.goodLines]
  if (said.length > 0 && praise !== undefined)
    return unconfirmed(`The page says both ${quote(praise)} and ${quote(said[0] ?? '')}`)
  if (said.length > 0) return refused(said)
  if (complaint !== undefined && anyPraise === undefined) return refused(news.badLines.slice(0, 3))
  if (complaint !== undefined && praise === undefined)
    return unconfirmed(`The page says both ${quote(anyPraise ?? '')} and ${quote(complaint)}`)
  if (showsSignIn)
    return {
      ...unconfirmed('It led to a sign-in page'),
      errors: ['The submit led to a sign-in page, so the data may not have been saved'],
    }
  if (expected !== undefined) return unconfirmed(`The page does not say ${quote(expected)}`)
  const broken = http.find(({ last }) => last && last.status >= 400)
  if (broken) return unconfirmed(`It led to a page that answered ${broken.last?.status}`)
  const now = after.at(-1) ?? before
  const isPreview =
    !now.hasForm &&
    now.hidden.some((value) => value.length > 2 && values.includes(value)) &&
    http.at(-1)?.status === 200 &&
    http.at(-1)?.isNavigation
  if (isPreview && praise === undefined)
    return unconfirmed('The next page holds the values in a form of its own, so it may be waiting for a confirmation')
  if (praise !== undefined) return accepted(`The app says ${quote(praise)}`)
  const [code] = http.flatMap((exchange) => ownCodeOf(exchange) ?? [])
  if (code !== undefined) return unconfirmed(`The answer has ${code}`)
  if (news.unclear[0] !== undefined)
    return unconfirmed(`The page says ${quote(news.unclear[0])}, which may be a refusal`)
  if (anyPraise !== undefined && news.lines.length <= 3) return accepted(`The page says ${quote(anyPraise)}`)
  if (anyPraise !== undefined && !now.hasForm) return accepted(`The page says ${quote(anyPraise)}`)
  return judgeSilence(aftermath, news)
}
