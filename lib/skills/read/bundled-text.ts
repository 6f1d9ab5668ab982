import { closeSync, openSync, readSync } from 'node:fs'
import { decodeText } from '../../core/text/decode.ts'
import { withUnixLineEnds } from '../../core/text/text.ts'
import { MAX_SKILL_MEGABYTES } from '../skill-file.ts'

/** Serves every read, since thousands of new buffers keep the garbage collector busy. A file that fills it is too large. */
let scratch: Buffer | undefined

/** A bundled file's bytes, which hold only until the next read; `undefined` if it is over the size limit. */
export function readBundledBytes(dir: string, path: string): Buffer | undefined {
  scratch ??= Buffer.allocUnsafe(MAX_SKILL_MEGABYTES * 2 ** 20 + 1)
  const descriptor = openSync(`${dir}/${path}`, 'r')
  try {
    const size = readSync(descriptor, scratch, 0, scratch.length, 0)
    return size < scratch.length ? scratch.subarray(0, size) : undefined
  } finally {
    closeSync(descriptor)
  }
}

/** A text as `readForSearch` gives it: one character for each byte of its UTF-8. */
export const asBytes = (text: string) => Buffer.from(text).toString('latin1')

/**
 * A bundled file for a search, with one character for each byte. That is much quicker to make and to search than its
 * text, and ASCII reads the same in both. `undefined` if it is binary or over the size limit.
 */
export function readForSearch(dir: string, path: string): string | undefined {
  const bytes = readBundledBytes(dir, path)
  if (bytes && !bytes.includes(0)) return withUnixLineEnds(bytes.toString('latin1'))
  // Zeros side by side are in no text, not even in UTF-16, and decoding a font or an image is slow.
  if (!bytes || bytes.subarray(0, 512).includes('\0\0\0')) return undefined
  // Without its zeros, UTF-16 with no byte order mark reads as ASCII.
  return asBytes(withUnixLineEnds(decodeText(bytes).text.replaceAll('\0', '')))
}
