import type { Chain, ChainVariables } from '../../../hooks/chain.ts'
import type { Log } from '../../../hooks/plugin.ts'
import { UserError } from '../../core/errors.ts'
import { isMapping, own } from '../../core/mapping.ts'
import { parseOrUndefined } from '../../core/text/json.ts'
import { nearest } from '../../core/text/suggest.ts'
import { headOf } from '../file/shape.ts'

type Value = ChainVariables[string]

/** The ways in which a command is given variables. */
export interface Assignments {
  /** Each is `name=value`. */
  set?: string[]
  /** A JSON object. */
  variables?: string
}

/** They are written again on every step. */
const MAX_CHARACTERS = 100_000

const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d{1,2})?$/i

/** The value as that type; `undefined` if it cannot be one. */
function convert(value: Value, type: string | undefined): Value | undefined {
  if (type === undefined || typeof value === type) return value
  const text = String(value).trim()
  if (type === 'number') return NUMBER.test(text) && Number.isFinite(Number(text)) ? Number(text) : undefined
  return type === 'boolean' ? own({ true: true, false: false }, text.toLowerCase()) : String(value)
}

export const pick = (variables: ChainVariables, names: string[]): ChainVariables =>
  Object.fromEntries(Object.entries(variables).filter(([name]) => names.includes(name)))

/** A chain's defaults with `given` laid over them, as the chain's own types where they fit. */
export function withDefaults(chain: Chain, given: ChainVariables): ChainVariables {
  const { variables: declared = {} } = headOf(chain)
  const defaults = Object.entries(declared).flatMap(([name, { default: value }]): [string, Value][] =>
    value === undefined ? [] : [[name, value]],
  )
  const all = [...defaults, ...Object.entries(given)]
  return Object.fromEntries(all.map(([name, value]) => [name, convert(value, own(declared, name)?.type) ?? value]))
}

export const badVariable = (message: string, hint: string) => new UserError('chain.variable', message, { hint })

function readAssignments({ set = [], variables = '{}' }: Assignments): [string, Value][] {
  const object = parseOrUndefined(variables)
  const isValue = (value: unknown) => typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)
  if (!isMapping(object) || !Object.values(object).every(isValue)) {
    const hint = 'Write {"goal": "Ship", "tries": 2}.'
    throw badVariable('The variables are not a JSON object of texts, numbers and booleans', hint)
  }
  const pairs = set.map((pair): [string, Value] => {
    const [, name = '', value = ''] = /^([^=]*)=(.*)/s.exec(pair) ?? []
    if (name.trim()) return [name.trim(), value]
    throw badVariable(`"${pair}" is not NAME=VALUE`, 'Write goal="Ship it", with no space around the =.')
  })
  return [...Object.entries(object as ChainVariables), ...pairs]
}

/** `current` with a command's assignments. A chain may pass on variables that it does not declare, so any name goes. */
export function assign(current: ChainVariables, given: Assignments, chain: Chain, log: Log): ChainVariables {
  const assignments = readAssignments(given)
  if (assignments.length === 0) return current
  const { variables: declared = {} } = headOf(chain)
  const typed = assignments.map(([name, value]): [string, Value] => {
    const type = own(declared, name)?.type
    const meant = type ? undefined : nearest(name, Object.keys(declared))
    if (meant) log.warn(`${chain.id} declares no variable "${name}". It was set, but did you mean "${meant}"?`)
    const converted = convert(value, type)
    if (converted !== undefined) return [name, converted]
    const hint = type === 'boolean' ? 'Give true or false.' : 'Give a plain number, such as 2.5.'
    throw badVariable(`${name} is a ${type} in ${chain.id}, and cannot be "${value}"`, hint)
  })
  const result = { ...current, ...Object.fromEntries(typed) }
  if (JSON.stringify(result).length <= MAX_CHARACTERS) return result
  const hint = 'Put long text in a file, and set its path.'
  throw badVariable(`The variables would hold more than ${MAX_CHARACTERS} characters`, hint)
}
