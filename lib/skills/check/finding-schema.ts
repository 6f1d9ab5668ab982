import { text } from '../../../hooks/shapes.ts'

const position = { type: 'integer', minimum: 1 } as const

export const findingSchema = {
  $id: 'internal/finding.json',
  type: 'object',
  required: ['rule', 'message'],
  properties: {
    rule: text,
    message: text,
    severity: { enum: ['error', 'warning'] },
    file: text,
    line: position,
    column: position,
    hint: text,
    node: text,
  },
} as const
