import type { CommandResult } from '../../hooks/inventory.ts'
import type { Next } from '../../hooks/next-schema.ts'
import { messageOf } from '../core/errors.ts'
import type { Report } from '../core/run-command.ts'
import type { Terminal } from './terminal.ts'

function describeNext({ action, need, reason, ...steps }: Next): string {
  const order = ['ask', 'prompt', 'write', 'run', 'then'] as const
  const lines = order.filter((key) => steps[key] !== '').map((key) => `  ${key}: ${steps[key]}`)
  return [`need ${need} (${action}). ${reason}`, ...lines].join('\n')
}

function printProblems({ error, next }: CommandResult, terminal: Terminal): void {
  if (error) {
    terminal.stderr('error', error.message)
    terminal.stderr('hint', error.hint)
  }
  if (next) terminal.stderr('next', describeNext(next))
}

/** Prints a report, and gives the exit code. A result that nobody received is a failure, whatever it said. */
export function printReport({ result, text, thrown, exitCode }: Report, terminal: Terminal, json: boolean): number {
  for (let error = thrown; error instanceof Error; error = error.cause) terminal.log.debug(error.stack ?? error.message)
  let isWritten = true
  try {
    terminal.stdout(json ? JSON.stringify(result) : (text ?? ''))
  } catch (error) {
    isWritten = false
    terminal.stderr('error', `The result could not be written to stdout: ${messageOf(error)}`)
    terminal.stderr('hint', 'Free some disk space, or redirect it elsewhere. What the command changed stays changed.')
  }
  if (!json || !isWritten) printProblems(result, terminal)
  const wasInterrupted = exitCode > 128
  return isWritten || wasInterrupted ? exitCode : 2
}
