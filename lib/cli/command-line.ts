// From a command line to printed text and an exit code.

import type { Readable } from 'node:stream'
import type { Environment } from '../../hooks/plugin.ts'
import manifest from '../../package.json' with { type: 'json' }
import { type Script, wordsFor } from '../core/command.ts'
import { DETACHED_VARIABLE } from '../core/detached.ts'
import { own } from '../core/mapping.ts'
import { type NamedCommand, type Report, reportOf, reportOfError, runCommand } from '../core/run-command.ts'
import { withSurroundings } from '../core/surroundings.ts'
import { didYouMean } from '../core/text/suggest.ts'
import { readInput, type Token, tokenize, usageError } from './arguments.ts'
import { createRepeater, findLauncher, type Program } from './repeat.ts'
import { printReport } from './report.ts'
import { createTerminal, type Output, type Terminal } from './terminal.ts'

/** What a process gives a script. Those that are functions can fail or cost time, and `--help` needs none of them. */
export interface Caller {
  program: Program
  env: Environment
  signal: AbortSignal
  output: Output
  cwd(): string
  stdin(): Readable & { isTTY?: boolean }
}

export interface NamedScript extends Script {
  commands: Record<string, NamedCommand>
}

interface CommandLine {
  name: string
  command?: NamedCommand
  tokens: Token[]
  has(flag: string): boolean
}

function readCommandLine(script: NamedScript, argv: string[]): CommandLine {
  const outline = tokenize(argv)
  const words = outline.filter((token) => token.flag === undefined)
  // In `--config x test`, the first word is a flag's value.
  const afterFlag = outline[0]?.flag && words.find(({ value = '' }) => Object.hasOwn(script.commands, value))
  const first = afterFlag || words[0]
  if (first?.value === 'help') return readCommandLine(script, ['--help', ...argv.toSpliced(argv.indexOf('help'), 1)])
  const name = first?.value ?? ''
  const command = own(script.commands, name)
  const others = outline.filter((token) => token !== first).flatMap((token) => token.words)
  const tokens = tokenize(others, command)
  return { name, command, tokens, has: (flag) => tokens.some((token) => token.flag === flag) }
}

const readStdin = async ({ stdin, signal }: Caller) => (await import('./stdin.ts')).readAll(stdin(), signal)

async function runTokens(command: NamedCommand, tokens: Token[], caller: Caller, { log }: Terminal): Promise<Report> {
  const input = readInput(tokens, command, `${command.script} ${command.name} --help`)
  if (input.noConfig && input.config !== undefined)
    throw usageError('--config and --no-config are both given', 'Keep one of them.')
  const piped = Object.entries(command.args ?? {}).find(([key, { stdin }]) => stdin && input[key] === '-')?.[0]
  const stdin = piped && (await readStdin(caller))
  if (piped) input[piped] = stdin
  const launcher = () => findLauncher(command.script, caller.program)
  const repeat = createRepeater(launcher, command.name, tokens, stdin)
  // Not passed on, or a command that the agent runs would take itself for this one.
  const { [DETACHED_VARIABLE]: isDetached, ...ownEnv } = caller.env
  if (isDetached) input.detach = false
  const env = isDetached ? ownEnv : caller.env
  const { signal } = caller
  return runCommand(command, input, { cwd: caller.cwd(), env, signal, log, launcher, repeat })
}

const unknownCommand = ({ commands }: Script, name: string) =>
  usageError(`Unknown command "${name}"`, didYouMean(name, Object.keys(commands)))

/** The flags and arguments that the keys of a JSON argument stand for. */
function wordsOfCall(script: Script, name: string, input: Record<string, unknown>): string[] {
  const command = own(script.commands, name)
  if (!command) throw unknownCommand(script, name)
  for (const [key, { required }] of Object.entries(command.args ?? {})) {
    if (required && input[key] === undefined) throw usageError(`In the JSON argument, "${key}" is missing`, 'Add it.')
  }
  return wordsFor(command, input)
}

async function dispatch(script: Script, line: CommandLine, caller: Caller, terminal: Terminal): Promise<Report> {
  const { name, command } = line
  if (name !== '' && !command) throw unknownCommand(script, name)
  if (line.has('help')) {
    const { commandHelp, scriptHelp } = await import('./help.ts')
    return reportOf('help', command ? commandHelp(script, name, command) : scriptHelp(script))
  }
  if (command) return runTokens(command, line.tokens, caller, terminal)
  if (line.has('version')) return reportOf('version', { fields: { version: manifest.version }, text: manifest.version })
  const hint = `Use one of: ${Object.keys(script.commands).join(', ')}. See ${script.name} --help.`
  throw usageError('No command was given', hint)
}

/** Runs one command line of a script, prints its result and gives its exit code. */
export async function runCommandLine(script: NamedScript, argv: string[], caller: Caller): Promise<number> {
  const given = readCommandLine(script, argv)
  const usual = createTerminal(caller.output, given.has('verbose'))
  const jobDir = caller.env[DETACHED_VARIABLE] ?? ''
  const detached = jobDir === '' ? undefined : await import('./detached.ts')
  const terminal = detached?.withProgressFile(usual, jobDir) ?? usual
  // A shell may have eaten the quotes; what is left is still meant as JSON.
  const readCall = /^(-$|\s*[{['])/.test(given.name) ? script.readCall : undefined
  let name = readCall ? '' : given.name
  async function run(): Promise<Report> {
    if (!readCall) return dispatch(script, given, caller, terminal)
    const call = await readCall(given.name === '-' ? await readStdin(caller) : given.name)
    name = call.command
    if (call.fault) throw call.fault
    const words = [...given.tokens.flatMap((token) => token.words), '--json', ...wordsOfCall(script, name, call.input)]
    return dispatch(script, readCommandLine(script, [name, ...words]), caller, terminal)
  }
  const report = await withSurroundings(caller.env, terminal.log, run).catch((error) => reportOfError(name, error))
  if (detached) return detached.saveEnding(report, jobDir)
  return printReport(report, terminal, readCall !== undefined || given.has('json'))
}
