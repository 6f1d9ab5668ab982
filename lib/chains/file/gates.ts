// What a step's `check` may rely on, for the session that runs it and the rules that read it.

import type { Config } from '../../../hooks/config.ts'
import { unique } from '../../core/lists.ts'

export const DEFAULT_CHECK_SECONDS = 600

/** Without a prefix, a variable named PATH or BASH_ENV would let the agent choose what a check runs. */
export const VARIABLE_PREFIX = 'CHAIN_VAR_'

/** The name that a chain's variable has in a check's environment. */
export const environmentNameOf = (name: string) =>
  VARIABLE_PREFIX + name.replace(/[^\p{L}\p{M}\p{N}]/gu, '_').toUpperCase()

/** Without a default after it, as in `${NAME:-none}`. */
const IN_COMMAND = /\$(?:(CHAIN_VAR_\w{1,100})|\{(CHAIN_VAR_\w{1,100})\})/g

/** The variables that a check cannot do without, by their names in its environment. */
export const variablesReadBy = (command: string) =>
  unique([...command.matchAll(IN_COMMAND)].map(([, plain, braced = '']) => plain ?? braced))

export function isAllowedCommand(command: string, { chains: { allowCommands } }: Config): boolean {
  return Array.isArray(allowCommands) ? allowCommands.includes(command) : allowCommands === true
}
