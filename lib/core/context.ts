import { setMaxListeners } from 'node:events'
import type { Next } from '../../hooks/next-schema.ts'
import type { HookContext } from '../../hooks/plugin.ts'
import type { Agent } from './agent/agent.ts'
import type { Bus } from './bus/bus.ts'
import type { Problem } from './errors.ts'
import { shellLine } from './process/quote.ts'
import { environment } from './surroundings.ts'

/** Flags to set on a repeated command line, by their written names. `true` is a switch; `false` takes a flag away. */
export type FlagChanges = Record<string, string | string[] | boolean>

/** What features get: all that a plugin sees, and the means to fire hooks. */
export interface Context extends HookContext {
  cwd: string
  bus: Bus
  agent: Agent
  /** Claude Code, which is there even when its plugin is disabled for one of the user's. */
  defaultAgent: Agent
  /** The config file in force, if there is one. */
  configFile?: string
  /** The value of `--config`, or `false` for `--no-config`. */
  configFlag?: string | false
  /** Why the config did not load. Only a command that asks to run on the defaults ever sees this. */
  configProblem?: Problem
  /** This command line again, with flags changed, ready for a shell. */
  repeat(changes?: FlagChanges): string
  /** Whether --json was given. */
  jsonFlag?: boolean
  /** This context under the config with which stored work was made in `repo`, unless a flag says otherwise. */
  underConfig(file: string | undefined, repo: string): Promise<Context>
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

export function createContext(
  parts: Omit<Context, 'runAgent' | 'exec' | 'spawn' | 'copyInto' | 'secrets' | 'launcher' | 'env'>,
  launcher: () => string,
): Context {
  // Every run under way listens for the interrupt, and Node takes more than ten listeners for a leak.
  setMaxListeners(0, parts.signal)
  const ctx: Context = {
    ...parts,
    env: environment(),
    // Finding it searches PATH, which most commands never need.
    get launcher() {
      return launcher()
    },
    runAgent: async (options) => (await import('./agent/run.ts')).runAgent(options, ctx),
    exec: async (line, options = {}) => (await import('./process/start.ts')).runCommandLine(line, options, ctx),
    spawn: async (options) => (await import('./process/start.ts')).spawnProgram(options, ctx),
    copyInto: async (worktree, name, source) =>
      (await import('./files/links.ts')).copyInto(worktree, name, source, ctx.log),
    secrets: async () => (await import('./secrets/secrets.ts')).secretsOf(ctx),
  }
  return ctx
}

/** A context for cleaning up, which must go on after an interrupt. */
export const uninterrupted = (ctx: Context) =>
  createContext({ ...ctx, signal: new AbortController().signal }, () => ctx.launcher)

/** One of this script's commands, ready for a shell, with the flags that give it the same config as this one. */
export function commandLine({ launcher, configFlag, configFile }: Context, name: string, ...words: string[]): string {
  const config = []
  if (configFlag === false) config.push('--no-config')
  else if (configFlag !== undefined) config.push('--config', configFile ?? configFlag)
  return `${launcher} ${shellLine([name, ...config, ...words])}`
}
