// OpenAI's Chat Completions API, which OpenCode and Copilot CLI speak to a provider of the user's own.

import { mappingOf } from '../../core/mapping.ts'
import { type ModelApi, sendEvents, sendJson } from '../model-reply.ts'
import { flatten, type ModelMessage, records } from '../model-request.ts'

const functionsIn = (list: unknown) => records(list).map((one) => mappingOf(one.function))

function readMessage({ role, content, tool_calls }: Record<string, unknown>): ModelMessage {
  const calls = functionsIn(tool_calls).map((call) => `${call.name} ${call.arguments}`)
  return { role: String(role), text: [flatten(content), ...calls].filter(Boolean).join('\n') }
}

export const chat: ModelApi = {
  path: /^\/v1\/chat\/completions$/,
  read(body) {
    const all = records(body.messages).map(readMessage)
    return {
      model: String(body.model),
      system: all.flatMap(({ role, text }) => (role === 'system' ? text : [])).join('\n'),
      messages: all.filter(({ role }) => role !== 'system'),
      tools: functionsIn(body.tools).map(({ name }) => String(name)),
    }
  },
  shell: (command) => ({ tool: 'bash', input: { command, description: 'Run a command' } }),
  errorBody: (_, error) => ({ error }),
  send(response, request, { id, text = null, tool, input, stopReason, inputTokens, outputTokens }) {
    const call = {
      index: 0,
      id: `call_${id}`,
      type: 'function',
      function: { name: tool, arguments: JSON.stringify(input) },
    }
    const message = { role: 'assistant', content: text, ...(tool !== undefined && { tool_calls: [call] }) }
    const choice = { index: 0, finish_reason: stopReason ?? (tool === undefined ? 'stop' : 'tool_calls') }
    const usage = {
      prompt_tokens: inputTokens,
      completion_tokens: outputTokens,
      total_tokens: inputTokens + outputTokens,
    }
    const reply = { id: `chatcmpl-${id}`, created: Math.floor(Date.now() / 1000), model: request.model, usage }
    if (request.body.stream !== true)
      return sendJson(response, { ...reply, object: 'chat.completion', choices: [{ ...choice, message }] })
    sendEvents(response, [
      { ...reply, object: 'chat.completion.chunk', choices: [{ ...choice, delta: message }] },
      '[DONE]',
    ])
  },
}
