import { type Command, kebabCase, type Script } from '../core/command.ts'
import { own } from '../core/mapping.ts'
import { didYouMean } from '../core/text/suggest.ts'
import { usageError } from './arguments.ts'

/** The words that give a command this input. What it has no flag or argument for is left out. */
function wordsFor(input: Record<string, unknown>, { flags = {}, args = {} }: Command): string[] {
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

/** The words that a JSON argument stands for. `onName` hears the command as soon as it is known, for any error. */
export async function readJsonCall(script: Script, argument: string, onName: (command: string) => void) {
  onName('')
  const json = argument === '-' ? await (await import('./stdin.ts')).readStdin(new AbortController().signal) : argument
  const call = await script.readCall?.(json)
  if (!call) return []
  onName(call.command)
  if (call.fault) throw call.fault
  const command = own(script.commands, call.command)
  if (command) return wordsFor(call.input, command)
  throw usageError(`Unknown command "${call.command}"`, didYouMean(call.command, Object.keys(script.commands)))
}
