import { type Argument, type Command, type Flag, kebabCase, type Script } from '../core/command.ts'
import type { Outcome } from '../core/context.ts'
import { GLOBAL_FLAGS } from '../core/flags.ts'
import { columns } from '../core/text/text.ts'

const spell = (key: string, flag: Flag) => `--${kebabCase(key)}${flag.value ? ` ${flag.value}` : ''}`

function spellArgument(key: string, { required, many }: Argument): string {
  const name = required ? key.toUpperCase() : `[${key.toUpperCase()}]`
  return many ? `${name}...` : name
}

function describe({ help, choices, type }: Flag): string {
  const notes = [choices?.join(', '), type === 'list' && 'repeatable'].filter(Boolean)
  return notes.length > 0 ? `${help} (${notes.join('; ')})` : help
}

export function scriptHelp({ name, summary, commands }: Script): Outcome {
  const rows = Object.entries(commands).map(([key, command]) => [key, command.summary])
  const text = [
    summary,
    `Usage: ${name} COMMAND [flags]`,
    `Commands:\n${columns(rows, '  ')}`,
    `Every command takes --json and --help. Example:\n  ${name} ${Object.keys(commands)[0]} --help`,
    'Exit codes: 0 done, 1 the answer is no, 2 could not run, 3 something is needed (see "next").',
  ].join('\n\n')
  return { fields: { help: text }, text }
}

export function commandHelp(script: Script, name: string, command: Command): Outcome {
  const flags = Object.entries<Flag>({ ...command.flags, ...GLOBAL_FLAGS })
  const args = Object.entries(command.args ?? {})
  const usage = [
    ...flags.filter(([, flag]) => flag.required).map(([key, flag]) => spell(key, flag)),
    '[flags]',
    ...args.map(([key, argument]) => spellArgument(key, argument)),
  ]
  const rows = [
    ...args.map(([key, { help, stdin }]) => [key.toUpperCase(), stdin ? `${help}; - reads it from stdin` : help]),
    ...flags.map(([key, flag]) => [spell(key, flag), describe(flag)]),
  ]
  const text = [
    command.summary,
    `Usage: ${script.name} ${name} ${usage.join(' ')}`,
    columns(rows, '  '),
    `Example:\n  ${script.name} ${name} ${command.example}`.trimEnd(),
  ].join('\n\n')
  return { fields: { help: text }, text }
}
