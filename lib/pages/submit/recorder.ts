// Records what a tab sends, and what the server answers.

import type { Request, Response, Page as Tab } from 'playwright-core'
import { isMapping, mappingOf } from '../../core/mapping.ts'
import { mayWrite } from '../browser/writes.ts'
import { type Entry, entriesOf, jsonIn } from './body.ts'

export interface Exchange {
  /** `WS` for a message on a WebSocket. */
  method: string
  url: string
  mayWrite: boolean
  /** It loads a page, as a form does that no script sends. */
  isNavigation: boolean
  isFormData: boolean
  entries: Entry[]
  /** `null` if no answer came. */
  status: number | null
  /** When its answer had come, or it had failed. */
  endedAt?: number
  /** The answer at the end of any redirects. */
  last?: { status: number; body: string; isHtml: boolean }
}

const CHECK_PATH = /\/(validat\w+|check|verify|preview|dry[_-]?run)([_-]\w+)?\/?$|(availability|exists)\/?$/i

/** Whether a request only asks if the values would do, as many forms do before they save. */
export function isOnlyACheck({ url, last, isNavigation }: Exchange): boolean {
  const keys = Object.keys(mappingOf(jsonIn(last?.body ?? '')))
  const saysOnlySo =
    keys.some((key) => /^(is_?)?(valid|available)$/i.test(key)) && keys.length <= 2 && !keys.includes('id')
  return !isNavigation && (saysOnlySo || CHECK_PATH.test(new URL(url).pathname))
}

const MAX_ANSWER_BYTES = 2_000_000

async function readAnswer(response: Response): Promise<string> {
  const { 'content-type': type = '', 'content-length': length = '0' } = response.headers()
  if (/event-stream|image|octet|pdf|zip/.test(type) || Number(length) > MAX_ANSWER_BYTES) return ''
  return response.text().catch(() => '')
}

/** Whether some object in `data` has both of these among its own values. */
function pairs(data: unknown, id: string, label: string): boolean {
  if (Array.isArray(data)) return data.some((item) => pairs(item, id, label))
  if (!isMapping(data)) return false
  const own = Object.entries(data).map(([name, value]) => [name, typeof value === 'object' ? undefined : String(value)])
  const hasId = own.some(([name = '', value]) => value === id && /id$|^(value|key|code|slug)$/i.test(name))
  if (hasId && own.some(([, value]) => value === label)) return true
  return Object.values(data).some((item) => pairs(item, id, label))
}

export type Recorder = Awaited<ReturnType<typeof startRecorder>>

/** Start it before the page loads, so that it hears of its sockets and of the lists that it fetches. */
export async function startRecorder(tab: Tab) {
  const exchanges: Exchange[] = []
  const loaded: unknown[] = []
  const bodies = new Map<string, Promise<string | undefined>>()
  // Playwright gives no body for a request that holds a file, and the browser does if it is asked.
  const session = await tab.context().newCDPSession(tab)
  await session.send('Network.enable')
  session.on('Network.requestWillBeSent', ({ requestId, request }) => {
    const type = request.headers['Content-Type'] ?? request.headers['content-type'] ?? ''
    if (!request.hasPostData || !type.startsWith('multipart/')) return
    const asked = session.send('Network.getRequestPostData', { requestId })
    const decoded = asked.then(({ postData, base64Encoded }) =>
      base64Encoded ? Buffer.from(postData, 'base64').toString() : postData,
    )
    bodies.set(
      type,
      decoded.catch(() => undefined),
    )
  })

  async function follow(request: Request, exchange: Exchange): Promise<void> {
    let response = await request.response()
    exchange.status = response?.status() ?? null
    while (response && response.status() >= 300 && response.status() < 400) {
      await response.finished()
      const next = await response.request().redirectedTo()?.response()
      if (!next) break
      response = next
    }
    if (!response) return
    const isHtml = /html/.test(response.headers()['content-type'] ?? '')
    exchange.last = { status: response.status(), body: '', isHtml }
    exchange.last.body = await readAnswer(response)
    if (!exchange.mayWrite) loaded.push(jsonIn(exchange.last.body))
  }

  async function readEntries(request: Request, exchange: Exchange): Promise<void> {
    const type = request.headers()['content-type'] ?? ''
    exchange.entries = await entriesOf(exchange.url, type, request.postDataBuffer())
    if (!type.startsWith('multipart/')) return
    await request.response().catch(() => undefined)
    const whole = await bodies.get(type)
    if (whole) exchange.entries = await entriesOf(exchange.url, type, Buffer.from(whole))
  }

  tab.on('request', (request) => {
    if (request.redirectedFrom() || !['document', 'fetch', 'xhr'].includes(request.resourceType())) return
    const isNavigation = request.isNavigationRequest()
    const isFormData = isNavigation || /urlencoded|multipart/.test(request.headers()['content-type'] ?? '')
    const [method, url] = [request.method(), request.url()]
    const exchange: Exchange = {
      method,
      url,
      mayWrite: mayWrite(request),
      isNavigation,
      isFormData,
      entries: [],
      status: null,
    }
    exchanges.push(exchange)
    void Promise.allSettled([readEntries(request, exchange), follow(request, exchange)]).then(() => {
      exchange.endedAt = Date.now()
    })
  })
  tab.on('websocket', (socket) =>
    socket.on('framesent', async ({ payload }) => {
      const entries = await entriesOf('ws://socket', '', Buffer.from(payload))
      const message = { method: 'WS', url: socket.url(), mayWrite: true, isNavigation: false, isFormData: false }
      exchanges.push({ ...message, entries, status: null, endedAt: Date.now() })
    }),
  )

  return {
    exchanges,
    isIdOf: (id: string, label: string) => id !== label && pairs(loaded, id, label),
  }
}
