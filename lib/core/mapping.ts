export const isMapping = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

/** Outside data as an object; an empty one if it is anything else. */
export const mappingOf = (value: unknown) => (isMapping(value) ? value : {})

export const itemsOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [])

/** A record's own value: a key such as `constructor` finds nothing. */
export const own = <T>(record: Record<string, T> | undefined, key: string) =>
  record && Object.hasOwn(record, key) ? record[key] : undefined
