// Things that take long to make, and that the next job is likely to need too.

/** How long one is kept when no job uses it. */
const IDLE_MS = 60_000

export interface Lease<T> {
  value: T
  /** With `isSpoilt`, no later job gets this one. */
  release(isSpoilt?: boolean): void
}

interface Entry<T> {
  making: Promise<T>
  users: number
  timer?: ReturnType<typeof setTimeout>
}

/** Keeps those that are in use and the one that was used last, so the disk does not fill. */
export function createShared<T>(dispose: (value: T) => void) {
  const entries = new Map<string, Entry<T>>()
  let removeIdle = () => {}

  async function lease(key: string, make: () => Promise<T>): Promise<Lease<T>> {
    const entry = entries.get(key) ?? { making: make(), users: 0 }
    entries.set(key, entry)
    entry.users++
    const forget = () => entries.get(key) === entry && entries.delete(key)
    const value = await entry.making.catch((error: unknown) => {
      forget()
      throw error
    })
    let isDisposed = false
    function removeIfIdle(): void {
      clearTimeout(entry.timer)
      if (entry.users > 0 || isDisposed) return
      isDisposed = true
      forget()
      dispose(value)
    }
    function release(isSpoilt = false): void {
      if (isSpoilt) forget()
      if (entry.users === 1 && entries.get(key) === entry) {
        // Before this one counts as idle, since it may be the earlier one too.
        removeIdle()
        removeIdle = removeIfIdle
        entry.timer = setTimeout(removeIfIdle, IDLE_MS).unref()
      }
      entry.users--
      if (entries.get(key) !== entry) removeIfIdle()
    }
    return { value, release }
  }

  return { lease, removeIdle: () => removeIdle() }
}
