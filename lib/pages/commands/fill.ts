import type { Browser, BrowserContext, Page as Tab } from 'playwright-core'
import type { FillPage } from '../../../hooks/fill.ts'
import type { Context, Outcome } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { buildNext, type Need } from '../../core/next.ts'
import { printable } from '../../core/text/text.ts'
import { NOTHING_FILLED, readPageOfScript, readScript, reportText, type Script } from '../browser/script.ts'
import { type BrowserInput, type BrowserSetup, prepareBrowser } from '../browser/setup.ts'
import { readSignIn, type SignIn } from '../browser/sign-in.ts'
import { type ManyRows, readValuesOrRows, withFiles } from '../browser/values.ts'
import { addressOf, launchBrowser, openContext, visit } from '../browser/visit.ts'
import { createWriteGuard } from '../browser/writes.ts'
import { fillRows } from '../rows/fill-rows.ts'
import { readRows } from '../rows/rows.ts'
import { allWell, rowsText } from '../rows/rows-text.ts'
import { type FillJob, fillOne } from '../submit/fill-one.ts'
import { receiptText } from '../submit/receipt-text.ts'
import { startRecorder } from '../submit/recorder.ts'
import { findCodeChanges, staleText } from './stale.ts'

export interface FillInput extends BrowserInput {
  skill: string
  values: string
  submit?: boolean
  passwords?: boolean
  expect?: string
  resume?: boolean
  again?: boolean
  wait?: number
}

interface Session {
  input: FillInput
  setup: BrowserSetup
  signIn?: SignIn
  browser: Browser
  context: BrowserContext
  /** An empty tab that is open already. A new one would start another process. */
  blank?: Tab
  job: FillJob
}

function checkInput({ submit, expect, resume, again }: FillInput, hasRows: boolean): void {
  const usage = (message: string, hint: string) => new UserError('usage', message, { hint })
  if (!submit && (expect ?? resume ?? again) !== undefined)
    throw usage('--expect, --resume and --again are for a submit', 'Add --submit.')
  if (expect?.trim() === '') throw usage('--expect is empty', 'Give the words that the page shows after a success.')
  if (resume && again) throw usage('--resume and --again contradict each other', 'Give one of them.')
  if (!hasRows && (resume ?? again) !== undefined)
    throw usage('--resume and --again are for rows', 'Give --values as CSV or as a JSON list.')
}

const nothingDone = ({ skill }: Script) => ({ skill, ...NOTHING_FILLED, submitted: false, receipt: null })

async function withNeed(need: Need, script: Script, { cdp }: FillInput, ctx: Context): Promise<Outcome> {
  const signInThere = { ask: 'Please sign in in your browser, and tell me when you have.', run: '' }
  return {
    fields: nothingDone(script),
    next: await buildNext(ctx, cdp && need.need === 'login' ? { ...need, ...signInThere } : need),
  }
}

