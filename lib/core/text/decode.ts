import { isUtf8 } from 'node:buffer'
import { readFileSync } from 'node:fs'
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { warnOnce } from '../surroundings.ts'

export interface DecodedText {
  /** Without the byte order mark; line endings are as they were. */
  text: string
  encoding: 'utf-8' | 'utf-16le' | 'utf-16be' | 'windows-1252'
  bom: boolean
}

/** Follows a byte order mark. With none, bytes that are not UTF-8 are read as Windows-1252. */
export function decodeText(bytes: Uint8Array): DecodedText {
  const marked = getBOMEncoding(bytes)
  const encoding = marked ?? (isUtf8(bytes) ? 'utf-8' : 'windows-1252')
  return { text: legacyHookDecode(bytes, encoding), encoding, bom: marked !== null }
}

/** The text of a file, or of `bytes` that came from it. A file that is not Unicode is named in a warning. */
export function readTextFile(file: string, bytes: Uint8Array = readFileSync(file)): string {
  const { text, encoding } = decodeText(bytes)
  if (encoding === 'windows-1252')
    warnOnce(`${file} is not Unicode, so it was read as Windows-1252 and may be garbled. Save it as UTF-8.`)
  return text
}
