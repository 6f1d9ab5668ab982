// Keeps a page from writing to its server while we type samples into it.

import { parse } from '@0no-co/graphql.web'
import type { BrowserContext, Request, Page as Tab, Worker } from 'playwright-core'
import type { Context } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { mappingOf } from '../../core/mapping.ts'

/** A request that the developer says only reads. */
export interface Allowance {
  method: string
  /** A path, or a whole address. With `isPrefix`, the start of one. */
  address: string
  isPrefix: boolean
}

export interface WriteGuard {
  allowed: Allowance[]
  /** What was stopped, as "POST http://…/path". */
  blocked: string[]
}

function allowanceOf(written: string): Allowance {
  const [, method = 'POST', address] = /^(?:([A-Za-z]+) +)?((?:\/|\w+:\/\/)\S*)$/.exec(written.trim()) ?? []
  if (address === undefined || address.slice(0, -1).includes('*') || address.includes('?'))
    throw new UserError('usage', `"${written}" does not name a request to allow`, {
      hint: 'Give a method and a path with no query, as "POST /api/search" or "WS /socket". The path may end in *.',
    })
  return { method: method.toUpperCase(), address: address.replace(/\*$/, ''), isPrefix: address.endsWith('*') }
}

export const createWriteGuard = (given: string[] | undefined, ctx: Context): WriteGuard => ({
  allowed: [...(ctx.config.pages.allowRequests ?? []), ...(given ?? [])].map(allowanceOf),
  blocked: [],
})

/** Whether a GraphQL document holds queries and nothing else. */
function onlyQueries(document: unknown): boolean {
  try {
    const definitions: { operation?: string }[] = parse(String(document)).definitions
    const operations = definitions.flatMap(({ operation }) => operation ?? [])
    return operations.length > 0 && operations.every((operation) => operation === 'query')
  } catch {
    return false
  }
}

const GRAPHQL_KEYS = ['query', 'variables', 'operationName', 'extensions']

/** A saved search has a `query` too, so the body may hold nothing that GraphQL does not. */
function isGraphQlQuery(request: Request): boolean {
  const body = request.postData() ?? ''
  if (request.headers()['content-type']?.startsWith('application/graphql')) return onlyQueries(body)
  try {
    const calls = [JSON.parse(body)].flat().map(mappingOf)
    const isQuery = (call: Record<string, unknown>) =>
      Object.keys(call).every((key) => GRAPHQL_KEYS.includes(key)) && onlyQueries(call.query)
    return calls.length > 0 && calls.every(isQuery)
  } catch {
    return false
  }
}

export function mayWrite(request: Request): boolean {
  if (request.method() === 'POST') return !isGraphQlQuery(request)
  if (!['GET', 'HEAD', 'OPTIONS'].includes(request.method())) return true
  const { searchParams } = new URL(request.url())
  const override = searchParams.get('_method') ?? request.headers()['x-http-method-override'] ?? 'GET'
  return override.toUpperCase() !== 'GET' || /^\s*mutation\b/.test(searchParams.get('query') ?? '')
}

/** A request by its method and address. The query is left out, since it may hold a token or a value. */
export function nameRequest(method: string, url: string): string {
  const { protocol, host, pathname } = new URL(url)
  return `${method} ${protocol}//${host}${pathname}`
}

function stops({ allowed, blocked }: WriteGuard, method: string, url: string): boolean {
  const { protocol, host, pathname } = new URL(url)
  const fits = ({ address, isPrefix }: Allowance) =>
    [pathname, `${protocol}//${host}${pathname}`].some((text) =>
      isPrefix ? text.startsWith(address) : text === address,
    )
  if (allowed.some((allowance) => allowance.method === method && fits(allowance))) return false
  const name = nameRequest(method, url)
  if (!blocked.includes(name)) blocked.push(name)
  return true
}

/**
 * Runs in the page. A request that outlives its page, or that a shared worker makes, goes round the browser's routing,
 * so each becomes an ordinary request or is taken away.
 */
const NO_WAY_ROUND = `{
  const send = window.fetch
  window.fetch = (input, init) => send(input, { ...init, keepalive: false })
  Navigator.prototype.sendBeacon = (url, body) => (window.fetch(url, { method: 'POST', body, mode: 'no-cors' }).catch(() => {}), true)
  for (const name of ['SharedWorker', 'WebTransport', 'fetchLater']) delete window[name]
  for (const name of ['pagehide', 'unload', 'beforeunload', 'visibilitychange'])
    addEventListener(name, (event) => event.stopImmediatePropagation(), true)
}`

/** From now on, no request that may write leaves this context or tab. */
export async function blockRequests(scope: BrowserContext | Tab, guard: WriteGuard): Promise<void> {
  await scope.route('**/*', (route, request) =>
    mayWrite(request) && stops(guard, request.method(), request.url()) ? route.abort('aborted') : route.continue(),
  )
}

/** Runs in a worker. It holds each message back, and gives the next one that is waiting to whoever asks. */
const HOLD_MESSAGES = `(() => {
  const { send } = WebSocket.prototype
  const { readable, writable } = new TransformStream()
  const [reader, writer] = [readable.getReader(), writable.getWriter()]
  WebSocket.prototype.send = function (message) {
    writer.write({ url: this.url, release: () => send.call(this, message) })
  }
  return { next: async () => (await reader.read()).value }
})()`

/** A worker's sockets are not routed, so each message waits here for leave. It ends, with an error, when the worker does. */
async function guardWorker(worker: Worker, guard: WriteGuard): Promise<never> {
  const held = await worker.evaluateHandle<{ next(): Promise<{ url: string; release(): void }> }>(HOLD_MESSAGES)
  for (;;) {
    const message = await held.evaluateHandle((queue) => queue.next())
    if (!stops(guard, 'WS', await message.evaluate(({ url }) => url)))
      await message.evaluate(({ release }) => release())
    await message.dispose()
  }
}

function blockWorkerSockets(tab: Tab, guard: WriteGuard): void {
  tab.on('worker', (worker) => void guardWorker(worker, guard).catch(() => undefined))
}

/** The same for every way in which a page can write. It holds for the pages that are loaded after it. */
export async function blockWrites(scope: BrowserContext | Tab, guard: WriteGuard): Promise<void> {
  await scope.addInitScript(NO_WAY_ROUND)
  if ('pages' in scope) scope.on('page', (tab) => blockWorkerSockets(tab, guard))
  else blockWorkerSockets(scope, guard)
  await blockRequests(scope, guard)
  await scope.routeWebSocket(
    () => true,
    (socket) => {
      const server = socket.connectToServer()
      socket.onMessage((message) => stops(guard, 'WS', socket.url()) || server.send(message))
    },
  )
}

export const describeBlocked = ({ blocked }: WriteGuard) =>
  blocked.map((request) => `The page tried ${request}, which was blocked. If that only reads, name it with --allow`)
