import { collectGarbage } from '../../../lib/core/memory.ts'

/** Longer lines reach the log, but are not read: parsing one takes several times its size in memory. */
export const MAX_LINE_MEGABYTES = 8

const NEWLINE = 10

/** Cuts a byte stream into lines, in bounded memory. A line over the limit is given as `undefined`. */
export function splitLines(onLine: (line: string | undefined) => void) {
  const limit = MAX_LINE_MEGABYTES * 2 ** 20
  // Pages of this are only really taken once a line is long enough to touch them.
  const pending = Buffer.allocUnsafeSlow(limit)
  let size = 0
  const keep = (part: Buffer) => {
    if (size + part.length <= limit) part.copy(pending, size)
    size += part.length
  }
  const flush = () => {
    const line = size > limit ? undefined : pending.toString('utf8', 0, size)
    const large = size > 2 ** 21
    size = 0
    if (line !== '') onLine(line)
    if (large) setImmediate(collectGarbage)
  }
  return {
    push(chunk: Buffer) {
      let start = 0
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
        keep(chunk.subarray(start, end))
        flush()
        start = end + 1
      }
      keep(chunk.subarray(start))
    },
    end: flush,
  }
}
