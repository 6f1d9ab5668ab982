/** For a long loop of synchronous work: await the result on each round, and an interrupt gets its chance. */
export function createPacer(signal: AbortSignal | undefined, stride = 200): () => Promise<void> | undefined {
  let rounds = 0
  return () => {
    if (++rounds % stride !== 0) return undefined
    return new Promise((resolve) => setImmediate(resolve)).then(() => signal?.throwIfAborted())
  }
}
