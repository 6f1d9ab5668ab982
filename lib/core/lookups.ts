// For work that a loop would otherwise do again for each item, which makes a large input quadratic.

/** What `known` holds under `key`. The first time, `make` gives it. */
export function remember<Key, Value>(known: Map<Key, Value>, key: Key, make: () => Value): Value {
  if (!known.has(key)) known.set(key, make())
  return known.get(key) as Value
}

/** `compute`, run once for each object. What it reads of the object must not change afterwards. */
export function cached<Key extends object, Result>(compute: (key: Key) => Result): (key: Key) => Result {
  const results = new WeakMap<Key, Result>()
  return (key) => {
    if (!results.has(key)) results.set(key, compute(key))
    return results.get(key) as Result
  }
}

/** The items by key, in order. An item is listed under each of its keys. */
export function indexBy<Item, Key>(items: Iterable<Item>, keysOf: (item: Item) => Key[]): Map<Key, [Item, ...Item[]]> {
  const index = new Map<Key, [Item, ...Item[]]>()
  for (const item of items) {
    for (const key of new Set(keysOf(item))) {
      const group = index.get(key)
      if (group) group.push(item)
      else index.set(key, [item])
    }
  }
  return index
}

/** The items by key, in order. Node 20 has no `Map.groupBy`. */
export const groupBy = <Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key) =>
  indexBy(items, (item) => [keyOf(item)])

/** How many items at the start of a sorted list pass a test that all later ones fail. */
export function countLeading<Item>(sorted: Item[], passes: (item: Item) => boolean): number {
  let [low, high] = [0, sorted.length]
  while (low < high) {
    const middle = Math.floor((low + high) / 2)
    if (passes(sorted[middle] as Item)) low = middle + 1
    else high = middle
  }
  return low
}
