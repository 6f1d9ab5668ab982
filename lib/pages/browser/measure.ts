import { readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { Browser, Page as Tab } from 'playwright-core'
import type { FillPage, FillReport, Sighting } from '../../../hooks/fill.ts'
import type { Page } from '../../../hooks/page-schema.ts'
import type { Context } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { unique, uniqueBy } from '../../core/lists.ts'
import type { Need } from '../../core/next.ts'
import { fillPageOf } from '../skill/files.ts'
import { makeFolder } from '../workspace/workspace.ts'
import type { Live } from '../workspace/workspace-schema.ts'
import { type BrowserInput, getReady, type Ready } from './ready.ts'
import { inFirstRow, sampleRounds } from './rounds.ts'
import { signInFor } from './sign-in.ts'
import { addressOf, firstLine, launch, loginNeed, lookAt, openContext, survey, VIEWPORT, visit } from './visit.ts'

export interface Survey {
  live?: Live
  need?: Need
  problems: string[]
}

/** Measures the pages of one command, in one browser. */
export interface Surveyor {
  /** `earlier` are the clicks that `--open` gave last time. */
  measure(page: Page, path: string | null, facts: string, earlier: Page['open']): Promise<Survey>
  close(): Promise<void>
}

function clickOf(written: string): Page['open'][number] {
  if (written.includes('<label>'))
    throw new UserError('usage', '--open still says <label>', { hint: "Put the button's text in its place." })
  return written.startsWith('text:')
    ? { kind: 'text', value: written.slice('text:'.length) }
    : { kind: 'css', value: written }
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

/** Gives the page the means to have its picture taken, in place of any earlier ones. */
async function lendCamera(tab: Tab, dir: string): Promise<void> {
  let count = 0
  await tab.exposeFunction('skillgendevShoot', async () => {
    if (count === 0)
      for (const name of readdirSync(dir).filter((file) => /^layout(-\d+)?\.png$/.test(file))) rmSync(join(dir, name))
    await tab.screenshot({ path: join(dir, ++count === 1 ? 'layout.png' : `layout-${count}.png`), fullPage: true })
  })
}

async function walk(
  tab: Tab,
  address: string,
  page: FillPage,
  ready: Ready,
  given: string[],
  ctx: Context,
): Promise<Need | { sightings: Sighting[]; problems: string[] }> {
  const sightings: Sighting[] = []
  const reasons = new Map<string, string | undefined>()
  for (const values of roundsFor(page)) {
    const need = await visit(tab, address, page, ready, ctx)
    if (need) return need
    const measure = await tab.evaluateHandle<(...args: unknown[]) => { report: FillReport; sightings: Sighting[] }>(
      `((page, values) => ${survey()}.measure(page, values, { passwords: true }, skillgendevShoot))`,
    )
    const { report, sightings: seen } = await measure.evaluate((run, args) => run(...args), [page, values])
    if (report.refused) {
      const { isSignIn, buttons } = await lookAt(tab, page)
      const offer = buttons.length > 0 ? ` The page has: ${buttons.map((text) => `"${text}"`).join(', ')}.` : ''
      const ask = `Which button shows the form at ${address}?${offer}`
      return isSignIn
        ? loginNeed(ready.url, ctx)
        : {
            need: 'open',
            reason: `No field showed. ${report.refused}.`,
            ask,
            flags: { open: [...given, 'text:<label>'] },
          }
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

export async function openSurveyor(
  input: BrowserInput & { open?: string[]; all?: boolean },
  ctx: Context,
): Promise<Surveyor> {
  const given = input.open ?? []
  const clicks = given.map(clickOf)
  const ready = await getReady(input, ctx)
  if ('need' in ready) return { measure: async () => ({ need: ready, problems: [] }), close: async () => undefined }
  const signIn = await signInFor(input.storageState, ready.url, ctx)
  let browser: Promise<Browser> | undefined

  async function measure(...[page, path, facts, earlier]: Parameters<Surveyor['measure']>): Promise<Survey> {
    const address = addressOf((ready as Ready).url, page.route, path)
    if (typeof address !== 'string')
      return input.all
        ? { problems: [`${address.reason} To measure it, give --route a real path.`] }
        : { need: address, problems: [] }
    const open = clicks.length > 0 ? clicks : earlier
    const spec = { ...fillPageOf(page), open: uniqueBy([...page.open, ...open], ({ value }) => value) }
    const blocked: string[] = []
    browser ??= launch(ready as Ready, ctx)
    const context = await openContext(await browser, signIn, blocked)
    try {
      const tab = await context.newPage()
      await lendCamera(tab, makeFolder(ctx, 'pages', page.skill))
      const seen = await walk(tab, address, spec, ready as Ready, given, ctx)
      if ('need' in seen) return { need: seen, problems: [] }
      const live = {
        format_version: 1 as const,
        facts_sha256: facts,
        open,
        viewport: VIEWPORT,
        sightings: seen.sightings,
      }
      return {
        live,
        problems: [
          ...seen.problems,
          ...unique(blocked).map((request) => `The page tried ${request}, which was blocked`),
        ],
      }
    } finally {
      await context.close()
    }
  }

  return {
    // The skill is written from the code whatever becomes of the browser.
    measure: (...args) =>
      measure(...args).catch((error: unknown) => {
        ctx.signal.throwIfAborted()
        return { problems: [`It was not measured: ${firstLine(error)}`] }
      }),
    close: async () => (await browser?.catch(() => undefined))?.close(),
  }
}
