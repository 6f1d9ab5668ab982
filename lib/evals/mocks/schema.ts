// An MCP server that a scenario fakes, in one form whichever suite format declared it.

import type { FromSchema } from 'json-schema-to-ts'
import { flag, having, listOf, shape, text } from '../../../hooks/shapes.ts'

const jsonSchema = { type: 'object' } as const

const template = {
  ...shape({ files: { type: 'object', additionalProperties: text } }),
  description: 'The text has {{input.FIELD}} and {{file:PATH}} filled in, the second from these files.',
} as const

const response = having(
  { text },
  {
    when: { ...jsonSchema, description: "A JSON Schema that the call's arguments must fit." },
    is_error: flag,
    template,
  },
)

const played = having({ instructions: text }, { abort_when: text, template })

const tool = having(
  { name: text, responses: { ...listOf(response), description: 'The first that fits a call answers it.' } },
  {
    description: text,
    input_schema: jsonSchema,
    expect: {
      type: 'object',
      additionalProperties: { type: ['string', 'array'], items: text },
      description: 'By dotted path, what an argument must be. A call that breaks this ends the run with a score of 0.',
    },
    played: { ...played, description: 'A model answers the calls that no response fits.' },
  },
)

export const mockServerShape = shape({ name: text, tools: listOf(tool) })

export type MockServer = FromSchema<typeof mockServerShape>
export type MockTool = MockServer['tools'][number]
