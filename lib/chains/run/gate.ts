// Runs a step's `check`: a command that must exit 0 before the session moves on.

import { stripVTControlCharacters } from 'node:util'
import type { ChainVariables } from '../../../hooks/chain.ts'
import type { Context } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { groupBy } from '../../core/lookups.ts'
import { Unmet } from '../../core/next.ts'
import { findBash } from '../../core/process/environment.ts'
import { sha256 } from '../../core/sha256.ts'
import { printable } from '../../core/text/text.ts'
import { environmentNameOf, isAllowedCommand, VARIABLE_PREFIX, variablesReadBy } from '../file/gates.ts'
import type { CheckResult } from '../output-schema.ts'
import type { Frame } from './transition.ts'
import { badVariable } from './variables.ts'

export interface Gate {
  command: string
  timeoutSeconds: number
}

/** How much of the end of a failed check's output the agent is shown. */
const SHOWN_CHARACTERS = 4000

/** Linux refuses a longer entry in an environment. */
const MAX_VARIABLE_BYTES = 128_000

/** A pass says nothing of another command, or of other variables. */
export const passKeyOf = (command: string, variables: ChainVariables) =>
  sha256(JSON.stringify([command, Object.entries(variables).sort()]))

function assertAllowed({ command }: Gate, { chain, node }: Frame, ctx: Context): void {
  if (isAllowedCommand(command, ctx.config)) return
  const written = printable(JSON.stringify(command))
  const config = ctx.configFile ?? `a skill.config.json in ${ctx.root}`
  const entry = ctx.configFile
    ? `${written} to chains.allowCommands in`
    : `{"chains": {"allowCommands": [${written}]}} to`
  const remedy =
    ctx.configFlag === false
      ? `list it in chains.allowCommands in a config, which --no-config leaves out`
      : `add ${entry} ${config}`
  throw new Unmet({
    need: 'commands',
    reason: `${chain.id}:${node} has a check that the config does not allow. It was not run, so the step is not done.`,
    ask: `May chain-loader run ${written}, from ${chain.path}, with your full access? If so, ${remedy}.`,
    flags: { 'no-config': false },
  })
}

/** The variables as a check gets them. Those of a session around this one are taken out. */
function environmentOf({ command }: Gate, variables: ChainVariables, ctx: Context): Record<string, string | undefined> {
  const inherited = Object.keys(ctx.env).filter((name) => name.startsWith(VARIABLE_PREFIX))
  const env: Record<string, string | undefined> = Object.fromEntries(inherited.map((name) => [name, undefined]))
  for (const [key, [name, ...others]] of groupBy(Object.keys(variables), environmentNameOf)) {
    const value = String(variables[name])
    if (others.some((other) => String(variables[other]) !== value)) {
      const message = `The variables ${[name, ...others].join(' and ')} differ, and would reach the check as one, ${key}`
      throw badVariable(message, 'Give them the same value with `chain-loader set`.')
    }
    if (value.includes('\0') || Buffer.byteLength(value) > MAX_VARIABLE_BYTES) {
      const message = `${name} cannot reach the check: it has a zero byte, or more than ${MAX_VARIABLE_BYTES} bytes`
      throw badVariable(message, 'Put the text in a file, and set its path.')
    }
    env[key] = value
  }
  // bash would put nothing in its place, and `grep "" FILE` passes.
  const unset = variablesReadBy(command).find((key) => env[key] === undefined)
  if (unset === undefined) return env
  const hint = `Add --set ${unset.slice(VARIABLE_PREFIX.length).toLowerCase()}=VALUE. If the check can do without it, write \${${unset}:-} there.`
  throw badVariable(`The check reads ${unset}, and the session has no such variable`, hint)
}

/** Runs the check in the project's root. Without the config's consent, it throws the need for that. */
export async function runGate(gate: Gate, frame: Frame, projectDir: string, ctx: Context): Promise<CheckResult> {
  assertAllowed(gate, frame, ctx)
  const { command, timeoutSeconds } = gate
  const { skillDir } = frame.chain
  let tail = ''
  const keep = (line: string) => {
    tail += `${line}\n`
    if (tail.length > 8 * SHOWN_CHARACTERS) tail = tail.slice(-4 * SHOWN_CHARACTERS)
  }
  const running = await ctx.spawn({
    purpose: 'gate',
    bin: findBash(),
    // Its input is a socket, which bash takes for a remote login and so would read .bashrc.
    args: ['--norc', '-c', `exec 2>&1 </dev/null; ${command}`],
    cwd: projectDir,
    env: { ...environmentOf(gate, frame.variables, ctx), CLAUDE_SKILL_DIR: skillDir },
    allowRead: [skillDir],
    onLine: keep,
    onLongLine: () => keep('[A line that was too long to keep]'),
  })
  let timedOut = false
  const timer = setTimeout(() => {
    timedOut = true
    running.stop()
  }, timeoutSeconds * 1000)
  const { status, stderr, startError } = await running.exit.finally(() => clearTimeout(timer))
  ctx.signal.throwIfAborted()
  if (startError) throw new UserError('chain.check', `The check could not start: ${startError}`, { hint: 'Try again.' })
  // bash reports a slip in the command's syntax before it has joined the two streams.
  const output = printable(stripVTControlCharacters(tail + stderr)).trimEnd()
  return {
    command,
    // A command that is stopped may still exit 0.
    passed: status === 0 && !timedOut,
    exit_code: typeof status === 'number' && !timedOut ? status : null,
    timed_out: timedOut,
    output: output.length > SHOWN_CHARACTERS ? `…${output.slice(-SHOWN_CHARACTERS)}` : output,
  }
}
