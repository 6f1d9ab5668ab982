import type { AgentOptions, AgentRequest, AgentResult } from '../../hooks/agent.ts'
import type { UserConfig } from '../../hooks/config.ts'
import type { HookName, HookPayload, HookResult } from '../../hooks/inventory.ts'
import type { Plugin } from '../../hooks/plugin.ts'
import { claude } from '../../plugins/agents/claude/descriptor.ts'
import { toInvocation } from '../core/agent/request.ts'
import { createBus } from '../core/bus/bus.ts'
import { resolveConfig } from '../core/config/load.ts'
import { type Context, createContext } from '../core/context.ts'

export interface HarnessOptions {
  /** Default: the working directory. */
  root?: string
  /** Default: `test`. */
  command?: string
  config?: Omit<UserConfig, 'plugins'>
  signal?: AbortSignal
}

type Loose<Value> = Value extends unknown[] | ((...args: never[]) => unknown) ? Value : Partial<Value>

/** A payload with only what the plugin under test reads, so that a test still compiles when a payload grows. */
type Given<Name extends HookName> = { [Key in keyof HookPayload<Name>]?: Loose<HookPayload<Name>[Key]> }

export interface PluginHarness {
  /** Fires one hook, with the checks that a real command makes. */
  call<Name extends HookName>(hook: Name, payload: Given<Name>): Promise<HookResult<Name> | undefined>
  /** Runs the agent runner. One of the plugins must answer `claudeInvoke`. */
  runAgent(options: AgentOptions): Promise<AgentResult>
  /** What was logged, oldest first. */
  logs: { level: 'debug' | 'info' | 'warn' | 'progress'; message: string }[]
}

/** Puts plugins on a real bus with no built-ins, so that nothing reaches git or a model. */
export async function testPlugin(plugin: Plugin | Plugin[], options: HarnessOptions = {}): Promise<PluginHarness> {
  const { root = process.cwd(), command = 'test', signal = new AbortController().signal } = options
  const plugins = [plugin].flat()
  const logs: PluginHarness['logs'] = []
  const logAt = (level: PluginHarness['logs'][number]['level']) => (message: string) =>
    void logs.push({ level, message })
  const script = 'skill-writer'
  const ctx: Context = createContext(
    {
      root,
      cwd: root,
      script,
      command,
      signal,
      config: resolveConfig(options.config ?? {}, plugins, root),
      agent: claude,
      defaultAgent: claude,
      bus: await createBus(plugins, []),
      log: { debug: logAt('debug'), info: logAt('info'), warn: logAt('warn'), progress: logAt('progress') },
      repeat: () => `${script} ${command}`,
      underConfig: async () => ctx,
    },
    () => script,
  )
  function call<Name extends HookName>(hook: Name, given: Given<Name>) {
    const payload = hook === 'claudeInvoke' ? toInvocation(given as AgentRequest, ctx.agent) : given
    return ctx.bus.call(hook, payload as HookPayload<Name>, ctx)
  }
  return { call, runAgent: ctx.runAgent, logs }
}
