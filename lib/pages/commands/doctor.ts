import { join } from 'node:path'
import type { DoctorCheck } from '../../../hooks/inventory.ts'
import type { Context } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import type { Need } from '../../core/next.ts'
import { runtimeWords } from '../../core/process/environment.ts'
import { shellLine } from '../../core/process/quote.ts'
import { excerpt } from '../../core/text/text.ts'
import { findBrowser, findPlaywright, isListening, loadChromium, NEEDS, parseUrl } from '../browser/setup.ts'
import { firstLine } from '../browser/visit.ts'

const failed = (name: string, { reason, ask = '' }: Need, status: DoctorCheck['status'] = 'error'): DoctorCheck => ({
  name,
  status,
  message: reason,
  hint: ask,
})

async function fetchChromium(playwright: string, ctx: Context): Promise<void> {
  ctx.log.info('Fetching Chromium, which is about 150 MB.')
  const { exitCode, stdout, stderr } = await ctx.exec(
    shellLine([...runtimeWords(), join(playwright, 'cli.js'), 'install', '--no-shell', 'chromium']),
  )
  if (exitCode === 0) return
  throw new UserError('browser.download', `Chromium could not be fetched: ${excerpt(stderr || stdout, 300)}`, {
    hint: "Install your system's Chromium or Chrome, or set pages.browser in the config.",
  })
}

async function checkChromium(
  playwright: string,
  fix: boolean | undefined,
  ctx: Context,
): Promise<{ check: DoctorCheck; need?: Need }> {
  const chromium = loadChromium(playwright)
  const find = () => findBrowser(chromium, ctx.config.pages.browser)
  if (fix && !find()) await fetchChromium(playwright, ctx)
  const executablePath = find()
  if (!executablePath) return { check: failed('chromium', NEEDS.chromium(ctx)), need: NEEDS.chromium(ctx) }
  try {
    const browser = await chromium.launch({ executablePath, env: ctx.env })
    await browser.close()
    return { check: { name: 'chromium', status: 'ok', message: `${browser.version()} at ${executablePath}` } }
  } catch (error) {
    const hint = 'It may lack system libraries, which `npx playwright-core install-deps chromium` installs.'
    const message = `${executablePath} does not start: ${firstLine(error)}`
    return { check: { name: 'chromium', status: 'error', message, hint } }
  }
}

/** A dev server that is not running is no fault in the set-up. */
const checkServer = async (url: URL): Promise<DoctorCheck> =>
  (await isListening(url))
    ? { name: 'server', status: 'ok', message: url.href }
    : failed('server', NEEDS.server(url), 'warning')

/** What the browser commands need, and the first thing that is missing. */
export async function checkBrowser(
  { fix, url: given }: { fix?: boolean; url?: string },
  ctx: Context,
): Promise<{ checks: DoctorCheck[]; need?: Need }> {
  const playwright = findPlaywright(ctx)
  const browser = playwright === undefined ? undefined : await checkChromium(playwright, fix, ctx)
  const address = given ?? ctx.config.pages.url
  const checks: DoctorCheck[] = [
    playwright
      ? { name: 'playwright-core', status: 'ok', message: playwright }
      : failed('playwright-core', NEEDS.probe()),
  ]
  if (browser) checks.push(browser.check)
  if (address !== undefined) checks.push(await checkServer(parseUrl(address)))
  return { checks, need: playwright ? browser?.need : NEEDS.probe() }
}
