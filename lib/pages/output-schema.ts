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
  { next: nextShape },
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
  shape({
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
  }),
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

export const fillOutput = output('fill', shape({ ...filled, submitted: flag }))
export const verifyOutput = output('verify', shape({ ...filled, verified: flag, blocked_requests: listOf(text) }))
export const loginOutput = output(
  'login',
  shape({
    state_file: textOrNull,
    saved: flag,
    pid: { ...orNull(count), description: 'The process that watches the window.' },
  }),
)

export type PageResult = FromSchema<typeof result>
