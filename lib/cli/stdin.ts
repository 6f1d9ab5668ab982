import type { Readable } from 'node:stream'
import { UserError } from '../core/errors.ts'
import { readTextFile } from '../core/text/decode.ts'

const MAX_MEGABYTES = 10

/** All of stdin as text. A terminal is refused: no command waits for a person. */
export async function readAll(stdin: Readable & { isTTY?: boolean }, signal: AbortSignal): Promise<string> {
  const hint = 'Pipe the text in, or redirect a file with <.'
  if (stdin.isTTY) throw new UserError('usage', '- reads from stdin, which is a terminal', { hint })
  signal.addEventListener('abort', () => stdin.destroy(signal.reason))
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of stdin) {
    chunks.push(chunk)
    size += chunk.length
    if (size <= MAX_MEGABYTES * 2 ** 20) continue
    throw new UserError('input.too-large', `stdin holds more than ${MAX_MEGABYTES} MB, the most that a command takes`, {
      hint: 'Put the material in a file, and name that file in the text.',
    })
  }
  return readTextFile('The text on stdin', Buffer.concat(chunks))
}
