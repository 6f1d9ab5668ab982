import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { findBrowser } from '../support/browser.ts'
import { GALLERY } from '../support/gallery.ts'

/** Starts @playwright/mcp for one origin, in a workspace of its own. `call` returns the text of a tool's answer. */
export async function startMcp(t, origin) {
  const cwd = mkdtempSync(join(tmpdir(), 'mcp-'))
  const flags = [
    '--headless',
    '--isolated',
    '--no-sandbox',
    '--executable-path',
    findBrowser(),
    '--allowed-origins',
    origin,
  ]
  const server = spawn(process.execPath, [join(GALLERY, 'node_modules/@playwright/mcp/cli.js'), ...flags], {
    cwd,
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  const exited = once(server, 'exit')
  t.after(async () => {
    server.stdin.end()
    await exited
    rmSync(cwd, { recursive: true })
  })
  const lines = createInterface(server.stdout)[Symbol.asyncIterator]()
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
  let id = 0
  async function request(method, params) {
    send({ id: ++id, method, params })
    for (;;) {
      const { value, done } = await lines.next()
      assert.ok(!done, '@playwright/mcp ended before it answered')
      const message = JSON.parse(value)
      if (message.id === id) return message.result ?? assert.fail(value)
    }
  }
  await request('initialize', {
    protocolVersion: '2025-03-26',
    capabilities: {},
    clientInfo: { name: 'bench', version: '1' },
  })
  send({ method: 'notifications/initialized' })
  async function call(name, args) {
    const { content, isError } = await request('tools/call', { name, arguments: args })
    const text = content.map((part) => part.text).join('')
    assert.ok(!isError, text)
    return text
  }
  return { call, workspace: cwd }
}
