import { randomUUID } from 'node:crypto'
import type { ServerResponse } from 'node:http'
import type { ModelRequest } from './model-request.ts'

/** Text to say, a tool for the CLI to really run, or both. */
export interface ModelTurn {
  text?: string
  tool?: string
  input?: Record<string, unknown>
  /** Why the model stopped, where it is not the usual reason: `max_tokens` or `refusal`, for example. */
  stopReason?: string
  /** The API's `stop_details`, such as `{ type: 'refusal', category: 'cyber' }`. */
  stopDetails?: Record<string, unknown>
}

/** An API error in place of a reply. */
export interface ModelFailure {
  status: number
  message?: string
  headers?: Record<string, string>
}

export type ModelReply = string | ModelTurn | ModelFailure

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
}

export const countTokens = (text: string) => Math.ceil(text.length / 4)

export function sendJson(response: ServerResponse, body: unknown, status = 200, headers: Record<string, string> = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers })
  response.end(JSON.stringify(body))
}

export function sendFailure(response: ServerResponse, { status, message, headers }: ModelFailure) {
  const error = { type: ERROR_TYPES[status] ?? 'api_error', message: message ?? `Scripted error ${status}` }
  sendJson(response, { type: 'error', error }, status, headers)
}

export function sendReply(response: ServerResponse, request: ModelRequest, reply: ModelReply) {
  if (typeof reply === 'object' && 'status' in reply) return sendFailure(response, reply)
  const {
    text,
    tool,
    input = {},
    stopReason,
    stopDetails,
  }: ModelTurn = typeof reply === 'string' ? { text: reply } : reply
  const id = randomUUID().replaceAll('-', '')
  const said = text === undefined ? undefined : { type: 'text', text }
  const call = tool === undefined ? undefined : { type: 'tool_use', id: `toolu_${id}`, name: tool, input }
  const content = [said, call].filter((block) => block !== undefined)
  const usage = { input_tokens: countTokens(request.text), output_tokens: countTokens(JSON.stringify(content)) }
  const end = {
    stop_reason: stopReason ?? (call ? 'tool_use' : 'end_turn'),
    stop_sequence: null,
    stop_details: stopDetails,
  }
  const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: request.model, usage }
  if (request.body.stream !== true) return sendJson(response, { ...message, content, ...end })

  const emit = (type: string, data: object = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`)
  const emitBlock = (index: number, empty: object, delta: object) => {
    emit('content_block_start', { index, content_block: empty })
    emit('content_block_delta', { index, delta })
    emit('content_block_stop', { index })
  }
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  emit('message_start', { message: { ...message, content: [], stop_reason: null, stop_sequence: null } })
  if (said) emitBlock(0, { ...said, text: '' }, { type: 'text_delta', text })
  if (call) {
    const delta = { type: 'input_json_delta', partial_json: JSON.stringify(input) }
    emitBlock(content.length - 1, { ...call, input: {} }, delta)
  }
  emit('message_delta', { delta: end, usage: { output_tokens: usage.output_tokens } })
  emit('message_stop')
  response.end()
}
