import type { FromSchema } from 'json-schema-to-ts'
import { variableValue } from '../../../hooks/chain-schema.ts'
import { allowNewFields, count, flag, having, listOf, shape, text, textOrNull } from '../../../hooks/shapes.ts'
import { defineFormat } from '../../core/store/format.ts'

export const variablesShape = { type: 'object', additionalProperties: variableValue } as const

const frame = shape({
  file: { ...text, description: "The chain's file: relative to the project if it is inside, else absolute." },
  node: text,
  variables: variablesShape,
})

const exhausted = {
  ...listOf(shape({ file: text, node: text, depth: count })),
  description: 'The nodes that were passed over on the way here, since they had had their max_visits.',
} as const

/** session.json. Its size does not grow with the steps, so neither does the time of one. */
export const sessionSchema = {
  $id: 'chain-session.json',
  ...having(
    {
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
    },
    {
      failed: { ...flag, description: 'It ended at a step with the outcome "failed".' },
      last_move: {
        ...having({ choice: textOrNull }, { exhausted }),
        description: 'As in a visit, the way to the end.',
      },
      passed_check: {
        ...shape({ visit: count, key: { ...text, description: 'A hash of its command and variables.' } }),
        description: 'The last check that passed.',
      },
      began_midway: { ...flag, description: 'It was started at a node that is no entry.' },
      judged_by: { ...listOf(text), description: 'The plugins that tapped chainDone when it began.' },
      edited: { ...flag, description: 'It has moved on after one of its chains was edited.' },
    },
  ),
} as const

/** A line of visits.jsonl, which has the version of the session.json beside it. */
export const visitSchema = {
  $id: 'chain-visit.json',
  ...having(
    {
      visit: count,
      file: text,
      node: text,
      type: { enum: ['step', 'decision', 'delegate'] },
      depth: count,
      text: { ...textOrNull, description: "For a step, its content's name under texts/." },
      choice: { ...textOrNull, description: 'The label of the choice that led here.' },
      at: text,
    },
    { exhausted },
  ),
} as const

/** What a line must hold to be read. A later release may have added fields. */
export const storedVisitSchema = { ...allowNewFields(visitSchema), $id: 'internal/chain-visit.json' }

export type SessionRecord = FromSchema<typeof sessionSchema>
export type Visit = FromSchema<typeof visitSchema>

export const sessionFormat = defineFormat(sessionSchema)
