import { isUtf8 } from 'node:buffer'
import { readFileSync } from 'node:fs'
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { UserError } from '../errors.ts'
import { warnOnce } from '../surroundings.ts'

export interface DecodedText {
  /** Without the byte order mark; line endings are as they were. */
  text: string
  encoding: 'utf-8' | 'utf-16le' | 'utf-16be' | 'windows-1252'
  bom: boolean
}

export const SAVE_AS_UTF8 = 'Save it as UTF-8.'

/** These follow the name of a file. UTF-16 with no byte order mark is full of zeros, as a binary file is. */
export const NOT_TEXT = 'is not text, or is UTF-16 with no byte order mark'
export const NOT_UNICODE = 'is not Unicode, so it was read as Windows-1252 and may be garbled'

/** Follows a byte order mark. Other bytes that are not UTF-8 are read as Windows-1252. It gives no message. */
export function decodeText(bytes: Uint8Array): DecodedText {
  const marked = getBOMEncoding(bytes)
  if (marked === 'utf-8' && !isUtf8(bytes)) return decodeText(bytes.subarray(3))
  const encoding = marked ?? (isUtf8(bytes) ? 'utf-8' : 'windows-1252')
  return { text: legacyHookDecode(bytes, encoding), encoding, bom: marked !== null }
}

/** The "binary data bytes" of the WHATWG's MIME Sniffing standard. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
const BINARY_BYTE = /[\0-\x08\x0b\x0e-\x1a\x1c-\x1f]/

/** Any bytes decode as Windows-1252, so more is asked of such a text than of Unicode. */
export const isBinary = ({ text, encoding }: DecodedText) =>
  encoding === 'windows-1252' ? BINARY_BYTE.test(text) : text.includes('\0')

export function warnUnlessUnicode(file: string, { encoding }: DecodedText): void {
  if (encoding === 'windows-1252') warnOnce(`${file} ${NOT_UNICODE}. ${SAVE_AS_UTF8}`)
}

export const notTextError = (file: string) =>
  new UserError('file.not-text', `${file} ${NOT_TEXT}`, { hint: SAVE_AS_UTF8 })

/** The text of a file, or of `bytes` that came from it. It refuses a binary file, and warns of one that is not Unicode. */
export function readTextFile(file: string, bytes: Uint8Array = readFileSync(file)): string {
  const decoded = decodeText(bytes)
  if (isBinary(decoded)) throw notTextError(file)
  warnUnlessUnicode(file, decoded)
  return decoded.text
}
