import { readdirSync } from 'node:fs'
import { basename, join } from 'node:path'
import { commandHelp } from '../../lib/cli/help.ts'
import { builtScript, PROJECT } from './sandbox.ts'

const firstWords = (text) => [...text.matchAll(/^ {2}(\S+)/gm)].map(([, word]) => word)

/** By script and command, the arguments and flags that its help lists. */
export function commandTables() {
  const tools = readdirSync(join(PROJECT, 'scripts')).map((file) => basename(file, '.ts'))
  const tableOf = (tool) =>
    Object.entries(builtScript(tool).commands).map(([name, command]) => [
      name,
      firstWords(commandHelp({ name: tool }, name, command).text.split('Example:')[0]),
    ])
  return Object.fromEntries(tools.map((tool) => [tool, Object.fromEntries(tableOf(tool))]))
}
