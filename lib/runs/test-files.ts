// The files in which users write a skill's tests: scenarios and trigger queries.

import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Context } from '../core/context.ts'
import { UserError } from '../core/errors.ts'
import { statOf } from '../core/files/paths.ts'
import { makeScratchDir } from '../core/files/scratch.ts'
import { buildNext } from '../core/next.ts'
import { readTextFile } from '../core/text/decode.ts'
import { withUnixLineEnds } from '../core/text/text.ts'

const MAX_FILE_MEGABYTES = 5

/** `hint` says what to do about a file that is too large. */
export function readTestFile(file: string, hint = 'Give bulky material to the run as an input file.'): string {
  if ((statOf(file)?.size ?? 0) > MAX_FILE_MEGABYTES * 2 ** 20)
    throw new UserError('scenario.invalid', `${file}: it is larger than ${MAX_FILE_MEGABYTES} MB`, { hint })
  return withUnixLineEnds(readTextFile(file))
}

/** A `next` that has the calling agent write a skill's tests at `write`. */
export function askForTests(reason: string, write: string, prompt: { name: string; text: string }, ctx: Context) {
  const file = join(makeScratchDir(), prompt.name)
  writeFileSync(file, prompt.text)
  return buildNext(ctx, { action: 'analyse', need: 'scenarios', reason, prompt: file, write })
}
