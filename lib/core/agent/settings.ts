import type { AgentOptions } from '../../../hooks/agent.ts'
import { UserError } from '../errors.ts'

/** The flags of every command that runs an agent. */
export interface AgentFlags {
  permissionMode?: string
  allowedTools?: string[]
  timeout?: number
}

export type AgentSettings = Pick<AgentOptions, 'permissionMode' | 'allowedTools' | 'timeoutSeconds'>

/** Flags beat `base`: the config, or what an earlier run used. */
export function agentSettings(flags: AgentFlags, base: AgentSettings): AgentSettings {
  return {
    permissionMode: flags.permissionMode ?? base.permissionMode,
    allowedTools: flags.allowedTools ?? base.allowedTools,
    timeoutSeconds: flags.timeout ?? base.timeoutSeconds,
  }
}

export function checkPrompt(prompt: string): void {
  if (prompt.trim() !== '') return
  throw new UserError('prompt.empty', 'The prompt is empty', {
    hint: 'Give it as the last argument, or give - and send it on stdin.',
  })
}
