// Serves mocked MCP servers from our own process, over the CLI's standard input and output. So they need no port or
// file, their answers lie nowhere that the agent can read, and a sandbox makes no difference.

import { isJSONRPCRequest, parseJSONRPCMessage, Server, type Transport } from '@modelcontextprotocol/server'
import type { MockedServer } from '../../../hooks/agent.ts'
import type { RunningProcess } from '../../../hooks/process.ts'
import { itemsOf, mappingOf } from '../../../lib/core/mapping.ts'
import { fullToolName } from '../../../lib/evals/mocks/calls.ts'
import { type Fields, recordsOf, textOf } from '../common/fields.ts'
import { controlResponse } from './dialogue.ts'

/** The CLI waits for an answer even to a notification. */
const ACKNOWLEDGEMENT = { jsonrpc: '2.0', id: 0, result: {} }

/** Gives a server a message, and returns its answer. */
type Exchange = (message: unknown) => Promise<object>

async function connect({ name, tools, call }: MockedServer): Promise<Exchange> {
  // Not McpServer, which would refuse a call that breaks the tool's schema before the mock has seen it.
  const server = new Server({ name, version: '1.0.0' }, { capabilities: { tools: {} } })
  const listed = tools.map((tool) => ({ ...tool, inputSchema: { ...tool.inputSchema, type: 'object' as const } }))
  server.setRequestHandler('tools/list', () => ({ tools: listed }))
  server.setRequestHandler('tools/call', async ({ params }) => {
    const { text, isError } = await call(params.name, params.arguments ?? {})
    return { content: [{ type: 'text', text }], isError }
  })

  const waiting = new Map<unknown, (answer: object) => void>()
  const transport: Transport = {
    start: async () => {},
    close: async () => {},
    async send(message) {
      if (!('id' in message)) return
      waiting.get(message.id)?.(message)
      waiting.delete(message.id)
    },
  }
  await server.connect(transport)
  return (given) =>
    new Promise((resolve) => {
      const message = parseJSONRPCMessage(given)
      if (isJSONRPCRequest(message)) waiting.set(message.id, resolve)
      else resolve(ACKNOWLEDGEMENT)
      transport.onmessage?.(message)
    })
}

/** Why the agent does not have the mocks and nothing else, if the CLI's first line shows that. */
function findFault(init: Fields, mocks: MockedServer[]): string | undefined {
  const servers = recordsOf(init.mcp_servers)
  const offered = itemsOf(init.tools)
  for (const { name, tools } of mocks) {
    const { status = 'not listed' } = servers.find((server) => server.name === name) ?? {}
    if (status !== 'connected')
      return `The mocked MCP server "${name}" did not connect (${status}). Check that no setting or policy forbids it`
    const missing = tools.map((tool) => fullToolName(name, tool.name)).find((tool) => !offered.includes(tool))
    if (missing) return `The agent was not given the mocked tool ${missing}. Check its schema, and the deny rules`
  }
  const real = servers.find((server) => !mocks.some(({ name }) => name === server.name))
  return real && `The real MCP server "${real.name}" was started beside the mocks. Remove the --mcp-config that adds it`
}

export async function serveMocks(mocks: MockedServer[]) {
  const exchanges = new Map<string, Exchange>()
  for (const mock of mocks) exchanges.set(mock.name, await connect(mock))
  return {
    findFault: (init: Fields) => findFault(init, mocks),
    /** Answers a line that holds a message for one of the servers. */
    async answer(line: Fields, cli: RunningProcess): Promise<void> {
      const { server_name, message } = mappingOf(line.request)
      cli.write(controlResponse(line, { mcp_response: await exchanges.get(textOf(server_name))?.(message) }))
    },
  }
}
