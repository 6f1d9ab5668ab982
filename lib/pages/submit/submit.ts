// Presses a form's submit control, and watches what follows.

import type { Dialog, Page as Tab } from 'playwright-core'
import type { FillPage, PageNews } from '../../../hooks/fill.ts'
import { firstLine, inPage, inspector, readPageState } from '../browser/visit.ts'
import type { Receipt } from '../output-schema.ts'
import { quote } from './answer.ts'
import { makeReceipt, notSent } from './receipt.ts'
import { type Exchange, isOnlyACheck, type Recorder } from './recorder.ts'
import type { Asked } from './trace.ts'

export interface SubmitRequest {
  page: FillPage
  asked: Asked[]
  recorder: Recorder
  earlier: Exchange[]
  expected?: string
  /** The longest wait for a first request. */
  waitMs: number
  /** Called when nothing but the click is left to do. */
  onPress?(): void
}

export interface Submitted {
  receipt: Receipt
  errors: string[]
  warnings: string[]
}

const ANSWER_MS = 30_000
/** How long the page must be still before its answer is taken to be whole. */
const QUIET_MS = 500
/** A request that only reads may never end, as a long poll does not. */
const READ_MS = 3000

const readNews = (tab: Tab, page: FillPage) => tab.evaluate<PageNews>(inPage('pageNews', page)).catch(() => undefined)

/** Looks at the page until it is still. A message may show for a moment only, so each look is kept. */
async function watchAnswer(tab: Tab, { page, recorder, waitMs }: SubmitRequest, from: number, isOver: () => boolean) {
  const start = Date.now()
  const seen: PageNews[] = []
  let [count, changedAt] = [from, start]
  for (; Date.now() - start < ANSWER_MS; await tab.waitForTimeout(50)) {
    const news = await readNews(tab, page)
    const sent = recorder.exchanges.slice(from)
    const writes = sent.filter(({ mayWrite, isNavigation }) => mayWrite || isNavigation)
    const isAwaited = writes.some(({ endedAt }) => !endedAt)
    const hasChanged =
      !news ||
      count !== recorder.exchanges.length ||
      JSON.stringify(news.messages) !== JSON.stringify(seen.at(-1)?.messages)
    if (news) seen.push(news)
    count = recorder.exchanges.length
    const isLoading = sent.some(({ endedAt }) => !endedAt) || hasChanged
    const lastWrite = Math.max(start, ...writes.map(({ endedAt = 0 }) => endedAt))
    if (isAwaited || (isLoading && Date.now() - lastWrite < READ_MS)) changedAt = Date.now()
    // A form that validates first sends nothing at once.
    const mayStillSend = writes.every(isOnlyACheck) && !isOver() && Date.now() - start < waitMs
    // A page that has not stirred after a script's request may have another to make.
    const isUnmoved =
      news?.hasForm &&
      news.messages.length === 0 &&
      writes.every(({ isNavigation, status }) => !isNavigation && status === 200)
    if (news && !mayStillSend && Date.now() - changedAt > QUIET_MS * (isUnmoved ? 3 : 1)) break
  }
  return seen
}

interface ControlState {
  text: string
  invalid: string[]
  isForGet: boolean
  isDisabled: boolean
}

/** The form's submit control, or why it cannot be pressed. */
export async function findSubmitControl(tab: Tab, page: FillPage) {
  const stopped = (reason: string, errors = [reason]) => ({ reason, errors })
  const button = (await tab.evaluateHandle(inPage('submitControl', page))).asElement()
  if (!button) return stopped('No submit button was found')
  const readState = await tab.evaluateHandle<(button: unknown) => ControlState>(`${inspector()}.submitState`)
  const state = await readState.evaluate((read, element) => read(element), button)
  if (state.invalid.length > 0) return stopped("The browser's own checks stop the submit", state.invalid)
  return state.isDisabled
    ? stopped('The submit button stays disabled, so the form wants something more')
    : { button, ...state }
}

export async function submitForm(tab: Tab, request: SubmitRequest): Promise<Submitted> {
  const { page, asked, recorder, earlier, expected } = request
  const stopped = (reason: string, errors = [reason]) => ({ receipt: notSent(asked, reason), errors, warnings: [] })
  const control = await findSubmitControl(tab, page)
  if ('reason' in control) return stopped(control.reason, control.errors)
  const { button, isForGet, text: pressed } = control
  const before = await tab.evaluate<PageNews>(inPage('pageNews', page))
  const [origin, from] = [new URL(tab.url()).origin, recorder.exchanges.length]

  const [alerts, questions]: [string[], string[]] = [[], []]
  // What a page asks is the user's to answer, so each question is declined.
  function onDialog(dialog: Dialog): void {
    if (dialog.type() !== 'beforeunload') (dialog.type() === 'alert' ? alerts : questions).push(dialog.message())
    ;(dialog.type() === 'beforeunload' ? dialog.accept() : dialog.dismiss()).catch(() => undefined)
  }
  tab.on('dialog', onDialog)
  request.onPress?.()
  const failure = await button.click({ timeout: READ_MS * 2, noWaitAfter: true }).then(() => undefined, firstLine)
  const after = await watchAnswer(tab, request, from, () => Boolean(failure) || alerts.length + questions.length > 0)
  tab.off('dialog', onDialog)

  // After a sign-up or a new password, a sign-in page is to be expected.
  const state = await readPageState(tab, page).catch(() => undefined)
  const showsSignIn = !page.fields.some(({ type }) => type === 'password') && Boolean(state?.isSignIn)
  const exchanges = recorder.exchanges.slice(from)
  const { receipt, errors } = makeReceipt({
    asked,
    origin,
    exchanges,
    earlier,
    isForGet,
    isIdOf: recorder.isIdOf,
    before,
    after,
    alerts,
    questions,
    pressed,
    showsSignIn,
    expected,
  })
  const dialogs = [
    ...alerts.map((text) => `The page said ${quote(text)}`),
    ...questions.map(
      (text) => `The page asked ${quote(text)}, which was declined. Fill with --cdp, and leave the submit to the user`,
    ),
  ]
  if (receipt.outcome !== 'not-sent') return { receipt, errors, warnings: dialogs }
  if (failure) return stopped(`The click on the submit button failed: ${failure}`)
  return { receipt, errors: [...dialogs, ...errors.filter((text) => !alerts.includes(text))], warnings: [] }
}
