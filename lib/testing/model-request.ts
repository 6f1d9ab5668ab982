import { itemsOf, mappingOf } from '../core/mapping.ts'

/** The APIs that the scripted model speaks: Anthropic's, OpenAI's two, and Google's. */
export type ModelApiName = 'messages' | 'responses' | 'chat' | 'gemini'

/** One call to the model, as the scripted model received it. */
export interface ModelRequest {
  /** Always set by the scripted model. Optional, so that a request which a test writes by hand need not have it. */
  api?: ModelApiName
  model: string
  /** The system prompt. */
  system: string
  /** The model's own have the role `assistant` in every API. */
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

/** What each API holds in a place of its own. */
export type Conversation = Pick<ModelRequest, 'model' | 'system' | 'messages' | 'tools'>

export const records = (value: unknown) => itemsOf(value).map(mappingOf)

/** A text, or the texts of a list of blocks. */
export function flatten(content: unknown): string {
  if (typeof content === 'string') return content
  return records(content)
    .map((block) => {
      if (block.type === 'tool_use') return `${block.name} ${JSON.stringify(block.input)}`
      return flatten(block.text ?? block.content)
    })
    .join('\n')
}

export function toModelRequest(api: ModelApiName, said: Conversation, body: Record<string, unknown>): ModelRequest {
  const { system, messages } = said
  // One reply may take several messages in a row: its text, and then its call.
  const replies = messages.filter(({ role }, at) => role === 'assistant' && messages[at - 1]?.role !== 'assistant')
  return { api, ...said, text: [system, ...messages.map(({ text }) => text)].join('\n'), step: replies.length, body }
}
