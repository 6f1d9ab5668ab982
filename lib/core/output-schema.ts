import { nextShape } from '../../hooks/next-schema.ts'

export const text = { type: 'string' } as const
export const textOrNull = { type: ['string', 'null'] } as const
export const count = { type: 'integer', minimum: 0 } as const
export const amount = { type: 'number', minimum: 0 } as const
export const flag = { type: 'boolean' } as const

export const listOf = <const Item extends object>(items: Item) => ({ type: 'array', items }) as const

/** An object that has all of these fields. */
export const shape = <const Properties extends Record<string, object>>(properties: Properties) =>
  ({
    type: 'object',
    additionalProperties: false,
    required: Object.keys(properties) as (keyof Properties & string)[],
    properties,
  }) as const

export const problemShape = shape({ code: text, message: text, hint: text })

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
