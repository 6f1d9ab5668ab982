// The command line with which we start Chromium, on top of Playwright's.

import type { BrowserType } from 'playwright-core'

const DISABLE = '--disable-features='

/** Chromium loads its address bar's popups as web pages for every window. That is half the work of opening a form. */
const UNUSED_FEATURES = ['WebUIOmniboxPopup', 'WebUIOmniboxAimPopup']

interface PlaywrightInternals {
  _connection: { toImpl(chromium: BrowserType): { defaultArgs(options: object): Promise<string[]> | string[] } }
}

/** Playwright's own list of features to turn off, which differs by release and which it has no public way to tell. */
async function findDisablingSwitch(chromium: BrowserType): Promise<string | undefined> {
  try {
    const launcher = (chromium as unknown as PlaywrightInternals)._connection.toImpl(chromium)
    return (await launcher.defaultArgs({})).findLast((arg) => arg.startsWith(DISABLE))
  } catch {
    return undefined
  }
}

/**
 * Chromium heeds only the last --disable-features, and Playwright needs its own. So ours repeats that one, and where
 * it cannot be found, the browser just starts more slowly.
 */
export async function chromiumSwitches(chromium: BrowserType): Promise<string[]> {
  const disabling = await findDisablingSwitch(chromium)
  return ['--disable-quic', ...(disabling ? [[disabling, ...UNUSED_FEATURES].join(',')] : [])]
}
