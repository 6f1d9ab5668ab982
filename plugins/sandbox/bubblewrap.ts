import type { DoctorCheck } from '../../hooks/inventory.ts'
import type { HookContext } from '../../hooks/plugin.ts'
import { findProgram } from '../../lib/core/files/paths.ts'
import { shellLine } from '../../lib/core/process/quote.ts'
import { excerpt } from '../../lib/core/text/text.ts'

export const INSTALL_COMMAND = 'sudo apt-get install bubblewrap'

/** No --new-session: what we start has no terminal already, and must stay in the group to which an interrupt goes. */
export const NAMESPACES = [
  ...['user', 'pid', 'net', 'ipc', 'uts'].map((kind) => `--unshare-${kind}`),
  ...['--cap-drop', 'ALL', '--die-with-parent'],
]

export const findBubblewrap = ({ config }: HookContext) => findProgram(config.sandbox?.bin ?? 'bwrap')

/** Only a warning unless the config asks for a sandbox, since all else works without one. */
export async function checkSandbox(ctx: HookContext): Promise<DoctorCheck> {
  const name = 'sandbox'
  const status = ctx.config.sandbox?.enabled ? 'error' : 'warning'
  const bin = findBubblewrap(ctx)
  if (!bin) {
    const hint = `--sandbox needs it, and Linux. Run \`${INSTALL_COMMAND}\`, or set sandbox.bin in the config.`
    return { name, status, message: 'bubblewrap was not found', hint }
  }
  const trial = [bin, ...NAMESPACES, '--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc', '--', bin, '--version']
  const { exitCode, stdout, stderr } = await ctx.exec(shellLine(trial), { timeoutSeconds: 20 })
  if (exitCode === 0) return { name, status: 'ok', message: `${stdout.trim()} at ${bin}` }
  const hint = '--sandbox needs user namespaces. Ubuntu 24.04 and most containers restrict them.'
  return { name, status, message: `${bin} cannot make a sandbox: ${excerpt(stderr, 200)}`, hint }
}
