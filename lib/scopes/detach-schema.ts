import { count, having, shape, text, textOrNull } from '../../hooks/shapes.ts'
import { outputSchema } from '../core/schema/output-schema.ts'
import { defineFormat } from '../core/store/format.ts'

const version = { format_version: { const: 1 } } as const

export const detachedJobSchema = {
  $id: 'internal/detached-job.json',
  ...shape({
    ...version,
    pid: count,
    identity: { ...textOrNull, description: 'Tells the process from a later one with its id.' },
    started_at: text,
    again: { ...text, description: 'The command line that starts the work again.' },
  }),
} as const

export const detachedEndingSchema = {
  $id: 'internal/detached-ending.json',
  ...shape({ ...version, result: { type: 'object' }, text, exit_code: count }),
} as const

export const jobFormat = defineFormat(detachedJobSchema)
export const endingFormat = defineFormat(detachedEndingSchema)

/** While the work goes on. Once it has ended, `wait` prints what the command itself would have. */
export const waitOutput = outputSchema(
  'skill-writer',
  'wait',
  having({ run_id: text, progress: text, seconds: count }, {}),
)
