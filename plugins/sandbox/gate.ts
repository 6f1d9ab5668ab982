// The only way out of a sandbox's network. It listens on Unix sockets outside, relays calls to the model with the
// user's credentials, and passes other traffic to the hosts that the config allows.

import { once } from 'node:events'
import {
  createServer as createHttpServer,
  request as httpRequest,
  type IncomingMessage,
  type ServerResponse,
} from 'node:http'
import { request as httpsRequest } from 'node:https'
import { connect, createServer, type Server } from 'node:net'
import { join } from 'node:path'
import { type Duplex, pipeline } from 'node:stream'
import type { ModelEndpoint, SandboxRequest } from '../../hooks/process.ts'
import { makeScratchDir } from '../../lib/core/files/scratch.ts'
import { removeTree } from '../../lib/core/files/write.ts'
import { warnOnce } from '../../lib/core/surroundings.ts'

/** Where the gate is inside the sandbox, which has a network of its own. */
export const GATE_PORT = 46_011

/** The key could do more than this, such as read the account's files. */
const MODEL_PATHS = /^\/v1\/(messages(\/count_tokens)?|models(\/\w[\w.-]*)?)(\?|$)/

const WEB_PORTS = [80, 443]

function isAllowed(hosts: string[], host: string, port: number): boolean {
  return hosts.some((entry) => {
    const [name = '', allowedPort] = entry.toLowerCase().split(':')
    const isHost = name.startsWith('*.') ? host.endsWith(name.slice(1)) : host === name
    return isHost && (allowedPort ? Number(allowedPort) === port : WEB_PORTS.includes(port))
  })
}

function joinStreams(a: Duplex, b: Duplex): void {
  pipeline(a, b, a, () => {})
}

function forward(
  url: URL,
  headers: ModelEndpoint['headers'],
  incoming: IncomingMessage,
  response: ServerResponse,
): void {
  const send = url.protocol === 'https:' ? httpsRequest : httpRequest
  const options = { method: incoming.method, headers: { ...incoming.headers, host: url.host, ...headers } }
  const outgoing = send(url, options, (answer) => {
    response.writeHead(answer.statusCode ?? 502, answer.headers)
    pipeline(answer, response, () => {})
  })
  outgoing.on('error', (error) => {
    if (response.headersSent) response.destroy()
    else response.writeHead(502).end(`The sandbox could not reach ${url.host}: ${error.message}`)
  })
  response.on('close', () => outgoing.destroy())
  incoming.pipe(outgoing)
}

function createProxy(hosts: string[], endpoint: ModelEndpoint | undefined): Server {
  /** The address, if a run may reach it. */
  function check(address: string): URL | undefined {
    const url = URL.canParse(address) ? new URL(address) : undefined
    if (url?.protocol !== 'http:') return undefined
    if (isAllowed(hosts, url.hostname, Number(url.port || 80))) return url
    warnOnce(`The sandbox kept a run from reaching ${url.host}. sandbox.allowHosts can let it through.`)
    return undefined
  }
  const server = createHttpServer((incoming, response) => {
    const path = incoming.url ?? ''
    if (endpoint && MODEL_PATHS.test(path))
      return forward(new URL(endpoint.url.replace(/\/$/, '') + path), endpoint.headers, incoming, response)
    const url = check(path)
    if (url) forward(url, {}, incoming, response)
    else response.writeHead(403).end('The sandbox does not allow this address.')
  })
  return server.on('connect', (incoming: IncomingMessage, client: Duplex, head: Buffer) => {
    const url = check(`http://${incoming.url}`)
    if (!url) return void client.end('HTTP/1.1 403 Forbidden\r\n\r\n')
    const upstream = connect(Number(url.port || 80), url.hostname, () => {
      client.write('HTTP/1.1 200 Connection Established\r\n\r\n')
      upstream.write(head)
      joinStreams(client, upstream)
    }).on('error', () => client.destroy())
  })
}

/** A server on this machine, which a run reaches at the same port of its own loopback, by any protocol. */
function createLocalRelays(hosts: string[]): [port: number, Server][] {
  return hosts.flatMap((entry) => {
    const [, host, port] = /^(localhost|127\.0\.0\.1):(\d+)$/.exec(entry) ?? []
    if (!port) return []
    const relay = createServer({ allowHalfOpen: true }, (client) =>
      joinStreams(client, connect({ host, port: Number(port), allowHalfOpen: true })),
    )
    return [[Number(port), relay]]
  })
}

/** Opens the gate until the process has ended. Gives a folder that holds a socket for each port, named after it. */
export async function openGate({ endpoint, ended }: SandboxRequest, hosts: string[]): Promise<string> {
  const dir = makeScratchDir()
  const servers = new Map([[GATE_PORT, createProxy(hosts, endpoint)], ...createLocalRelays(hosts)])
  const clients = new Set<Duplex>()
  ended.addEventListener('abort', () => {
    for (const server of servers.values()) server.close()
    for (const client of clients) client.destroy()
    removeTree(dir)
  })
  for (const [port, server] of servers) {
    server.on('connection', (client) =>
      clients.add(client.on('error', () => {}).on('close', () => clients.delete(client))),
    )
    await once(server.listen(join(dir, String(port))), 'listening')
  }
  return dir
}
