import type { FromSchema } from 'json-schema-to-ts'
import { FILL_STATUSES } from '../../hooks/fill.ts'
import { nextShape } from '../../hooks/next-schema.ts'
import { count, flag, having, listOf, orNull, shape, text, textOrNull, usageShape } from '../../hooks/shapes.ts'
import { outputSchema } from '../core/schema/output-schema.ts'

const output = (command: string, fields: { properties: object; required: string[] }) =>
  outputSchema('skillgendev', command, fields)

const result = having(
  {
    route: text,
    skill: text,
    status: { enum: ['written', 'no-form', 'invalid', 'failed', 'exists', 'needs'] },
    skill_folder: { ...textOrNull, description: 'null if there is no such skill.' },
    problems: listOf(text),
    open_questions: count,
    verified: flag,
    measured_fields: count,
    fields: count,
    incomplete: flag,
    analysis: { enum: ['parser', 'model', 'agent', 'cache', 'replay'], description: 'Who added to the parser.' },
    usage: orNull(usageShape),
  },
  {
    next: nextShape,
    blocked_requests: listOf(text),
    manual: { ...listOf(text), description: 'The controls that the fill call does not set.' },
  },
)

export const generateOutput = output(
  'generate',
  shape({
    results: listOf(result),
    written: count,
    invalid: count,
    no_form: count,
    failed: count,
    exists: count,
    needs: count,
    open_questions: count,
  }),
)

export const routesOutput = output(
  'routes',
  shape({
    routes: listOf(
      shape({
        route: text,
        entry: text,
        framework: text,
        has_form: flag,
        fields: count,
        complete: { ...flag, description: 'It needs no model.' },
        skill: text,
      }),
    ),
    total: count,
    problems: listOf(text),
  }),
)

export const questionsOutput = output(
  'questions',
  shape({
    questions: listOf(
      shape({ id: text, skill: text, route: text, key: textOrNull, fact: text, text, answer: textOrNull }),
    ),
    total: count,
  }),
)

export const answerOutput = output(
  'answer',
  shape({
    id: text,
    answer: text,
    open_questions: count,
    apply: { ...text, description: 'The command that writes it into the skill.' },
  }),
)

export const checkOutput = output(
  'check',
  having(
    {
      results: listOf(
        shape({
          skill: text,
          route: text,
          status: { enum: ['current', 'stale'] },
          reasons: listOf(text),
          incomplete: flag,
        }),
      ),
      stale: count,
    },
    { unchecked: listOf(shape({ skill: text, reason: text })), blocked_requests: listOf(text) },
  ),
)

const fieldReport = having({ status: { enum: FILL_STATUSES }, value: {} }, { message: text, candidates: listOf(text) })
const filled = {
  skill: text,
  url: { ...textOrNull, description: 'Where the browser ended up; null if none was opened.' },
  refused: textOrNull,
  fields: { type: 'object', additionalProperties: fieldReport },
  required_empty: listOf(text),
  errors: { ...listOf(text), description: "The page's own messages." },
  warnings: listOf(text),
}

export const receiptShape = shape({
  outcome: {
    enum: ['accepted', 'refused', 'differed', 'unconfirmed', 'not-sent'],
    description: 'Only "accepted" means that every value was sent and that the server did not refuse them.',
  },
  reason: text,
  method: textOrNull,
  url: { ...textOrNull, description: 'Of the request that held the values, without its query.' },
  status: orNull(count),
  fields: {
    type: 'object',
    additionalProperties: having(
      { trace: { enum: ['sent', 'differed', 'untraced'] } },
      { found: { ...listOf(text), description: 'What the request had under that name. Never given for a secret.' } },
    ),
  },
  requests: {
    ...listOf(shape({ method: text, url: text, status: orNull(count) })),
    description: 'All that may write.',
  },
})

const row = shape({
  row: { ...count, description: 'Its number in a JSON list, or its row in the spreadsheet.' },
  state: { enum: ['invalid', 'checked', 'submitted', 'submitted-earlier', 'not-tried'] },
  problems: listOf(text),
  receipt: orNull(receiptShape),
})

export const fillOutput = output(
  'fill',
  having(
    { ...filled, submitted: { ...flag, description: 'A request was sent. `receipt` says what became of it.' } },
    {
      receipt: orNull(receiptShape),
      stale: { ...listOf(text), description: 'How the form differs from what the skill knows.' },
      rows: listOf(row),
    },
  ),
)
export const verifyOutput = output(
  'verify',
  having({ ...filled, verified: flag, blocked_requests: listOf(text) }, { stale: listOf(text), manual: listOf(text) }),
)
export const loginOutput = output(
  'login',
  shape({
    state_file: textOrNull,
    saved: flag,
    pid: { ...orNull(count), description: 'The process that watches the window.' },
  }),
)

export type PageResult = FromSchema<typeof result>
export type Receipt = FromSchema<typeof receiptShape>
export type RowResult = FromSchema<typeof row>
