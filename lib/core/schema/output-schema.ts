import { nextShape } from '../../../hooks/next-schema.ts'
import { flag, problemShape } from '../../../hooks/shapes.ts'

/** The schema of what `script command --json` prints. A command that could not run has none of its own fields. */
export function outputSchema(script: string, command: string, fields: { properties: object; required: string[] }) {
  return {
    $id: `${script}/${command}.json`,
    type: 'object',
    additionalProperties: false,
    required: ['ok', 'command'],
    properties: { ok: flag, command: { const: command }, ...fields.properties, next: nextShape, error: problemShape },
    if: { type: 'object', properties: { ok: { const: true } } },
    then: { type: 'object', required: fields.required },
  }
}
