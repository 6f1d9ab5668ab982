// An MCP server that a scenario fakes, in one form whichever suite format declared it.

import type { FromSchema } from 'json-schema-to-ts'
import { flag, having, listOf, shape, text } from '../../../hooks/shapes.ts'

const jsonSchema = { type: 'object' } as const

const response = having(
  { text },
  { when: { ...jsonSchema, description: "A JSON Schema that the call's arguments must fit." }, is_error: flag },
)

const tool = having(
  { name: text, responses: { ...listOf(response), description: 'The first that fits a call answers it.' } },
  { description: text, input_schema: jsonSchema },
)

export const mockServerShape = shape({ name: text, tools: listOf(tool) })

export type MockServer = FromSchema<typeof mockServerShape>
