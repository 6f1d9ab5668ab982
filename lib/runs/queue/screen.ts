// Keeps secrets out of the queue. It finds those that reports mask, and leaves the rest to the user's care.

import { isDeepStrictEqual } from 'node:util'
import type { Context } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { filterByGlob } from '../../core/files/glob.ts'
import { unique } from '../../core/lists.ts'
import { isPlaceholder } from '../../core/secrets/patterns.ts'
import { secretsOf } from '../../core/secrets/secrets.ts'
import { secretsInEnvironment } from '../../core/secrets/values.ts'

const MAX_NAMED = 30

/** Whether the config says that what looks like a secret in this file is none. */
export const isDeclaredHarmless = (path: string, { config }: Context) =>
  (config.queue?.notSecret ?? []).some((glob) => filterByGlob([path], glob).length > 0)

export const holdsSecret = (path: string, bytes: Buffer, ctx: Context) =>
  secretsOf(ctx).maskFile(path, bytes) !== bytes && !isDeclaredHarmless(path, ctx)

export function secretError(where: string, names: string[]): UserError {
  const all = unique(names)
  const listed = [...all.slice(0, MAX_NAMED), ...(all.length > MAX_NAMED ? [`and ${all.length - MAX_NAMED} more`] : [])]
  const message = `No secret may go through the queue, and there seems to be one in ${where}: ${listed.join(', ')}`
  return new UserError('queue.secret', message, {
    hint:
      "Take it out, and put it in the workers' own environment if the runs need it. If it is no secret, list the file " +
      'under queue.notSecret in the config. Or run without --queue.',
  })
}

/** The names of the variables that hold secrets. A plain word counts only under a name that leaves no doubt. */
const findSecretVariables = (env: Record<string, string>) =>
  Object.entries(env).flatMap(([name, written]) => {
    const isNamed = /PASS|SECRET|TOKEN/i.test(name) || written.includes('://')
    const found = secretsInEnvironment({ [name]: written })
    return found.some(({ level, value }) => level !== 'ordinary' || (isNamed && !isPlaceholder(value))) ? [name] : []
  })

export function refuseSecretText(given: { source: string; text: unknown; env: Record<string, string> }, ctx: Context) {
  const { source, text, env } = given
  if (isDeclaredHarmless(source, ctx)) return
  const variables = findSecretVariables(env)
  if (variables.length > 0) throw secretError(`the variables that ${source} sets`, variables)
  if (!isDeepStrictEqual(secretsOf(ctx).mask(text), text)) throw secretError('the text of a scenario', [source])
}
