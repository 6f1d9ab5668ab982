import type { Page as Tab } from 'playwright-core'
import type { FillPage } from '../../../hooks/fill.ts'
import type { Context, Outcome } from '../../core/context.ts'
import { buildNext, type Need } from '../../core/next.ts'
import { type BrowserInput, getReady } from '../browser/ready.ts'
import { NOTHING_FILLED, pageOfScript, readScript, reportText, runScript } from '../browser/script.ts'
import { signInFor } from '../browser/sign-in.ts'
import { readValues, withFiles } from '../browser/values.ts'
import { addressOf, firstLine, launch, openContext, survey, visit } from '../browser/visit.ts'

export interface FillInput extends BrowserInput {
  skill: string
  values: string
  submit?: boolean
  passwords?: boolean
  wait?: number
}

const ANSWER_MS = 15_000

/** Clicks the submit button, waits for what that sends, and gives what the page or its server then objects to. */
async function submitForm(tab: Tab, page: FillPage): Promise<{ submitted: boolean; errors: string[] }> {
  const button = (await tab.evaluateHandle(`${survey()}.submitButton(${JSON.stringify(page)})`)).asElement()
  if (!button) return { submitted: false, errors: ['No submit button was found'] }
  const objections = await tab.evaluateHandle<(button: unknown) => string[]>(`${survey()}.objections`)
  const before = await objections.evaluate((ask, element) => ask(element), button)
  if (before.length > 0) return { submitted: false, errors: before }
  const answers: Promise<string | undefined>[] = []
  tab.on('request', (request) => {
    if (request.method() === 'GET' && !request.isNavigationRequest()) return
    const failure = (status: number | undefined) =>
      status !== undefined && status < 400
        ? undefined
        : `${request.method()} ${request.url()} ${status ? `answered ${status}` : 'got no answer'}`
    answers.push(
      request.response().then(
        (response) => failure(response?.status()),
        () => failure(undefined),
      ),
    )
  })
  try {
    await button.click({ timeout: ANSWER_MS })
  } catch (error) {
    return { submitted: answers.length > 0, errors: [`The click on the submit button failed: ${firstLine(error)}`] }
  }
  // A form that validates first sends nothing at once, and one that keeps its data sends nothing at all.
  if (answers.length === 0) await tab.waitForEvent('request', { timeout: 1000 }).catch(() => undefined)
  const late = new Promise<string[]>((resolve) =>
    setTimeout(resolve, ANSWER_MS, [`The server did not answer in ${ANSWER_MS / 1000} s`]),
  )
  const failures = (await Promise.race([Promise.all(answers), late])).flatMap((failure) => failure ?? [])
  await tab.waitForLoadState().catch(() => undefined)
  const shown = await tab
    .evaluate<string[]>(`new Promise((resolve) => setTimeout(resolve, 100)).then(() => ${survey()}.objections())`)
    .catch(() => [])
  return { submitted: true, errors: [...failures, ...shown] }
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
    const sent = maySubmit ? await submitForm(tab, page) : { submitted: false, errors: report.errors }
    const fields = { skill: script.skill, url: tab.url(), refused, ...report, ...sent }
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
