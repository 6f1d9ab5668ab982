import { readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { Browser, Page as Tab } from 'playwright-core'
import type { FillPage, FillReport, MeasuredField } from '../../../hooks/fill.ts'
import type { LiveForm, Page } from '../../../hooks/page-schema.ts'
import type { Context } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { uniqueBy } from '../../core/lists.ts'
import type { Need } from '../../core/next.ts'
import { isSecretName } from '../live/address.ts'
import { openNeed, surveyPage } from '../live/survey.ts'
import { fillPageOf } from '../skill/fill-script.ts'
import { makeFolder } from '../workspace/workspace.ts'
import type { Live } from '../workspace/workspace-schema.ts'
import { inFirstRow, sampleRounds } from './rounds.ts'
import type { BrowserInput } from './setup.ts'
import { type BrowserSetup, prepareBrowser } from './setup.ts'
import { readSignIn } from './sign-in.ts'
import { readValues } from './values.ts'
import {
  addressOf,
  firstLine,
  inspector,
  launchBrowser,
  loginNeed,
  openContext,
  readPageState,
  VIEWPORT,
  visit,
} from './visit.ts'
import { createWriteGuard, describeBlocked, type WriteGuard } from './writes.ts'

export interface Measurement {
  live?: Live
  /** Where the form was, after any redirect. */
  url?: URL
  need?: Need
  /** The page loaded, and does not show the form. */
  isGone?: boolean
  problems: string[]
  blocked?: string[]
}

interface MeasureTarget {
  /** As far as the other sources know it. */
  page: Page
  /** A real path that fits its route. */
  path?: string | null
  /** The page's whole address, where that is all that is known of it. */
  address?: string
  /** Of the code's facts, to be stored with the measurements. */
  fingerprint: string
  /** What was stored last time, whose clicks and values are used again. */
  earlier?: Live
  form?: string
  /** Gives the page with what was read from it, so that the fields which only the page has are measured too. */
  merge?(live: Live): Page
}

/** Measures the pages of one command, in one browser. */
export interface PageMeasurer {
  measure(target: MeasureTarget): Promise<Measurement>
  close(): Promise<void>
}

function clickOf(written: string): Page['open'][number] {
  if (written.includes('<label>'))
    throw new UserError('usage', '--open still says <label>', { hint: "Put the button's text in its place." })
  if (!written.startsWith('text:')) return { kind: 'css', value: written }
  return { kind: 'text', value: written.slice('text:'.length) }
}

/** Only what must be set to get on is set: a wizard's fields, and those that others depend on. */
function roundsFor(page: FillPage) {
  const isWizard = page.views.some(({ kind }) => kind === 'step')
  const matters = (key: string) => isWizard || page.fields.some(({ depends_on }) => depends_on?.includes(key))
  return sampleRounds(page.fields).map((round) =>
    Object.fromEntries(
      Object.entries(round).map(([key, value]) => [inFirstRow(key), matters(key) ? value : undefined]),
    ),
  )
}

/** Gives the page a function that takes a screenshot. The first call removes those of an earlier run. */
async function exposeScreenshot(tab: Tab, dir: string): Promise<void> {
  let count = 0
  await tab.exposeFunction('skillgendevScreenshot', async () => {
    if (count === 0)
      for (const name of readdirSync(dir).filter((file) => /^layout(-\d+)?\.png$/.test(file))) rmSync(join(dir, name))
    count++
    await tab.screenshot({ path: join(dir, count === 1 ? 'layout.png' : `layout-${count}.png`), fullPage: true })
  })
}

async function measureRounds(
  tab: Tab,
  address: string,
  page: FillPage,
  setup: BrowserSetup,
  given: string[],
  ctx: Context,
): Promise<Need | { sightings: MeasuredField[]; problems: string[] }> {
  const sightings: MeasuredField[] = []
  const reasons = new Map<string, string | undefined>()
  for (const values of roundsFor(page)) {
    const need = await visit(tab, address, page, setup, ctx)
    if (need) return need
    const measure = await tab.evaluateHandle<
      (...args: unknown[]) => { report: FillReport; sightings: MeasuredField[] }
    >(`((page, values) => ${inspector()}.measure(page, values, { passwords: true }, skillgendevScreenshot))`)
    const { report, sightings: seen } = await measure.evaluate((run, args) => run(...args), [page, values])
    if (report.refused) {
      const { isSignIn, buttons } = await readPageState(tab, page)
      if (isSignIn) return loginNeed(setup.url, ctx)
      return openNeed(address, buttons, given, `No field showed. ${report.refused}.`)
    }
    sightings.push(...seen)
    for (const [name, { message }] of Object.entries(report.fields)) reasons.set(name, message)
  }
  const unseen = page.fields.filter(({ key }) => !sightings.some((sighting) => sighting.key === key))
  return {
    sightings: uniqueBy(sightings, ({ key }) => key),
    problems: unseen.map(({ key }) => `${key} was not measured: ${reasons.get(inFirstRow(key)) ?? 'it did not show'}`),
  }
}

/** What was typed is stored, so that `check` can type it again. A password is not. */
const storable = (values: Record<string, unknown>, { fields }: LiveForm) =>
  Object.fromEntries(
    Object.entries(values).filter(
      ([key]) => !isSecretName(key) && fields.some((field) => field.key === key && field.type !== 'password'),
    ),
  )

export async function openMeasurer(
  input: BrowserInput & { open?: string[]; all?: boolean; xy?: boolean; values?: string },
  ctx: Context,
): Promise<PageMeasurer> {
  const written = input.open ?? []
  const clicks = written.map(clickOf)
  const values = input.values === undefined ? undefined : await readValues(input.values, ctx.cwd)
  const { allowed } = createWriteGuard(input.allow, ctx)
  const setup = await prepareBrowser(input, ctx)
  if ('need' in setup) return { measure: async () => ({ need: setup, problems: [] }), close: async () => undefined }
  const signIn = await readSignIn(input.storageState, setup.url, ctx)
  let browser: Promise<Browser> | undefined

  const measure = async (target: MeasureTarget, guard: WriteGuard): Promise<Measurement> => {
    const { page, path = null, earlier, form, merge } = target
    const address = target.address ?? addressOf(setup.url, page, path)
    if (typeof address !== 'string') {
      if (!input.all) return { need: address, problems: [] }
      return { problems: [`${address.reason} To measure it, give --route a real path.`] }
    }
    const open = clicks.length > 0 ? clicks : (earlier?.open ?? [])
    const known = { ...fillPageOf(page), open: uniqueBy([...page.open, ...open], ({ value }) => value) }
    const given = values ?? earlier?.values ?? {}
    browser ??= launchBrowser(setup, ctx)
    const context = await openContext(await browser, signIn, guard)
    try {
      const read = await surveyPage(
        await context.newPage(),
        address,
        {
          known,
          form,
          formerly: clicks.length > 0 ? undefined : earlier?.form?.forms[0],
          given,
          guard,
          clicks: written,
        },
        setup,
        ctx,
      )
      if ('need' in read)
        return { need: read, isGone: read.need === 'open' || read.reason.includes('404'), problems: [] }
      const live: Live = {
        format_version: 1,
        facts_sha256: target.fingerprint,
        open,
        viewport: VIEWPORT,
        sightings: [],
        form: read.form,
        values: storable(given, read.form),
      }
      if (!input.xy || !merge) return { live, url: read.url, problems: read.notes }
      const tab = await context.newPage()
      await exposeScreenshot(tab, makeFolder(ctx, 'pages', page.skill))
      const seen = await measureRounds(tab, address, fillPageOf(merge(live)), setup, written, ctx)
      if ('need' in seen) return { need: seen, problems: [] }
      return {
        live: { ...live, sightings: seen.sightings },
        url: read.url,
        problems: [...read.notes, ...seen.problems],
      }
    } finally {
      await context.close()
    }
  }

  return {
    // The skill is written from the code whatever becomes of the browser.
    async measure(target) {
      const guard: WriteGuard = { allowed, blocked: [] }
      const measured = await measure(target, guard).catch((error: unknown): Measurement => {
        ctx.signal.throwIfAborted()
        const problem = error instanceof UserError ? `${error.message}. ${error.hint}` : firstLine(error)
        return {
          isGone: error instanceof UserError && error.code === 'form.missing',
          problems: [`It was not measured: ${problem}`],
        }
      })
      return { ...measured, problems: [...measured.problems, ...describeBlocked(guard)], blocked: guard.blocked }
    },
    close: async () => (await browser?.catch(() => undefined))?.close(),
  }
}
