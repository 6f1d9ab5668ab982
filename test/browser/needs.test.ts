import assert from 'node:assert/strict'
import { cpSync, existsSync, mkdirSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { zipSync } from 'fflate'
import { chromium } from 'playwright-core'
import { findProgram } from '../../lib/core/files/paths.ts'
import { findBrowser } from '../support/browser.ts'
import { structured } from '../support/evals.ts'
import { ANALYSIS, CONTACT, FLASK, htmlPage } from '../support/pages.ts'
import { isAlive, PROJECT, until } from '../support/sandbox.ts'
import { serve, siteBox } from '../support/site.ts'

/** Brings a need about with --xy, and checks that the skill was written from the code all the same. */
async function needOf(box, need, flags = ['--url', box.site.url], options = {}) {
  const { code, json } = await box.json(['generate', '--route', 'contact', '--xy', ...flags], options)
  assert.deepEqual([code, json.next.need, json.next.action, json.results[0].status], [3, need, 'ask', 'needs'])
  assert.match(box.skill('contact'), /`topic`/)
  return json.next
}

const measured = ({ ok, results }) => [ok, results[0].measured_fields]

test('url: the rerun with the address costs no new analysis', async (t) => {
  const rendered = htmlPage('<form><input name="invite"><input name="handle"></form>')
  const box = await siteBox(t, FLASK, () => rendered, { script: [structured(ANALYSIS), 'Done.'] })
  const { next } = await box.generate('/signup', '--xy')
  const requests = box.model.requests.length
  assert.equal(next.need, 'url')
  assert.match(next.then, / --url '<url>' --overwrite$/)
  assert.deepEqual(
    [...measured(await box.follow(next.then.replace('<url>', box.site.url))), box.model.requests.length],
    [true, 2, requests],
  )
})

test('server: `then` works once it runs', async (t) => {
  const box = await siteBox(t, { 'contact.html': CONTACT })
  await box.site.close()
  const next = await needOf(box, 'server')
  assert.equal((await box.json(['verify', 'contact', '--url', box.site.url])).json.next.need, 'server')
  await serve(t, () => CONTACT, box.site.port)
  assert.deepEqual(measured(await box.follow(next.then)), [true, 2])
})

test('probe: all else works without playwright-core, and `then` works with it', async (t) => {
  const box = await siteBox(t, { 'contact.html': CONTACT })
  for (const name of ['dist', 'templates', 'package.json'])
    cpSync(join(PROJECT, name), join(box.dir, 'bare', name), {
      recursive: true,
      filter: (path) => !path.endsWith('.cache'),
    })
  const options = { program: [process.execPath, join(box.dir, 'bare/dist/skillgendev.cjs')] }
  const next = await needOf(box, 'probe', undefined, options)
  assert.deepEqual(
    [(await box.json(['check'], options)).code, (await box.json(['doctor'], options)).json.next.need],
    [0, 'probe'],
  )
  mkdirSync(join(box.repo, 'node_modules'))
  symlinkSync(join(PROJECT, 'node_modules/playwright-core'), join(box.repo, 'node_modules/playwright-core'))
  assert.deepEqual(measured(await box.follow(next.then)), [true, 2])
})

test('chromium: only `doctor --fix` fetches it, and `then` uses it', {
  skip: process.platform !== 'linux' && 'a Mac has its browsers outside PATH',
}, async (t) => {
  const box = await siteBox(t, { 'contact.html': CONTACT, '.skillrc': '{}' })
  // The download is a stand-in on loopback, whose browser starts this machine's.
  const starter = [
    Buffer.from(`#!/bin/sh\nPATH='${process.env.PATH}' exec '${findBrowser()}' "$@"\n`),
    { os: 3, attrs: 0o755 << 16 },
  ]
  const archive = Buffer.from(
    zipSync({ [chromium.executablePath().split('/').slice(-2).join('/')]: starter, 'ffmpeg-linux': starter }),
  )
  let downloads = 0
  const mirror = await serve(t, () => ({
    body: archive,
    headers: { 'content-length': archive.length, count: ++downloads },
  }))
  mkdirSync(join(box.dir, 'bin'))
  symlinkSync(findProgram('bash'), join(box.dir, 'bin/bash'))
  Object.assign(box.env, {
    PATH: join(box.dir, 'bin'),
    PLAYWRIGHT_DOWNLOAD_HOST: mirror.url,
    PLAYWRIGHT_SKIP_VALIDATE_HOST_REQUIREMENTS: '1',
  })

  const next = await needOf(box, 'chromium')
  assert.match(`${next.ask} ${next.run}`, /150 MB.* doctor --fix$/)
  assert.deepEqual([(await box.json(['doctor'])).json.next.need, downloads], ['chromium', 0])
  assert.match((await box.shell(next.run)).stdout, /ok +chromium/)
  assert.deepEqual(measured(await box.follow(next.then)), [true, 2])
})

const SIGN_IN = htmlPage('<form><input name="name"><input name="secret" type="password"></form>')
const behindSignIn =
  (page) =>
  ({ url, headers }) =>
    url === '/login' ? page : headers.cookie === 'user=1' ? undefined : { status: 302, headers: { location: '/login' } }

test('login: `run` opens a window and returns at once, and `then` uses what it kept', async (t) => {
  let isTyped = false
  // The page signs itself in when the test says so, in place of a developer.
  const page = SIGN_IN.replace('</body>', "<script>setInterval(() => fetch('/typed'), 100)</script></body>")
  const box = await siteBox(t, { 'contact.html': CONTACT }, (request) =>
    request.url === '/typed'
      ? { headers: isTyped ? { 'set-cookie': 'user=1; HttpOnly' } : {} }
      : behindSignIn(page)(request),
  )
  // This machine may have no screen, so the window is drawn on none.
  box.write({
    '.skillrc': 'pages: { browser: ./browser }',
    browser: `#!/bin/sh\nexec '${findBrowser()}' --headless=new "$@"\n`,
  })
  const next = await needOf(box, 'login')
  const { pid, state_file, saved } = JSON.parse(
    (await box.shell(`${next.run} --json`, { env: { DISPLAY: ':99' } })).stdout,
  )
  try {
    assert.deepEqual([saved, isAlive(pid)], [false, true])
    isTyped = true
    await until(() => existsSync(state_file), 'the signed-in state')
  } finally {
    process.kill(pid)
    await until(() => !isAlive(pid), 'the window to close')
  }
  assert.equal(statSync(state_file).mode & 0o777, 0o600)
  assert.doesNotMatch(box.git('status', '--porcelain', '-uall'), /secrets/)
  assert.deepEqual(measured(await box.follow(next.then)), [true, 2])
})

test('login: with no screen, a storage state serves', {
  skip: process.platform !== 'linux' && 'a Mac has a screen',
}, async (t) => {
  const state = { cookies: [{ name: 'user', value: '1', domain: '127.0.0.1', path: '/' }] }
  const box = await siteBox(t, { 'contact.html': CONTACT, 'state.json': JSON.stringify(state) }, behindSignIn(SIGN_IN))
  const next = await needOf(box, 'login')
  const { next: inner } = await box.follow(`${next.run} --json`)
  assert.equal((await box.follow(inner.then.replace('<file>', 'contact.html'))).error.code, 'sign-in.unreadable')
  assert.equal((await box.follow(inner.then.replace('<file>', 'state.json'))).saved, true)
  assert.deepEqual(measured(await box.follow(next.then)), [true, 2])
})

test('open: `then` takes the label, which the skill keeps; a button that deletes is never clicked', async (t) => {
  const hidden = CONTACT.replace(
    '<form',
    `<button onclick="fetch('/gone', { method: 'POST' })">Delete all</button><button onclick="document.forms[0].hidden = false">Write to us</button><form`,
  ).replace('</body>', '<script>document.forms[0].hidden = true</script></body>')
  const box = await siteBox(t, { 'contact.html': hidden })
  const next = await needOf(box, 'open')
  assert.match(next.ask, /"Write to us"/)
  assert.match((await box.follow(next.then.replace('<label>', 'Delete all'))).next.reason, /may save or delete/)
  assert.deepEqual(
    [...measured(await box.follow(next.then.replace('<label>', 'Write to us'))), box.site.writes],
    [true, 2, []],
  )
  assert.equal((await box.json(['verify', 'contact', '--url', box.site.url])).json.verified, true)
})
