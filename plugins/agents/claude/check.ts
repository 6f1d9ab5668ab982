import { join } from 'node:path'
import type { DoctorCheck } from '../../../hooks/inventory.ts'
import type { HookContext } from '../../../hooks/plugin.ts'
import { childEnvironment } from '../../../lib/core/process/environment.ts'
import { askCli, askVersion, type FoundCli, findCli, isOlder } from '../common/check.ts'
import { parseLine } from '../common/fields.ts'
import { claude } from './descriptor.ts'
import { configDirOf } from './user-setup.ts'

/** An older CLI attaches the files that a graded transcript mentions with `@`, and may not hide an installed skill. */
const OLDEST_VERSION = '2.1.248'

function checkVersion({ bin, printed, version }: FoundCli): DoctorCheck {
  const found = { name: 'claude', message: `${printed} at ${bin}` }
  const hint = `Version ${OLDEST_VERSION} or newer is needed. Run \`claude update\`.`
  if (!version) return { ...found, status: 'warning', message: `${found.message} names no version`, hint }
  if (!isOlder(version, OLDEST_VERSION)) return { ...found, status: 'ok' }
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
  const cli = await findCli(name, claude, ctx)
  if ('status' in cli) return report(cli)
  report(checkVersion(cli))
  report(await checkSignIn(cli.bin, ctx))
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

export const describeInstall = async (ctx: HookContext) => ({
  version: await askVersion(ctx.config.claude.bin, claude, ctx),
  settingsFiles: [join(configDirOf(childEnvironment()), 'settings.json')],
})