/** Whether a tab is on the page already. With no address, any one that fits the route will do. */
function isOnPage(tab: Tab, origin: string, address: string | Need, page: FillPage): boolean {
  if (!tab.url().startsWith(origin)) return false
  if (typeof address !== 'string') return addressOf(new URL(tab.url()), page, null) === tab.url()
  // Where the query says which page it is, it counts.
  const query = page.address?.includes('?') ? /^$/ : /\?[^#]*/
  return tab.url().replace(query, '') === address.replace(query, '')
}

async function fillOnce(given: object, { input, setup, context, blank, job }: Session, ctx: Context): Promise<Outcome> {
  const { script, page } = job
  const values = withFiles(given, page.fields, ctx.cwd) as object
  const address = addressOf(setup.url, page, null)
  // A tab that is on the page already may hold what the user has typed.
  const open = context.pages().filter((tab) => isOnPage(tab, setup.url.origin, address, page))
  if (typeof address !== 'string' && open.length !== 1) return withNeed(address, script, input, ctx)
  const tab = open.at(-1) ?? blank ?? (await context.newPage())
  const recorder = await startRecorder(tab)
  const need = await visit(tab, open.length > 0 ? undefined : String(address), page, setup, ctx)
  if (need) return withNeed(need, script, input, ctx)

  const { ok, ...filled } = await fillOne(tab, recorder, values, job, ctx)
  let ending = ['Nothing was submitted, and the browser is closed. To keep the values, use --cdp or --submit.']
  if (filled.receipt) ending = receiptText(filled.receipt)
  else if (input.submit || input.cdp) ending = ['Nothing was submitted.']
  const errors = filled.receipt?.outcome === 'refused' ? [] : filled.errors
  const lines = [...reportText({ ...filled, errors }), ...staleText(filled.stale, script, setup.url, ctx), ...ending]
  return { fields: { skill: script.skill, ...filled }, text: lines.join('\n'), failed: !ok }
}

async function fillMany(
  given: ManyRows,
  { input, setup, signIn, browser, context, job }: Session,
  ctx: Context,
): Promise<Outcome> {
  const { script, page } = job
  const list = readRows(given, page.fields, ctx.log.warn)
  const address = addressOf(setup.url, page, null)
  if (typeof address !== 'string') return withNeed(address, script, input, ctx)
  const { need, rows, stale, warnings } = await fillRows(
    list,
    {
      ...job,
      address,
      source: given.source,
      context,
      resume: input.resume,
      again: input.again,
      openCheckContext: async () => (input.cdp ? context : openContext(browser, signIn, job.guard)),
      visit: (tab) => visit(tab, address, page, setup, ctx),
    },
    ctx,
  )
  const submitted = rows.some(({ state }) => state === 'submitted')
  const lines = [
    ...warnings.map(printable),
    ...staleText(stale, script, setup.url, ctx),
    ...rowsText(rows, input.submit),
  ]
  return {
    fields: { ...nothingDone(script), url: address, submitted, stale, warnings, rows },
    text: lines.join('\n'),
    failed: !allWell(rows, input.submit),
    next: need && (await withNeed(need, script, input, ctx)).next,
  }
}

/** Runs a skill's fill script in a browser, so that an agent with a shell need not retype it. */
export async function fillForm(input: FillInput, ctx: Context): Promise<Outcome> {
  const script = readScript(input.skill, ctx)
  const given = await readValuesOrRows(input.values, ctx.cwd)
  checkInput(input, 'rows' in given)
  const guard = createWriteGuard(input.allow, ctx)
  const setup = await prepareBrowser(input, ctx)
  if ('need' in setup) return withNeed(setup, script, input, ctx)
  const stale = input.submit ? await findCodeChanges(script, ctx) : []
  if (stale.length > 0) {
    const text = [...staleText(stale, script, undefined, ctx), 'Nothing was submitted.'].join('\n')
    return { fields: { ...nothingDone(script), stale }, text, failed: true }
  }
  const signIn = input.cdp ? undefined : await readSignIn(input.storageState, setup.url, ctx)
  const browser = await launchBrowser(setup, ctx, { cdp: input.cdp })
  try {
    const context = (input.cdp ? browser.contexts()[0] : undefined) ?? (await openContext(browser, signIn))
    const blank = await context.newPage()
    const page = await readPageOfScript(script, blank).finally(() => input.cdp && blank.close())
    const { submit, passwords, expect, wait = 5 } = input
    const session = {
      input,
      setup,
      signIn,
      browser,
      context,
      // In the user's own browser, it would be left behind.
      blank: input.cdp ? undefined : blank,
      job: { script, page, submit, passwords, expect, guard, waitMs: wait * 1000 },
    }
    return await ('rows' in given ? fillMany(given.rows, session, ctx) : fillOnce(given.values, session, ctx))
  } finally {
    // Over CDP this only disconnects, and the user's browser stays open.
    await browser.close()
  }
}
