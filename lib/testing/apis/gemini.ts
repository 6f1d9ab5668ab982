// Google's Gemini API, which Gemini CLI speaks.

import { mappingOf } from '../../core/mapping.ts'
import { type ModelApi, sendEvents, sendJson } from '../model-reply.ts'
import { records } from '../model-request.ts'

function readPart({ text, functionCall, functionResponse }: Record<string, unknown>): string {
  if (functionCall) return `${mappingOf(functionCall).name} ${JSON.stringify(mappingOf(functionCall).args)}`
  const { output, error } = mappingOf(mappingOf(functionResponse).response)
  return String(text ?? output ?? error ?? '')
}

const readParts = (content: unknown) => records(mappingOf(content).parts).map(readPart).join('\n')

export const gemini: ModelApi = {
  path: /^\/v1beta\/models\/[^/:]+:(generateContent|streamGenerateContent)$/,
  read: (body, path) => ({
    model: path.split(/[/:]/)[3] ?? '',
    system: readParts(body.systemInstruction),
    messages: records(body.contents).map((content) => ({
      role: content.role === 'model' ? 'assistant' : String(content.role),
      text: readParts(content),
    })),
    tools: records(body.tools).flatMap((tool) => records(tool.functionDeclarations).map(({ name }) => String(name))),
  }),
  shell: (command) => ({ tool: 'run_shell_command', input: { command } }),
  errorBody: (code, error) => ({ error: { code, ...error } }),
  send(response, _, { text, tool, input, stopReason = 'STOP', inputTokens, outputTokens }) {
    const parts = [
      ...(text === undefined ? [] : [{ text }]),
      ...(tool === undefined ? [] : [{ functionCall: { name: tool, args: input } }]),
    ]
    const reply = {
      candidates: [{ content: { role: 'model', parts }, finishReason: stopReason }],
      usageMetadata: {
        promptTokenCount: inputTokens,
        candidatesTokenCount: outputTokens,
        totalTokenCount: inputTokens + outputTokens,
      },
    }
    if (response.req.url?.includes(':streamGenerateContent')) sendEvents(response, [reply])
    else sendJson(response, reply)
  },
}
