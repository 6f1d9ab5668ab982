import type { ServerResponse } from 'node:http'
import type { Conversation, ModelRequest } from './model-request.ts'

/** Text to say, a tool for the CLI to really run, or both. */
export interface ModelTurn {
  text?: string
  tool?: string
  input?: Record<string, unknown>
  /** A command line to run, through whichever tool the agent has for its shell. In place of `tool`. */
  shell?: string
  /** Why the model stopped, where it is not the usual reason: `max_tokens` or `refusal`, for example. */
  stopReason?: string
  /** The API's `stop_details`, such as `{ type: 'refusal', category: 'cyber' }`. */
  stopDetails?: Record<string, unknown>
}

/** An API error in place of a reply. */
export interface ModelFailure {
  status: number
  message?: string
  /** Added to the API's error object, such as `{ type: 'usage_limit_reached' }`. */
  details?: Record<string, unknown>
  headers?: Record<string, string>
}

export type ModelReply = string | ModelTurn | ModelFailure

/** A turn that is ready to be sent. */
export interface Answer extends Omit<ModelTurn, 'input' | 'shell'> {
  id: string
  input: Record<string, unknown>
  inputTokens: number
  outputTokens: number
}

/** One API's way to put a request and a reply. */
export interface ModelApi {
  /** The paths that it serves. */
  path: RegExp
  read(body: Record<string, unknown>, path: string): Conversation
  /** The call by which a model of this API runs a command line. */
  shell(command: string, request: ModelRequest): Pick<Answer, 'tool' | 'input'>
  send(response: ServerResponse, request: ModelRequest, answer: Answer): void
  errorBody(status: number, error: { message: string }): object
}

export const countTokens = (text: string) => Math.ceil(text.length / 4)

export function sendJson(response: ServerResponse, body: unknown, status = 200, headers: Record<string, string> = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers })
  response.end(JSON.stringify(body))
}

/** Sends server-sent events. One that has a `type` is named after it. */
export function sendEvents(response: ServerResponse, events: (Record<string, unknown> | string)[]) {
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  for (const event of events) {
    if (typeof event === 'string') response.write(`data: ${event}\n\n`)
    else response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`)
  }
  response.end()
}
