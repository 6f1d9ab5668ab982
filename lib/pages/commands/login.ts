import { spawn } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Context, Outcome } from '../../core/context.ts'
import { buildNext, type Need } from '../../core/next.ts'
import { environment } from '../../core/surroundings.ts'
import { type BrowserInput, type BrowserSetup, NEEDS, parseUrl, prepareBrowser } from '../browser/setup.ts'
import { readSignIn, readStateFile, type SignIn, saveSignIn, signInFile } from '../browser/sign-in.ts'
import { launchBrowser } from '../browser/visit.ts'

const MAX_MINUTES = 15
const POLL_MS = 500

type OriginStorage = SignIn['origins'][number]

const NO_SCREEN: Need = {
  need: 'login',
  reason: 'There is no screen on which to open a window.',
  ask: 'On a machine with a screen, please run `npx playwright codegen --save-storage=state.json URL`, sign in, and give me that file.',
  flags: { 'storage-state': '<file>' },
}

/** Keeps the state each time that it changes, since a closed window can no longer be asked for it. */
async function watchWindow(setup: BrowserSetup, ctx: Context): Promise<boolean> {
  const browser = await launchBrowser(setup, ctx, { headless: false })
  let kept: string | undefined
  try {
    const context = await browser.newContext({
      viewport: null,
      storageState: await readSignIn(undefined, setup.url, ctx),
      ignoreHTTPSErrors: true,
    })
    const tab = await context.newPage()
    await tab.goto(setup.url.href, { waitUntil: 'commit' })
    // Asked for its whole state, the browser would flash a tab for each site that the sign-in passed through.
    const readStorage = `({ origin: location.origin, localStorage: Object.entries(localStorage).map(([name, value]) => ({ name, value })) })`
    const storages = new Map<string, OriginStorage>()
    const end = Date.now() + MAX_MINUTES * 60_000
    while (Date.now() < end && context.pages().length > 0 && browser.isConnected()) {
      for (const open of context.pages().filter((other) => other.url().startsWith(setup.url.origin))) {
        const storage = await open.evaluate<OriginStorage>(readStorage).catch(() => undefined)
        if (storage) storages.set(storage.origin, storage)
      }
      const cookies = await context.cookies().catch(() => undefined)
      const origins = [...storages.values()].filter(({ localStorage }) => localStorage.length > 0)
      const state = JSON.stringify([cookies, origins])
      if (cookies && cookies.length + origins.length > 0 && state !== kept) {
        saveSignIn({ cookies, origins }, setup.url, ctx)
        kept = state
      }
      await sleep(POLL_MS)
    }
    return kept !== undefined
  } finally {
    await browser.close()
  }
}

/** Lets the developer sign in, and keeps the state for the other commands. It does not wait for them. */
export async function logIn(input: BrowserInput & { foreground?: boolean }, ctx: Context): Promise<Outcome> {
  const withNeed = async (need: Need) => ({
    fields: { state_file: null, saved: false, pid: null },
    next: await buildNext(ctx, need),
  })
  const given = input.url ?? ctx.config.pages.url
  if (given === undefined) return withNeed(NEEDS.url())
  const state_file = signInFile(parseUrl(given), ctx)
  const ending = (saved: boolean) => ({
    fields: { state_file, saved, pid: null },
    text: saved ? `The signed-in state is in ${state_file}.` : 'No sign-in was seen.',
    failed: !saved,
  })
  if (input.storageState) {
    saveSignIn(await readStateFile(input.storageState, ctx), parseUrl(given), ctx)
    return ending(true)
  }
  if (process.platform === 'linux' && !environment().DISPLAY && !environment().WAYLAND_DISPLAY)
    return withNeed(NO_SCREEN)
  const setup = await prepareBrowser(input, ctx)
  if ('need' in setup) return withNeed(setup)
  if (input.foreground) return ending(await watchWindow(setup, ctx))
  const child = spawn('/bin/sh', ['-c', `exec ${ctx.repeat({ foreground: true })}`], {
    cwd: ctx.cwd,
    env: ctx.env,
    detached: true,
    stdio: 'ignore',
  })
  child.unref()
  const text = `A browser window is opening. Sign in there, then close it; it closes by itself after ${MAX_MINUTES} minutes.\nIf none appears, add --foreground to see why.`
  return { fields: { state_file, saved: false, pid: child.pid ?? null }, text }
}
