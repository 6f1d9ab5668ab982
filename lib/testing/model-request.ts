/** One call to the Messages API, as the scripted model received it. */
export interface ModelRequest {
  model: string
  /** The system prompt. */
  system: string
  messages: ModelMessage[]
  /** The names of the tools on offer. */
  tools: string[]
  /** The system prompt and every message as one string: all that the model saw, less the tool definitions. */
  text: string
  /** How many replies the model has given in this conversation so far. */
  step: number
  /** The request body, untouched. */
  body: Record<string, unknown>
}

export interface ModelMessage {
  role: string
  /** Text blocks, tool inputs and tool results, joined by line breaks. */
  text: string
}

const records = (value: unknown) => (Array.isArray(value) ? value : []) as Record<string, unknown>[]

function flatten(content: unknown): string {
  if (typeof content === 'string') return content
  return records(content)
    .map((block) => {
      if (block.type === 'tool_use') return `${block.name} ${JSON.stringify(block.input)}`
      return flatten(block.text ?? block.content)
    })
    .join('\n')
}

export function readModelRequest(body: Record<string, unknown>): ModelRequest {
  const system = flatten(body.system)
  const messages = records(body.messages).map(({ role, content }) => ({ role: String(role), text: flatten(content) }))
  return {
    model: String(body.model),
    system,
    messages,
    tools: records(body.tools).map((tool) => String(tool.name)),
    text: [system, ...messages.map((message) => message.text)].join('\n'),
    step: messages.filter((message) => message.role === 'assistant').length,
    body,
  }
}
