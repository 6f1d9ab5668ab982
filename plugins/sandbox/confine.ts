// Wraps a process in bubblewrap.

import { resolve } from 'node:path'
import type { HookContext } from '../../hooks/plugin.ts'
import type { ProcessRequest, SandboxRequest } from '../../hooks/process.ts'
import { shippedPath } from '../../lib/core/files/package-root.ts'
import { findProgram } from '../../lib/core/files/paths.ts'
import { Unmet } from '../../lib/core/next.ts'
import { runtimeWords } from '../../lib/core/process/environment.ts'
import { secretsInEnvironment } from '../../lib/core/secrets/values.ts'
import { findBubblewrap, INSTALL_COMMAND, NAMESPACES } from './bubblewrap.ts'
import { GATE_PORT, openGate } from './gate.ts'
import { mountArgs } from './mounts.ts'

/** Each names something that is not there inside. */
const OUTSIDE_VARIABLES =
  /^(SSH_AUTH_SOCK|DBUS_SESSION_BUS_ADDRESS|XDG_RUNTIME_DIR|NODE_OPTIONS|(HTTPS?|ALL|NO)_PROXY)$/i

/** bubblewrap would die of an interrupt at once, and take the agent with it before it has reported its cost. */
const IGNORE_INTERRUPT = ['-c', 'trap "" INT; exec "$@"', 'sandbox']

function requireBubblewrap(ctx: HookContext): string {
  const found = findBubblewrap(ctx)
  if (found) return found
  if (process.platform === 'linux') {
    const reason = 'The sandbox needs bubblewrap, which was not found, so nothing ran.'
    throw new Unmet({ need: 'sandbox', reason, ask: 'May I install bubblewrap?', run: INSTALL_COMMAND })
  }
  throw new Unmet({
    need: 'sandbox',
    reason: 'The sandbox needs bubblewrap, which runs only on Linux, so nothing ran.',
    ask: 'Please run this on Linux or in a Linux virtual machine, or tell me that I may run it with no sandbox.',
  })
}

/** Without the user's secrets. What a scenario sets for itself is its own, whatever it looks like. */
function environmentInside({ env }: ProcessRequest, { endpoint }: SandboxRequest, ctx: HookContext) {
  const { allowEnv = [], allowHosts = [] } = ctx.config.sandbox ?? {}
  const isUsersSecret = (name: string, value: string) =>
    ctx.env[name] === value && secretsInEnvironment({ [name]: value }).length > 0
  const kept = Object.entries(env).filter(
    ([name, value]) => allowEnv.includes(name) || !(OUTSIDE_VARIABLES.test(name) || isUsersSecret(name, value)),
  )
  const gate = `http://127.0.0.1:${GATE_PORT}`
  const proxy = { http_proxy: gate, https_proxy: gate, no_proxy: 'localhost,127.0.0.1' }
  const proxies = Object.entries(proxy).flatMap(([name, value]) =>
    [name, name.toUpperCase()].map((key) => [key, value]),
  )
  return {
    ...Object.fromEntries([...kept, ...(allowHosts.length > 0 ? proxies : [])]),
    ...(endpoint && { ...endpoint.standIns, [endpoint.urlVariable]: gate }),
    TMPDIR: '/tmp',
  }
}

export async function confine(
  request: ProcessRequest,
  sandbox: SandboxRequest,
  ctx: HookContext,
): Promise<ProcessRequest> {
  const bubblewrap = requireBubblewrap(ctx)
  const { allowHosts = [], allowRead = [] } = ctx.config.sandbox ?? {}
  const bin = findProgram(request.bin.includes('/') ? resolve(request.cwd, request.bin) : request.bin, request.env.PATH)
  // With nowhere to look, it fails to start as any missing program does.
  if (!bin) return { ...request, env: { PATH: '/dev/null' } }
  const gate = sandbox.endpoint || allowHosts.length > 0 ? await openGate(sandbox, allowHosts) : undefined
  const bridge = gate ? [...runtimeWords(), shippedPath('dist/bridge.cjs'), gate] : []
  // The agent may be behind another plugin's wrapper.
  const agent = request.purpose === 'agent' ? findProgram(ctx.config.claude.bin) : undefined
  const mounts = mountArgs(request, [bin, process.execPath, agent ?? bin], gate ? [gate, ...allowRead] : allowRead)
  const args = [
    ...NAMESPACES,
    ...mounts,
    '--remount-ro',
    '/',
    '--chdir',
    request.cwd,
    '--',
    ...bridge,
    bin,
    ...request.args,
  ]
  const env = environmentInside(request, sandbox, ctx)
  if (!gate) return { ...request, bin: bubblewrap, args, env }
  return { ...request, bin: '/bin/sh', args: [...IGNORE_INTERRUPT, bubblewrap, ...args], env }
}
