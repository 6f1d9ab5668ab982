// Opens a file for a search: as text, and member by member if it is an archive.

import { gunzipSync } from 'node:zlib'
import { unzipSync } from 'fflate'
import { messageOf } from '../errors.ts'

const MAX_UNPACKED_MEGABYTES = 200
const MAX_DEPTH = 3

export interface Content {
  /** The member's path in the archive; empty for the file itself. */
  member: string
  /** Its bytes as Latin-1, so that no encoding hides an ASCII key and every byte can be written back. */
  text: string
  /** Why this archive could not be opened, or not all of it. */
  unread?: string
}

const TAR_BLOCK = 512

function tarMembers(bytes: Buffer): [string, Uint8Array][] {
  const members: [string, Uint8Array][] = []
  for (let at = 0; at + TAR_BLOCK <= bytes.length && bytes[at] !== 0; ) {
    const name = bytes.toString('utf8', at, at + 100).split('\0', 1)[0] ?? ''
    const size = Math.max(0, Number.parseInt(bytes.toString('latin1', at + 124, at + 136), 8) || 0)
    members.push([name, bytes.subarray(at + TAR_BLOCK, at + TAR_BLOCK + size)])
    at += TAR_BLOCK * (1 + Math.ceil(size / TAR_BLOCK))
  }
  return members
}

/** Archives that we know by their first bytes, and cannot open: 7-Zip, RAR, xz, bzip2 and Zstandard. */
const OTHER_ARCHIVE = /^(?:377abcaf271c|526172211a07|fd377a585a00|425a683.3141|28b52ffd)/

/** The members of a zip, gzip or tar archive; none for any other file. */
function membersOf(bytes: Buffer, room: { bytes: number }): [string, Uint8Array][] {
  const start = bytes.toString('hex', 0, 6)
  if (OTHER_ARCHIVE.test(start)) throw new Error('only zip, gzip and tar archives are opened')
  if (bytes.toString('latin1', 257, 262) === 'ustar') return tarMembers(bytes)
  function fits(size: number): true {
    room.bytes -= size
    if (room.bytes <= 0) throw new Error(`it unpacks to more than ${MAX_UNPACKED_MEGABYTES} MB`)
    return true
  }
  if (start.startsWith('504b0304'))
    return Object.entries(unzipSync(bytes, { filter: ({ originalSize }) => fits(originalSize) }))
  if (!start.startsWith('1f8b08')) return []
  const unpacked = gunzipSync(bytes, { maxOutputLength: Math.max(1, room.bytes) })
  fits(unpacked.length)
  return [['', unpacked]]
}

/** A file's own content, and then that of each member, where it is an archive. */
export function* contentsOf(file: Buffer): Generator<Content> {
  const room = { bytes: MAX_UNPACKED_MEGABYTES * 2 ** 20 }
  function* open(member: string, bytes: Buffer, depth: number): Generator<Content> {
    const text = bytes.toString('latin1')
    let members: [string, Uint8Array][] = []
    let unread: string | undefined
    try {
      members = membersOf(bytes, room)
    } catch (error) {
      unread = messageOf(error)
    }
    if (members.length > 0 && depth === MAX_DEPTH) unread = `it lies within ${MAX_DEPTH} other archives`
    yield { member, text, unread }
    for (const [name, inner] of unread ? [] : members) {
      const path = [member, name].filter(Boolean).join('/')
      yield* open(path, Buffer.from(inner.buffer, inner.byteOffset, inner.length), depth + 1)
    }
  }
  yield* open('', file, 0)
}

/** The texts to search in a content. Without its zeros, UTF-16 reads as ASCII. */
export const readingsOf = ({ text }: Content): string[] =>
  text.includes('\0') ? [text, text.replace(/^(?:\xff\xfe|\xfe\xff)/, '').replaceAll('\0', '')] : [text]
