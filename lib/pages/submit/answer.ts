// Judges whether the server took what was sent, by its answer and by what the page then shows. It is pure.

import { unique } from '../../core/lists.ts'
import { excerpt } from '../../core/text/text.ts'
import { GOES_ON } from '../browser/steps.ts'
import { nameRequest } from '../browser/writes.ts'
import { jsonIn } from './body.ts'
import { objectionsIn, unknownCodeIn } from './json-answer.ts'
import { type Aftermath, type News, readNews, SHORT_PAGE } from './news.ts'
import { isOnlyACheck } from './recorder.ts'

export interface Judgement {
  outcome: 'accepted' | 'refused' | 'unconfirmed'
  reason: string
  /** The objections, in the server's or the page's own words. */
  errors: string[]
}

export const quote = (text: string) => JSON.stringify(excerpt(text, 300))
const unconfirmed = (reason: string): Judgement => ({ outcome: 'unconfirmed', reason, errors: [] })
const accepted = (reason: string): Judgement => ({ outcome: 'accepted', reason, errors: [] })
const refused = (errors: string[]): Judgement => ({ outcome: 'refused', reason: errors.map(quote).join(', '), errors })

/** With no word either way, all that is left to go by is where the answer led. */
function judgeSilence(aftermath: Aftermath, { lines, sentences }: News): Judgement {
  const { carriers, before, after, values } = aftermath
  const [now = before, main] = [after.at(-1), carriers.at(-1)]
  if (!main?.last) return unconfirmed('A WebSocket has no status, and the page showed no sign of success')
  const answered = `The server answered ${main.status}`
  if (main.status === 201 || main.status === 204) return accepted(answered)
  if (now.hasForm && sentences[0] !== undefined) return unconfirmed(`The form shows again, with ${quote(sentences[0])}`)
  if (!main.last.isHtml || main.last.body.length === 0) return accepted(answered)
  const isRedirect = main.status !== main.last.status
  const isListed = lines.some((line) => values.includes(line))
  const isShort = now.lines.join('').length < SHORT_PAGE
  const other = lines.find((line) => /\p{L}{2}/u.test(line) && !values.includes(line))
  if (now.hasForm && !isListed && other !== undefined) return unconfirmed(`The form shows again, with ${quote(other)}`)
  if (now.hasForm && !isListed && !isRedirect)
    return unconfirmed('The form shows again, with no word of whether it was saved')
  if (!now.hasForm && !isRedirect && isShort && other !== undefined && !isListed)
    return unconfirmed(`The page says only ${quote(other)}`)
  return accepted(`${answered}${isRedirect ? ' and led on' : ''}, and the page shows no objection`)
}

const answersOf = ({ carriers }: Aftermath) =>
  carriers.filter(({ status }) => status !== 201).map(({ last }) => jsonIn(last?.body ?? ''))

/** What the statuses and the JSON say outranks anything on the page. */
function judgeRequests(aftermath: Aftermath, news: News): Judgement | undefined {
  const http = aftermath.carriers.filter(({ method }) => method !== 'WS')
  const failures = http
    .filter(({ status }) => (status ?? 0) >= 400)
    .map(({ method, url, status }) => `${nameRequest(method, url)} answered ${status}`)
  const objections = answersOf(aftermath).flatMap((answer) => objectionsIn(answer))
  const said = unique([...objections, ...news.bad])
  if (failures.length > 0) {
    const words = said.length > 0 ? said : news.badLines.slice(0, 3)
    return {
      outcome: 'refused',
      reason: [...failures, ...words.map(quote)].join('; '),
      errors: [...failures, ...words],
    }
  }
  const silent = http.find(({ status }) => status === null)
  if (silent) return unconfirmed(`${nameRequest(silent.method, silent.url)} got no answer`)
  return objections.length > 0 ? refused(said) : undefined
}

