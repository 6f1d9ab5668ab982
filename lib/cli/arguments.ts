import { type Command, type Flag, kebabCase } from '../core/command.ts'
import { UserError } from '../core/errors.ts'
import { GLOBAL_FLAGS } from '../core/flags.ts'
import { didYouMean } from '../core/text/suggest.ts'

/** One flag with its value, or one argument, and the words that spelled it. */
export interface Token {
  flag?: string
  value?: string
  words: string[]
}

export const usageError = (message: string, hint: string) => new UserError('usage', message, { hint })

const flagsOf = (command?: Command) =>
  new Map(
    Object.entries<Flag>({ ...command?.flags, ...GLOBAL_FLAGS }).map(([key, flag]) => [kebabCase(key), { key, flag }]),
  )

/** A prompt such as "- fix the list" or "--force is broken" is text, not a flag. */
const FLAG = /^--?([a-zA-Z][\w-]*)(?:=(.*))?$/s

const isValue = (word: string | undefined) => word !== undefined && word !== '--' && !FLAG.test(word)

/** Splits a command line. It never fails, so that `--json` and `--help` hold even on a bad one. */
export function tokenize(argv: string[], command?: Command): Token[] {
  const known = flagsOf(command)
  const tokens: Token[] = []
  const rest = [...argv]
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === '--')
      return [...tokens, { flag: '', words: [word] }, ...rest.map((value) => ({ value, words: [value] }))]
    const [, name, inline] = FLAG.exec(word === '-h' ? '--help' : word) ?? []
    if (name === undefined) {
      tokens.push({ value: word, words: [word] })
      continue
    }
    const needsValue = inline === undefined && (known.get(name)?.flag.type ?? 'switch') !== 'switch'
    const following = needsValue && isValue(rest[0]) ? rest.splice(0, 1) : []
    tokens.push({ flag: name, value: inline ?? following[0], words: [word, ...following] })
  }
  return tokens
}

function flagValue(name: string, flag: Flag, value: string | undefined): unknown {
  if (flag.type === 'switch') {
    if (value === undefined) return true
    throw usageError(`--${name} takes no value`, `Write --${name} alone, or leave it out.`)
  }
  if (!value) {
    const fault = value === undefined ? 'needs a value' : 'is empty'
    throw usageError(`--${name} ${fault}`, `Write --${name} ${flag.value}.`)
  }
  if (flag.choices && !flag.choices.includes(value)) {
    throw usageError(`--${name} cannot be "${value}"`, didYouMean(value, flag.choices))
  }
  if (flag.type !== 'number') return value
  const number = Number(value)
  const { min, max, whole } = flag
  const inRange = (min === undefined ? number > 0 : number >= min) && number <= (max ?? Number.MAX_SAFE_INTEGER)
  if (inRange && (!whole || Number.isInteger(number))) return number
  const range = `${min === undefined ? 'above 0' : `from ${min}`}${max ? ` up to ${max}` : ''}`
  const hint = `Give ${flag.value} as a ${whole ? 'whole' : 'plain'} number ${range}.`
  throw usageError(`--${name} cannot be "${value}"`, hint)
}

/** The flags and arguments by their keys in the command's row. `help` is the command line that shows its help. */
export function readInput(tokens: Token[], command: Command, help: string): Record<string, unknown> {
  const known = flagsOf(command)
  const input: Record<string, unknown> = {}
  for (const { flag: name, value, words } of tokens) {
    if (!name) continue
    const row = known.get(name)
    if (!row) {
      const names = [...known.keys()].map((other) => `--${other}`)
      const hint = didYouMean(name, names, `See ${help}. Text that starts with - goes after --.`)
      throw usageError(`Unknown flag ${words[0]}`, hint)
    }
    const parsed = flagValue(name, row.flag, value)
    if (row.flag.type !== 'list' && (input[row.key] ?? parsed) !== parsed) {
      throw usageError(`--${name} is given twice`, 'It takes one value: keep one of them.')
    }
    input[row.key] = row.flag.type === 'list' ? [...((input[row.key] as unknown[]) ?? []), parsed] : parsed
  }
  for (const [name, { key, flag }] of known) {
    if (flag.required && input[key] === undefined)
      throw usageError(`--${name} is missing`, `Add --${name} ${flag.value}.`)
  }
  const values = tokens.filter((token) => token.flag === undefined).map((token) => token.value)
  for (const [key, argument] of Object.entries(command.args ?? {})) {
    if (argument.required && values.length === 0) throw usageError(`The ${key} is missing`, `See ${help}.`)
    input[key] = argument.many ? values.splice(0) : values.shift()
  }
  if (values.length > 0) {
    const flags = Object.keys(command.flags ?? {}).map((key) => `--${kebabCase(key)}`)
    const remedy = command.args
      ? 'Put quotes around text that has spaces'
      : `It takes only flags: ${[...flags, '--json'].join(', ')}`
    throw usageError(`Unexpected argument "${values[0]}"`, `${remedy}. See ${help}.`)
  }
  return input
}
