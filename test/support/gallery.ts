import assert from 'node:assert/strict'
import { existsSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { extname, join } from 'node:path'
import { json } from 'node:stream/consumers'
import { fillScript } from '../../lib/pages/skill/fill-script.ts'
import { openBrowser } from './browser.ts'
import { PROJECT } from './sandbox.ts'

export const GALLERY = join(PROJECT, 'test/gallery')
const TYPES = { '.js': 'text/javascript', '.css': 'text/css', '': 'text/html' }
const built = (name) => join(GALLERY, 'dist', name)

const shell = (name) => `<!doctype html><html lang="en"><title>${name}</title>
  ${existsSync(built(`${name}.css`)) ? `<link rel="stylesheet" href="/${name}.css">` : ''}
  <div id="app"></div><script type="module" src="/${name}.js"></script>`

/** Serves the gallery on loopback, and gives its address. `/NAME` and all below it is the page of pages/NAME.jsx. What a page saves is added to `posted`. */
export async function serveGallery(t, documents = {}, posted = []) {
  assert.ok(existsSync(built('.stamp')), 'The gallery is not built. Run: npx tsx test/gallery/prepare.ts')
  const server = createServer(async (request, response) => {
    if (request.method === 'POST') {
      posted.push(await json(request).catch(() => undefined))
      return response.writeHead(204).end()
    }
    const [, name] = new URL(request.url, 'http://localhost').pathname.split('/')
    const file = built(extname(name) ? name : `${name}.js`)
    if (!documents[name] && !existsSync(file)) return response.writeHead(404).end()
    response.setHeader('content-type', `${TYPES[extname(name)]}; charset=utf-8`)
    // The pages can ask nothing of any other address.
    response.setHeader('content-security-policy', "default-src 'self' 'unsafe-inline' 'unsafe-eval' data:")
    response.setHeader('cache-control', 'max-age=600')
    response.end(documents[name] ?? (extname(name) ? readFileSync(file) : shell(name)))
  })
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve))
  t.after(() => {
    server.close()
    server.closeAllConnections()
  })
  return `http://127.0.0.1:${server.address().port}`
}

/** The script of a skill for a page with these fields. */
export const scriptFor = ({ layout, ...page }) =>
  fillScript({ open: [], views: [], groups: [], submit: { label: 'Save' }, ...page }, layout)

/** Starts a browser and the gallery. `open` gives a tab at a path, with the script for `model` in it. */
export async function openGallery(t) {
  const documents = {}
  const [browser, origin] = await Promise.all([openBrowser(t), serveGallery(t, documents)])
  // A new tab costs more than most of these tests.
  const spare = []
  async function open(test, path, model) {
    const tab = spare.pop() ?? (await browser.newPage())
    tab.setDefaultTimeout(120_000)
    test.after(() => tab.unrouteAll().then(() => spare.push(tab)))
    await tab.goto(origin + path)
    const use = (other) => tab.evaluate(`${scriptFor({ route: path.split('?')[0], ...other })}; 0`)
    await use(model)
    return {
      tab,
      use,
      fill: (values, options) => tab.evaluate((args) => globalThis.skillgendevFill(...args), [values, options]),
      submissions: () => tab.evaluate('submissions'),
      /** Clicks Save as a user would, which fails if a popup was left over it, and gives what the app then sends. */
      async submit() {
        await tab.locator('button', { hasText: 'Save' }).click()
        return (await tab.waitForFunction('submissions.pop()')).jsonValue()
      },
    }
  }
  /** The same for a page of plain HTML. */
  function openHtml(test, html, model) {
    const name = `page-${Object.keys(documents).length}`
    documents[name] = `<!doctype html>${html}`
    return open(test, `/${name}`, model)
  }
  return { open, openHtml }
}

/** A field that is found by its name, or else by its key as a label. */
export const field = (key, type = 'text', facts = {}) => ({
  key,
  type,
  locators: [
    { kind: 'css', value: `[name="${key.replace('[]', '.{row}')}"]` },
    { kind: 'label', value: key[0].toUpperCase() + key.slice(1) },
  ],
  ...facts,
})

export const statusesOf = ({ fields }) =>
  Object.fromEntries(Object.entries(fields).map(([key, { status }]) => [key, status]))
