// What `doctor` finds out about an agent's CLI without calling a model.

import type { AgentDefinition } from '../../../hooks/agent.ts'
import type { DoctorCheck } from '../../../hooks/inventory.ts'
import type { HookContext } from '../../../hooks/plugin.ts'
import { describeError, messageOf } from '../../../lib/core/errors.ts'
import { findProgram } from '../../../lib/core/files/paths.ts'
import { shellLine } from '../../../lib/core/process/quote.ts'
import { excerpt } from '../../../lib/core/text/text.ts'
import type { Adapter } from './adapter.ts'
import { binOf, userOf } from './room.ts'

const WAIT_SECONDS = 20

export interface FoundCli {
  bin: string
  /** The first line of what `--version` printed. */
  printed: string
  version: string | undefined
}

export async function askCli(words: string[], ctx: HookContext) {
  return ctx.exec(shellLine(words), { timeoutSeconds: WAIT_SECONDS }).catch((error: unknown) => {
    ctx.signal.throwIfAborted()
    return { exitCode: 1, stdout: '', stderr: messageOf(error) }
  })
}

export const isOlder = (version: string, than: string) => version.localeCompare(than, 'en', { numeric: true }) < 0

/** The CLI that `name` starts, or the check that failed. */
export async function findCli(
  name: string,
  { id, installCommand, binKey = `agents.${id}.bin` }: AgentDefinition & { binKey?: string },
  ctx: HookContext,
): Promise<FoundCli | DoctorCheck> {
  const hint = `Run \`${installCommand}\`, or set ${binKey} in the config.`
  const bin = findProgram(name)
  if (!bin) return { name: id, status: 'error', message: `${name} was not found`, hint }
  const { exitCode, stdout, stderr } = await askCli([bin, '--version'], ctx)
  if (exitCode !== 0)
    return { name: id, status: 'error', message: `${bin} does not run: ${excerpt(stderr, 200)}`, hint }
  const [printed = ''] = stdout.trim().split('\n')
  return { bin, printed, version: /\b\d+\.\d+\.\d+/.exec(printed)?.[0] }
}

function checkSignIn({ signInAdvice }: AgentDefinition, adapter: Adapter): DoctorCheck {
  try {
    const { status, message } = adapter.checkSignIn(userOf())
    if (status === 'ok') return { name: 'sign-in', status, message: `${message} (not tried against the API)` }
    return { name: 'sign-in', status, message, hint: `Please ${signInAdvice}.` }
  } catch (error) {
    const { message, hint } = describeError(error)
    return { name: 'settings', status: 'error', message, hint }
  }
}

export async function checkCli(agent: AgentDefinition, adapter: Adapter, ctx: HookContext): Promise<DoctorCheck[]> {
  const cli = await findCli(binOf(agent, ctx), agent, ctx)
  if ('status' in cli) return [cli]
  const found: DoctorCheck = { name: agent.id, status: 'ok', message: `${cli.printed} at ${cli.bin}` }
  const hint = `An older version than ${adapter.triedVersion} has never been tried. Run \`${agent.installCommand}\`.`
  const isTried = cli.version !== undefined && !isOlder(cli.version, adapter.triedVersion)
  return [isTried ? found : { ...found, status: 'warning', hint }, checkSignIn(agent, adapter)]
}

export async function askVersion(name: string, agent: AgentDefinition, ctx: HookContext): Promise<string | undefined> {
  const cli = await findCli(name, agent, ctx)
  return 'status' in cli ? undefined : cli.printed
}

export const describeInstall = async (agent: AgentDefinition, adapter: Adapter, ctx: HookContext) => ({
  version: await askVersion(binOf(agent, ctx), agent, ctx),
  settingsFiles: adapter.listSettings(userOf()),
})