function judgeComplaints(
  { carriers, after }: Aftermath,
  { bad, badLines, good, goodLines }: News,
): Judgement | undefined {
  const both = (praise: string, complaint: string) =>
    unconfirmed(`The page says both ${quote(praise)} and ${quote(complaint)}`)
  if (bad[0] !== undefined) return good[0] === undefined ? refused(bad) : both(good[0], bad[0])
  // A message outranks the plain text around it.
  if (badLines[0] === undefined || good.length > 0) return undefined
  if (goodLines[0] !== undefined) return both(goodLines[0], badLines[0])
  // A page that the answer led on to may have such words for reasons of its own.
  const hasMovedOn = !after.at(-1)?.hasForm && carriers.some(({ status, last }) => status !== last?.status)
  return hasMovedOn ? unconfirmed(`The next page says ${quote(badLines[0])}`) : refused(badLines.slice(0, 3))
}

/** Where the submit led may be reason for doubt, whatever is said there. */
function judgeDestination({ carriers, after, values, showsSignIn }: Aftermath): Judgement | undefined {
  const signedOut = 'The submit led to a sign-in page, so the data may not have been saved'
  if (showsSignIn) return { ...unconfirmed('It led to a sign-in page'), errors: [signedOut] }
  const broken = carriers.find(({ last }) => last && last.status >= 400)
  if (broken) return unconfirmed(`It led to a page that answered ${broken.last?.status}`)
  const [now, main] = [after.at(-1), carriers.at(-1)]
  const holdsValues = now?.hidden.some((value) => value.length > 2 && values.includes(value))
  if (!holdsValues || now?.hasForm || main?.status !== 200 || !main.isNavigation) return undefined
  return unconfirmed('The next page holds the values in a form of its own, so it may be waiting for a confirmation')
}

/** The request that went may have been only the way to the one that saves. */
function judgeUnfinished({ carriers, pressed }: Aftermath, { dialogs, good }: News): Judgement | undefined {
  if (carriers.length > 0 && carriers.every(isOnlyACheck))
    return unconfirmed('The only request with the values looks like a check of them')
  if (dialogs[0] !== undefined && good.length === 0)
    return unconfirmed(`The page opened a dialog, which may want an answer: ${quote(dialogs[0])}`)
  return GOES_ON.test(pressed) && good.length === 0
    ? unconfirmed(`"${pressed}" may have led only to a later step, which the skill does not know`)
    : undefined
}

function judgeWords(aftermath: Aftermath, { good, goodLines, unclear, lines }: News): Judgement | undefined {
  const [code] = answersOf(aftermath).flatMap((answer) => unknownCodeIn(answer) ?? [])
  if (good[0] !== undefined) return accepted(`The app says ${quote(good[0])}`)
  if (code !== undefined) return unconfirmed(`The answer has ${quote(code)}`)
  if (unclear[0] !== undefined) return unconfirmed(`The page says ${quote(unclear[0])}, which may be a refusal`)
  const standsOut = lines.length <= 3 || !aftermath.after.at(-1)?.hasForm
  return goodLines[0] !== undefined && standsOut ? accepted(`The page says ${quote(goodLines[0])}`) : undefined
}

export function judgeAnswer(aftermath: Aftermath): Judgement {
  const { expected } = aftermath
  const news = readNews(aftermath)
  const byRequests = judgeRequests(aftermath, news)
  if (byRequests) return byRequests
  if (aftermath.questions[0] !== undefined)
    return unconfirmed(`The page asked ${quote(aftermath.questions[0])}, which was declined`)
  if (expected === undefined)
    return (
      judgeComplaints(aftermath, news) ??
      judgeDestination(aftermath) ??
      judgeUnfinished(aftermath, news) ??
      judgeWords(aftermath, news) ??
      judgeSilence(aftermath, news)
    )
  // "Saved" is in "Not saved" too.
  const sayings = news.everything.filter((text) => text.toLowerCase().includes(expected.toLowerCase()))
  const isDenied = (text: string) =>
    [...news.bad, ...news.badLines].includes(text) && text.toLowerCase() !== expected.toLowerCase()
  if (sayings.some((text) => !isDenied(text))) return accepted(`The page says ${quote(expected)}`)
  return judgeComplaints(aftermath, news) ?? unconfirmed(`The page does not say ${quote(expected)}`)
}
