import { spawn } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Context, Outcome } from '../../core/context.ts'
import { buildNext, type Need } from '../../core/next.ts'
import { environment } from '../../core/surroundings.ts'
import { type BrowserInput, getReady, NEEDS, parseUrl, type Ready } from '../browser/ready.ts'
import { keepSignIn, readStateFile, signInFile, signInFor } from '../browser/sign-in.ts'
import { launch } from '../browser/visit.ts'

const MAX_MINUTES = 15
const LOOK_MS = 500

const NO_SCREEN: Need = {
  need: 'login',
  reason: 'There is no screen on which to open a window.',
  ask: 'On a machine with a screen, please run `npx playwright codegen --save-storage=state.json URL`, sign in, and give me that file.',
  flags: { 'storage-state': '<file>' },
}

/** Keeps the state each time that it changes, since a closed window can no longer be asked for it. */
async function watchWindow(ready: Ready, ctx: Context): Promise<boolean> {
  const browser = await launch(ready, ctx, { headless: false })
  let kept: string | undefined
  try {
    const context = await browser.newContext({
      viewport: null,
      storageState: await signInFor(undefined, ready.url, ctx),
      ignoreHTTPSErrors: true,
    })
    const tab = await context.newPage()
    await tab.goto(ready.url.href, { waitUntil: 'commit' })
    // Asked for its whole state, the browser would flash a tab for each site that the sign-in passed through.
    const readStorage = `({ origin: location.origin, localStorage: Object.entries(localStorage).map(([name, value]) => ({ name, value })) })`
    const origins = new Map<string, { origin: string; localStorage: { name: string; value: string }[] }>()
    for (
      const end = Date.now() + MAX_MINUTES * 60_000;
      Date.now() < end && context.pages().length > 0 && browser.isConnected();
      await sleep(LOOK_MS)
    ) {
      for (const open of context.pages().filter((other) => other.url().startsWith(ready.url.origin)))
        await open.evaluate<Parameters<typeof origins.set>[1]>(readStorage).then(
          (storage) => origins.set(storage.origin, storage),
          () => undefined,
        )
      const cookies = await context.cookies().catch(() => undefined)
      const state = cookies && {
        cookies,
        origins: [...origins.values()].filter(({ localStorage }) => localStorage.length > 0),
      }
      if (!state || state.cookies.length + state.origins.length === 0 || JSON.stringify(state) === kept) continue
      keepSignIn(state, ready.url, ctx)
      kept = JSON.stringify(state)
    }
    return kept !== undefined
  } finally {
    await browser.close()
  }
}

/** Lets the developer sign in, and keeps the state for the other commands. It does not wait for them. */
export async function logIn(input: BrowserInput & { foreground?: boolean }, ctx: Context): Promise<Outcome> {
  const needing = async (need: Need) => ({
    fields: { state_file: null, saved: false, pid: null },
    next: await buildNext(ctx, need),
  })
  const given = input.url ?? ctx.config.pages.url
  if (given === undefined) return needing(NEEDS.url())
  const state_file = signInFile(parseUrl(given), ctx)
  const ending = (saved: boolean) => ({
    fields: { state_file, saved, pid: null },
    text: saved ? `The signed-in state is in ${state_file}.` : 'No sign-in was seen.',
    failed: !saved,
  })
  if (input.storageState) {
    keepSignIn(await readStateFile(input.storageState, ctx), parseUrl(given), ctx)
    return ending(true)
  }
  if (process.platform === 'linux' && !environment().DISPLAY && !environment().WAYLAND_DISPLAY)
    return needing(NO_SCREEN)
  const ready = await getReady(input, ctx)
  if ('need' in ready) return needing(ready)
  if (input.foreground) return ending(await watchWindow(ready, ctx))
  const child = spawn('/bin/sh', ['-c', `exec ${ctx.repeat({ foreground: true })}`], {
    cwd: ctx.cwd,
    detached: true,
    stdio: 'ignore',
  })
  child.unref()
  const text = `A browser window is opening. Sign in there, then close it; it closes by itself after ${MAX_MINUTES} minutes.\nIf none appears, add --foreground to see why.`
  return { fields: { state_file, saved: false, pid: child.pid ?? null }, text }
}
