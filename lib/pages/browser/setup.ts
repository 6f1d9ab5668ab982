import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { connect } from 'node:net'
import { join } from 'node:path'
import type { BrowserType } from 'playwright-core'
import type { Context } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { shippedPath } from '../../core/files/package-root.ts'
import { findProgram } from '../../core/files/paths.ts'
import type { Need } from '../../core/next.ts'
import { appCommandLine } from '../commands/command-lines.ts'

export interface BrowserInput {
  url?: string
  storageState?: string
  cdp?: string
  allow?: string[]
}

/** All that it takes to open the app. */
export interface BrowserSetup {
  url: URL
  chromium: BrowserType
  executablePath?: string
}

const BROWSERS = [
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
]
const CONNECT_MS = 5000

/** The folder of playwright-core, beside us or in the project. */
export function findPlaywright({ root }: Pick<Context, 'root'>): string | undefined {
  for (const from of [shippedPath('package.json'), join(root, 'package.json')]) {
    try {
      return join(createRequire(from).resolve('playwright-core/package.json'), '..')
    } catch {
      // It is optional.
    }
  }
  return undefined
}

export const loadChromium = (dir: string): BrowserType => createRequire(join(dir, 'package.json'))(dir).chromium

/** The browser that the config names, or else one on this machine, or else the one that `doctor --fix` fetched. */
export function findBrowser(chromium: BrowserType | undefined, named?: string): string | undefined {
  const installed = (named ? [named] : BROWSERS).map((name) => findProgram(name)).find(Boolean)
  const fetched = chromium?.executablePath()
  return installed ?? (fetched && existsSync(fetched) ? fetched : undefined)
}

export function parseUrl(given: string): URL {
  const text = /^[\w.-]+(:\d+)?(\/|$)/.test(given) ? `http://${given}` : given
  const url = URL.canParse(text) ? new URL(text) : undefined
  if (url && /^https?:$/.test(url.protocol)) return url
  throw new UserError('usage', `"${given}" is not a web address`, {
    hint: "Give the app's dev address, such as http://localhost:3000.",
  })
}

export function isListening({ hostname, port, protocol }: URL): Promise<boolean> {
  const host = hostname.replace(/^\[|\]$/g, '')
  const socket = connect({ host, port: Number(port || (protocol === 'https:' ? 443 : 80)), timeout: CONNECT_MS })
  return new Promise<boolean>((resolve) => {
    for (const event of ['connect', 'error', 'timeout']) socket.on(event, () => resolve(event === 'connect'))
  }).finally(() => socket.destroy())
}

export const NEEDS = {
  url: (
    reason = 'No dev address was given.',
    ask = 'At which address does the app run, such as http://localhost:3000?',
  ): Need => ({ need: 'url', reason, ask, flags: { url: '<url>' } }),
  probe: (): Need => ({
    need: 'probe',
    reason: 'playwright-core, the optional library that drives a browser, is not installed.',
    ask: 'Please install it in this project with `npm install --save-dev playwright-core`, and tell me when you have.',
  }),
  chromium: (ctx: Context): Need => ({
    need: 'chromium',
    reason: ctx.config.pages.browser
      ? `There is no browser at ${ctx.config.pages.browser}, which pages.browser names.`
      : 'No Chromium or Chrome was found.',
    ask: 'May I download Chromium, which is about 150 MB? If you have a browser, set pages.browser in the config to its path.',
    run: appCommandLine(ctx, 'doctor', '--fix'),
  }),
  server: (url: URL | string, detail = 'Nothing answers'): Need => ({
    need: 'server',
    reason: `${detail} at ${url}.`,
    ask: "Please start the app's dev server, and tell me when it runs.",
  }),
}

/** Checks, before any work, all that a browser command needs. */
export async function prepareBrowser(input: BrowserInput, ctx: Context): Promise<BrowserSetup | Need> {
  const given = input.url ?? ctx.config.pages.url
  if (given === undefined) return NEEDS.url()
  const url = parseUrl(given)
  const playwright = findPlaywright(ctx)
  if (!playwright) return NEEDS.probe()
  const chromium = loadChromium(playwright)
  const executablePath = findBrowser(chromium, ctx.config.pages.browser)
  // A browser that is already running may be on another machine, and see other addresses.
  if (input.cdp) return { url, chromium }
  if (!executablePath) return NEEDS.chromium(ctx)
  return (await isListening(url)) ? { url, chromium, executablePath } : NEEDS.server(url)
}
