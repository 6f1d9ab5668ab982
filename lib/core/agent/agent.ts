import type { AgentDefinition, AgentDescriptor, AgentRequest, ToolCall } from '../../../hooks/agent.ts'
import type { FlagChanges } from '../context.ts'

/** All that features need of one agent's ways. It applies whichever plugin answers `claudeInvoke` for that agent. */
export interface Agent extends AgentDescriptor, Omit<AgentDefinition, keyof AgentDescriptor> {
  /** Our flags that grant what skipping permissions would, short of skipping them. */
  grantFlags: FlagChanges
  /** Where a git worktree lacks one of these folders, the agent uses the main checkout's. */
  inheritedDirs: string[]
  /** The config key that names its program. */
  binKey: string
  /** The call in the words that are the same for every agent. */
  describeCall(call: ToolCall): ToolCall
  listUserSetup(cwd: string): Promise<string[]>
  /**
   * Makes a request's neutral fields and the agent's own flags say the same.
   * `earlier` is the request before the plugins saw it, and tells which of the two they edited.
   */
  syncRequest(request: AgentRequest, earlier?: AgentRequest): AgentRequest
}
