// Makes the receipt of a submit from what was recorded. It is pure.

import { unique } from '../../core/lists.ts'
import { MASK } from '../../core/secrets/mask.ts'
import { excerpt } from '../../core/text/text.ts'
import { looksLikeToken } from '../live/address.ts'
import type { Receipt } from '../output-schema.ts'
import { judgeAnswer } from './answer.ts'
import type { Aftermath } from './news.ts'
import type { Exchange } from './recorder.ts'
import { isSecret } from './secrets.ts'
import { type Asked, carriesValues, type Evidence, type Trace, traceValues } from './trace.ts'

export interface Submission extends Omit<Aftermath, 'carriers' | 'values'>, Pick<Evidence, 'isIdOf'> {
  asked: Asked[]
  /** Of the page. */
  origin: string
  /** From the click on. */
  exchanges: Exchange[]
  /** What was sent before it: by a wizard's earlier pages, and by widgets that upload a file as soon as they get it. */
  earlier: Exchange[]
  /** The form says that it is sent with GET, as a search is. Any other GET is only a look at the server. */
  isForGet: boolean
}

function publicUrl(url: string): string {
  const { protocol, host, pathname } = new URL(url)
  return `${protocol}//${host}${pathname
    .split('/')
    .map((part) => (looksLikeToken(part) ? MASK : part))
    .join('/')}`
}

const summaryOf = ({ method, url, status }: Exchange) => ({ method, url: publicUrl(url), status })

function publicTrace(asked: Asked, { trace, found }: Trace = { trace: 'untraced' }): Trace {
  return found && !isSecret(asked) ? { trace, found: found.slice(0, 10).map((text) => excerpt(text, 200)) } : { trace }
}

export function notSent(asked: Asked[], reason: string): Receipt {
  const fields = Object.fromEntries(asked.map(({ name }) => [name, { trace: 'untraced' as const }]))
  return { outcome: 'not-sent', reason, method: null, url: null, status: null, fields, requests: [] }
}

/** The requests that hold the values. One to another site, such as a tracker, counts only if the app's own hold none. */
function findCarriers({ asked, exchanges, origin, isForGet, isIdOf }: Submission): Exchange[] {
  const holding = exchanges.filter((exchange) => carriesValues(asked, { ...exchange, isIdOf }))
  const writes = holding.filter(({ mayWrite }) => mayWrite)
  const isOwn = ({ url }: Exchange) => new URL(url).host === new URL(origin).host
  const ownWrites = exchanges.filter((exchange) => exchange.mayWrite && exchange.method !== 'WS' && isOwn(exchange))
  const pages = ownWrites.filter(({ isNavigation }) => isNavigation)
  const choices = [writes.filter(isOwn), pages, writes, ownWrites, isForGet ? holding : []]
  return choices.find((list) => list.length > 0) ?? []
}

/** The last request that has a field's name has the last word on it. A file may have gone ahead of the form. */
function lastTrace({ name, field }: Asked, newestFirst: Map<string, Trace>[]): Trace | undefined {
  const traces = newestFirst.flatMap((round) => round.get(name) ?? [])
  const sent = traces.find(({ trace }) => trace === 'sent')
  if (field.type === 'file' && traces[0]?.trace !== 'differed' && sent) return sent
  return traces.find(({ trace, found }) => found || trace === 'sent') ?? traces[0]
}

/** A refusal outranks a changed value, since then nothing was stored. */
function conclude(judged: Pick<Receipt, 'outcome' | 'reason'>, fields: Receipt['fields']): typeof judged {
  const keysThat = (wanted: Trace['trace']) =>
    Object.keys(fields)
      .filter((name) => fields[name]?.trace === wanted)
      .join(', ')
  if (judged.outcome === 'refused') return judged
  if (keysThat('differed'))
    return { outcome: 'differed', reason: `The request had another value for ${keysThat('differed')}` }
  if (!keysThat('untraced')) return judged
  return {
    outcome: 'unconfirmed',
    reason: `${judged.reason}, but ${keysThat('untraced')} could not be traced in the request`,
  }
}

export function makeReceipt(submission: Submission): { receipt: Receipt; errors: string[] } {
  const { asked, exchanges, earlier, isIdOf, origin } = submission
  const carriers = findCarriers(submission)
  const values = asked
    .flatMap(({ value, report }) => [value, report.value].flat())
    .filter((each) => /string|number/.test(typeof each))
    .map(String)
  // A save may take several requests, and one that fails need not be the one with the values.
  const failed = [...earlier, ...exchanges].filter(
    ({ mayWrite, url, status }) => mayWrite && url.startsWith(origin) && (status ?? 0) >= 400,
  )
  const { errors, ...judged } = judgeAnswer({ ...submission, values, carriers: unique([...failed, ...carriers]) })
  const isListed = (exchange: Exchange) =>
    carriers.includes(exchange) || (exchange.mayWrite && exchange.method !== 'WS')
  const requests = [...earlier, ...exchanges].filter(isListed).map(summaryOf)
  const main = carriers.at(-1) ?? exchanges.findLast(isListed)
  if (!main) {
    const look = exchanges.find((exchange) => carriesValues(asked, { ...exchange, isIdOf }))
    const none = { ...notSent(asked, 'The click sent no request'), requests }
    const reason =
      'The values went only into the address of a GET, as they do when a form has no method or its script is not running'
    return { receipt: look ? { ...none, ...summaryOf(look), outcome: 'unconfirmed', reason } : none, errors }
  }
  const newestFirst = [...earlier, ...carriers]
    .toReversed()
    .map((exchange) => traceValues(asked, { ...exchange, isIdOf }))
  const fields = Object.fromEntries(asked.map((each) => [each.name, publicTrace(each, lastTrace(each, newestFirst))]))
  const verdict =
    carriers.length > 0
      ? conclude(judged, fields)
      : ({ outcome: 'unconfirmed', reason: 'No request held any of the values' } as const)
  return { receipt: { ...verdict, ...summaryOf(main), fields, requests }, errors }
}
