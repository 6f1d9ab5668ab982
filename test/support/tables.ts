import { execFileSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { basename, join } from 'node:path'
import { binOf, PROJECT } from './sandbox.ts'

const helpOf = (tool, ...args) => execFileSync(process.execPath, [binOf(tool), ...args, '--help'], { encoding: 'utf8' })
const firstWords = (text) => [...text.matchAll(/^ {2}(\S+)/gm)].map(([, word]) => word)

/** By script and command, the arguments and flags that its help lists. */
export function commandTables() {
  const tools = readdirSync(join(PROJECT, 'scripts')).map((file) => basename(file, '.ts'))
  const tableOf = (tool) =>
    firstWords(helpOf(tool).split('Commands:\n')[1].split('\n\n')[0]).map((name) => [
      name,
      firstWords(helpOf(tool, name).split('Example:')[0]),
    ])
  return Object.fromEntries(tools.map((tool) => [tool, Object.fromEntries(tableOf(tool))]))
}
