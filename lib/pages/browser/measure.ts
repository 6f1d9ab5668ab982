import { readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { Browser, Page as Tab } from 'playwright-core'
import type { FillPage, FillReport, MeasuredField } from '../../../hooks/fill.ts'
import type { Page } from '../../../hooks/page-schema.ts'
import type { Context } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { unique, uniqueBy } from '../../core/lists.ts'
import type { Need } from '../../core/next.ts'
import { fillPageOf } from '../skill/fill-script.ts'
import { makeFolder } from '../workspace/workspace.ts'
import type { Live } from '../workspace/workspace-schema.ts'
import { inFirstRow, sampleRounds } from './rounds.ts'
import type { BrowserInput } from './setup.ts'
import { type BrowserSetup, prepareBrowser } from './setup.ts'
import { readSignIn } from './sign-in.ts'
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

export interface Measurement {
  live?: Live
  need?: Need
  problems: string[]
}

interface MeasureTarget {
  page: Page
  /** A real path that fits its route. */
  path: string | null
  /** Of the code's facts, to be stored with the measurements. */
  fingerprint: string
  /** The clicks that `--open` gave last time. */
  earlierClicks: Page['open']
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
      const offer = buttons.length > 0 ? ` The page has: ${buttons.map((text) => `"${text}"`).join(', ')}.` : ''
      const ask = `Which button shows the form at ${address}?${offer}`
      const flags = { open: [...given, 'text:<label>'] }
      return { need: 'open', reason: `No field showed. ${report.refused}.`, ask, flags }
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

export async function openMeasurer(
  input: BrowserInput & { open?: string[]; all?: boolean },
  ctx: Context,
): Promise<PageMeasurer> {
  const given = input.open ?? []
  const clicks = given.map(clickOf)
  const setup = await prepareBrowser(input, ctx)
  if ('need' in setup) return { measure: async () => ({ need: setup, problems: [] }), close: async () => undefined }
  const signIn = await readSignIn(input.storageState, setup.url, ctx)
  let browser: Promise<Browser> | undefined

  const measure = async ({ page, path, fingerprint, earlierClicks }: MeasureTarget): Promise<Measurement> => {
    const address = addressOf(setup.url, page.route, path)
    if (typeof address !== 'string') {
      if (!input.all) return { need: address, problems: [] }
      return { problems: [`${address.reason} To measure it, give --route a real path.`] }
    }
    const open = clicks.length > 0 ? clicks : earlierClicks
    const spec = { ...fillPageOf(page), open: uniqueBy([...page.open, ...open], ({ value }) => value) }
    const blocked: string[] = []
    browser ??= launchBrowser(setup, ctx)
    const context = await openContext(await browser, signIn, blocked)
    try {
      const tab = await context.newPage()
      await exposeScreenshot(tab, makeFolder(ctx, 'pages', page.skill))
      const seen = await measureRounds(tab, address, spec, setup, given, ctx)
      if ('need' in seen) return { need: seen, problems: [] }
      const { sightings, problems } = seen
      problems.push(...unique(blocked).map((request) => `The page tried ${request}, which was blocked`))
      return { live: { format_version: 1, facts_sha256: fingerprint, open, viewport: VIEWPORT, sightings }, problems }
    } finally {
      await context.close()
    }
  }

  return {
    // The skill is written from the code whatever becomes of the browser.
    measure: (target) =>
      measure(target).catch((error: unknown) => {
        ctx.signal.throwIfAborted()
        return { problems: [`It was not measured: ${firstLine(error)}`] }
      }),
    close: async () => (await browser?.catch(() => undefined))?.close(),
  }
}
