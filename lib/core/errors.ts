export interface Problem {
  code: string
  message: string
  hint: string
}

/** A fault that the user can fix: it says what, where, and what to do. */
export class UserError extends Error {
  override readonly name = 'UserError'
  readonly code: string
  readonly hint: string

  constructor(code: string, message: string, options: { hint: string; cause?: unknown }) {
    super(message, { cause: options.cause })
    this.code = code
    this.hint = options.hint
  }
}

/** The reason with which a command's signal fires on SIGINT, SIGTERM or SIGHUP. */
export class Interrupt extends Error {
  override readonly name = 'Interrupt'
  readonly exitCode: number

  constructor(signal: string, exitCode: number) {
    super(`Interrupted by ${signal}`)
    this.exitCode = exitCode
  }
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error))

/** The hint for an error that wraps this one: its own, if it has any. */
export const hintOf = (error: unknown, otherwise: string) => (error instanceof UserError ? error.hint : otherwise)

/** The `code` of a system error, such as `ENOENT`. */
export const codeOf = (error: unknown) => (error as NodeJS.ErrnoException | undefined)?.code

const SYSTEM_HINTS: Record<string, string> = {
  EACCES: 'Check the owner and the permissions of that path.',
  EPERM: 'Check the owner and the permissions of that path.',
  EROFS: 'Choose a folder that can be written to.',
  ENOSPC: 'Free some disk space, then run the command again.',
  ENOTDIR: 'A part of that path is a file where a folder is needed.',
  EEXIST: 'Something else is already at that path: move it, or choose another.',
}

export function describeError(error: unknown): Problem {
  const message = messageOf(error)
  if (error instanceof UserError) return { code: error.code, message, hint: error.hint }
  if (error instanceof Interrupt) return { code: 'interrupted', message, hint: 'Run the command again.' }
  const hint = SYSTEM_HINTS[codeOf(error) ?? '']
  if (hint) return { code: 'system', message, hint }
  return { code: 'internal', message, hint: 'Run the command again with --verbose to see where it failed.' }
}
