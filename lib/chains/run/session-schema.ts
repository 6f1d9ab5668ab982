import type { FromSchema } from 'json-schema-to-ts'
import { variableValue } from '../../../hooks/chain-schema.ts'
import { count, flag, listOf, shape, text, textOrNull } from '../../../hooks/shapes.ts'
import { defineFormat } from '../../core/store/format.ts'

export const variablesShape = { type: 'object', additionalProperties: variableValue } as const

const frame = shape({
  file: { ...text, description: "The chain's file: relative to the project if it is inside, else absolute." },
  node: text,
  variables: variablesShape,
})

/** session.json. Its size does not grow with the steps, so neither does the time of one. */
export const sessionSchema = {
  $id: 'chain-session.json',
  ...shape({
    format_version: { const: 1 },
    skill: text,
    project: { ...text, description: 'The project root: relative to this folder if it holds it, else absolute.' },
    status: { enum: ['active', 'completed'] },
    ended_early: flag,
    visit: { ...count, description: 'How many nodes have been shown.' },
    current: frame,
    stack: listOf(frame),
    checksums: { type: 'object', additionalProperties: text, description: 'Of each chain file, when last used.' },
    preloads: listOf(
      shape({
        file: text,
        key: text,
        source: text,
        text: { ...textOrNull, description: 'Its name under texts/; null for one from the environment.' },
      }),
    ),
    log_bytes: { ...count, description: 'How much of visits.jsonl counts. A killed command may have written more.' },
    started_at: text,
    updated_at: text,
  }),
} as const

/** A line of visits.jsonl, which has the version of the session.json beside it. */
export const visitSchema = {
  $id: 'chain-visit.json',
  ...shape({
    visit: count,
    file: text,
    node: text,
    type: { enum: ['step', 'decision', 'delegate'] },
    depth: count,
    text: { ...textOrNull, description: "For a step, its content's name under texts/." },
    choice: { ...textOrNull, description: 'The label of the choice that led here.' },
    at: text,
  }),
} as const

export type SessionRecord = FromSchema<typeof sessionSchema>
export type Visit = FromSchema<typeof visitSchema>

export const sessionFormat = defineFormat(sessionSchema)
