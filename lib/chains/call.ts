// Reads the form of a command that is one JSON argument, as agents write it.

import { UserError } from '../core/errors.ts'
import { isMapping, mappingOf, own } from '../core/mapping.ts'
import { violations } from '../core/schema/violations.ts'
import { reparseJson } from '../core/text/json-syntax.ts'
import { callSchema } from './call-schema.ts'

/** Where the flag or argument has another name than the JSON key. */
const NAMES = { entry_name: 'entry', session_id: 'session', paths: 'path' }
const EXAMPLE = `Write '{"cmd":"start","chain":"NAME"}', in single quotes.`

function parse(json: string): Record<string, unknown> {
  let call: unknown
  try {
    call = JSON.parse(json)
  } catch {
    const { line, column, words } = reparseJson(json, false).fault ?? {}
    throw new UserError('usage', `The argument is not valid JSON at line ${line}, column ${column}: ${words}`, {
      hint: EXAMPLE,
    })
  }
  if (!isMapping(call)) throw new UserError('usage', 'The argument is not a JSON object', { hint: EXAMPLE })
  // Models write null, or nothing between the quotes, for a key that they do not need.
  return Object.fromEntries(Object.entries(call).filter(([, value]) => value !== null && value !== ''))
}

/** The command's name, and its flags and arguments by their keys in the table. */
export function readCall(json: string): { command: string; input: Record<string, unknown>; fault?: UserError } {
  const call = parse(json)
  const { cmd = '', set, variables, ...rest } = call
  const [violation] = violations(callSchema, call)
  const fault =
    violation && new UserError('usage', `In the JSON argument, ${violation.message}`, { hint: violation.hint })
  const input = Object.fromEntries(Object.entries(rest).map(([key, value]) => [own(NAMES, key) ?? key, value]))
  if (set || variables) input.variables = JSON.stringify({ ...mappingOf(variables), ...mappingOf(set) })
  return { command: String(cmd), input, fault }
}
