import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { chat } from './apis/chat.ts'
import { gemini } from './apis/gemini.ts'
import { messages } from './apis/messages.ts'
import { responses } from './apis/responses.ts'
import { countTokens, type ModelApi, type ModelFailure, type ModelReply, sendJson } from './model-reply.ts'
import { type ModelApiName, type ModelRequest, toModelRequest } from './model-request.ts'
import { OFFLINE_AGENTS, type OfflineAgent, type OfflineSetup } from './offline-agents.ts'

const APIS: Record<ModelApiName, ModelApi> = { messages, responses, chat, gemini }

/**
 * A function of the request, or a list that each conversation goes through from the start.
 * The last reply of a list repeats.
 */
export type ModelScript = ModelReply[] | ((request: ModelRequest) => ModelReply | Promise<ModelReply>)

export interface ScriptedModel {
  url: string
  /** Every request so far, oldest first. */
  requests: ModelRequest[]
  /**
   * The whole environment for a CLI that talks only to this model and keeps its files under `home`. The CLI is Claude
   * Code, unless `agents` names others. Their settings files are written under `home`, which must be a scratch folder.
   */
  env(home: string, ...agents: OfflineAgent[]): Record<string, string>
  /** Stops the server. Rejects with the first error that the script threw, if any. */
  close(): Promise<void>
}

function sendFailure(response: ServerResponse, api: ModelApi, { status, message, details, headers }: ModelFailure) {
  const error = { message: message ?? `Scripted error ${status}`, ...details }
  sendJson(response, api.errorBody(status, error), status, headers)
}

function sendReply(response: ServerResponse, api: ModelApi, request: ModelRequest, reply: ModelReply) {
  if (typeof reply === 'object' && 'status' in reply) return sendFailure(response, api, reply)
  const { shell, ...given } = typeof reply === 'string' ? { text: reply, shell: undefined } : reply
  const turn = { input: {}, ...given, ...(shell !== undefined && api.shell(shell, request)) }
  const tokens = { inputTokens: countTokens(request.text), outputTokens: countTokens(JSON.stringify(turn)) }
  api.send(response, request, { ...turn, ...tokens, id: randomUUID().replaceAll('-', '') })
}

function setUpAgent(agent: OfflineAgent, url: string, home: string): OfflineSetup['env'] {
  const { env, files = {} }: OfflineSetup = OFFLINE_AGENTS[agent](url, home)
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true })
    // Never over a file that is there, in case `home` is somebody's real one.
    writeFileSync(join(home, name), content, { flag: 'wx' })
  }
  return env
}

/** Starts a stand-in for a model on loopback. It speaks the API of every agent that skillwright drives. */
export async function startScriptedModel(script: ModelScript = ['Done.']): Promise<ScriptedModel> {
  const requests: ModelRequest[] = []
  const errors: unknown[] = []
  const replyTo = (request: ModelRequest) =>
    typeof script === 'function' ? script(request) : (script[request.step] ?? script.at(-1) ?? '')

  async function serve(name: ModelApiName, path: string, incoming: IncomingMessage, response: ServerResponse) {
    // A client that is stopped mid-request is no fault of the script.
    const sent = await text(incoming).catch(() => undefined)
    if (sent === undefined) return
    const body = JSON.parse(sent)
    const request = toModelRequest(name, APIS[name].read(body, path), body)
    if (path.endsWith('/count_tokens')) return sendJson(response, { input_tokens: countTokens(request.text) })
    requests.push(request)
    sendReply(response, APIS[name], request, await replyTo(request))
  }

  const server = createServer((incoming, response) => {
    const path = incoming.url?.split('?')[0] ?? ''
    const name = (Object.keys(APIS) as ModelApiName[]).find((one) => APIS[one].path.test(path))
    if (incoming.method !== 'POST' || !name) return sendFailure(response, messages, { status: 404 })
    serve(name, path, incoming, response).catch((error: unknown) => {
      errors.push(error)
      sendFailure(response, APIS[name], { status: 400, message: `The model's script threw: ${error}` })
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`

  return {
    url,
    requests,
    env(home, ...agents) {
      const parts = (agents.length > 0 ? agents : ['claude' as const]).map((agent) => setUpAgent(agent, url, home))
      return Object.assign({ PATH: process.env.PATH ?? '', HOME: home }, ...parts)
    },
    async close() {
      const closed = once(server, 'close')
      server.close()
      server.closeAllConnections()
      await closed
      if (errors.length > 0) throw errors[0]
    },
  }
}
