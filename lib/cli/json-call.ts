import { usageError } from './arguments.ts'
import { type Command, kebabCase } from './command.ts'

/** The words that give a command this input. What it has no flag or argument for is left out. */
export function wordsFor(input: Record<string, unknown>, { flags = {}, args = {} }: Command): string[] {
  const flagWords = Object.keys(flags).flatMap((key) => {
    const value = input[key] ?? false
    if (typeof value === 'boolean') return value ? [`--${kebabCase(key)}`] : []
    return [`--${kebabCase(key)}=${value}`]
  })
  const values = Object.entries(args).flatMap(([key, { required }]) => {
    if (required && input[key] === undefined) throw usageError(`In the JSON argument, "${key}" is missing`, 'Add it.')
    return [input[key] ?? []].flat().map(String)
  })
  return [...flagWords, '--', ...values]
}
