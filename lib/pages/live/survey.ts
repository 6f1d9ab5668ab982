// Opens an address and reads its form, or says what is needed to get at one.

import type { Page as Tab } from 'playwright-core'
import type { LiveForm } from '../../../hooks/page-schema.ts'
import type { Context } from '../../core/context.ts'
import type { Need } from '../../core/next.ts'
import type { BrowserSetup } from '../browser/setup.ts'
import { loginNeed, readPageState, visit } from '../browser/visit.ts'
import { type LiveReading, type ReadRequest, readLiveForm } from './read-form.ts'

const SIGN_IN = /log[ _-]?in|sign[ _-]?in|登录|anmeld|connexion|\bauth\b/i

/** Some apps show their sign-in form at whatever address was asked for. */
function isSignInForm({ fields, submit, title }: LiveForm): boolean {
  const passwords = fields.filter(({ type }) => type === 'password')
  return passwords.length === 1 && fields.length <= 4 && SIGN_IN.test(`${submit} ${title}`)
}

export function openNeed(address: string, buttons: string[], given: string[], reason: string): Need {
  const offer = buttons.length > 0 ? ` The page has: ${buttons.map((text) => `"${text}"`).join(', ')}.` : ''
  const ask = `Which button shows the form at ${address}?${offer}`
  return { need: 'open', reason, ask, flags: { open: [...given, 'text:<label>'] } }
}

/** `clicks` is what `--open` said, to which a need for one more click adds. */
export async function surveyPage(
  tab: Tab,
  address: string,
  request: ReadRequest & { clicks: string[] },
  setup: BrowserSetup,
  ctx: Context,
): Promise<LiveReading | Need> {
  const { known } = request
  const need = await visit(tab, address, known, setup, ctx)
  if (need) return need
  const reading = await readLiveForm(tab, request)
  const wantsSignIn =
    known.fields.length > 0 || request.form !== undefined || SIGN_IN.test(address.replace(setup.url.origin, ''))
  if (typeof reading !== 'string')
    return !wantsSignIn && isSignInForm(reading.form) ? loginNeed(setup.url, ctx) : reading
  const { isSignIn, buttons } = await readPageState(tab, known)
  return isSignIn ? loginNeed(setup.url, ctx) : openNeed(address, buttons, request.clicks, reading)
}
