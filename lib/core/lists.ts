export const unique = <T>(items: Iterable<T>) => [...new Set(items)]

/** The first item for each key, in order. */
export function uniqueBy<T>(items: T[], keyOf: (item: T) => unknown): T[] {
  const firsts = new Map<unknown, T>()
  for (const item of items) {
    const key = keyOf(item)
    if (!firsts.has(key)) firsts.set(key, item)
  }
  return [...firsts.values()]
}

/** Sorts texts in the same order in every locale. */
export const compareText = (a: string, b: string) => Number(a > b) - Number(a < b)
