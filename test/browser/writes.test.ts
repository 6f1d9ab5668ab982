import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { test } from 'node:test'
import { input, json, liveBox, post } from '../support/live.ts'

const EAGER = `${post(input('name') + input('public', 'type="checkbox"'))}<script>
const send = (url, body, more) => fetch(url, { method: 'POST', body: JSON.stringify(body), ...more }).catch(() => {})
const socket = new WebSocket('ws://' + location.host + '/socket')
const saver = new Worker(URL.createObjectURL(new Blob(['const s = new WebSocket("ws://' + location.host + '/of-worker"); onmessage = () => s.readyState === 1 && s.send("save")'])))
onchange = () => {
  saver.postMessage(0)
  send('/autosave', { name: 'x' })
  send('/kept-alive', {}, { keepalive: true })
  send('/graphql', { query: '# saves\\nquery A { a } mutation B { b }', operationName: 'B' })
  send('/batch', [{ query: '{ a }' }, { query: 'mutation { b }' }])
  send('/saved-search', { query: '{ a }', title: 'Mine' })
  send('/read', { query: 'query Mutation { a }' })
  send('/search', { text: 'a' })
  fetch('/item?_method=DELETE').catch(() => {})
  navigator.sendBeacon('/beacon', 'x')
  new Worker(URL.createObjectURL(new Blob(['fetch("' + location.origin + '/worker", { method: "PUT" })'])))
  if (socket.readyState === 1) socket.send('save')
}
onpagehide = () => navigator.sendBeacon('/leaving', 'x')
</script>`

test('verify, --xy and --live let through only GraphQL queries and what is allowed, and list the rest', async (t) => {
  const box = await liveBox(t, { '/eager.html': EAGER }, { 'eager.html': EAGER })
  const frames = []
  box.site.server.on('upgrade', ({ headers }, socket) => {
    const accept = createHash('sha1').update(`${headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`)
    socket.write(
      `HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept.digest('base64')}\r\n\r\n`,
    )
    socket
      .on('data', ([first]) => first === 0x81 && frames.push(first))
      .on('error', () => {})
      .on('end', () => socket.destroy())
  })
  box.answer = () => json({})
  const allow = ['--allow', 'POST /sea*']
  const results = [
    (await box.live('/eager.html', 'live', ...allow)).json.results[0],
    await box.generate('/eager.html', '--analyzer', 'static', '--xy', '--url', box.site.url, ...allow),
    (await box.verify('live', ...allow)).json,
  ]
  assert.deepEqual([[...new Set(box.site.writes.map(({ url }) => url))].sort(), frames], [['/read', '/search'], []])
  for (const { blocked_requests } of results) {
    const paths = blocked_requests.map((request) => request.split('/').at(-1))
    const unlisted = 'autosave kept-alive graphql batch saved-search item beacon socket of-worker'
      .split(' ')
      .filter((path) => !paths.includes(path))
    assert.deepEqual(unlisted, [])
  }
  assert.equal((await box.verify('live', '--allow', 'everything')).code, 2)

  const dry = await box.fill('live', { name: 'Ada' })
  assert.match(dry.json.warnings.join(), /sent POST \S+\/autosave while it was filled/)
})

test('a fill warns of a write that has had no answer yet', async (t) => {
  const heard = []
  const silent = createServer(({ url }) => heard.push(url))
  await once(silent.listen(0, '127.0.0.1'), 'listening')
  t.after(() => silent.close().closeAllConnections())
  const autosave = `http://127.0.0.1:${silent.address().port}/autosave`
  const page = `${post(input('name'))}<script>onchange = () => fetch('${autosave}', { method: 'POST' })</script>`
  const box = await liveBox(t, { '/slow.html': page }, { 'slow.html': page })
  await box.generate('/slow.html', '--analyzer', 'static')
  const { warnings } = (await box.fill('slow', { name: 'Ada' })).json
  assert.deepEqual(
    [heard, warnings],
    [['/autosave'], [`The page sent POST ${autosave} while it was filled, which may have saved something`]],
  )
})
