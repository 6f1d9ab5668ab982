import type { DoctorCheck } from '../../../hooks/inventory.ts'
import type { HookContext } from '../../../hooks/plugin.ts'
import { messageOf } from '../../../lib/core/errors.ts'
import { findProgram } from '../../../lib/core/files/paths.ts'
import { shellLine } from '../../../lib/core/process/quote.ts'
import { excerpt } from '../../../lib/core/text/text.ts'
import { claude } from './descriptor.ts'
import { parseLine } from './stream.ts'

const WAIT_SECONDS = 20

/** An older CLI attaches the files that a graded transcript mentions with `@`, and may not hide an installed skill. */
const OLDEST_VERSION = '2.1.248'

async function askCli(words: string[], ctx: HookContext) {
  return ctx.exec(shellLine(words), { timeoutSeconds: WAIT_SECONDS }).catch((error: unknown) => {
    ctx.signal.throwIfAborted()
    return { exitCode: 1, stdout: '', stderr: messageOf(error) }
  })
}

function checkVersion(printed: string, bin: string): DoctorCheck {
  const found = { name: 'claude', message: `${printed} at ${bin}` }
  const [version] = /\b\d+\.\d+\.\d+/.exec(printed) ?? []
  const hint = `Version ${OLDEST_VERSION} or newer is needed. Run \`claude update\`.`
  if (!version) return { ...found, status: 'warning', message: `${found.message} names no version`, hint }
  if (version.localeCompare(OLDEST_VERSION, 'en', { numeric: true }) >= 0) return { ...found, status: 'ok' }
  return { ...found, status: 'error', message: `${found.message} is too old`, hint }
}

async function checkSignIn(bin: string, ctx: HookContext): Promise<DoctorCheck> {
  const { loggedIn, authMethod } = parseLine((await askCli([bin, 'auth', 'status'], ctx)).stdout)
  const name = 'sign-in'
  if (loggedIn === true) return { name, status: 'ok', message: `${authMethod} (not tried against the API)` }
  const hint = 'Run `claude auth login`, or set ANTHROPIC_API_KEY.'
  if (loggedIn === false) return { name, status: 'error', message: 'not signed in', hint }
  return { name, status: 'warning', message: '`claude auth status` gave no answer', hint: 'Run `claude update`.' }
}

/** Checks the CLI without calling a model. */
export async function checkClaude(report: (check: DoctorCheck) => void, ctx: HookContext): Promise<void> {
  const { bin: name, permissionMode, allowedTools = [] } = ctx.config.claude
  const bin = findProgram(name)
  const hint = `Run \`${claude.installCommand}\`, or set claude.bin in the config.`
  const fail = (message: string) => report({ name: 'claude', status: 'error', message, hint })
  if (!bin) return fail(`${name} was not found`)
  const version = await askCli([bin, '--version'], ctx)
  if (version.exitCode !== 0) return fail(`${bin} does not run: ${excerpt(version.stderr, 200)}`)
  report(checkVersion(version.stdout.trim(), bin))
  report(await checkSignIn(bin, ctx))
  const skips = permissionMode === 'bypassPermissions' || (permissionMode === undefined && allowedTools.length === 0)
  if (skips && process.getuid?.() === 0) {
    report({
      name: 'permissions',
      status: 'warning',
      message: 'the CLI refuses to skip permissions for root',
      hint: 'Run as an ordinary user, or set claude.permissionMode and claude.allowedTools in the config.',
    })
  }
}
