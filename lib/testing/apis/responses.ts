// OpenAI's Responses API, which Codex speaks.

import { type Answer, type ModelApi, sendEvents } from '../model-reply.ts'
import { flatten, type ModelMessage, type ModelRequest, records } from '../model-request.ts'

function readItem({
  type,
  role,
  content,
  name,
  input,
  arguments: args,
  output,
}: Record<string, unknown>): ModelMessage {
  if (String(type).endsWith('_call')) return { role: 'assistant', text: `${name} ${input ?? args}` }
  return { role: String(role ?? 'tool'), text: flatten(content ?? output) }
}

/** A namespace holds tools of its own, and newer models are told of their tools among the messages. */
function listTools(holder: Record<string, unknown>): Record<string, unknown>[] {
  const namespace = holder.type === 'namespace' ? holder.name : undefined
  return records(holder.tools).flatMap((tool) => (tool.tools ? listTools(tool) : [{ ...tool, namespace }]))
}

const toolsOf = (body: Record<string, unknown>) => [body, ...records(body.input)].flatMap(listTools)

/** A custom tool takes one text, which a script gives as `input.input`. */
function callItem({ id, tool, input }: Answer, { body }: ModelRequest) {
  const { type, namespace } = toolsOf(body).find(({ name }) => name === tool) ?? {}
  const call = { call_id: `call_${id}`, name: tool, namespace }
  if (type === 'custom') return { type: 'custom_tool_call', ...call, input: String(input.input) }
  return { type: 'function_call', ...call, arguments: JSON.stringify(input) }
}

export const responses: ModelApi = {
  path: /^\/v1\/responses$/,
  read: (body) => ({
    model: String(body.model),
    system: flatten(body.instructions),
    messages: records(body.input).map(readItem),
    tools: toolsOf(body).map(({ name, type }) => String(name ?? type)),
  }),
  shell(cmd, { tools }) {
    if (!tools.includes('exec')) return { tool: 'exec_command', input: { cmd } }
    // Newer models have one tool, which runs JavaScript that calls the others.
    return { tool: 'exec', input: { input: `text(await tools.exec_command(${JSON.stringify({ cmd })}))` } }
  },
  errorBody: (_, error) => ({ error }),
  send(response, request, answer) {
    const { id, text, tool, stopReason, inputTokens, outputTokens } = answer
    const message = { type: 'message', id: `msg_${id}`, role: 'assistant', content: [{ type: 'output_text', text }] }
    const items = [...(text === undefined ? [] : [message]), ...(tool === undefined ? [] : [callItem(answer, request)])]
    const usage = { input_tokens: inputTokens, output_tokens: outputTokens, total_tokens: inputTokens + outputTokens }
    const incomplete = stopReason && { incomplete_details: { reason: stopReason } }
    sendEvents(response, [
      ...items.map((item) => ({ type: 'response.output_item.done', item })),
      {
        type: stopReason ? 'response.incomplete' : 'response.completed',
        response: { id: `resp_${id}`, usage, ...incomplete },
      },
    ])
  },
}
