import { setTimeout as sleep } from 'node:timers/promises'
import type { Request, Page as Tab } from 'playwright-core'
import type { FillPage } from '../../../hooks/fill.ts'
import { excerpt } from '../../core/text/text.ts'
import { firstLine, inPage, inspector, readPageState } from './visit.ts'

export interface Submission {
  submitted: boolean
  errors: string[]
  warnings: string[]
}

const ANSWER_MS = 15_000

/** From now on, notes what the tab sends. Each answer is a failure's text, or nothing. */
function watchRequests(tab: Tab): Promise<string | undefined>[] {
  const answers: Promise<string | undefined>[] = []
  tab.on('request', (request) => {
    if (request.method() !== 'GET' || request.isNavigationRequest()) answers.push(failureOf(request))
  })
  return answers
}

async function failureOf(request: Request): Promise<string | undefined> {
  const status = (await request.response().catch(() => null))?.status()
  if (status !== undefined && status < 400) return undefined
  return `${request.method()} ${request.url()} ${status ? `answered ${status}` : 'got no answer'}`
}

/** What a page asks is the user's to answer, so each dialog is declined and noted. */
function watchDialogs(tab: Tab): string[] {
  const dialogs: string[] = []
  tab.on('dialog', (dialog) => {
    const text = JSON.stringify(excerpt(dialog.message(), 300))
    dialogs.push(
      dialog.type() === 'alert'
        ? `The page said ${text}`
        : `The page asked ${text}, which was declined. Fill with --cdp, and leave the submit to the user`,
    )
    dialog.dismiss().catch(() => undefined)
  })
  return dialogs
}

/** Clicks the submit button, waits for what that sends, and gives what the page or its server then objects to. */
export async function submitForm(tab: Tab, page: FillPage): Promise<Submission> {
  const stopped = (errors: string[], submitted = false) => ({ submitted, errors, warnings: [] })
  const button = (await tab.evaluateHandle(inPage('submitButton', page))).asElement()
  if (!button) return stopped(['No submit button was found'])
  const browserErrors = await tab.evaluateHandle<(button: unknown) => string[]>(`${inspector()}.browserErrors`)
  const invalid = await browserErrors.evaluate((list, element) => list(element), button)
  if (invalid.length > 0) return stopped(invalid)

  const pageErrors = inPage('pageErrors', page)
  const before = await tab.evaluate<{ outside: string[] }>(pageErrors)
  const [answers, dialogs] = [watchRequests(tab), watchDialogs(tab)]
  try {
    await button.click({ timeout: ANSWER_MS })
  } catch (error) {
    return stopped([`The click on the submit button failed: ${firstLine(error)}`], answers.length > 0)
  }
  // A form that validates first sends nothing at once, and one that keeps its data sends nothing at all.
  if (answers.length === 0) await tab.waitForEvent('request', { timeout: 1000 }).catch(() => undefined)
  const late = sleep(ANSWER_MS, [`The server did not answer in ${ANSWER_MS / 1000} s`], { ref: false })
  const failures = (await Promise.race([Promise.all(answers), late])).flatMap((failure) => failure ?? [])
  await tab.waitForLoadState().catch(() => undefined)
  const { inside, outside } = await tab
    .evaluate<{ inside: string[]; outside: string[] }>(
      `new Promise((resolve) => setTimeout(resolve, 100)).then(() => ${pageErrors})`,
    )
    .catch(() => ({ inside: [], outside: [] }))
  const shown = [...inside, ...outside.filter((text) => !before.outside.includes(text))]
  if (answers.length === 0) {
    if (dialogs.length + shown.length > 0) return stopped([...dialogs, ...shown])
    const warnings = ['The click sent no request, so check that the page kept the data']
    return { submitted: true, errors: [], warnings }
  }
  // After a sign-up or a new password, a sign-in page is to be expected.
  const isSignedOut =
    !page.fields.some(({ type }) => type === 'password') &&
    (await readPageState(tab, page).catch(() => undefined))?.isSignIn
  const signedOut = isSignedOut ? ['The submit led to a sign-in page, so the data may not have been saved'] : []
  return { submitted: true, errors: [...failures, ...shown, ...signedOut], warnings: dialogs }
}
