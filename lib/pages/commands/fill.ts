import type { Page as Tab } from 'playwright-core'
import type { Context, Outcome } from '../../core/context.ts'
import { buildNext, type Need } from '../../core/next.ts'
import { type BrowserInput, getReady } from '../browser/ready.ts'
import { NOTHING_FILLED, pageOfScript, readScript, reportText, runScript } from '../browser/script.ts'
import { signInFor } from '../browser/sign-in.ts'
import { submitForm } from '../browser/submit.ts'
import { readValues, withFiles } from '../browser/values.ts'
import { addressOf, launch, openContext, visit } from '../browser/visit.ts'

export interface FillInput extends BrowserInput {
  skill: string
  values: string
  submit?: boolean
  passwords?: boolean
  wait?: number
}

/** Runs a skill's fill script in a browser, so that an agent with a shell need not retype it. */
export async function fillForm(input: FillInput, ctx: Context): Promise<Outcome> {
  const script = readScript(input.skill, ctx)
  const given = await readValues(input.values, ctx.cwd)
  const needing = async (need: Need) => ({
    fields: { skill: script.skill, ...NOTHING_FILLED, submitted: false },
    next: await buildNext(ctx, need),
  })
  const ready = await getReady(input, ctx)
  if ('need' in ready) return needing(ready)
  const signIn = input.cdp ? undefined : await signInFor(input.storageState, ready.url, ctx)
  const browser = await launch(ready, ctx, { cdp: input.cdp })
  try {
    const context = (input.cdp ? browser.contexts()[0] : undefined) ?? (await openContext(browser, signIn))
    const blank = await context.newPage()
    const page = await pageOfScript(script, blank).finally(() => blank.close())
    const values = withFiles(given, page.fields, ctx.cwd) as object
    const address = addressOf(ready.url, page.route, null)
    // A tab that is on the page already may hold what the user has typed.
    const isOpen = (tab: Tab) =>
      tab.url().startsWith(ready.url.origin) &&
      (typeof address === 'string'
        ? tab.url().replace(/\?[^#]*/, '') === address.replace(/\?[^#]*/, '')
        : addressOf(new URL(tab.url()), page.route, null) === tab.url())
    const open = context.pages().filter(isOpen)
    if (typeof address !== 'string' && open.length !== 1) return await needing(address)
    const tab = open.at(-1) ?? (await context.newPage())
    const need = await visit(tab, open.length > 0 ? undefined : String(address), page, ready, ctx)
    if (need)
      return await needing(
        input.cdp && need.need === 'login'
          ? { ...need, ask: 'Please sign in in your browser, and tell me when you have.', run: '' }
          : need,
      )

    const {
      ok,
      refused = null,
      ...report
    } = await runScript(script, tab, values, { passwords: input.passwords, timeoutMs: (input.wait ?? 5) * 1000 }, ctx)
    const maySubmit = input.submit && ok && report.required_empty.length === 0
    const sent = maySubmit ? await submitForm(tab, page) : { submitted: false, errors: report.errors, warnings: [] }
    const warnings = [...report.warnings, ...sent.warnings]
    const fields = { skill: script.skill, url: tab.url(), refused, ...report, ...sent, warnings }
    const ending = sent.submitted
      ? `Submitted. The page is now ${tab.url()}`
      : input.submit || input.cdp
        ? 'Nothing was submitted.'
        : 'Nothing was submitted, and the browser is closed. To keep the values, use --cdp or --submit.'
    return {
      fields,
      text: [...reportText(fields), ending].join('\n'),
      failed: !ok || (input.submit && (!sent.submitted || sent.errors.length > 0)),
    }
  } finally {
    // Over CDP this only lets go.
    await browser.close()
  }
}
