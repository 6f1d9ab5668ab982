import assert from 'node:assert/strict'
import { test } from 'node:test'
import { chromium } from 'playwright-core'
import { chromiumSwitches } from '../../lib/pages/browser/switches.ts'
import { openBrowser } from '../support/browser.ts'

const featuresIn = (arg) => arg.replace('--disable-features=', '').split(',')

test('Chromium loads no pages of its own, and all that Playwright turns off stays off', async (t) => {
  const browser = await openBrowser(t)
  await browser.newPage()
  const session = await browser.newBrowserCDPSession()
  const { targetInfos } = await session.send('Target.getTargets', { filter: [{}] })
  assert.deepEqual(
    targetInfos.map(({ url }) => url).filter((url) => url.startsWith('chrome:')),
    [],
  )
  const { commandLine } = await session.send('SystemInfo.getInfo')
  const [playwrights, ours] = commandLine.match(/--disable-features=\S+/g).map(featuresIn)
  assert.deepEqual(ours.slice(0, playwrights.length), playwrights)
})

test('with a Playwright that does not tell what it turns off, its list is not replaced', async () => {
  assert.deepEqual(await chromiumSwitches({ launch: chromium.launch }), ['--disable-quic'])
})
