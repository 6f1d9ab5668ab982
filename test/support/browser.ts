import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { chromium } from 'playwright-core'
import { findProgram } from '../../lib/core/files/paths.ts'
import { chromiumSwitches } from '../../lib/pages/browser/switches.ts'

const NAMES = [
  'chromium',
  'google-chrome',
  'chromium-browser',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
]

export function findBrowser() {
  const installed = [process.env.CHROMIUM, ...NAMES]
    .filter(Boolean)
    .map((name) => findProgram(name))
    .find(Boolean)
  return installed ?? (existsSync(chromium.executablePath()) ? chromium.executablePath() : undefined)
}

export async function openBrowser(t) {
  const executablePath = findBrowser()
  assert.ok(executablePath, 'There is no Chromium. Install one, or set CHROMIUM to its path.')
  const browser = await chromium.launch({ executablePath, args: await chromiumSwitches(chromium) })
  t.after(() => browser.close())
  return browser
}
