// Joins a script's table to the shipped plugins and to the process.

import { fileURLToPath } from 'node:url'
import { claude } from '../../plugins/agents/claude/descriptor.ts'
import { BUILT_INS } from '../../plugins/built-ins.ts'
import type { Script } from '../core/command.ts'
import { UserError } from '../core/errors.ts'
import { realPath, statOf } from '../core/files/paths.ts'
import type { Shipped } from '../core/open-context.ts'
import { type NamedCommand, runCommand } from '../core/run-command.ts'
import { type Caller, type NamedScript, runCommandLine } from './command-line.ts'
import { reserveStdout, watchProcess } from './lifetime.ts'
import { processOutput } from './terminal.ts'

const shipped: Shipped = {
  builtIns: BUILT_INS,
  agent: claude,
  ownModules: async () => ({
    skillwright: await import('../../hooks/index.ts'),
    'skillwright/plugins': await import('../../plugins/index.ts'),
  }),
}

function workingDirectory(): string {
  try {
    return process.cwd()
  } catch (cause) {
    throw new UserError('cwd.missing', 'The working directory has been deleted', {
      hint: 'cd to one that exists.',
      cause,
    })
  }
}

/** `runner` holds the words between the runtime and the script, such as the path of zx. */
async function main(script: NamedScript, runner: string[] = []): Promise<never> {
  reserveStdout()
  const [file = script.name, ...argv] = process.argv.slice(1 + runner.length)
  const runtimeFlags = 'Deno' in globalThis ? ['run', '-A'] : process.execArgv
  const exitCode = await runCommandLine(script, argv, {
    program: { runtime: [process.execPath, ...runtimeFlags, ...runner], file },
    env: process.env,
    signal: watchProcess(),
    output: processOutput,
    cwd: workingDirectory,
    stdin: () => process.stdin,
  })
  // A timer or socket that a plugin left open must not keep the caller waiting.
  process.exit(exitCode)
}

/** Whether a word of the command line names the file at `url`. tsx takes a name without its extension too. */
const namesFile = (word: string, url: string) =>
  [word, `${word}.ts`].some((path) => statOf(path) && realPath(path) === realPath(fileURLToPath(url)))

/** Starts the script if the runtime, or a runner such as zx, was given the file at `url`. Importing that file starts nothing. */
export function defineScript(url: string, table: Script) {
  const commands: Record<string, NamedCommand> = {}
  for (const [name, row] of Object.entries(table.commands))
    commands[name] = { ...row, name, script: table.name, shipped }
  const script = { ...table, commands }
  const words = process.argv.slice(1, 3)
  const at = words.findIndex((word) => namesFile(word, url))
  if (at >= 0) void main(script, words.slice(0, at))
  return {
    commands,
    runCommand,
    runCommandLine: (argv: string[], caller: Caller) => runCommandLine(script, argv, caller),
    main: () => main(script),
  }
}
