// The parts from which the schemas of stored and printed JSON are built.

export const text = { type: 'string' } as const
export const textOrNull = { type: ['string', 'null'] } as const
export const count = { type: 'integer', minimum: 0 } as const
export const amount = { type: 'number', minimum: 0 } as const
export const numberOrNull = { type: ['number', 'null'] } as const
export const flag = { type: 'boolean' } as const

export const listOf = <const Item extends object>(items: Item) => ({ type: 'array', items }) as const

export const orNull = <const Inner extends object>(inner: Inner) => ({ oneOf: [inner, { type: 'null' }] }) as const

/** An object that has all of these fields. */
export const shape = <const Properties extends Record<string, object>>(properties: Properties) =>
  ({
    type: 'object',
    additionalProperties: false,
    required: Object.keys(properties) as (keyof Properties & string)[],
    properties,
  }) as const

/** An object that has all of `fields`, and may have those of `optional`. */
export const having = <const Fields extends Record<string, object>, const Optional extends Record<string, object>>(
  fields: Fields,
  optional: Optional,
) => ({ ...shape(fields), properties: { ...fields, ...optional } as Fields & Optional }) as const

export const usageShape = having(
  {
    input_tokens: amount,
    output_tokens: amount,
    cache_read_tokens: amount,
    cache_write_tokens: amount,
    cost_usd: amount,
    turns: amount,
    duration_ms: amount,
  },
  { cost_known: { ...flag, description: 'false if an agent did not say what it cost, so that cost_usd is too low.' } },
)

export const changeShape = shape({ path: text, change: { enum: ['added', 'modified', 'deleted'] } })

/** A fault that validation found. */
export const findingShape = shape({
  rule: text,
  severity: { enum: ['error', 'warning'] },
  message: text,
  file: text,
  line: count,
  column: orNull(count),
  hint: text,
  fixable: flag,
})

export const problemShape = shape({ code: text, message: text, hint: text })

/** A copy of a schema in which every closed object allows fields that it does not name. */
export const allowNewFields = (schema: object): object =>
  JSON.parse(JSON.stringify(schema).replaceAll('"additionalProperties":false', '"additionalProperties":true'))
