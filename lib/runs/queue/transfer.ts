// Moves a file's bytes through Redis, in pieces, so that no command keeps the server or the connection busy for long.

import pMap from 'p-map'
import { type ContentStore, hashBytes } from '../content.ts'
import type { Connection } from './connection.ts'

const PIECE_BYTES = 2 ** 20

/** Calls `move` for several files at a time, which hides the time that each request spends on the way. */
export async function forEachFile<T>(hashes: string[], move: (hash: string) => Promise<T>): Promise<T[]> {
  // An error is held back until all have ended, so that nothing is written after the caller has cleared up.
  const errors: unknown[] = []
  const attempt = async (hash: string) =>
    errors.length > 0 ? undefined : move(hash).catch((error) => void errors.push(error))
  const results = await pMap(hashes, attempt, { concurrency: 8 })
  if (errors.length > 0) throw errors[0]
  return results as T[]
}

export const countPieces = (size: number) => Math.max(1, Math.ceil(size / PIECE_BYTES))

export async function upload({ redis, askAll }: Connection, key: string, bytes: Buffer, keptMs: number): Promise<void> {
  for (let at = 0; at < countPieces(bytes.length); at++) {
    const piece = bytes.subarray(at * PIECE_BYTES, (at + 1) * PIECE_BYTES)
    await askAll(redis.multi().hset(key, String(at), piece).pexpire(key, keptMs))
  }
}

/** `undefined` if Redis does not hold the whole of the content with that hash. */
export async function download({ redis, ask }: Connection, key: string, hash: string): Promise<Buffer | undefined> {
  const pieces: Buffer[] = []
  for (let isLast = false; !isLast; ) {
    const piece = await ask(redis.hgetBuffer(key, String(pieces.length)))
    if (piece) pieces.push(piece)
    isLast = piece?.length !== PIECE_BYTES
  }
  return (await hashBytes(pieces)) === hash ? Buffer.concat(pieces) : undefined
}

/** Puts a file in the store, and says whether Redis had it. */
export async function downloadTo(content: ContentStore, connection: Connection, key: string, hash: string) {
  const bytes = await download(connection, key, hash)
  if (bytes) await content.putBytes(bytes)
  return bytes !== undefined
}
