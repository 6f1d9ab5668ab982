import type { FromSchema } from 'json-schema-to-ts'

export const nextShape = {
  type: 'object',
  additionalProperties: false,
  required: ['action', 'need', 'reason', 'ask', 'run', 'then', 'prompt', 'write'],
  properties: {
    action: { enum: ['analyse', 'ask'], description: 'Who acts: the calling agent, or the developer.' },
    need: { type: 'string', description: 'What is missing. An open set.' },
    reason: { type: 'string', description: 'Why the run stopped.' },
    ask: { type: 'string', description: 'The question for the developer.' },
    run: { type: 'string', description: 'The command to run after a yes.' },
    then: { type: 'string', description: 'The command line that carries on.' },
    prompt: { type: 'string', description: 'For analyse: the prompt file to follow.' },
    write: { type: 'string', description: 'For analyse: where to write the result.' },
  },
} as const

export const nextSchema = { $id: 'next.json', ...nextShape } as const

/** What a command needs before it can go on. */
export type Next = FromSchema<typeof nextShape>
