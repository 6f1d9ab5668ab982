import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { countTokens, type ModelReply, sendFailure, sendJson, sendReply } from './model-reply.ts'
import { type ModelRequest, readModelRequest } from './model-request.ts'

/**
 * A function of the request, or a list that each conversation goes through from the start.
 * The last reply of a list repeats.
 */
export type ModelScript = ModelReply[] | ((request: ModelRequest) => ModelReply | Promise<ModelReply>)

export interface ScriptedModel {
  url: string
  /** Every request so far, oldest first. */
  requests: ModelRequest[]
  /** The whole environment for a CLI that talks only to this model and keeps its files under `home`. */
  env(home: string): Record<string, string>
  /** Stops the server. Rejects with the first error that the script threw, if any. */
  close(): Promise<void>
}

/** Starts a stand-in for the Messages API on loopback. */
export async function startScriptedModel(script: ModelScript = ['Done.']): Promise<ScriptedModel> {
  const requests: ModelRequest[] = []
  const errors: unknown[] = []
  const replyTo = (request: ModelRequest) =>
    typeof script === 'function' ? script(request) : (script[request.step] ?? script.at(-1) ?? '')

  async function serve(incoming: IncomingMessage, response: ServerResponse) {
    const path = incoming.url?.split('?')[0] ?? ''
    if (incoming.method !== 'POST' || !path.startsWith('/v1/messages')) return sendFailure(response, { status: 404 })
    // A client that is stopped mid-request is no fault of the script.
    const body = await text(incoming).catch(() => undefined)
    if (body === undefined) return
    const request = readModelRequest(JSON.parse(body))
    if (path.endsWith('/count_tokens')) return sendJson(response, { input_tokens: countTokens(request.text) })
    requests.push(request)
    sendReply(response, request, await replyTo(request))
  }

  const server = createServer((incoming, response) => {
    serve(incoming, response).catch((error: unknown) => {
      errors.push(error)
      sendFailure(response, { status: 400, message: `The model's script threw: ${error}` })
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`

  return {
    url,
    requests,
    env: (home) => ({
      PATH: process.env.PATH ?? '',
      HOME: home,
      CLAUDE_CONFIG_DIR: join(home, '.claude'),
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'scripted-model',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      CLAUDE_CODE_MAX_RETRIES: '0',
    }),
    async close() {
      const closed = once(server, 'close')
      server.close()
      server.closeAllConnections()
      await closed
      if (errors.length > 0) throw errors[0]
    },
  }
}
