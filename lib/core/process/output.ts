// Logs and splits the output of a program that may print without end.

import { appendFileSync, closeSync, fstatSync, openSync, readSync } from 'node:fs'

/** Longer lines reach the log, but are not read: parsing one takes several times its size in memory. */
export const MAX_LINE_MEGABYTES = 32

/** Asking for room for the longest line at every start would cost a garbage collection each time. */
const USUAL_LINE_BYTES = 2 ** 18

const NEWLINE = 10

/** Cuts a byte stream into lines, in bounded memory. */
export function splitLines(onLine: (line: string) => void, onLongLine: () => void) {
  const limit = MAX_LINE_MEGABYTES * 2 ** 20
  let pending = Buffer.allocUnsafeSlow(USUAL_LINE_BYTES)
  let size = 0
  const keep = (part: Buffer) => {
    if (size + part.length > pending.length && pending.length < limit) {
      // The system gives this memory only once a line is long enough to touch it.
      const whole = Buffer.allocUnsafeSlow(limit)
      pending.copy(whole, 0, 0, size)
      pending = whole
    }
    if (size + part.length <= limit) part.copy(pending, size)
    size += part.length
  }
  const flush = () => {
    const length = size
    size = 0
    if (length > limit) onLongLine()
    else onLine(pending.toString('utf8', 0, length))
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
    end() {
      if (size > 0) flush()
    },
  }
}

/** Half a line from a killed run would swallow the next run's first event, so it is ended. */
export function prepareLog(file: string): void {
  const fd = openSync(file, 'a+')
  const { size } = fstatSync(fd)
  const last = Buffer.alloc(1, NEWLINE)
  if (size > 0) readSync(fd, last, 0, 1, size - 1)
  closeSync(fd)
  if (last[0] !== NEWLINE) appendFileSync(file, '\n')
}
