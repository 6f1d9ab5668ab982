import { CHECKS } from '../checks/table.ts'

/** Holds a check to the schema of its type. */
export const checkSchema = {
  $id: 'internal/check.json',
  type: 'object',
  allOf: Object.entries(CHECKS).map(([type, { schema }]) => ({
    if: { type: 'object', properties: { type: { const: type } } },
    then: schema,
  })),
}
