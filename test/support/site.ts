import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { findBrowser } from './browser.ts'
import { appBox } from './pages.ts'

/** A dev server on loopback. `answer` gives a page, `{status, headers, body}` or nothing; all but GETs are recorded. */
export async function serve(t, answer, port = 0) {
  const writes = []
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => '')
    if (request.method !== 'GET') writes.push({ method: request.method, url: request.url, body })
    const given = answer(request) ?? { status: 404 }
    const { status = 200, headers, body: page = '' } = typeof given === 'string' ? { body: given } : given
    response.writeHead(status, { 'content-type': 'text/html; charset=utf-8', ...headers }).end(page)
  })
  await once(server.listen(port, '127.0.0.1'), 'listening')
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections())
  t.after(close)
  return { url: `http://127.0.0.1:${server.address().port}`, port: server.address().port, writes, close, server }
}

/** An app whose files are served as they are, unless `answer` says otherwise. */
export async function siteBox(t, files, answer = () => undefined, options = {}) {
  const box = await appBox(
    t,
    { '.skillrc': JSON.stringify({ pages: { browser: findBrowser() } }), ...files },
    { ownProcess: true, ...options },
  )
  const pages = { ...files }
  const site = await serve(t, (request) => answer(request) ?? pages[request.url.split('?')[0].slice(1) || 'index.html'])
  const follow = async (line) => JSON.parse((await box.shell(line)).stdout)
  return Object.assign(box, { site, pages, follow })
}
