// Anthropic's Messages API, which Claude Code speaks.

import { type ModelApi, sendEvents, sendJson } from '../model-reply.ts'
import { flatten, records } from '../model-request.ts'

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
}

const blockEvents = (index: number, empty: object, delta: object) => [
  { type: 'content_block_start', index, content_block: empty },
  { type: 'content_block_delta', index, delta },
  { type: 'content_block_stop', index },
]

export const messages: ModelApi = {
  path: /^\/v1\/messages/,
  read: (body) => ({
    model: String(body.model),
    system: flatten(body.system),
    messages: records(body.messages).map(({ role, content }) => ({ role: String(role), text: flatten(content) })),
    tools: records(body.tools).map((tool) => String(tool.name)),
  }),
  shell: (command) => ({ tool: 'Bash', input: { command } }),
  errorBody: (status, error) => ({ type: 'error', error: { type: ERROR_TYPES[status] ?? 'api_error', ...error } }),
  send(response, request, { id, text, tool, input, stopReason, stopDetails, inputTokens, outputTokens }) {
    const said = text === undefined ? undefined : { type: 'text', text }
    const call = tool === undefined ? undefined : { type: 'tool_use', id: `toolu_${id}`, name: tool, input }
    const content = [said, call].filter((block) => block !== undefined)
    const usage = { input_tokens: inputTokens, output_tokens: outputTokens }
    const end = {
      stop_reason: stopReason ?? (call ? 'tool_use' : 'end_turn'),
      stop_sequence: null,
      stop_details: stopDetails,
    }
    const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: request.model, usage }
    if (request.body.stream !== true) return sendJson(response, { ...message, content, ...end })
    const inputDelta = { type: 'input_json_delta', partial_json: JSON.stringify(input) }
    sendEvents(response, [
      { type: 'message_start', message: { ...message, content: [], stop_reason: null, stop_sequence: null } },
      ...(said ? blockEvents(0, { ...said, text: '' }, { type: 'text_delta', text }) : []),
      ...(call ? blockEvents(content.length - 1, { ...call, input: {} }, inputDelta) : []),
      { type: 'message_delta', delta: end, usage: { output_tokens: outputTokens } },
      { type: 'message_stop' },
    ])
  },
}
