import type { Page as Tab } from 'playwright-core'
import type { FillPage } from '../../../hooks/fill.ts'
import { excerpt } from '../../core/text/text.ts'
import { firstLine, lookAt, survey } from './visit.ts'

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
  return answers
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
  const button = (await tab.evaluateHandle(`${survey()}.submitButton(${JSON.stringify(page)})`)).asElement()
  if (!button) return stopped(['No submit button was found'])
  const objections = await tab.evaluateHandle<(button: unknown) => string[]>(`${survey()}.objections`)
  const invalid = await objections.evaluate((ask, element) => ask(element), button)
  if (invalid.length > 0) return stopped(invalid)

  const complaints = `${survey()}.complaints(${JSON.stringify(page)})`
  const before = await tab.evaluate<{ outside: string[] }>(complaints)
  const [answers, dialogs] = [watchRequests(tab), watchDialogs(tab)]
  try {
    await button.click({ timeout: ANSWER_MS })
  } catch (error) {
    return stopped([`The click on the submit button failed: ${firstLine(error)}`], answers.length > 0)
  }
  // A form that validates first sends nothing at once, and one that keeps its data sends nothing at all.
  if (answers.length === 0) await tab.waitForEvent('request', { timeout: 1000 }).catch(() => undefined)
  const late = new Promise<string[]>((resolve) =>
    setTimeout(resolve, ANSWER_MS, [`The server did not answer in ${ANSWER_MS / 1000} s`]),
  )
  const failures = (await Promise.race([Promise.all(answers), late])).flatMap((failure) => failure ?? [])
  await tab.waitForLoadState().catch(() => undefined)
  const { inside, outside } = await tab
    .evaluate<{ inside: string[]; outside: string[] }>(
      `new Promise((resolve) => setTimeout(resolve, 100)).then(() => ${complaints})`,
    )
    .catch(() => ({ inside: [], outside: [] }))
  const shown = [...inside, ...outside.filter((text) => !before.outside.includes(text))]
  if (answers.length === 0) {
    if (dialogs.length + shown.length > 0) return stopped([...dialogs, ...shown])
    return {
      submitted: true,
      errors: [],
      warnings: ['The click sent no request, so check that the page kept the data'],
    }
  }
  // A sign-up or a new password leads to the sign-in page by right.
  const isSignedOut =
    !page.fields.some(({ type }) => type === 'password') && (await lookAt(tab, page).catch(() => undefined))?.isSignIn
  const signedOut = isSignedOut ? ['The submit led to a sign-in page, so the data may not have been saved'] : []
  return { submitted: true, errors: [...failures, ...shown, ...signedOut], warnings: dialogs }
}
