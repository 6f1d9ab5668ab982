import type { AgentDescriptor, AgentRequest, ToolUse } from '../../../hooks/agent.ts'
import type { FlagChanges } from '../context.ts'

/** All that features need of one agent's ways. It applies whichever plugin answers `claudeInvoke` for that agent. */
export interface Agent extends AgentDescriptor {
  installCommand: string
  /** How a user signs in, to follow "Please". */
  signInAdvice: string
  /** Our flags that grant what skipping permissions would, short of skipping them. */
  grantFlags: FlagChanges
  /** Where a git worktree lacks one of these folders, the agent uses the main checkout's. */
  inheritedDirs: string[]
  describeTool(name: string, input: unknown): ToolUse
  /** What of the user's own set-up a run in `cwd` gets, outside a clean room. */
  listUserSetup(cwd: string): Promise<string[]>
  /**
   * Makes a request's neutral fields and the agent's own flags say the same.
   * `earlier` is the request before the plugins saw it, and tells which of the two they edited.
   */
  syncRequest(request: AgentRequest, earlier?: AgentRequest): AgentRequest
}
