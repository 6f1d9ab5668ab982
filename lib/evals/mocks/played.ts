// Has a model answer as an MCP server.

import type { Context } from '../../core/context.ts'
import { withScratchDir } from '../../core/files/scratch.ts'
import { fillTemplate } from '../../core/files/template.ts'
import { mappingOf } from '../../core/mapping.ts'
import { ABORTED } from './calls.ts'

const SCHEMA = {
  type: 'object',
  required: ['kind', 'text'],
  properties: {
    kind: { enum: ['result', 'error', 'abort'] },
    text: { type: 'string', description: "The tool's result, its error message, or the reason for the abort." },
  },
}

export interface PlayedCall {
  server: string
  instructions: string
  abortWhen?: string
  /** The run's earlier calls to this server and their answers, and then this call, each as a line of JSON. */
  earlier: string[]
  call: string
}

export async function playServer({ server, instructions, abortWhen, earlier, call }: PlayedCall, ctx: Context) {
  const prompt = fillTemplate('prompts/mock-server.md', {
    server,
    instructions,
    abort: abortWhen || 'Never.',
    earlier: earlier.join('\n') || 'None.',
    call,
  })
  const options = { purpose: 'mock', prompt, schema: SCHEMA, keepTranscript: false, cleanRoom: true, ephemeral: true }
  const result = await withScratchDir((cwd) => ctx.runAgent({ ...options, cwd }))
  if (result.outcome !== 'success') throw new Error(result.error ?? result.outcome)
  const { kind, text } = mappingOf(result.answer)
  if (typeof text !== 'string') throw new Error('the model that plays it gave no answer')
  // Only the scenario's author can allow an abort.
  if (kind === 'abort' && abortWhen) return { text: `${ABORTED} ${text}`, isError: true }
  return { text, isError: kind !== 'result' }
}
