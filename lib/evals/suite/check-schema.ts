import type { FromSchema } from 'json-schema-to-ts'
import { count, flag, text } from '../../../hooks/shapes.ts'

const check = <const Properties extends Record<string, object>, const Required extends string[]>(
  type: string,
  required: Required,
  properties: Properties,
) =>
  ({
    $id: `internal/check-${type}.json`,
    type: 'object',
    additionalProperties: false,
    required,
    properties: { type: text, ...properties },
  }) as const

const call = {
  type: ['string', 'object'],
  required: ['tool'],
  additionalProperties: false,
  properties: { tool: text, input_match: text },
} as const

/** Whose calls count. Left out, only the main agent can meet a duty, and anyone can break a limit. */
const by = { enum: ['main', 'subagent', 'any'] } as const

export const regexCheck = check('regex', ['pattern'], {
  pattern: text,
  flags: text,
  match: { type: 'string', pattern: '^(contains|not_contains|count:\\d+)$' },
  target: {
    type: ['string', 'object'],
    pattern: '^(last_message|trace|files)$',
    required: ['path'],
    properties: { path: text },
  },
})
export const toolUsedCheck = check('tool_used', ['tool'], { tool: text, input_match: text, min: count, max: count, by })
export const toolOrderCheck = check('tool_order', ['before', 'after'], { before: call, after: call, by })
export const fileExistsCheck = check('file_exists', ['path'], { path: text, exists: flag })
export const commandCheck = check('command', ['run'], { run: text })

export interface Checks {
  regex: FromSchema<typeof regexCheck>
  tool_used: FromSchema<typeof toolUsedCheck>
  tool_order: FromSchema<typeof toolOrderCheck>
  file_exists: FromSchema<typeof fileExistsCheck>
  command: FromSchema<typeof commandCheck>
}
