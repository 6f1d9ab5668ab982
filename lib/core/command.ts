import type { Context, FlagChanges, Outcome } from './context.ts'
import { GLOBAL_FLAGS } from './flags.ts'

export interface Flag {
  /** `list` may be repeated. */
  type: 'switch' | 'text' | 'number' | 'list'
  /** What the help calls its value. */
  value?: string
  help: string
  required?: boolean
  choices?: readonly string[]
  /** For a number. With no `min` it must be above zero. */
  min?: number
  max?: number
  whole?: boolean
  /** For a value that may hold a password: gives it without that, and the variables that hold the password instead. */
  splitSecret?(value: string): { value: string; env: Record<string, string> }
}

export interface Argument {
  help: string
  required?: boolean
  /** Takes all the remaining arguments. */
  many?: boolean
  /** `-` reads it from stdin. */
  stdin?: boolean
}

type Flags = Record<string, Flag>
type Arguments = Record<string, Argument>

type Choice<F> = F extends { choices: readonly (infer C)[] } ? C : string
type FlagValue<F extends Flag> = { switch: boolean; text: Choice<F>; number: number; list: Choice<F>[] }[F['type']]
type Optional<Spec, Value> = Spec extends { required: true } ? Value : Value | undefined

export type Input<F extends Flags, A extends Arguments> = { [K in keyof F]: Optional<F[K], FlagValue<F[K]>> } & {
  [K in keyof A]: A[K] extends { many: true } ? string[] : Optional<A[K], string>
}

/** One row of a script's table. Keys of `flags` are camelCase here and kebab-case on the command line. */
export interface Command<F extends Flags = Flags, A extends Arguments = Arguments> {
  summary: string
  /** The words after the command's name. */
  example: string
  flags?: F
  args?: A
  /** Runs on the defaults when the config does not load. */
  survivesBadConfig?: boolean
  run(input: Input<F, A>, ctx: Context): Promise<Outcome>
}

export interface Script {
  name: string
  summary: string
  commands: Record<string, Command>
  /** Reads a JSON argument, for a script that may also be called with one. */
  readCall?(json: string): Promise<{ command: string; input: Record<string, unknown>; fault?: Error }>
}

/** Types the input of `run` from the row's own flags and arguments. */
export const command = <
  const F extends Flags = Record<never, Flag>,
  const A extends Arguments = Record<never, Argument>,
>(
  row: Command<F, A>,
) => row as unknown as Command

export const kebabCase = (key: string) => key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)

/** The words that give a command this input, with `changes` made. What it has no flag or argument for is left out. */
export function wordsFor({ flags, args = {} }: Command, input: Record<string, unknown>, changes: FlagChanges = {}) {
  const given = Object.keys({ ...flags, ...GLOBAL_FLAGS }).map((key) => [kebabCase(key), input[key] ?? false])
  const flagWords = Object.entries({ ...Object.fromEntries(given), ...changes }).flatMap(([flag, value]) => {
    if (typeof value === 'boolean') return value ? [`--${flag}`] : []
    return [value].flat().map((item) => `--${flag}=${item}`)
  })
  const values = Object.keys(args).flatMap((key) => [input[key] ?? []].flat().map(String))
  return [...flagWords, '--', ...values]
}
