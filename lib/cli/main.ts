import { fileURLToPath } from 'node:url'
import manifest from '../../package.json' with { type: 'json' }
import type { Command, Script } from '../core/command.ts'
import type { Context } from '../core/context.ts'
import { describeError, UserError } from '../core/errors.ts'
import { realPath } from '../core/files/paths.ts'
import { didYouMean } from '../core/text/suggest.ts'
import { readInput, type Token, tokenize, usageError } from './arguments.ts'
import { reserveStdout, watchProcess } from './lifetime.ts'
import { createRepeater, findLauncher } from './repeat.ts'
import { printReport, type Report, reportOf, reportOfError } from './report.ts'
import { createTerminal, type Terminal } from './terminal.ts'
import { openContext } from './wiring.ts'

interface CommandLine {
  name: string
  command?: Command
  tokens: Token[]
  has(flag: string): boolean
}

function readCommandLine(script: Script, argv: string[]): CommandLine {
  const outline = tokenize(argv)
  const words = outline.filter((token) => token.flag === undefined)
  // In `--config x test`, the first word is a flag's value.
  const afterFlag = outline[0]?.flag && words.find(({ value = '' }) => Object.hasOwn(script.commands, value))
  const first = afterFlag || words[0]
  if (first?.value === 'help') return readCommandLine(script, ['--help', ...argv.toSpliced(argv.indexOf('help'), 1)])
  const name = first?.value ?? ''
  const command = Object.hasOwn(script.commands, name) ? script.commands[name] : undefined
  const tokens = tokenize(
    outline.filter((token) => token !== first).flatMap((token) => token.words),
    command,
  )
  return { name, command, tokens, has: (flag) => tokens.some((token) => token.flag === flag) }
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

/** Tells `commandEnd`. By now the work is done, so a handler's error cannot mean that nothing was changed. */
async function announce(report: Report, ctx: Context): Promise<Report> {
  if (ctx.bus.listeners('commandEnd').length === 0) return report
  try {
    await ctx.bus.call('commandEnd', { ...report.result, exit_code: report.exitCode }, ctx)
    return report
  } catch (thrown) {
    const error = describeError(thrown)
    if (report.exitCode === 0) return { ...report, result: { ...report.result, ok: false, error }, exitCode: 1, thrown }
    ctx.log.warn(error.message)
    return report
  }
}

async function runCommand(script: Script, { name, tokens }: CommandLine, command: Command, { log }: Terminal) {
  const input = readInput(tokens, command, `${script.name} ${name} --help`)
  if (input.noConfig && input.config !== undefined)
    throw usageError('--config and --no-config are both given', 'Keep one of them.')
  const signal = watchProcess()
  const piped = Object.entries(command.args ?? {}).find(([key, { stdin }]) => stdin && input[key] === '-')?.[0]
  const stdin = piped && (await (await import('./stdin.ts')).readStdin(signal))
  if (piped) input[piped] = stdin
  const launcher = () => findLauncher(script.name)
  const opening = openContext({
    script: script.name,
    command: name,
    cwd: workingDirectory(),
    configFlag: input.noConfig ? false : (input.config as string | undefined),
    rootFlag: input.root as string | undefined,
    survivesBadConfig: command.survivesBadConfig,
    repeat: createRepeater(launcher, name, tokens, stdin),
    launcher,
    signal,
    log,
  })
  // A config is the user's code, and may never finish loading.
  const aborted = new Promise<never>((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)))
  const ctx = await Promise.race([opening, aborted])
  try {
    const outcome = await command.run(input as never, ctx)
    return await announce(reportOf(name, outcome), outcome.ranUnder ?? ctx)
  } catch (error) {
    return announce(reportOfError(name, error), ctx)
  }
}

async function dispatch(script: Script, line: CommandLine, terminal: Terminal): Promise<Report> {
  const { name, command } = line
  if (name !== '' && !command)
    throw usageError(`Unknown command "${name}"`, didYouMean(name, Object.keys(script.commands)))
  if (line.has('help')) {
    const { commandHelp, scriptHelp } = await import('./help.ts')
    return reportOf('help', command ? commandHelp(script, name, command) : scriptHelp(script))
  }
  if (command) return runCommand(script, line, command, terminal)
  if (line.has('version')) return reportOf('version', { fields: { version: manifest.version }, text: manifest.version })
  throw usageError(
    'No command was given',
    `Use one of: ${Object.keys(script.commands).join(', ')}. See ${script.name} --help.`,
  )
}

/** Runs one command of a script, prints its result and exits. */
async function main(script: Script): Promise<never> {
  let line = readCommandLine(script, process.argv.slice(2))
  const terminal = createTerminal(line.has('verbose'))
  // A shell may have eaten the quotes; what is left is still meant as JSON.
  const isJsonCall = script.readCall !== undefined && /^(-$|\s*[{['])/.test(line.name)
  reserveStdout()
  const run = async () => {
    if (isJsonCall) {
      const { name, tokens } = line
      const call = await (await import('./json-call.ts')).readJsonCall(script, name, (command) => {
        line = { ...line, name: command }
      })
      line = readCommandLine(script, [line.name, ...tokens.flatMap((token) => token.words), '--json', ...call])
    }
    return dispatch(script, line, terminal)
  }
  const report = await run().catch((error) => reportOfError(line.name, error))
  const exitCode = printReport(report, terminal, isJsonCall || line.has('json'))
  // A timer or socket that a plugin left open must not keep the caller waiting.
  process.exit(exitCode)
}

/** Starts the script if the runtime was given the file at `url`. Importing that file starts nothing. */
export function defineScript(url: string, script: Script) {
  if (process.argv[1] && realPath(process.argv[1]) === realPath(fileURLToPath(url))) void main(script)
  return { ...script, main: () => main(script) }
}
