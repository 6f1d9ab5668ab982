export const unique = <T>(items: Iterable<T>) => [...new Set(items)]

/** The first item for each key, in order. */
export function uniqueBy<T>(items: T[], keyOf: (item: T) => unknown): T[] {
  const seen = new Set<unknown>()
  return items.filter((item) => !seen.has(keyOf(item)) && seen.add(keyOf(item)))
}
