import type { CommandResult } from '../../hooks/inventory.ts'
import type { Next } from '../../hooks/next-schema.ts'
import type { Outcome } from '../core/context.ts'
import { describeError, Interrupt } from '../core/errors.ts'
import type { Terminal } from './terminal.ts'

/** A finished command, ready to print. */
export interface Report {
  result: CommandResult
  exitCode: number
  text?: string
  /** What was thrown, for `--verbose`. */
  thrown?: unknown
}

export function reportOf(command: string, outcome: Outcome): Report {
  const { fields, text, failed, error, next, exitCode = next ? 3 : failed || error ? 1 : 0 } = outcome
  return { result: { ok: exitCode === 0, command, ...fields, next, error }, exitCode, text }
}

export function reportOfError(command: string, thrown: unknown): Report {
  const exitCode = thrown instanceof Interrupt ? thrown.exitCode : 2
  return { result: { ok: false, command, error: describeError(thrown) }, exitCode, thrown }
}

function describeNext({ action, need, reason, ...steps }: Next): string {
  const order = ['ask', 'prompt', 'write', 'run', 'then'] as const
  const lines = order.filter((key) => steps[key] !== '').map((key) => `  ${key}: ${steps[key]}`)
  return [`need ${need} (${action}). ${reason}`, ...lines].join('\n')
}

export function printReport({ result, text, thrown }: Report, terminal: Terminal, json: boolean): void {
  for (let error = thrown; error instanceof Error; error = error.cause) terminal.log.debug(error.stack ?? error.message)
  terminal.stdout(json ? JSON.stringify(result) : (text ?? ''))
  if (json) return
  if (result.error) {
    terminal.stderr('error', result.error.message)
    terminal.stderr('hint', result.error.hint)
  }
  if (result.next) terminal.stderr('next', describeNext(result.next))
}
