import { type Script, wordsFor } from '../core/command.ts'
import { own } from '../core/mapping.ts'
import { didYouMean } from '../core/text/suggest.ts'
import { usageError } from './arguments.ts'

/** The words that a JSON argument stands for. `onName` hears the command as soon as it is known, for any error. */
export async function readJsonCall(script: Script, json: string, onName: (command: string) => void) {
  const call = await script.readCall?.(json)
  if (!call) return []
  onName(call.command)
  if (call.fault) throw call.fault
  const command = own(script.commands, call.command)
  if (!command)
    throw usageError(`Unknown command "${call.command}"`, didYouMean(call.command, Object.keys(script.commands)))
  for (const [key, { required }] of Object.entries(command.args ?? {})) {
    if (required && call.input[key] === undefined)
      throw usageError(`In the JSON argument, "${key}" is missing`, 'Add it.')
  }
  return wordsFor(command, call.input)
}
