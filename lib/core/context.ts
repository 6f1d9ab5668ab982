import type { Next } from '../../hooks/next-schema.ts'
import type { HookContext } from '../../hooks/plugin.ts'
import type { Bus } from './bus.ts'
import type { Problem } from './errors.ts'

/** Flags to set on a repeated command line, by their written names. `true` is a switch; `false` takes a flag away. */
export type FlagChanges = Record<string, string | string[] | boolean>

/** What features get: all that a plugin sees, and the means to fire hooks. */
export interface Context extends HookContext {
  cwd: string
  bus: Bus
  /** The config file in force, if there is one. */
  configFile?: string
  /** The value of `--config`, which a command that we print for later must carry too. */
  configFlag?: string
  /** Why the config did not load. Only a command that asks to run on the defaults ever sees this. */
  configProblem?: Problem
  /** This command line again, with flags changed, ready for a shell. */
  repeat(changes?: FlagChanges): string
  /** This context under the config that some stored work was made with, unless `--config` names another. */
  underConfig(file: string | undefined): Promise<Context>
}

/** What a command hands back to be printed. */
export interface Outcome<Fields extends object = object> {
  fields: Fields
  /** What a person reads in place of the JSON. */
  text?: string
  /** It ran, and the answer is no. */
  failed?: boolean
  error?: Problem
  next?: Next
  /** For work that was interrupted, and still has something to say. */
  exitCode?: number
  /** The context whose plugins hear `commandEnd`, if the work was done under another config. */
  ranUnder?: Context
}

export function createContext(parts: Omit<Context, 'runAgent' | 'exec' | 'launcher'>, launcher: () => string): Context {
  const ctx: Context = {
    ...parts,
    // Finding it searches PATH, which most commands never need.
    get launcher() {
      return launcher()
    },
    runAgent: async (options) => (await import('./agent.ts')).runAgent(options, ctx),
    exec: async (line, options) =>
      (await import('./shell.ts')).runCommandLine(line, { cwd: ctx.root, ...options, signal: ctx.signal }),
  }
  return ctx
}

/** A context for cleaning up, which must go on after an interrupt. */
export const uninterrupted = (ctx: Context) =>
  createContext({ ...ctx, signal: new AbortController().signal }, () => ctx.launcher)
