import type { Page as Tab } from 'playwright-core'
import type { Context, Outcome } from '../../core/context.ts'
import { buildNext, type Need } from '../../core/next.ts'
import { NOTHING_FILLED, readPageOfScript, readScript, reportText, runScript } from '../browser/script.ts'
import { type BrowserInput, prepareBrowser } from '../browser/setup.ts'
import { readSignIn } from '../browser/sign-in.ts'
import { submitForm } from '../browser/submit.ts'
import { readValues, withFiles } from '../browser/values.ts'
import { addressOf, launchBrowser, openContext, visit } from '../browser/visit.ts'

export interface FillInput extends BrowserInput {
  skill: string
  values: string
  submit?: boolean
  passwords?: boolean
  wait?: number
}

/** Whether a tab is on the page already. With no address, any one that fits the route will do. */
function isOnPage(tab: Tab, origin: string, address: string | Need, route: string): boolean {
  if (!tab.url().startsWith(origin)) return false
  if (typeof address !== 'string') return addressOf(new URL(tab.url()), route, null) === tab.url()
  return tab.url().replace(/\?[^#]*/, '') === address.replace(/\?[^#]*/, '')
}

/** Runs a skill's fill script in a browser, so that an agent with a shell need not retype it. */
export async function fillForm(input: FillInput, ctx: Context): Promise<Outcome> {
  const script = readScript(input.skill, ctx)
  const given = await readValues(input.values, ctx.cwd)
  const withNeed = async (need: Need) => ({
    fields: { skill: script.skill, ...NOTHING_FILLED, submitted: false },
    next: await buildNext(ctx, need),
  })
  const setup = await prepareBrowser(input, ctx)
  if ('need' in setup) return withNeed(setup)
  const signIn = input.cdp ? undefined : await readSignIn(input.storageState, setup.url, ctx)
  const browser = await launchBrowser(setup, ctx, { cdp: input.cdp })
  try {
    const context = (input.cdp ? browser.contexts()[0] : undefined) ?? (await openContext(browser, signIn))
    const blank = await context.newPage()
    const page = await readPageOfScript(script, blank).finally(() => blank.close())
    const values = withFiles(given, page.fields, ctx.cwd) as object
    const address = addressOf(setup.url, page.route, null)
    // A tab that is on the page already may hold what the user has typed.
    const open = context.pages().filter((tab) => isOnPage(tab, setup.url.origin, address, page.route))
    if (typeof address !== 'string' && open.length !== 1) return await withNeed(address)
    const tab = open.at(-1) ?? (await context.newPage())
    const need = await visit(tab, open.length > 0 ? undefined : String(address), page, setup, ctx)
    if (input.cdp && need?.need === 'login')
      return await withNeed({ ...need, ask: 'Please sign in in your browser, and tell me when you have.', run: '' })
    if (need) return await withNeed(need)

    const options = { passwords: input.passwords, timeoutMs: (input.wait ?? 5) * 1000 }
    const { ok, refused = null, ...report } = await runScript(script, tab, values, options, ctx)
    const maySubmit = input.submit && ok && report.required_empty.length === 0
    const sent = maySubmit ? await submitForm(tab, page) : { submitted: false, errors: report.errors, warnings: [] }
    const warnings = [...report.warnings, ...sent.warnings]
    const fields = { skill: script.skill, url: tab.url(), refused, ...report, ...sent, warnings }
    let ending = 'Nothing was submitted, and the browser is closed. To keep the values, use --cdp or --submit.'
    if (sent.submitted) ending = `Submitted. The page is now ${tab.url()}`
    else if (input.submit || input.cdp) ending = 'Nothing was submitted.'
    return {
      fields,
      text: [...reportText(fields), ending].join('\n'),
      failed: !ok || (input.submit && (!sent.submitted || sent.errors.length > 0)),
    }
  } finally {
    // Over CDP this only disconnects, and the user's browser stays open.
    await browser.close()
  }
}
