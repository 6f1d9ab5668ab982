import type { FromSchema } from 'json-schema-to-ts'
import { count, listOf, shape, text } from '../../../hooks/shapes.ts'
import { defineFormat } from '../../core/store/format.ts'
import { stored } from '../plan-schema.ts'

export const uncollectedSchema = stored('eval-queue.json', {
  queue: { ...text, description: 'The address of Redis, without its password.' },
  channel: text,
  attempts: listOf(
    shape({
      id: text,
      worker: text,
      received: { ...count, description: "How many of the worker's messages have been dealt with." },
    }),
  ),
})

export type Uncollected = FromSchema<typeof uncollectedSchema>

export const uncollectedFormat = defineFormat(uncollectedSchema)
