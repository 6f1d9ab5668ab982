// Runs a command with no effect on the process: nothing here prints, exits, or changes the folder or the environment.

import type { CommandResult } from '../../hooks/inventory.ts'
import type { Environment, Log } from '../../hooks/plugin.ts'
import { type Command, kebabCase, wordsFor } from './command.ts'
import type { Context, FlagChanges, Outcome } from './context.ts'
import { describeError, Interrupt } from './errors.ts'
import { buildNext, Unmet } from './next.ts'
import { openContext, type Shipped } from './open-context.ts'
import { shellLine } from './process/quote.ts'
import { withSurroundings } from './surroundings.ts'

/** A row of a script's table, with all that it needs to run. */
export interface NamedCommand extends Command {
  script: string
  name: string
  shipped: Shipped
}

export interface RunOptions {
  cwd: string
  env: Environment
  signal: AbortSignal
  log: Log
  /** The shell words that start the script, for a `next`. Default: the script's name. */
  launcher?(): string
  /** The command line again with flags changed, for a `next`. Default: one that is made from the input. */
  repeat?: Context['repeat']
}

/** A finished command, ready to print. */
export interface Report {
  result: CommandResult
  exitCode: number
  text?: string
  /** What was thrown, for `--verbose`. */
  thrown?: unknown
}

function exitCodeOf({ next, failed, error }: Outcome): number {
  if (next) return 3
  return failed || error ? 1 : 0
}

export function reportOf(command: string, outcome: Outcome): Report {
  const { fields, text, error, next, exitCode = exitCodeOf(outcome) } = outcome
  return { result: { ok: exitCode === 0, command, ...fields, next, error }, exitCode, text }
}

export function reportOfError(command: string, thrown: unknown): Report {
  const exitCode = thrown instanceof Interrupt ? thrown.exitCode : 2
  return { result: { ok: false, command, error: describeError(thrown) }, exitCode, thrown }
}

/** By now the work is done, so a handler's error cannot mean that nothing was changed. */
async function fireCommandEnd(report: Report, ctx: Context): Promise<Report> {
  if (ctx.bus.listeners('commandEnd').length === 0) return report
  try {
    await ctx.bus.call('commandEnd', { ...report.result, exit_code: report.exitCode }, ctx)
    return report
  } catch (thrown) {
    const error = describeError(thrown)
    if (report.exitCode === 0) return { ...report, result: { ...report.result, ok: false, error }, exitCode: 1, thrown }
    ctx.log.warn(error.message)
    return report
  }
}

async function runUntilUnmet(command: Command, input: Record<string, unknown>, ctx: Context): Promise<Outcome> {
  try {
    return await command.run(input as never, ctx)
  } catch (error) {
    if (!(error instanceof Unmet)) throw error
    return { fields: {}, next: await buildNext(ctx, error.need) }
  }
}

function rejectOnAbort(signal: AbortSignal): Promise<never> {
  return new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)))
}

/** Moves the passwords in flags to the environment, so that no command line that is printed or stored has them. */
function withoutPasswords({ flags = {} }: Command, given: Record<string, unknown>, options: RunOptions) {
  const input = { ...given }
  const shown: FlagChanges = {}
  let { env, repeat } = options
  for (const [key, { splitSecret }] of Object.entries(flags)) {
    const written = given[key]
    if (!splitSecret || typeof written !== 'string') continue
    const split = splitSecret(written)
    const [variable] = Object.keys(split.env)
    if (variable === undefined) continue
    input[key] = split.value
    shown[kebabCase(key)] = split.value
    env = { ...env, ...split.env }
    repeat = options.repeat && ((changes) => options.repeat?.({ ...shown, ...changes }) ?? '')
    const remedy = `Put it in ${variable} instead, which the commands that are printed here will need`
    options.log.warn(`The password in --${kebabCase(key)} can be seen in the list of processes. ${remedy}.`)
  }
  return { input, options: { ...options, env, repeat } }
}

/** `input` holds the flags and arguments by their keys in the command's row. A failure comes back as a report. */
export async function runCommand(
  command: NamedCommand,
  input: Record<string, unknown>,
  options: RunOptions,
): Promise<Report> {
  let safe: ReturnType<typeof withoutPasswords>
  try {
    safe = withoutPasswords(command, input, options)
  } catch (error) {
    return reportOfError(command.name, error)
  }
  return runInContext(command, safe.input, safe.options)
}

function runInContext(command: NamedCommand, input: Record<string, unknown>, options: RunOptions): Promise<Report> {
  const { script, name, shipped, survivesBadConfig } = command
  const { cwd, env, signal, log, launcher = () => script } = options
  const lineFromInput = (changes?: FlagChanges) =>
    `${launcher()} ${shellLine([name, ...wordsFor(command, input, changes)])}`
  const configFlag: Context['configFlag'] = input.noConfig ? false : (input.config as string | undefined)
  const repeat = options.repeat ?? lineFromInput
  const known = { script, command: name, cwd, signal, log, configFlag, jsonFlag: input.json === true, repeat }

  return withSurroundings(env, log, async () => {
    let ctx: Context | undefined
    try {
      signal.throwIfAborted()
      const rootFlag = input.root as string | undefined
      const opening = openContext({ known, shipped, launcher, rootFlag, survivesBadConfig })
      // A config is the user's code, and may never finish loading.
      ctx = await Promise.race([opening, rejectOnAbort(signal)])
      const outcome = await runUntilUnmet(command, input, ctx)
      return await fireCommandEnd(reportOf(name, outcome), outcome.ranUnder ?? ctx)
    } catch (error) {
      const report = reportOfError(name, error)
      return ctx ? fireCommandEnd(report, ctx) : report
    }
  })
}
