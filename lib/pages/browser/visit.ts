import { readFileSync } from 'node:fs'
import type { Browser, BrowserContext, Page as Tab } from 'playwright-core'
import type { FillPage } from '../../../hooks/fill.ts'
import type { Context } from '../../core/context.ts'
import { messageOf, UserError } from '../../core/errors.ts'
import { shippedPath } from '../../core/files/package-root.ts'
import type { Need } from '../../core/next.ts'
import { excerpt } from '../../core/text/text.ts'
import { fitsRoute } from '../app/routes.ts'
import { appCommandLine } from '../commands/command-lines.ts'
import { type BrowserSetup, NEEDS } from './setup.ts'
import type { SignIn } from './sign-in.ts'
import { chromiumSwitches } from './switches.ts'
import { blockWrites, type WriteGuard } from './writes.ts'

export const VIEWPORT = { width: 1280, height: 900 }
/** A dev server may compile a page when it is first asked for. */
const LOAD_MS = 60_000
const RENDER_MS = 10_000

export const firstLine = (error: unknown) => excerpt(messageOf(error).split('\n')[0] ?? '', 200)

export async function launchBrowser(
  { chromium, executablePath }: BrowserSetup,
  { signal, env }: Context,
  { cdp, headless = true }: { cdp?: string; headless?: boolean } = {},
): Promise<Browser> {
  const signals = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false }
  const options = { executablePath, headless, env, args: await chromiumSwitches(chromium), ...signals }
  const browser = await (cdp ? chromium.connectOverCDP(cdp) : chromium.launch(options)).catch((cause: unknown) => {
    const failure = cdp ? `No browser answers at ${cdp}` : `${executablePath} did not start`
    const hint = cdp
      ? 'Start the browser with --remote-debugging-port, and give http://localhost:PORT.'
      : 'Run `skillgendev doctor`, or set pages.browser in the config.'
    throw new UserError('browser.failed', `${failure}: ${firstLine(cause)}`, { hint, cause })
  })
  if (signal.aborted) await browser.close()
  signal.throwIfAborted()
  signal.addEventListener('abort', () => void browser.close())
  return browser
}

/** The page's address: the dev address with the route added, unless it is the page's already. */
export function addressOf(
  url: URL,
  { route, address }: Pick<FillPage, 'route' | 'address'>,
  path: string | null,
): string | Need {
  const given = route.startsWith('/#') ? url.hash : url.pathname
  const segments = given.split('/').filter((part) => part && part !== '#')
  const fits = (index: number) => fitsRoute(`/${segments.slice(index).join('/')}`, route)
  // Some apps tell their pages apart by the query alone.
  const isWhole = segments.some((_, index) => fits(index)) || (fits(0) && url.search !== '')
  if (isWhole && (url.search !== '' || !address?.includes('?'))) return url.href
  // A page that was read while it ran knows its whole path, with any prefix under which the app is served.
  const whole = address !== undefined && (route.includes(':') ? !isWhole && path : address)
  if (whole && !whole.includes(':token')) return url.origin + whole
  if (isWhole) return url.href
  const plain = route.replace(/\/(:\w+\?|\*)(?=\/|$)/g, '')
  const start = route.startsWith('/#') ? '/#/' : '/'
  const real = plain.includes(':') ? path?.replace(/^\w+:\/\/[^/]*|^\/?#/, '').replace(/^\/?/, start) : plain
  if (real !== undefined && address === undefined) return `${url.origin}${url.pathname.replace(/\/$/, '')}${real}`
  return NEEDS.url(`The route ${route} has parts that vary.`, 'What is the whole address of one such page?')
}

/** With a `guard`, nothing that writes gets to the app. */
export async function openContext(
  browser: Browser,
  storageState: SignIn | undefined,
  guard?: WriteGuard,
): Promise<BrowserContext> {
  const options = {
    viewport: VIEWPORT,
    storageState,
    ignoreHTTPSErrors: guard !== undefined,
    serviceWorkers: guard ? ('block' as const) : undefined,
  }
  const context = await browser.newContext(options).catch((cause: unknown) => {
    if (!storageState) throw cause
    throw new UserError('sign-in.unreadable', `The signed-in state cannot be used: ${firstLine(cause)}`, {
      hint: 'Save it again, or run `skillgendev login`.',
      cause,
    })
  })
  if (guard) await blockWrites(context, guard)
  return context
}

let inspectScript: string | undefined

/** An expression for the exports of in-page/inspect.ts. It leaves no trace in the page. */
export function inspector(): string {
  inspectScript ??= readFileSync(shippedPath('dist/inspect.js'), 'utf8')
  return `(() => {${inspectScript}\nreturn inspect })()`
}

/** An expression that calls one of them. */
export const inPage = (name: string, page: FillPage) => `${inspector()}.${name}(${JSON.stringify(page)})`

export interface PageState {
  isThere: boolean
  isSignIn: boolean
  buttons: string[]
}

export const readPageState = (tab: Tab, page: FillPage) => tab.evaluate<PageState>(inPage('pageState', page))

export const loginNeed = (url: URL, ctx: Context): Need => ({
  need: 'login',
  reason: 'The page showed a sign-in form.',
  ask: 'May I open a browser window for you to sign in? Close it when you are done. With no screen, give me a file for --storage-state.',
  run: appCommandLine(ctx, 'login', '--url', url.href),
})

/** Loads the page, and waits until it shows the form, the way to it, or a sign-in. It gives a need if that fails. */
export async function visit(
  tab: Tab,
  address: string | undefined,
  page: FillPage,
  { url }: BrowserSetup,
  ctx: Context,
): Promise<Need | undefined> {
  let isNotFound = false
  try {
    const response = address === undefined ? undefined : await tab.goto(address, { timeout: LOAD_MS })
    if (response && [502, 503, 504].includes(response.status()))
      return NEEDS.server(address ?? url, `The answer is ${response.status()}`)
    if (response?.status() === 401 || (response?.status() === 403 && page.fields.length === 0))
      return loginNeed(url, ctx)
    isNotFound = response?.status() === 404
  } catch (error) {
    ctx.signal.throwIfAborted()
    if (/ERR_CERT/.test(messageOf(error)))
      throw new UserError('browser.certificate', `The certificate of ${url.host} is not trusted`, {
        hint: 'Use its http address, or a browser of your own through --cdp.',
      })
    // An app that redirects a signed-out visitor at once cuts the load short.
    if (!/interrupted by another navigation/.test(messageOf(error)))
      return NEEDS.server(address ?? url, `The page did not load (${firstLine(error)})`)
  }
  // Until its scripts have run, a server-rendered page looks ready but handles no events.
  if (address !== undefined)
    await tab.waitForLoadState('networkidle', { timeout: RENDER_MS / 4 }).catch(() => undefined)
  for (const end = Date.now() + RENDER_MS; Date.now() < end; await tab.waitForTimeout(100)) {
    // A redirect may take the page away while it is being inspected.
    const state = await readPageState(tab, page).catch(() => undefined)
    if (state?.isSignIn) return loginNeed(url, ctx)
    // Some hosts answer 404 with the whole app, which then shows the page.
    if (isNotFound && state && !state.isThere) return NEEDS.url(`The answer at ${address} is 404.`)
    if (state?.isThere || state?.buttons.length || (state && page.fields.length === 0)) break
  }
  return undefined
}
